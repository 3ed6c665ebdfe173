"""Runs docsfab with a fault at its Nth step: `fault_at.py kill|full N ARGUMENT...`.

A step is anything that the outside world could see. `kill` ends it as it is about to take that
step, and with `full` the disk has no room from then on. With N = 0 it prints how many there were.
"""

import errno
import itertools
import os
import re
import signal
import sys

from docsfab.cli.main import main

STEPS = {"open", "os.rename", "os.remove", "os.mkdir", "os.chmod", "subprocess.Popen", "os.fsync"}
fault, fatal, taken, sync = sys.argv[1], int(sys.argv[2]), itertools.count(1), os.fsync


def on_event(event, arguments):
    is_import = event == "open" and re.search(r"\.pyc?(\.\d+)?$", str(arguments[0]))
    if event not in STEPS or is_import or next(taken) < fatal or not fatal:
        return
    if fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    elif needs_room(event, *arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def needs_room(event, target, *details):
    if event == "open":
        return (
            not isinstance(target, int) and details[1] & os.O_CREAT and not os.path.exists(target)
        )
    return event == "os.fsync" or (event == "os.mkdir" and not os.path.exists(target))


def audited_sync(descriptor):
    sys.audit("os.fsync", descriptor)
    sync(descriptor)


os.fsync = audited_sync
sys.addaudithook(on_event)
main(sys.argv[3:])
print(f"steps: {next(taken) - 1}", file=sys.stderr)
