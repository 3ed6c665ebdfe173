"""Runs docsfab with a fault at its Nth step, in copies of one process that has imported it all.

A step is anything that changes what the outside world sees: a file is opened for writing, synced,
renamed or removed, or a program is started. From that step on:

- `kill`: the command is gone, by SIGKILL.
- `full`: no file can be made or synced.
- `torn`: a write stops after a few bytes, in git too.
"""

import ctypes
import errno
import functools
import gc
import importlib
import json
import mmap
import os
import pkgutil
import re
import resource
import select
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass

from support.command import Outcome

STEPS = ("open", "os.rename", "os.remove", "os.mkdir", "os.chmod", "os.fsync", "subprocess.Popen")
TORN_AFTER_BYTES = 30
SET_CHILD_SUBREAPER = 36
LOADED_ON_FIRST_USE = ("httpcore", "anyio._backends._asyncio", "filelock", "pydantic.type_adapter")


@dataclass
class FaultedRun(Outcome):
    steps: list[str]
    leaves_a_process: bool


class FaultServer:
    def __enter__(self):
        command = [sys.executable, "-m", __name__]
        tests = os.path.dirname(os.path.dirname(__file__))
        self._server = subprocess.Popen(
            command, cwd=tests, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        return self

    def __exit__(self, *_):
        self._server.communicate()

    def run(self, *arguments, cwd, env=None, stdin="", fault=None, step=0, workers=False):
        """Without `workers`, their work is done in place, where faults reach it too."""
        request = [arguments, str(cwd), os.environ | (env or {}), stdin, fault, step, workers]
        print(json.dumps(request), file=self._server.stdin, flush=True)
        done = FaultedRun(*json.loads(self._server.stdout.readline()))
        assert "Traceback" not in done.err and "internal-error" not in done.out + done.err, done
        assert not done.leaves_a_process
        return done


class Injector:
    def __init__(self, fault, fatal, taken):
        # The count of steps comes first in `taken`, which forked copies share.
        self.fault, self.fatal, self.taken, self.main = fault, fatal, taken, os.getpid()

    def install(self):
        sync = os.fsync
        os.fsync = lambda file: sys.audit("os.fsync", file) or sync(file)
        if self.fault == "torn":
            # Children then get an error from such a write too, and not a signal.
            start = subprocess.Popen.__init__
            subprocess.Popen.__init__ = functools.partialmethod(start, restore_signals=False)
        sys.addaudithook(self.on_event)

    def on_event(self, event, arguments):
        if event not in STEPS or (event == "open" and not opens_to_write(*arguments)):
            return
        self.taken[0] += 1
        self.taken[self.taken[0]] = STEPS.index(event)
        if not self.fault or self.taken[0] < self.fatal:
            return
        if self.fault == "kill":
            os.kill(self.main, signal.SIGKILL)
        elif self.fault == "torn":
            resource.setrlimit(resource.RLIMIT_FSIZE, (TORN_AFTER_BYTES, TORN_AFTER_BYTES))
        elif event == "os.fsync" or (event in ("open", "os.mkdir") and is_new(arguments[0])):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def opens_to_write(target, _mode, flags):
    if isinstance(target, int) or re.search(r"\.pyc(\.\d+)?$|^/dev/", os.fsdecode(target)):
        return False
    return flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)


def is_new(path):
    return not os.path.exists(path)


def run_command(arguments, cwd, env, fault, step, workers, taken):
    from docsfab.cli.main import main
    from docsfab.runtime.system.processes import offload

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    if not workers:
        offload.call_in_worker = lambda work, *args, **kwargs: work(*args, **kwargs)
    Injector(fault, step, taken).install()
    return main(arguments)


def answer(arguments, cwd, env, stdin, fault, step, workers):
    taken = memoryview(mmap.mmap(-1, 1 << 16)).cast("I")
    (their_input, typed), (out, their_out), (err, their_err) = os.pipe(), os.pipe(), os.pipe()
    os.write(typed, stdin.encode())
    os.close(typed)
    if (child := os.fork()) == 0:
        status = 1
        try:
            for number, end in enumerate((their_input, their_out, their_err)):
                os.dup2(end, number)
            sys.stdin = open(0)  # noqa: SIM115
            status = run_command(arguments, cwd, env, fault, step, workers, taken)
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
    for end in (their_input, their_out, their_err):
        os.close(end)
    printed = read_all(child, out, err)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    steps = [STEPS[one] for one in taken[1 : taken[0] + 1]]
    return code, *printed, steps, not descendants_end()


def read_all(child, *pipes):
    received, unfinished = dict.fromkeys(pipes, b""), list(pipes)
    while unfinished:
        if not (ready := select.select(unfinished, [], [], 120)[0]):
            os.kill(child, signal.SIGKILL)
            return "", "Traceback: the command hangs"
        for pipe in ready:
            received[pipe] += (data := os.read(pipe, 1 << 16))
            if not data:
                unfinished.remove(pipe)
                os.close(pipe)
    return [data.decode() for data in received.values()]


def descendants_end():
    """As the subreaper, this process has inherited each one that the command left."""
    signal.alarm(60)
    try:
        with suppress(ChildProcessError):
            while True:
                os.wait()
    except TimeoutError:
        return False
    finally:
        signal.alarm(0)
    return True


def time_out(*_):
    raise TimeoutError


def serve():
    for name in ("cli", "actors", "runtime"):
        package = importlib.import_module(f"docsfab.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not re.search(r"mcp|hosting|hosted|\.serve|extraction", module.name):
                importlib.import_module(module.name)
    for name in LOADED_ON_FIRST_USE:
        importlib.import_module(name)
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    signal.signal(signal.SIGALRM, time_out)
    gc.freeze()
    for line in sys.stdin:
        print(json.dumps(answer(*json.loads(line))), flush=True)


if __name__ == "__main__":
    serve()
