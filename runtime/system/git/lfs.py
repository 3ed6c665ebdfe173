"""Git LFS keeps a small pointer in the repository, in place of the file."""

import re

_POINTER = (
    rb"version https://(git-lfs|hawser)\.github\.com/spec/v1\r?\n"
    rb"(ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize [0-9]+\s*"
)
_MOST_BYTES = 1024


def is_lfs_pointer(data: bytes) -> bool:
    is_alike = len(data) < _MOST_BYTES and data.startswith(b"version ")
    return is_alike and bool(re.fullmatch(_POINTER, data))
