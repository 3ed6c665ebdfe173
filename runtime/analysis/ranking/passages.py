"""Cuts a page into passages: a few paragraphs under one heading. They are what is scored.

Every page is cut, so in Markdown and reStructuredText a regular expression finds the headings:
the full parser would take several times as long.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.ranking.terms import NAME, phrases, terms, whole

PASSAGE_LINES = 13

# Each match starts with the line break before its line.
_MARKDOWN_MARK = re.compile(
    r"\n(?:[ \t]*(```+|~~~+)(.*)|(#{1,6})[ \t]+(.+)|(=|-)\5\5+[ \t]*$)", re.M
)
_RST_MARK = re.compile(r"""\n([=~^"'*+#`-])\1\1+[ \t]*$""", re.M)
_PASSAGE = re.compile(
    rf"(?:.*\n){{1,{PASSAGE_LINES}}}\Z"
    rf"|(?:.*\n){{4,{PASSAGE_LINES - 1}}}\n|(?:.*\n){{1,{PASSAGE_LINES}}}"
)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*", re.M)
# The name that a list item, table row, directive, definition or line of settings is about.
_ENTRY = re.compile(
    r"^[ \t]*+(?:(?:[-*+|]|\d+\.|\.\. [\w:-]+::|:param)[ \t]++"
    r"(?:(?:[\w*]++ \**+)+(?=\w+\())?[*_`\[]*+"
    r"|(?=[*`]|--?\w|[\"#]? ?[\w.-]+\"?(?: ?=|:| ?\())[*`\"#]*+ ?)"
    rf"(?:-\w\b[`*, ]+)?[-$@.:]*+(?:\w++(?:[.#]|::))*({NAME.pattern})",
    re.M | re.ASCII,
)
_TITLE_MARKUP = re.compile(r"\s*\{[#:][^{}]*\}\s*$|\s+#+\s*$|</?a\b[^<>]*>|(?<=\])\([^()]*\)")
_LONGEST_TITLE = 200
MARKS = {
    "table rows": re.compile(r"^ *\|", re.M),
    "list items": re.compile(r"^ *[-*+] ", re.M),
    "code spans": re.compile(r"`\b"),
    "flags": re.compile(r"--[a-z]"),
    "links": re.compile(r"://"),
    "anchor links": re.compile(r"\]\(#"),
    "directives": re.compile(r"^ *(?:\.\. \w[\w:-]*::|:::)", re.M),
    "generated entries": re.compile(r"\.\. auto"),
    "defaults": re.compile(r"efault"),
    "versions": re.compile(r"\d\.\d"),
}


@dataclass(eq=False)
class Heading:
    """The top of a page, before its first heading, has one with no title."""

    title: str
    level: int
    parent: "Heading | None" = None
    previous: "Heading | None" = None
    following: "Heading | None" = None
    # The positions in the page of its first and last passage, without those of subsections.
    first: int = 0
    last: int = 0

    @cached_property
    def text(self) -> str:
        return _TITLE_MARKUP.sub("", self.title).strip()

    @property
    def label(self) -> str:
        """For a reader."""
        return re.sub(r"[`\\]|\*\*|</?(?:code|small|b|em|img)\b[^<>]*>", "", self.text).strip()

    @cached_property
    def terms(self) -> set[str]:
        return terms(self.text)

    @cached_property
    def subject(self) -> str:
        """The name in a title such as `client.send(request)`."""
        names = NAME.findall(self.text.partition("(")[0])
        return whole(names[-1]) if 0 < len(names) < 4 else ""

    @cached_property
    def parent_terms(self) -> set[str]:
        return self.parent.terms | self.parent.parent_terms if self.parent else set()


@dataclass(eq=False)
class Passage:
    path: str
    line: int
    end_line: int
    text: str = field(repr=False)
    heading: Heading = field(repr=False)
    # Its position among the passages of its page.
    position: int
    starts_in_example: bool

    @property
    def size(self) -> int:
        return self.end_line - self.line + 1

    @property
    def opens_section(self) -> bool:
        return self.position == self.heading.first

    @property
    def closes_section(self) -> bool:
        return self.position == self.heading.last

    @cached_property
    def terms(self) -> set[str]:
        return terms(self.text)

    @cached_property
    def phrases(self) -> set[tuple[str, str]]:
        return phrases(self.text)

    @cached_property
    def examples(self) -> str:
        return "".join(_FENCE.split(self.text)[not self.starts_in_example :: 2])

    @cached_property
    def mark_counts(self) -> dict[str, int]:
        return {name: len(mark.findall(self.text)) for name, mark in MARKS.items()}

    @cached_property
    def entries(self) -> list[str]:
        """The names that it has an entry for, in order, each as one term."""
        own = [self.heading.subject] if self.opens_section and self.heading.subject else []
        return own + [whole(name) for name in _ENTRY.findall(self.text)]


def cut(page: Page) -> list[Passage]:
    text = "\n" + page.plain_text.removesuffix("\n") + "\n"
    fences: list[int] = []
    marks = [(1, 0, ""), *_headings(page, text, fences)]
    ends = [start for start, _, _ in marks[1:]] + [len(text)]
    passages: list[Passage] = []
    line, passed = 1, 0
    previous = None
    for (start, level, title), end in zip(marks, ends, strict=True):
        parent = previous
        while parent and parent.level >= level:
            parent = parent.parent
        heading = Heading(title[:_LONGEST_TITLE], level, parent, previous, first=len(passages))
        if previous:
            previous.following = heading
        previous = heading
        for piece in _PASSAGE.findall(text, start, end):
            while passed < len(fences) and fences[passed] < start:
                passed += 1
            count = piece.count("\n")
            if not piece.isspace():
                last = line + piece.rstrip().count("\n")
                passages.append(
                    Passage(page.path, line, last, piece, heading, len(passages), passed % 2 == 1)
                )
            line, start = line + count, start + len(piece)
        heading.last = len(passages) - 1
    return passages


def _headings(page: Page, text: str, fences: list[int]) -> Iterator[tuple[int, int, str]]:
    """The offset, level and title of each. `fences` gets the offset of each example's fences."""
    if page.markup == "rst":
        return _rst_headings(text)
    if page.markup in ("markdown", "mdx"):
        return _markdown_headings(text, fences)
    starts = list(accumulate(len(line) + 1 for line in text.split("\n")))
    return ((starts[one.line - 1], one.level, one.title) for one in page.headings)


def _markdown_headings(text: str, fences: list[int]) -> Iterator[tuple[int, int, str]]:
    fence = ""
    after_front_matter = text.find("\n---", 4) + 1 if text.startswith("\n---\n") else 0
    for mark in _MARKDOWN_MARK.finditer(text, after_front_matter):
        if fence:
            if mark[1] and mark[1].startswith(fence) and not mark[2].strip():
                fence = ""
                fences.append(mark.start() + 1)
        elif mark[1] and "`" not in mark[2]:
            fence = mark[1]
            fences.append(mark.start() + 1)
        elif mark[3]:
            yield mark.start() + 1, len(mark[3]), mark[4]
        elif mark[5]:
            start, title = _line_before(text, mark.start())
            if title.strip() and not title.startswith(("#", "|", "-", " ", "`" * 3, "=")):
                yield start, 1 if mark[5] == "=" else 2, title


def _rst_headings(text: str) -> Iterator[tuple[int, int, str]]:
    styles: dict[tuple[str, bool], int] = {}
    done = 0
    for mark in _RST_MARK.finditer(text):
        start, title = _line_before(text, mark.start())
        if title.strip() and start > done:
            above, rule = _line_before(text, start - 1)
            has_overline = above > done and rule == mark[0][1:]
            level = styles.setdefault((mark[1], has_overline), len(styles) + 1)
            done = mark.end()
            yield above if has_overline else start, level, title


def _line_before(text: str, line_break: int) -> tuple[int, str]:
    start = text.rfind("\n", 0, line_break) + 1
    return start, text[start:line_break]
