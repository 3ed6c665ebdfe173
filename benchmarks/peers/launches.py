"""Launches one product, plays its terminal, and times it."""

import os
import re
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import glob
from pathlib import Path
from shutil import rmtree
from string import Template

import pexpect
import pyte

from benchmarks.peers.instant_model import REPLY, SEEN, URL
from benchmarks.peers.products import PATH, PEERS, ROOT

ROWS, COLS, TIMEOUT, PAUSE = 40, 120, 60, 2.0
PROMPT, KEY = "Say hello", "^"
GITCONFIG = "[user]\nname = Bench\nemail = bench@example.invalid\n"
# Terminal queries and their answers, both without the leading ESC.
ANSWERS = {
    r"\[(\??)6n": r"[\g<1>{row};{col}R",
    r"\[5n": "[0n",
    r"\[0?c": "[?62;22c",
    r"\[>0?c": "[>41;390;0c",
    r"\[>0?q": "P>|XTerm(390)\x1b\\\\",
    r"\[\?u": "[?0u",
    r"\[(\?\d+)\$p": r"[\1;0$y",
    r"\[14t": "[4;800;1200t",
    r"\[16t": "[6;20;10t",
    r"\](1\d|4;\d+);\?(?:\x07|\x1b\\)": "]\\1;rgb:1010/1010/1010\x1b\\\\",
}
ESCAPE = re.compile(r"(\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)))")
UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?)?\Z")
DRAWS = re.compile(r"\x1b\[[\d;]*[@A-Za-ln-s]")  # the rest is slow in pyte, or confuses it


def descendants(pid: int) -> list[int]:
    kids: list[int] = []
    for task in glob(f"/proc/{pid}/task/*"):
        with suppress(OSError):
            kids += map(int, Path(task, "children").read_text().split())
    return kids + [d for kid in kids for d in descendants(kid)]


def tree_mib(root: int) -> float:
    """Sum of RSS below root. Keyed by virtual size, so a fork that has yet to exec counts once."""
    pages: dict[str, int] = {}
    for pid in descendants(root):
        with suppress(OSError):
            size, resident, *_ = Path(f"/proc/{pid}/statm").read_text().split()
            pages[size] = int(resident)
    return sum(pages.values()) * os.sysconf("SC_PAGE_SIZE") / 2**20


def reap() -> None:
    """End, by pid, what we started. We are a subreaper, so orphans stay our descendants."""
    while pids := descendants(os.getpid()):
        for pid in pids:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


class Bench:
    """One peer with its own fresh HOME, environment and git repository."""

    def __init__(self, name: str) -> None:
        self.name, self.peer, self.work = name, PEERS[name], ROOT / "_run" / name
        self.command = os.path.join("$dir", self.peer.live)
        self.repo, home, tmp = (self.work / d for d in ("repo", "home", "tmp"))
        rmtree(self.work, ignore_errors=True)
        files = {home / path: self.fill(text) for path, text in self.peer.files.items()}
        files |= {self.repo / f"src/m{i}.py": f"def f{i}():\n    return {i}\n" for i in range(5)}
        files |= {
            self.repo / "README.md": "# Demo\n",
            tmp / ".keep": "",
            home / ".gitconfig": GITCONFIG,
        }
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        env = {
            "HOME": home,
            "TMPDIR": tmp,
            "PATH": PATH,
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
        }
        self.env = env | {"SHELL": "/bin/bash", "OPENAI_API_KEY": "mock"} | self.peer.env
        for command in ("git init -qb main", "git add .", "git commit -qm init", self.peer.setup):
            subprocess.run(self.argv(command), check=True)

    def fill(self, text: str) -> str:
        return Template(text).safe_substitute(
            dir=ROOT / self.name, repo=self.repo, url=URL, id=time.time_ns()
        )

    def argv(self, command: str) -> list[str]:
        env = [f"{key}={value}" for key, value in self.env.items()]
        return [self.fill(arg) for arg in ("env", "-i", "-C", "$repo", *env, *shlex.split(command))]

    def once(self) -> dict[str, float]:
        log, rss, tree = self.work / "once.log", self.work / "rss", 0.0
        argv = [
            "/usr/bin/time",
            "-f%M %U %S",
            f"-o{rss}",
            *self.argv(f"{self.command} {self.peer.once}"),
        ]
        with log.open("w") as out:
            start = time.perf_counter()
            proc = subprocess.Popen(
                [*argv, PROMPT], stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
            with open(os.pidfd_open(proc.pid)) as exited:
                while (
                    not select.select([exited], [], [], 0.02)[0]
                    and time.perf_counter() - start < TIMEOUT
                ):
                    tree = max(tree, tree_mib(proc.pid))
            wall = time.perf_counter() - start
        if proc.poll() != 0 or REPLY not in log.read_text():
            raise RuntimeError(f"exit {proc.returncode} or no reply, see {log}")
        kib, *cpu = map(float, rss.read_text().split())
        result = {
            "b wall ms": wall * 1000,
            "b cpu ms": sum(cpu) * 1000,
            "c rss MiB": kib / 1024,
            "c tree MiB": tree,
        }
        return result | {
            "d first B": len(SEEN[0][1]),
            "d turn B": len(next(body for turn, body in SEEN if turn)),
        }

    @contextmanager
    def launched(self) -> Iterator[float]:
        self.screen, self.text, self.pending = pyte.Screen(COLS, ROWS), "", ""
        self.stream, start = pyte.Stream(self.screen), time.perf_counter()
        program, *args = self.argv(f"{self.command} {self.peer.session}")
        self.pty = pexpect.spawn(program, args, dimensions=(ROWS, COLS), encoding="utf-8")
        self.pty.delaybeforesend = None
        try:
            yield start
        finally:
            self.pty.close(force=True)

    def eager(self) -> dict[str, float]:
        """The message is pasted as soon as the prompt is drawn, and Enter follows its echo."""
        with self.launched() as start:
            self.watch(self.peer.ready)
            for _ in range(100):
                self.pty.send(f"\x1b[200~{PROMPT}\x1b[201~")
                if self.watch(PROMPT, 0.5):
                    break
            for _ in range(300):
                self.pty.send("\r")  # again, in case the peer drops it during start-up
                if replied := self.watch(REPLY, 0.1):
                    return {"f first reply ms": (replied - start) * 1000}
            raise RuntimeError(f"no reply on this screen:\n{self.text}")

    def live(self) -> dict[str, float]:
        with self.launched() as start:
            self.watch(self.peer.ready)
            typed = self.pty.send(KEY)
            while not (echoed := self.watch(re.escape(KEY), 0.1 if typed < 100 else TIMEOUT)):
                typed += self.pty.send(KEY)  # in case the peer drops keys typed during start-up
            result = {"a ready ms": (echoed - start) * 1000}
            self.pty.send("\x7f" * typed)
            for turn in (1, 2):
                self.watch("(?!)", PAUSE / 2)
                self.pty.send(PROMPT)
                self.watch("(?!)", PAUSE / 2)
                reply, start = f"{REPLY}{sum(t for t, _ in SEEN) + 1}", time.perf_counter()
                self.pty.send("\r")
                result[f"e reply {turn} ms"] = (self.watch(reply) - start) * 1000
            return result | {"d live turn B": next(len(body) for turn, body in SEEN if turn)}

    def watch(self, pattern: str, seconds: float = TIMEOUT) -> float:
        """Play terminal until pattern is on screen. Return when its bytes came; 0 on time-out."""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            with suppress(pexpect.TIMEOUT):
                data = self.pending + self.pty.read_nonblocking(65536, 0.005)
                self.arrived, tail = time.perf_counter(), UNFINISHED.search(data)
                data, self.pending = (data[: tail.start()], tail[0]) if tail else (data, "")
                for i, part in enumerate(ESCAPE.split(data)):
                    if i % 2 == 0 or DRAWS.fullmatch(part):
                        self.stream.feed(part)
                    for query, answer in ANSWERS.items() if i % 2 and part[-1] != "m" else ():
                        if hit := re.fullmatch(query, part[1:]):
                            row, col = self.screen.cursor.y + 1, self.screen.cursor.x + 1
                            self.pty.send("\x1b" + hit.expand(answer.format(row=row, col=col)))
                rows = (self.screen.buffer[y] for y in range(ROWS))
                self.text = "\n".join("".join(r[x].data for x in range(COLS)) for r in rows)
            if re.search(pattern, self.text) and not self.pty.getecho():  # not the kernel's echo
                return self.arrived
        if seconds == TIMEOUT:
            raise RuntimeError(f"never saw {pattern!r} on this screen:\n{self.text}")
        return 0.0
