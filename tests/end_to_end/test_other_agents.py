"""The set-up for other agents in the manual, run as it is written."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.actions import PROJECT
from support.model_server import Events, ModelServer
from support.programs import real_program

PAGE = (PROJECT / "docs/other-agents.md").read_text()
_, STOP_HOOK, CURSOR_HOOK = re.findall(r"(?s)```json\n(.*?)```", PAGE)
CLI = 'import argparse\nparser = argparse.ArgumentParser(prog="tool")\nparser.add_argument("{}")\n'
CODEX_CONFIG = """\
model = "scripted"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{daemon_auto_start = false, daemon_updates = false, plugins = false}}
model_providers.mock = {{name = "mock", base_url = "{url}", wire_api = "responses"}}
projects."{checkout}".trust_level = "trusted"
"""


@pytest.fixture
def edited(checkout):
    checkout.commit({"tool.py": CLI.format("--fast")})
    checkout.write({"tool.py": CLI.format("--quick")})
    return checkout


def run_hook(hook, checkout, **event):
    options = {"cwd": checkout.path, "capture_output": True, "text": True}
    return subprocess.run(["sh", "-c", hook["command"]], input=json.dumps(event), **options)


def test_the_stop_hook_sends_the_agent_back_once(edited):
    hook = json.loads(STOP_HOOK)["hooks"]["Stop"][0]["hooks"][0]
    first, second = (run_hook(hook, edited, stop_hook_active=again) for again in (False, True))
    assert (first.returncode, second.returncode) == (2, 0) and "docs/guide.md:3" in first.stderr
    edited.git("restore", ".")
    clean = run_hook(hook, edited, stop_hook_active=False)
    assert (clean.returncode, clean.stdout) == (0, "")


def test_cursors_hook_follows_up_only_a_completed_turn_with_findings(edited):
    def answer(status):
        hook = json.loads(CURSOR_HOOK)["hooks"]["stop"][0]
        return json.loads(run_hook(hook, edited, status=status, loop_count=0).stdout)

    assert "followup_message" in answer("completed") and answer("aborted") == {}
    edited.git("restore", ".")
    assert answer("completed") == {}


class CodexModel(ModelServer):
    """Plays its script without judging requests: those rules are for docsfab's own."""

    def _next_step(self, http, body):
        self.requests.append(json.loads(body))
        item = self.steps.pop(0)
        return Events(
            [
                {"type": "response.created", "response": {"id": "r"}},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": "r"}},
            ]
        )


@pytest.mark.real
def test_codex_calls_both_tools_and_obeys_the_hook(edited, request):
    codex = real_program("codex")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        rerun_with_only_loopback(request)
        return
    edited.write({".codex/hooks.json": STOP_HOOK})
    call = {"type": "function_call", "namespace": "mcp__docsfab", "arguments": '{"base":"HEAD"}'}
    content = [{"type": "output_text", "text": "Done."}]
    done = {"type": "message", "role": "assistant", "content": content}
    with CodexModel() as model:
        calls = (call | {"name": name, "call_id": name} for name in ("impact", "audit"))
        model.script(*calls, done, done)
        (home := Path.home() / ".codex").mkdir()
        url = model.env()["MODEL_BASE_URL"]
        (home / "config.toml").write_text(CODEX_CONFIG.format(url=url, checkout=edited.path))
        options = {"cwd": edited.path, "stdin": subprocess.DEVNULL, "timeout": 120, "check": True}
        subprocess.run([codex, *re.search(r"(?m)^codex (mcp add .*)", PAGE)[1].split()], **options)
        # Without it, a first `docsfab mcp` on a busy machine may miss the first request.
        required = ("-c", "mcp_servers.docsfab.required=true")
        # Nobody is here to review the hook, and this test wrote it.
        trusted = "--dangerously-bypass-hook-trust"
        subprocess.run([codex, "exec", *required, trusted, "Update the docs."], **options)
    *_, last = model.requests
    results = {one["call_id"]: str(one["output"]) for one in last["input"] if "output" in one}
    assert "Run `tool --fast` to go quickly." in results["impact"]
    assert "docs/guide.md:3" in results["audit"]
    assert len(model.requests) == 4 and "docs/guide.md:3" in str(last["input"][-1])


def rerun_with_only_loopback(request):
    """In a network namespace of its own, Codex can reach nothing but the scripted model."""
    isolated = ["unshare", "-rn" if os.geteuid() else "-n", "sh", "-c", 'ip link set lo up && "$@"']
    test = [sys.executable, "-m", "pytest", "-q", "-m", "real", request.node.nodeid]
    assert subprocess.run([*isolated, "sh", *test], cwd=PROJECT).returncode == 0
