"""The journal of a command that writes without a session: a transcript in the git folder."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from docsfab.runtime.state.checkout.changes import FileWrite
from docsfab.runtime.state.checkout.edit_log import INTENT, digest_or_none
from docsfab.runtime.state.checkout.git_folder import journals_folder
from docsfab.runtime.state.checkout.writing import current_bytes
from docsfab.runtime.state.sessions import layout
from docsfab.runtime.state.sessions.entries import decode
from docsfab.runtime.state.sessions.listing import newest_first
from docsfab.runtime.state.sessions.opening import start_transcript
from docsfab.runtime.state.sessions.storage import FileStorage
from docsfab.runtime.system.files.locks import try_lock
from docsfab.runtime.system.git.repository import Repository

# Edits that are older than this many writes have long been committed.
_KEPT_JOURNALS = 30
# Where version 0.1 kept the digests of the pages that `impact --fix` wrote.
_EARLIER_DIGESTS = "docsfab-fixes-v1.json"


@contextmanager
def command_journal(repository: Repository) -> Iterator[FileStorage]:
    digest = layout.repository_digest(repository.root)
    try:
        with closing(FileStorage(start_transcript(journals_folder(repository), digest))) as storage:
            yield storage
    finally:
        with suppress(OSError):
            _prune(repository)


def own_edits(repository: Repository) -> list[FileWrite]:
    """The files that such commands wrote, and that no one has changed since."""
    written: set[tuple[str, str | None]] = set()
    with suppress(FileNotFoundError, ValueError, TypeError):
        digests = json.loads((repository.git_dir / _EARLIER_DIGESTS).read_bytes())
        written.update(dict(digests).items())
    for journal in _journals(repository):
        with suppress(FileNotFoundError, ValueError):
            for line in journal.read_bytes().splitlines()[1:]:
                for intent in filter(None, INTENT.all_in([decode(line)])):
                    written.update((file.path, file.after) for file in intent.files)
    now = {path: current_bytes(repository, path) for path, _ in written}
    return [
        FileWrite(p, None, data)
        for p, data in sorted(now.items())
        if (p, digest_or_none(data)) in written
    ]


def _journals(repository: Repository) -> list[Path]:
    folder = journals_folder(repository)
    return [folder / name for name, _ in newest_first(folder)]


def _prune(repository: Repository) -> None:
    """Once a write is over, the undo patch holds all that its copies did."""
    kept = 0
    for journal in _journals(repository):
        if (descriptor := try_lock(journal)) is None:
            continue
        try:
            if repository.write_marker.exists():
                return
            shutil.rmtree(layout.store_folder(journal), ignore_errors=True)
            if kept < _KEPT_JOURNALS and journal.read_bytes().count(b"\n") > 1:
                kept += 1
            else:
                journal.unlink()
        finally:
            os.close(descriptor)
