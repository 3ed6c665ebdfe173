"""Finds the declarations that earlier commits removed, and whose names the pages still hold."""

import re
from collections.abc import Iterable, Iterator

from docsfab.runtime.analysis.audit.history import RemovalHistory
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.reading import has_reader, is_manifest, read_source, source_text
from docsfab.runtime.analysis.code.roles import role_of
from docsfab.runtime.analysis.code.vocabulary import WORD, code_words, is_distinctive
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.system.git.objects import Unread, stream_blobs
from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.git.snapshots import CommitSnapshot, Snapshot

_HYPHENATED = r"(?<![\w-])\w++(?:-\w++)+"
_KINDS = ("symbol", "member", "parameter", "flag", "variable", "key")


def removed_declarations(
    history: RemovalHistory,
    repository: Repository,
    snapshot: Snapshot,
    pages: Iterable[Page],
    ceiling: int,
) -> Iterator[tuple[Codebase, Declaration]]:
    """Each with the code that had it. The code now lacks these names in every spelling."""
    head = Codebase(snapshot, ceiling)
    removals = [
        each
        for each in history.removals
        if role_of(each.path) == "product" and has_reader(each.path) and not is_manifest(each.path)
    ]
    documented = _telling_words(pages) if removals else set()
    # Most words of a removed line are still in their file, which spares the search of all others.
    files = head.contents({each.path for each in removals})
    kept = set[str]().union(*(code_words(path, source_text(data)) for path, data in files.items()))
    sought, gone = documented - kept, []
    for removal in removals:
        words = sought & _words(removal.lines)
        if lost := {word for word in words if not head.spells(word, removal.path)}:
            gone.append((removal, lost))
        sought -= words - lost
    found: set[str] = set()
    blobs = dict(stream_blobs(repository, {removal.blob for removal, _ in gone}, ceiling))
    for removal, words in gone:
        if words <= found or isinstance(blob := blobs[removal.blob], Unread):
            continue
        file = read_source(removal.path, source_text(blob))
        code = Codebase(CommitSnapshot(repository, removal.revision), ceiling, [file])
        for word in sorted(words - found):
            for old in filter(
                _was_offered, (*file.by_name.get(word, ()), *file.by_name.get(f"--{word}", ()))
            ):
                found.add(word)
                yield code, old


def _words(text: str) -> set[str]:
    """A flag counts without its dashes, as many libraries declare it."""
    return {word.lstrip("-") for word in (*WORD.findall(text), *re.findall(_HYPHENATED, text))}


def _telling_words(pages: Iterable[Page]) -> set[str]:
    """An ordinary word proves nothing, unless it is a flag, a member or a keyword."""
    pieces = {piece for page in pages for piece in page.plain_text.split()}
    text = " ".join(pieces).replace("\\_", "_")
    marked = re.findall(r"(?:--|[\w)]\.)(\w[\w-]*+)|\b(\w++)=", text)
    return {*filter(is_distinctive, _words(text)), *(first or last for first, last in marked)}


def _was_offered(old: Declaration) -> bool:
    is_own = old.traits.isdisjoint(("imported", "inherited")) and old.owner[:1] != "_"
    return old.kind in _KINDS and old.is_public and is_own
