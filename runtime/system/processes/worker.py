"""A worker process: one pickled call in, its pickled outcome out."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from docsfab.runtime.system.processes import children
from docsfab.runtime.system.refusal import Refusal, as_refusal

P = ParamSpec("P")
R = TypeVar("R")


def call_in_worker(work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    # -P keeps the current directory, which is the user's repository, off the import path.
    argv = [sys.executable, "-P", "-m", __name__]
    finished = children.run(argv, stdin=pickle.dumps((work, args, kwargs)))
    if finished.returncode:
        raise worker_failed(f"with status {finished.returncode}")
    outcome = pickle.loads(finished.stdout)
    if isinstance(outcome, Refusal):
        raise outcome
    return cast(R, outcome)


def worker_failed(how: str) -> Refusal:
    advice = "Try again; if it repeats, check the machine's free memory."
    return Refusal("worker-failed", f"A worker process ended {how}.", advice)


def main() -> None:
    # Parsing makes many objects and little garbage.
    gc.set_threshold(500_000)
    work, args, kwargs = pickle.load(sys.stdin.buffer)
    try:
        outcome = work(*args, **kwargs)
    except Exception as error:
        outcome = as_refusal(error)
    pickle.dump(outcome, sys.stdout.buffer)
    sys.stdout.flush()
    # The caller waits for the exit, and freeing each object would only delay that.
    os._exit(0)


if __name__ == "__main__":
    main()
