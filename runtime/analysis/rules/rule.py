"""What a rule is, what it may consult, and what it reports."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from docsfab.runtime.analysis.changes.api_diff import ApiDiff
from docsfab.runtime.analysis.changes.packages import Packages
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.findings.model import Evidence, Severity
from docsfab.runtime.analysis.pages.page_status import translations
from docsfab.runtime.analysis.references.index import ReferenceIndex
from docsfab.runtime.analysis.references.model import Name, TextPosition
from docsfab.runtime.analysis.references.resolution import Resolver
from docsfab.runtime.analysis.references.suite_words import SuiteWords

# For an audit: waits for what earlier commits removed, each with the code that had it.
Removals = Callable[[], Sequence[tuple[Codebase, Declaration]]]


@dataclass(frozen=True)
class CodeChange:
    base: Codebase
    # Every path that differs, and the product's files among them as they were and are.
    paths: Sequence[str] = ()
    pairs: Sequence[tuple[SourceFile, SourceFile]] = ()
    diff: ApiDiff = field(default_factory=ApiDiff)


@dataclass(frozen=True, eq=False)
class RuleContext:
    references: ReferenceIndex
    resolver: Resolver
    # For an audit, an empty one.
    change: CodeChange
    # By page, the lines that are checked against the code as it is, whatever changed.
    lines: Mapping[str, Container[int]]
    history: Removals = tuple
    # False when the pages come from one checkout and the code from another.
    shares_checkout: bool = True

    @property
    def head(self) -> Codebase:
        return self.resolver.head

    @property
    def packages(self) -> Packages:
        return self.resolver.ownership.packages

    @cached_property
    def original_lines(self) -> Mapping[str, Container[int]]:
        """`lines` without translations, whose claims are their originals' and follow them late."""
        translated = translations(self.references.page_paths) if self.lines else ()
        return {path: lines for path, lines in self.lines.items() if path not in translated}

    @cached_property
    def suite_words(self) -> SuiteWords:
        return SuiteWords(self.head)

    def concerns(self, name: Name, path: str) -> bool:
        return self.resolver.ownership.concerns(name, path)

    def is_checked(self, place: TextPosition) -> bool:
        return place.line in self.lines.get(place.path, ())


class Violation(NamedTuple):
    place: TextPosition
    evidence: tuple[Evidence, ...]
    # The values of the fields in the rule's message.
    fields: Mapping[str, object]
    # The text that the code shows to be right in this place.
    replacement: str | None = None
    # Without proof the place is only a suspect, and fails no build.
    is_proved: bool = True


Check = Callable[[RuleContext], Iterator[Violation]]


class Rule(NamedTuple):
    code: str
    severity: Severity
    message: str
    # Completes "The line ...". The manual's table has the same words.
    documentation: str
    check: Check
    # Whether it also holds for a notice that something still works but will go.
    covers_notices: bool = False


def rule(
    code: str, severity: Severity, message: str, documentation: str, *, covers_notices: bool = False
) -> Callable[[Check], Rule]:
    return lambda check: Rule(code, severity, message, documentation, check, covers_notices)
