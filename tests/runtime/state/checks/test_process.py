"""The check runner, with real processes."""

import os
import signal
import subprocess
import sys

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsfab.actors.check_runner import CheckRunner
from docsfab.runtime.kernel.supervisor import supervise
from docsfab.runtime.state.checks.output import CUT_MARGIN_BYTES, both_ends, kept_text
from docsfab.runtime.state.checks.process import Command
from docsfab.runtime.system.credentials.masking import guard
from support.lifeline import Lifeline

pytestmark = pytest.mark.anyio
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a child subreaper")

SECRET = "configured-key-77d2e8b3054f9a1c"
# Leaves a grandchild in a session of its own, deaf to SIGTERM, and goes on once that is so.
ESCAPE = """
import os, signal, sys
line = open(sys.argv[1], "w")
done, mark = os.pipe()
if not os.fork():
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if not os.fork():
        print("up", file=line, flush=True)
        os.write(mark, b".")
        signal.pause()
    os._exit(0)
os.read(done, 1)
if sys.argv[2] == "stay":
    signal.pause()
"""


@pytest.fixture
async def run(tmp_path):
    async with supervise() as supervisor:
        runner = CheckRunner.spawn(supervisor)

        async def run(*argv, seconds=60, most=4_096):
            argv = ("sh", "-c", *argv) if len(argv) == 1 else tuple(map(str, argv))
            return await runner.run(Command(argv, tmp_path, seconds, most))

        yield run


async def test_a_command_gets_ci_closed_stdin_and_no_credentials(run, monkeypatch):
    guard(SECRET)
    for name in ("MODEL_API_KEY", "NPM_TOKEN", "DB_PASSWORD"):
        monkeypatch.setenv(name, "hidden-value")
    monkeypatch.setenv("INNOCENT", f"url?{SECRET}")
    finished = await run("cat; env; echo trouble >&2; exit 7", most=100_000)
    assert finished.exit_code == 7
    assert "CI=1\n" in finished.output and finished.output.endswith("trouble\n")
    assert "hidden-value" not in finished.output and "INNOCENT=url?[cred" in finished.output


@pytest.mark.parametrize(
    ("argv", "code"),
    [(["kill -9 $$"], 137), (["kill 0"], 143), (["no-such-program", "x"], 127), (["/", "x"], 126)],
)
async def test_other_endings_are_reported_as_a_shell_would(run, argv, code):
    assert (await run(*argv)).exit_code == code


async def test_a_closed_pipe_ends_its_writer_quietly(run):
    assert (await run("yes | head -n 1")).output == "y\n"


async def test_a_flood_keeps_its_two_ends(run):
    finished = await run("echo first; head -c 30000000 /dev/zero | tr '\\0' x; echo last")
    assert finished.output.startswith("first\nxxx") and finished.output.endswith("xxxlast\n")
    assert len(finished.output) <= 4_096 and "30,000,011 bytes" in finished.output


async def test_an_endless_flood_times_out(run):
    finished = await run("yes", seconds=0.2)
    assert (finished.timed_out, finished.exit_code) == (True, None)


@linux_only
@pytest.mark.parametrize("ending", ["exit", "time-out", "cancel"])
async def test_no_descendant_outlives_its_command(run, tmp_path, ending):
    line = Lifeline(tmp_path)
    argv = (sys.executable, "-c", ESCAPE, line.path, "go" if ending == "exit" else "stay")
    if ending == "cancel":
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(run, *argv)
            await anyio.to_thread.run_sync(line.wait_until_held)
            tasks.cancel_scope.cancel()
    else:
        finished = await run(*argv, seconds=60 if ending == "exit" else 1)
        assert finished.timed_out == (ending == "time-out")
        line.wait_until_held()
    assert line.is_released(patience=0)


@linux_only
def test_no_descendant_outlives_a_killed_docsfab(tmp_path):
    line = Lifeline(tmp_path)
    host = (
        "import anyio, sys; from docsfab.runtime.state.checks.process import *;"
        "anyio.run(run_command, Command(tuple(sys.argv[1:]), Path(), 60, 256))"
    )
    argv = [sys.executable, "-c", host, sys.executable, "-c", ESCAPE, line.path, "stay"]
    with subprocess.Popen(argv, cwd=tmp_path) as process:
        line.wait_until_held()
        os.kill(process.pid, signal.SIGKILL)
    assert line.is_released()


async def test_a_command_that_is_stopped_has_not_passed(run):
    assert (await run("trap 'exit 0' TERM; kill $PPID; sleep 99 & wait")).exit_code is None


async def test_a_lost_watchdog_fails_the_command_and_ends_its_group(run, tmp_path):
    line = Lifeline(tmp_path)
    # More than a pipe holds, so the watchdog is reading, and has passed on the process id.
    script = f"exec 3>{line.path}; echo up >&3; head -c 200000 /dev/zero; kill -9 $PPID; sleep 99"
    assert (await run(script)).exit_code is None
    line.wait_until_held()
    assert line.is_released()


@given(st.integers(0, 40_000), st.integers(0, 40_000))
def test_no_cut_shows_a_part_of_a_credential(before, after):
    guard(SECRET)
    for lead in (before, 100 + before % 40, 128 + CUT_MARGIN_BYTES - before % 30):
        data, keep = b"." * lead + SECRET.encode() + b"." * after, 128 + CUT_MARGIN_BYTES
        text = kept_text(data[:keep], data[keep:][-keep:], len(data), 256)
        assert len(text) <= 256 and "config" not in text and "9a1c" not in text


@given(st.text(), st.integers(80, 400))
def test_shortened_text_fits_and_keeps_its_ends(text, most):
    short = both_ends(text := f"<{text * 20}>", most)
    assert len(short.encode()) <= most and short[0] + short[-1] == "<>"
    assert short == text or len(text.encode()) > most


def test_output_is_plain_text():
    data = b"\x1b[31mred\x1b[0m\r\n\x1b]0;title\x07\xff"
    assert kept_text(data, b"", len(data), 256) == "red\n?]0;title?\ufffd"
