"""Listing and starting with many stored sessions, or with a very long one.

Listing is timed as a whole process, beside a Python process that stats each of the 10,000 files and
reads its first line. A start is timed in a pseudo-terminal, from the spawn until a typed key is
echoed after the prompt, and also until the session is open. With 10,000 stored, all are another
repository's, so every header is read. Key echo is timed while the 50 MB transcript loads. Runs
take turns with their reference.
"""

import os
import subprocess
import sys
import time

from benchmarks.measuring import Session, milliseconds, p99, report, scratch
from docsfab.runtime.state.sessions import layout
from docsfab.runtime.state.sessions.entries import encode
from docsfab.runtime.state.sessions.messages import ModelReply, ToolCall, ToolResult, UserMessage
from docsfab.runtime.state.sessions.records import TYPED, Typed
from docsfab.runtime.system.settings.root import Root
from support.checkout import Checkout
from support.command import DOCSFAB

STORED, LONG_BYTES, RUNS = 10_000, 50_000_000, 9
BARE_LOOP = """
import os, sys
for name in os.listdir(sys.argv[1]):
    path = os.path.join(sys.argv[1], name)
    os.stat(path)
    with open(path, "rb") as file:
        file.readline()
"""
TURN = b"".join(
    encode(entry)
    for entry in (
        TYPED.entry(Typed("Is the guide still right?")),
        UserMessage("Is the guide still right?"),
        ModelReply("", (ToolCall("call_1", "read", '{"path": "docs/guide.md"}'),)),
        ToolResult("call_1", "Größe, 大小 and size: one line of a page.\n" * 80),
        ModelReply("It is. " * 40),
    )
)


def fill(folder, digest, count, turns):
    root = Root(folder)
    root.sessions.mkdir(parents=True, mode=0o700)
    content = layout.Header(layout.FORMAT_VERSION, digest).encode() + b"".join(
        TURN.replace(b"call_1", b"call_%d" % n) for n in range(turns)
    )
    for _ in range(count):
        (root.sessions / layout.new_transcript_name()).write_bytes(content)
    return root


def listing(root):
    def run(*argv):
        env = os.environ | {"DOCSFAB_CONFIG_ROOT": str(root.path)}
        subprocess.run(argv, env=env, stdout=subprocess.PIPE, check=True)

    for flags in ([], ["--json"]):
        ours, bare = [], []
        for _ in range(RUNS):
            ours.append(milliseconds(run, DOCSFAB, "sessions", "list", *flags))
            bare.append(milliseconds(run, sys.executable, "-c", BARE_LOOP, root.sessions))
        name = " ".join([f"Listing {STORED:,} sessions", *flags])
        report(name, ours, bare, against="a bare loop", target=2.5)


def start(checkout, root):
    """Milliseconds until the first echo and until the session is open, and the echoes between."""
    before, started = set(os.listdir(root.sessions)), time.perf_counter()
    session = Session(checkout, env={"DOCSFAB_CONFIG_ROOT": str(root.path)})
    session.wait_for("You:")
    echoes, ready, is_open = [], None, False
    while not is_open:
        key = chr(0x4E00 + len(echoes))
        echoes.append(milliseconds(lambda key=key: (session.send(key), session.wait_for(key))))
        ready = ready or time.perf_counter()
        session.send("\x7f")
        is_open = session.sees("Session: ", 0.02)
    opened = time.perf_counter()
    session.process.close(force=True)
    for name in set(os.listdir(root.sessions)) - before:
        (root.sessions / name).unlink()
    return (ready - started) * 1_000, (opened - started) * 1_000, echoes


def starting(checkout, roots):
    rounds = [[start(checkout, root) for root in roots.values()] for _ in range(RUNS)]
    (empty_ready, empty_open, _), *others = (
        zip(*runs, strict=True) for runs in zip(*rounds, strict=True)
    )
    for name, (ready, opened, echoes) in zip(list(roots)[1:], others, strict=True):
        report(f"Prompt ready, {name}", ready, empty_ready, against="an empty root", target=1.5)
        report(f"Session open, {name}", opened, empty_open, against="an empty root")
        every = [echo for run in echoes for echo in run]
        report(f"Key echo while it opens, {name}", every, 16, against="one frame", by=p99)


def main():
    with scratch() as folder:
        os.environ.update(MODEL_ID="unused", MODEL_BASE_URL="http://127.0.0.1:1/v1")
        checkout = Checkout.create(folder / "repo", {"README.md": "# Tool\n"})
        digest = layout.repository_digest(checkout.repository.root)
        many = fill(folder / "many", "0" * 64, STORED, 1)
        listing(many)
        roots = {
            "empty": fill(folder / "empty", digest, 0, 0),
            f"{STORED:,} stored": many,
            "a 50 MB transcript": fill(folder / "long", digest, 1, LONG_BYTES // len(TURN) + 1),
        }
        starting(checkout, roots)


if __name__ == "__main__":
    main()
