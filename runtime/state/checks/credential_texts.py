"""Reads a checkout's credential files, for no other end than to mask a command's output."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from docsfab.runtime.system.credentials.names import is_credential_file
from docsfab.runtime.system.git.objects import stream_blobs
from docsfab.runtime.system.git.repository import Repository, split_paths
from docsfab.runtime.system.git.snapshots import CommitSnapshot, IndexSnapshot
from docsfab.runtime.system.text.encoding import to_plain_text

_LARGEST_FILE = 1 << 20
_SUBMODULE = "160000"
# Ignored files are listed too, since `.env` is one, but not the installed packages.
_LISTING = ("ls-files", "-zco", "--exclude=node_modules", "--exclude=site-packages")


def credential_texts(checkout: Path) -> set[str]:
    """As they are on disk, staged and at HEAD, all of which `git diff` may print."""
    if not (checkout / ".git").exists():
        return set()
    repository = Repository.discover(checkout)
    contents = (*_on_disk(repository), *_stored(repository))
    return {to_plain_text(data) for data in contents if b"\0" not in data}


def _on_disk(repository: Repository) -> Iterator[bytes]:
    for path in filter(is_credential_file, split_paths(repository.output(*_LISTING))):
        file = repository.root / path
        with suppress(OSError):
            if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
                yield file.read_bytes()
    has_submodules = (repository.root / ".gitmodules").exists()
    for path, (mode, _) in IndexSnapshot(repository).paths.items() if has_submodules else ():
        if mode == _SUBMODULE and ((inner := repository.root / path) / ".git").exists():
            yield from _on_disk(Repository(inner, inner / ".git"))


def _stored(repository: Repository) -> Iterator[bytes]:
    entries = [*IndexSnapshot(repository).paths.items()]
    if head := repository.find_commit("HEAD"):
        entries += CommitSnapshot(repository, head).paths.items()
    ids = {oid for path, (mode, oid) in entries if mode[:3] == "100" and is_credential_file(path)}
    blobs = stream_blobs(repository, ids, _LARGEST_FILE)
    return (data for _, data in blobs if isinstance(data, bytes))
