"""Finds the paths that a page writes, and the includes that pick a file's lines by number."""

import posixpath
import re
from collections.abc import Iterator

from docsfab.runtime.analysis.references.model import LineRange, StatedPath
from docsfab.runtime.analysis.references.page_text import PageText
from docsfab.runtime.analysis.references.spans import Span, find_spans
from docsfab.runtime.system.text.patterns import lazy_pattern

# Matches the text before a file's name, reversed.
_FOLDERS = lazy_pattern(r"(?:/[\w.@+~-]*)*(?::s?ptth)?")
_LINK_TO_A_BRANCH = lazy_pattern(r"https?://.*?/(?:blob|tree|raw)/(?:main|master|HEAD|develop)/")
FOR_CONTRIBUTORS = lazy_pattern(r"(?i)contribut|\bdev(?:elop(?:ment|ing|ers?))?\b|hacking|releas")
_THE_READERS = lazy_pattern(r"(?i)\b(?:your|own|create|add|write|save|called|named|e\.g|example)\b")


def path_ending_at(name: Span) -> StatedPath | None:
    """The whole path that ends in this name of a file or a folder."""
    folders = _FOLDERS.match(name.before[::-1])
    span = Span(name.source, name.start - (folders.end() if folders else 0), name.end)
    if re.match(r"\.\w|/[\w*<{]", name.after) or re.search(r'(?:File "\S*|[.}<>*#])$', span.before):
        return None
    web = _LINK_TO_A_BRANCH.match(span.text)
    is_link = span.in_address or bool(web) or _is_an_argument(span)
    is_shown = span.is_code and ("." in name.text or name.after.startswith("/"))
    if not (is_link or is_shown or "/" in span.text):
        return None
    folder = re.search(r"([\w./-]*\w)/?`* (?:folder|directory)", span.sentence)
    return StatedPath(
        span.place,
        web[0] if web else "",
        is_link and not span.in_example,
        span.fills_its_span,
        folder[1] if folder else "",
        "project" if _is_in_the_checkout(span) else "reader" if _is_theirs(span) else "unstated",
    )


def line_ranges(source: PageText) -> Iterator[LineRange]:
    for span in find_spans(source, re.compile(r":lines: *(\d[\d, -]*)")):
        file = posixpath.join(posixpath.dirname(source.path), span.block.title)
        first = int(re.findall(r"\d{1,9}", span.text)[0])
        yield LineRange(span.place, posixpath.normpath(file), first)


def _is_an_argument(path: Span) -> bool:
    """Of a link's target or of a directive."""
    block = path.block
    addresses = (re.split("[#?]", word.strip("<>"))[0] for word in block.title.split())
    return block.kind in ("target", "directive") and path.text in (a.rstrip("/") for a in addresses)


def _is_in_the_checkout(file: Span) -> bool:
    """On a page for contributors, or in a command that installs the project from its source."""
    if re.search(r"(?i)\byour\b", file.before[-40:]):
        return False
    return bool(
        FOR_CONTRIBUTORS.search(" ".join([file.source.path, *file.topics[:3]]))
        or (file.text == "setup.py" and re.match(" (?:install|develop|test)", file.after))
    )


def _is_theirs(file: Span) -> bool:
    is_a_command = re.search(r"sh|console|terminal|^$", file.block.name)
    return not is_a_command if file.in_example else bool(_THE_READERS.search(file.sentence))
