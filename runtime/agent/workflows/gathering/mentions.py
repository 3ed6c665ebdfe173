"""Finds the single lines that a writer would otherwise search for."""

import re
from collections.abc import Iterable, Iterator, Sequence

from docsfab.runtime.agent.workflows.gathering.brief import Mention
from docsfab.runtime.agent.workflows.gathering.diff_text import changed_text
from docsfab.runtime.agent.workflows.gathering.excerpts import Excerpt, masked_lines, size_of
from docsfab.runtime.agent.workflows.gathering.sections import PageReader
from docsfab.runtime.analysis.code.vocabulary import WORD, is_distinctive
from docsfab.runtime.analysis.findings.model import Place
from docsfab.runtime.analysis.pages.anchors import github_slug

_CONTENTS_ENTRY = re.compile(r"\s*(?:[-*+]|\d+\.) +\[.*\]\((#[^)]+)\)\s*$")
_MOST_NAMES = 60
# A name on more lines than this is part of the pages' everyday language.
_MOST_LINES = 8
_LINE_CHARACTERS = 160


PageLine = tuple[str, int]


def mentions(
    reader: PageReader, lines: Iterable[PageLine], shown: Sequence[Place], room: int
) -> tuple[Mention, ...]:
    """The first of these lines that fit, and none that is shown."""
    taken = {(one.path, n) for one in shown for n in range(one.line, one.end_line + 1)}
    found = []
    for path, number in dict.fromkeys(line for line in lines if line not in taken):
        reader.load([path])
        text = "".join(masked_lines(reader.pages[path].text)[number - 1 : number])
        mention = Mention(path, number, text[:_LINE_CHARACTERS])
        if (room := room - size_of(mention.path + mention.text)) < 0:
            break
        found.append(mention)
    return tuple(sorted(found))


def contents_entries(reader: PageReader, sections: Sequence[Place]) -> Iterator[PageLine]:
    """Those of the best page's sections, so that a new heading can be listed beside them."""
    for best in sections[:1]:
        anchors = {*_anchors(reader, (one for one in sections if one.path == best.path))}
        for number, line in enumerate(reader.pages[best.path].lines, 1):
            if (entry := _CONTENTS_ENTRY.match(line)) and entry[1] in anchors:
                yield best.path, number


def loose_ends(
    reader: PageReader, diffs: Sequence[Excerpt], wrong: Sequence[Place]
) -> Iterator[PageLine]:
    """The links to sections that may have to go, and the uses of names that the diff removed."""
    removed, kept = (
        {*WORD.findall("\n".join(changed_text(diff.text, marks) for diff in diffs))}
        for marks in ("-", "+ ")
    )
    names = [*_anchors(reader, wrong), *sorted(filter(is_distinctive, removed - kept))]
    reader.words.expect(len(names))
    for lines in sorted((_lines_with(reader, name) for name in names[:_MOST_NAMES]), key=len):
        yield from lines


def _anchors(reader: PageReader, places: Iterable[Place]) -> Iterator[str]:
    for place in places:
        for heading in reader.pages[place.path].headings:
            if place.line <= heading.line <= place.end_line and heading.title:
                yield f"#{github_slug(heading.title)}"


def _lines_with(reader: PageReader, name: str) -> list[PageLine]:
    """Empty if there are many."""
    lines: dict[PageLine, None] = {}
    pattern = re.compile(r"(?<![\w-])" * (name[0] != "#") + re.escape(name) + r"(?![\w-])")
    for path in reader.words.holding(name):
        for found in pattern.finditer(text := reader.current_texts[path]):
            lines[path, text.count("\n", 0, found.start()) + 1] = None
            if len(lines) > _MOST_LINES:
                return []
    return list(lines)
