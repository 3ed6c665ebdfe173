"""A page by its character offsets, with what has been worked out about it so far."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from docsfab.runtime.analysis.pages.blocks import Block, Inline
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.references.bindings import Bindings, Snippet
from docsfab.runtime.system.text.patterns import lazy_pattern

# What may stand before the name that a heading, item or row is about.
ENTRY_PREFIX = lazy_pattern(r"(?:[\s>|*+`_\[:#.=-]|\d+\.|<[^<>]*>|:[\w:]+:)*+(?:[\w$]++[.#])*+\\?")
_LABEL = lazy_pattern(r"\s*+(?:\*\*`?[\w.-]+`?\*\*|`+[A-Za-z_-][^`]{0,60}`+):?\s*")


class PageText:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.path = page.path
        self.text = page.plain_text
        self._inlines: dict[Block, list[Inline]] = {}
        self._titles: dict[Block, str] = {}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n") if self.page.markup == "man" else self.page.lines

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def bindings(self) -> Bindings:
        return Bindings(list(self.examples.values()))

    @cached_property
    def examples(self) -> dict[Block, Snippet]:
        extents = {
            each: self.extent_of(each) for each in self.page.blocks if each.kind == "example"
        }
        return {
            b: Snippet(start, self.text[start:end], b.name) for b, (start, end) in extents.items()
        }

    def snippet_at(self, block: Block, inline: Inline | None) -> Snippet | None:
        """The code of an example, or of a code span."""
        if inline and inline.kind == "code":
            return Snippet(self.line_starts[inline.line - 1] + inline.column, inline.text)
        return self.examples.get(block)

    def inlines(self, block: Block) -> list[Inline]:
        if block not in self._inlines:
            self._inlines[block] = self.page.inlines(block)
        return self._inlines[block]

    def extent_of(self, block: Block) -> tuple[int, int]:
        return self.line_starts[block.line - 1], self.line_starts[block.end_line] - 1

    def blocks_between(self, after: int, last: int) -> list[Block]:
        """Those that start after one line, and no later than another."""
        blocks = self.page.blocks
        first, end = (
            bisect_right(blocks, line, key=lambda block: block.line) for line in (after, last)
        )
        return blocks[first:end]

    def table_header(self, line: int) -> str:
        """The first row of the table that holds this line."""
        return self.lines[self._table_starts.get(line, line) - 1]

    def title_of(self, block: Block) -> str:
        """What a heading, directive, term, item or row is about."""
        if block.kind in ("heading", "directive", "term"):
            return block.title
        if block not in self._titles:
            line = self.lines[block.line - 1][:200] if block.kind in ("item", "row") else ""
            prefix = ENTRY_PREFIX.match(line)
            name = re.match(r"[\w$.\\-]*", line[prefix.end() :]) if prefix else None
            self._titles[block] = line[: prefix.end() + name.end()] if prefix and name else ""
        return self._titles[block]

    def is_label(self, block: Block) -> bool:
        """A paragraph of one marked name, which serves as a heading for those that follow."""
        is_short = block.kind == "paragraph" and block.line == block.end_line
        return is_short and _LABEL.fullmatch(self.lines[block.line - 1]) is not None

    @cached_property
    def _table_starts(self) -> dict[int, int]:
        starts: dict[int, int] = {}
        for row in (block for block in self.page.blocks if block.kind == "row"):
            is_under_a_rule = re.fullmatch(r"\s*[|:+=-][\s|:+=-]*", self.lines[row.line - 2])
            starts[row.line] = (
                starts.get(row.line - 1)
                or (is_under_a_rule and starts.get(row.line - 2))
                or row.line
            )
        return starts
