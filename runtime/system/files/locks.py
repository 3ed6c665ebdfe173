"""A lock on a file that lasts until its descriptor is closed, which a crash also does."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

APPEND_FLAGS = os.O_RDWR | os.O_APPEND | os.O_NOFOLLOW


def try_lock(path: Path) -> int | None:
    """A descriptor that holds the lock, or None if another does or the file is gone."""
    try:
        descriptor = os.open(path, APPEND_FLAGS)
    except FileNotFoundError:
        return None
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fstat(descriptor).st_nlink:
            return descriptor
    os.close(descriptor)
    return None
