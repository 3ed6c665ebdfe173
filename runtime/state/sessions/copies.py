"""A session's stored copies, each named by its digest and so stored once."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from docsfab.runtime.state.sessions.layout import DIGEST
from docsfab.runtime.system.credentials.masking import cut_out, put_back
from docsfab.runtime.system.files.durable import write_private

UNDO_COPIES = "undo"
SOURCE_COPIES = "sources"
UNAVAILABLE = "[unavailable: the stored copy of this text has been deleted]"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Copies:
    folder: Path

    def path(self, kind: str, name: str) -> Path:
        return self.folder / kind / name

    def keep(self, kind: str, data: bytes, *, sync: bool = True) -> str:
        name = digest_of(data)
        if self.fetch(kind, name) is None:
            write_private(self.path(kind, name), cut_out(data), sync=sync)
        return name

    def fetch(self, kind: str, name: str) -> bytes | None:
        # The name comes from a transcript, which must not be able to point at another file.
        if not re.fullmatch(DIGEST, name):
            return None
        try:
            data = put_back(self.path(kind, name).read_bytes())
        except FileNotFoundError:
            return None
        return data if digest_of(data) == name else None
