"""The references of a set of pages. Each is extracted once, and only when a rule asks for it."""

import posixpath
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache, cached_property

from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.values import Value
from docsfab.runtime.analysis.pages.blocks import Block
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.references import defaults, paths, versions
from docsfab.runtime.analysis.references.calls import call_at, signature_at
from docsfab.runtime.analysis.references.expressions import Expression, expressions
from docsfab.runtime.analysis.references.invocations import GivenInputs, given_inputs
from docsfab.runtime.analysis.references.model import (
    DocumentedCall,
    LineRange,
    Name,
    PackageUse,
    StatedDefault,
    StatedPath,
    StatedType,
    StatedVersion,
    Tense,
    TextPosition,
)
from docsfab.runtime.analysis.references.names import describe, name_at
from docsfab.runtime.analysis.references.option_types import stated_types
from docsfab.runtime.analysis.references.package_uses import options_after, package_use_at
from docsfab.runtime.analysis.references.page_text import PageText
from docsfab.runtime.analysis.references.reliance import may_mean_another
from docsfab.runtime.analysis.references.spans import OBJECT_DIRECTIVES, Span, find_spans
from docsfab.runtime.analysis.references.tense import is_called_deprecated, may_be_history, tense_of
from docsfab.runtime.system.text.patterns import lazy_pattern
from docsfab.runtime.system.text.word_search import WordIndex, occurrences, unescaped

_FLAG = lazy_pattern(r"--(?<![\w-]--)[a-zA-Z](?:[\w-]*\w)?+(?![\w*{<-]|\.\w)")
_AUTODOC_OR_IMPORT = lazy_pattern(r"[:}]`[~!]?(?:[^`<]*<)?[\w.]+|:: ++[\w.]+| import .*")
_LAST_WORD = lazy_pattern(r"(?<!\w)(?<!as )(?!as\b)[A-Za-z_]\w*+(?!\.\w)")


class ReferenceIndex:
    def __init__(self, pages: Mapping[str, Page]) -> None:
        self._sources = {path: PageText(page) for path, page in pages.items()}
        self._words = WordIndex(
            {path: unescaped(each.text) for path, each in self._sources.items()}
        )
        self.page_paths = pages.keys()
        self._spans = cache(self._find_spans)
        self._name_at = cache(name_at)
        self._defaults = cache(defaults.stated_defaults)

    def expect(self, searches: int) -> None:
        self._words.expect(searches)

    def holds(self, text: str) -> bool:
        return bool(self._words.holding(text))

    def tense_at(self, place: TextPosition) -> Tense:
        return tense_of(self._span_at(place))

    def may_mean_another(self, place: TextPosition) -> bool:
        return may_mean_another(self._span_at(place))

    def may_be_history(self, place: TextPosition) -> bool:
        return may_be_history(self._span_at(place))

    def is_called_deprecated(self, place: TextPosition) -> bool:
        return is_called_deprecated(self._span_at(place))

    def changes_folder_before(self, place: TextPosition) -> bool:
        """Whether its example runs `cd` first."""
        span = self._span_at(place)
        return "cd " in span.source.text[span.source.extent_of(span.block)[0] : span.start]

    # What any page says of one thing, for the rules that start from a change.

    def names(self, text: str) -> list[Name]:
        return [name for _, name in self._named(text)]

    def calls(self, function: str) -> list[DocumentedCall]:
        return list(self._calls_at(self._spans(function)))

    def defaults(self, *texts: str, value: Value | None = None) -> list[StatedDefault]:
        """Those near any of these names. With a value, others may be left out."""
        blocks = {
            block: span.source
            for text in texts
            for span in self._spans(text)
            for block in defaults.blocks_about(span, value)
        }
        return [each for block, source in blocks.items() for each in self._defaults(source, block)]

    def versions(self, subject: str) -> list[StatedVersion]:
        found = [each for span in self._spans(subject) for each in versions.stated_versions(span)]
        for source in self._sources.values() if subject == "python" else ():
            found += versions.python_versions_in_commands(source)
        return found

    def pins(self, version: str) -> list[tuple[TextPosition, Name]]:
        """Where this version is pinned or called current, each with the name before it."""
        pins = ((span.place, versions.pinned_package(span)) for span in self._anywhere(version))
        return [(place, name) for place, name in pins if name]

    def types(self, option: str) -> list[StatedType]:
        return [each for span, name in self._named(option) for each in stated_types(span, name)]

    def paths(self, file_name: str) -> list[StatedPath]:
        return list(filter(None, map(paths.path_ending_at, self._spans(file_name))))

    def package_uses(self, package: str) -> list[PackageUse]:
        return list(filter(None, map(package_use_at, self._spans(package))))

    def options_given_to(self, package: str) -> list[Name]:
        return self._names_at(key for span in self._spans(package) for key in options_after(span))

    def contents_entries(self, path: str) -> list[Name]:
        """Where the table of contents of a page in the same folder lists this one."""
        folder, stem = posixpath.split(posixpath.splitext(path)[0])
        spans = (span for span in self._spans(stem) if span.block.name == "toctree")
        entries = (span for span in spans if (span.before + span.after).isspace())
        return [describe(each) for each in entries if posixpath.dirname(each.source.path) == folder]

    def quotations(self, phrase: str) -> list[Name]:
        return [
            describe(each, "code" if each.is_code else "word") for each in self._anywhere(phrase)
        ]

    def line_ranges(self) -> list[LineRange]:
        sources = (self._sources[path] for path in self._words.holding(":lines:"))
        return [each for source in sources for each in paths.line_ranges(source)]

    # What one page says of anything, for the rules that start from a page.

    def flags_in(self, path: str) -> list[Name]:
        return self._names_at(find_spans(self._sources[path], _FLAG))

    def flags_after(self, program: str) -> list[Name]:
        flags = (name for path in self._words.holding(program) for name in self.flags_in(path))
        return [name for name in flags if "".join(name.command[:1]).rpartition("/")[2] == program]

    def expressions_in(
        self, lines: Mapping[str, Container[int]], languages: list[Language]
    ) -> Iterator[Expression]:
        """`lines` gives them by page."""
        for path, numbers in lines.items():
            yield from expressions(self._sources[path], numbers, languages)

    def inputs_in(self, path: str, language: Language) -> list[GivenInputs]:
        return list(given_inputs(self._sources[path], language))

    def versions_in(self, path: str, subjects: Iterable[str]) -> list[StatedVersion]:
        source = self._sources[path]
        spans = (
            Span(source, at, at + len(each))
            for each in subjects
            for at in occurrences(source.text, each)
        )
        return [each for span in spans for each in versions.stated_versions(span)]

    def defaults_in(self, path: str, lines: Container[int]) -> list[StatedDefault]:
        source = self._sources[path]
        if "efault" not in source.text and ":: " not in source.text:
            return []
        blocks = (
            block
            for block in source.page.blocks
            if defaults.may_state_a_default(source, block)
            if any(line in lines for line in range(block.line, block.end_line + 1))
        )
        return [each for block in blocks for each in self._defaults(source, block)]

    def imports_and_cross_references_in(self, path: str, lines: Container[int]) -> list[Name]:
        source = self._sources[path]
        if not any(sign in source.text for sign in (":`", "}`", ":: ", " import ")):
            return []
        stretches = find_spans(source, _AUTODOC_OR_IMPORT)
        spans = (
            span
            for each in stretches
            for span in find_spans(source, _LAST_WORD, each.start, _end_of_list(each))
            if span.line in lines
        )
        return [name for name in self._names_at(spans) if name.use in ("import", "cross-reference")]

    @cached_property
    def described_objects(self) -> frozenset[str]:
        """Sphinx resolves a role to whatever a page describes, whether or not the code has it."""
        return frozenset(
            block.title.partition("(")[0].rpartition(".")[2].strip()
            for source in self._sources.values()
            if "::" in source.text or "```{" in source.text
            for block in source.page.blocks
            if _describes_an_object(block)
        )

    def defines(self, path: str, name: str) -> bool:
        """Whether one of the page's examples has the reader write it."""
        return name in self._sources[path].bindings.defined

    def _span_at(self, place: TextPosition) -> Span:
        source = self._sources[place.path]
        start = source.line_starts[place.line - 1] + place.column
        return Span(source, start, start + len(place.text))

    def _find_spans(self, text: str) -> list[Span]:
        if text[0] == "/":
            # A route may follow a host and its port.
            routes = self._anywhere(text)
            return [each for each in routes if not re.search(r"[\w/-]", each.after[:1])]
        spellings = sorted({text, text[0] + text[1:].replace("_", "\\_")})
        return [
            Span(self._sources[path], at, at + len(spelled))
            for path in self._words.holding(text)
            for spelled in spellings
            for at in occurrences(self._sources[path].text, spelled)
        ]

    def _anywhere(self, text: str) -> Iterator[Span]:
        for path in self._words.holding(text):
            yield from find_spans(self._sources[path], re.compile(re.escape(text)))

    def _named(self, text: str) -> Iterator[tuple[Span, Name]]:
        for span in self._spans(text):
            if name := self._name_at(span):
                yield span, name

    def _names_at(self, spans: Iterable[Span]) -> list[Name]:
        return list(filter(None, map(self._name_at, spans)))

    def _calls_at(self, spans: Iterable[Span]) -> Iterator[DocumentedCall]:
        for span in spans:
            is_call = span.after.startswith("(") and (span.in_example or span.is_entry)
            name = self._name_at(span) if is_call else None
            if name is None:
                continue
            if span.in_example and name.use == "call":
                call = call_at(span, name)
            else:
                call = signature_at(span, name) if name.is_entry or name.use == "override" else None
            if call:
                yield call


def _describes_an_object(block: Block) -> bool:
    return block.kind == "directive" and block.name.removeprefix("py:") in OBJECT_DIRECTIVES


def _end_of_list(stretch: Span) -> int:
    """An import may list its names in parentheses, over several lines."""
    is_open = stretch.text.startswith(" import (") and ")" not in stretch.text
    closing = stretch.source.text.find(")", stretch.end, stretch.end + 2_000) if is_open else -1
    return max(closing, stretch.end)
