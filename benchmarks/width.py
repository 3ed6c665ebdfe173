"""Every command, slash command, tool and MCP call, on a usual input and on one ten times its size.

    python -m benchmarks.width [--files N] [--only commands session mcp serve]

The large input is a repository of 100,000 files with 2,000 pages and one page of 5 MB, a session
of 5,000 turns and a reply of 500 kB. The model is instant. No time may grow more than the input
does. Each is taken once, in the order shown, so the first `impact` is cold and all else is warm.
Children run under a cap of 2 GiB of data.
"""

import argparse
import json
import os
import resource
import subprocess
import time

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.large_checkout import build, sections, writing_calls
from benchmarks.measuring import Session, milliseconds, report, run_command, scratch
from docsfab.cli.command_table import COMMANDS
from docsfab.runtime.state.sessions.entries import encode
from docsfab.runtime.state.sessions.layout import repository_digest
from docsfab.runtime.state.sessions.messages import ModelReply, ToolCall, ToolResult, UserMessage
from docsfab.runtime.state.sessions.opening import start_transcript
from docsfab.runtime.system.settings.root import Root
from support.command import DOCSFAB
from support.model_server import ModelServer, call, say
from support.ssh import Server
from support.workflow_model import Roles, done, edit

PLAIN_COMMANDS = [
    "impact",
    "impact --base HEAD~ --head HEAD",
    "impact --staged",
    "impact --fix",
    "impact --format brief",
    "audit",
    "ci --deliver none",
    "run review",
    "do --delegate hello",
    "demo",
    "list",
    "plan update",
    "runs list",
    "runs delete --all",
    "sessions list",
    "sessions delete --all",
    "doctor",
    "config inspect",
    "completion bash",
]
WRITERS = {
    "run create --instruction Describe": call("write", path="docs/use.md", content="# Use\n"),
    "run restructure --instruction Move": call("move", path="docs/p0.md", new_path="docs/a/p.md"),
    "run update": edit("docs/big.md", "`old_name()`", "`new_name()`"),
}
# For each, what ends its output.
SLASH_COMMANDS = {
    "/help": "Ctrl-D",
    "/impact": r"findings? ",
    "/audit": r"findings? ",
    "/sources add docs/big.md": "ttached",
    "/sources list": "big.md",
    "/sources refresh": "big.md: ",
    "/sources revalidate": "Checked",
    "/sources show docs/big.md": "The first",
    "/sources search old_name": "searched",
    "/sources purge current": "--confirm",
    "/sources remove docs/big.md": "Removed",
    "/model": "Model: ",
    "/usage": "tokens",
}
READING_CALLS = [
    call("read", path="docs/big.md"),
    call("grep", pattern="old_name"),
    call("ls"),
    call("history", action="diff", revision="HEAD~1"),
    call("impact"),
    call("audit"),
    call("inventory"),
    call("use_skill", name="writing"),
    call("run_workflow", workflow="review"),
]
# These have a part to themselves, or need more than a command line.
OTHER_COMMANDS = {"live-agent", "mcp", "serve", "setup"}


def store_session(checkout, turns):
    sessions = Root.locate(os.environ).sessions
    with open(
        start_transcript(sessions, repository_digest(checkout.path)).descriptor, "ab"
    ) as file:
        for n in range(turns):
            reply = ModelReply("", (ToolCall(f"old{n}", "read", '{"path": "a"}'),))
            result = ToolResult(f"old{n}", "text " * 2_000)
            file.writelines(map(encode, (UserMessage("Read"), reply, result, ModelReply("Read."))))


def commands(checkout, model, size):
    """Each part yields a title and its milliseconds."""

    def timed(command, title="", **options):
        took, output = run_command(checkout, command, **options)
        outputs.append(output)
        return f"docsfab {title or command}", took

    outputs, address = [], os.environ["MODEL_BASE_URL"]
    base, head = checkout.git("rev-parse", "HEAD~", "HEAD").split()
    job = {"CI_SERVER_URL": address.removesuffix("/v1"), "CI_COMMIT_SHA": head}
    job["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = base
    for command in PLAIN_COMMANDS:
        yield timed(command, env=job if command.startswith("ci") else {})
    yield timed(
        f"setup --provider openai-compatible --model scripted --endpoint {address}", "setup"
    )
    model.script(call("ask", id="audience", question="Who reads it?"))
    yield timed("do --no-input --delegate hello", "do --delegate, with the tool ask", codes=(2,))
    for command, work in WRITERS.items():
        model.default.writer = done(work)
        took = timed(f"{command} --json", command.partition(" --")[0])
        model.default.writer = done()
        assert json.loads(outputs[-1])["product"]["changedFiles"], outputs[-1]
        yield took
    run = json.loads(outputs[-1])["execution"]["runId"]
    yield timed(f"runs show {run}", "runs show")
    yield timed(f"runs apply {run}", "runs apply")
    assert checkout.git("status", "--porcelain", "docs/big.md"), outputs[-1]
    checkout.git("switch", "--discard-changes", "main")


def session(checkout, model, size):
    store_session(checkout, size // 20)
    with Session(checkout) as live:
        yield "Resume a session", live.opening_milliseconds
        yield "First turn after it", live.run("hello", "Done")
        for command, ending in SLASH_COMMANDS.items():
            yield command, live.run(command, ending)
        for title, one in ({one.name: one for one in READING_CALLS} | writing_calls()).items():
            yield f"Tool {title}", live.use_tool(model, one)
        yield "/diff", live.run("/diff", "kept_2")
        yield "/undo", live.run("/undo", "Restored")
        model.script(call("shell", command="true"), "Ran.")
        live.run("go", "Run this command")
        yield "Tool shell", live.run("y", "Ran")
        text = sections(size * 65 // 1_000)
        model.script(say(*(text[at : at + 16] for at in range(0, len(text), 16)), "Finished."))
        yield "A long streamed reply", live.run("talk", "Finished")
        yield "/compact", live.run("/compact", "Compacted")
        yield "/clear", live.run("/clear", "starts afresh")
        yield "/exit", milliseconds(lambda: (live.send("/exit\r"), live.process.read()))
    checkout.git("switch", "--discard-changes", "main")


def mcp(checkout, model, size):
    def ask(tool):
        result = portal.call(client.call_tool, tool, {})
        assert not result.is_error, result

    server = StdioServerParameters(
        command=DOCSFAB, args=["mcp"], cwd=checkout.path, env=dict(os.environ)
    )
    started = time.perf_counter()
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield "docsfab mcp, until it answers", (time.perf_counter() - started) * 1_000
        for tool in ("impact", "audit"):
            yield f"MCP {tool}", milliseconds(ask, tool)
            yield f"MCP {tool}, repeated", milliseconds(ask, tool)


def serve(checkout, model, size):
    def chat():
        assert "Done" in server.chat("ann", "hello")

    server = Server(checkout.path.with_name(f"ssh{size}"), checkout)
    took = milliseconds(server.start)
    try:
        yield "docsfab serve, until it listens", took
        yield "An SSH session of one turn, a key's first", milliseconds(chat)
        yield "An SSH session of one turn, resumed", milliseconds(chat)
    finally:
        server.stop()


def main():
    parts = {part.__name__: part for part in (commands, session, mcp, serve)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, default=10_000, help="in the usual input; 100 or more")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    untimed = COMMANDS.keys() - {line.split()[0] for line in PLAIN_COMMANDS} - OTHER_COMMANDS
    assert not untimed, untimed
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    with scratch() as folder, ModelServer() as model:
        os.environ.update(model.env(), TMPDIR=str(folder))
        model.default = Roles()
        sizes = arguments.files, 10 * arguments.files
        checkouts = {size: build(folder / f"repo{size}", size) for size in sizes}
        subprocess.run("sync")
        for name in arguments.only:
            runs = (parts[name](checkout, model, size) for size, checkout in checkouts.items())
            for (title, usual), (_, large) in zip(*runs, strict=True):
                report(title, large, usual, against="a tenth of the input", target=10)
                model.requests.clear()


if __name__ == "__main__":
    main()
