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
from docsfab.runtime.system.text.word_search import unescaped

_HYPHENATED = r"(?<![\w-])\w++(?:-\w++)+"
# Fewer words than this are found sooner one by one than by splitting every page.
_FEW_WORDS = 24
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
    # Most words of a removed line are still in their file, which spares the search of all others.
    files = head.contents({each.path for each in removals})
    kept = set[str]().union(*(code_words(path, source_text(data)) for path, data in files.items()))
    removed = [_words(each.lines) - kept for each in removals]
    sought, gone = _telling_among(set[str]().union(*removed), pages), []
    for removal, candidates in zip(removals, removed, strict=True):
        words = sought & candidates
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
                _was_public, (*file.by_name.get(word, ()), *file.by_name.get(f"--{word}", ()))
            ):
                found.add(word)
                yield code, old


def _words(text: str) -> set[str]:
    """A flag counts without its dashes, as many libraries declare it."""
    return {word.lstrip("-") for word in (*WORD.findall(text), *re.findall(_HYPHENATED, text))}


def _telling_among(words: set[str], pages: Iterable[Page]) -> set[str]:
    """An ordinary word proves nothing, unless a page has it as a flag, a member or a keyword."""
    texts: Iterable[str] = (unescaped(page.plain_text) for page in pages)
    if len(words) < _FEW_WORDS:
        texts = (line for text in texts for word in words for line in _lines_with(text, word))
    text = " ".join({piece for text in texts for piece in text.split()})
    marked = re.findall(r"(?:--|[\w)]\.)(\w[\w-]*+)|\b(\w++)=", text)
    distinctive = filter(is_distinctive, _words(text) & words)
    return words.intersection(first or last for first, last in marked).union(distinctive)


def _lines_with(text: str, word: str) -> Iterator[str]:
    end = 0
    while (at := text.find(word, end)) >= 0 and word:
        end = text.find("\n", at) + 1 or len(text)
        yield text[text.rfind("\n", 0, at) + 1 : end]


def _was_public(old: Declaration) -> bool:
    is_own = old.traits.isdisjoint(("imported", "inherited")) and old.owner[:1] != "_"
    return old.kind in _KINDS and old.is_public and is_own
