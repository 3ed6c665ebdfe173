import os
import signal

import pytest

from docsfab.runtime.system.processes import worker
from docsfab.runtime.system.processes.background import in_background
from docsfab.runtime.system.processes.worker import call_in_worker
from docsfab.runtime.system.refusal import Refusal


@pytest.fixture(autouse=True)
def no_call_is_long(monkeypatch):
    monkeypatch.setattr(worker, "_LONG_CALL_SECONDS", float("inf"))


def test_a_worker_outlives_the_work_that_called_it_and_takes_the_next_call():
    with in_background(lambda: call_in_worker(os.getpid)) as result:
        first = result()
    with pytest.raises(Refusal, match="ValueError"):
        call_in_worker(int, "x")
    assert call_in_worker(os.getpid) == first != os.getpid()


def test_a_worker_that_dies_costs_only_the_call_that_it_had():
    with pytest.raises(Refusal, match="status 7"):
        call_in_worker(os._exit, 7)
    os.kill(idle := call_in_worker(os.getpid), signal.SIGKILL)
    os.waitid(os.P_PID, idle, os.WEXITED | os.WNOWAIT)
    assert call_in_worker(os.getpid) != idle


def test_a_worker_has_the_present_environment(monkeypatch):
    for value in ("one", "two"):
        monkeypatch.setenv("COLOUR", value)
        assert call_in_worker(os.getenv, "COLOUR") == value


def test_a_worker_ends_after_a_long_call(monkeypatch):
    monkeypatch.setattr(worker, "_LONG_CALL_SECONDS", 0)
    with pytest.raises(ProcessLookupError):
        os.kill(call_in_worker(os.getpid), 0)


def test_cancelling_ends_a_worker_that_an_earlier_call_started():
    first = call_in_worker(os.getpid)
    with in_background(lambda: call_in_worker(signal.pause)) as result:
        pass
    with pytest.raises(Refusal, match="status -9"):
        result()
    assert call_in_worker(os.getpid) != first
