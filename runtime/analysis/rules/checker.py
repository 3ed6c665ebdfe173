"""The one checker of names and claims, for `impact`, `audit` and drafts."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from docsfab.runtime.analysis.changes.packages import Packages
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.findings.model import Finding, Fix
from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.references.index import ReferenceIndex
from docsfab.runtime.analysis.references.model import TextPosition
from docsfab.runtime.analysis.references.ownership import Ownership
from docsfab.runtime.analysis.references.resolution import Resolver
from docsfab.runtime.analysis.rules.registry import RULES
from docsfab.runtime.analysis.rules.rule import CodeChange, Removals, Rule, RuleContext, Violation
from docsfab.runtime.system.text.patterns import lazy_pattern

# Plans and notes record what somebody meant to do, and nobody keeps them true.
_WORKING_PAPER = lazy_pattern(
    r"(?i)^(?:tasks|specs)/"
    r"|(?:^|/)(?:plans?|planning|notes|proposals?|designs?|research|openspec|todos?)/"
    r"|(?:^|[/._-])(?:plan|proposal|roadmap|todo)\.\w+$|(?:^|/)20\d\d-\d\d-\d\d"
)
_OF_A_CHANGE = ("name-deprecated", "quotation-outdated")


@dataclass
class CheckResult:
    findings: list[Finding] = field(default_factory=list)
    # What a rule matched without proof, in lines that have no finding.
    unproved: list[Finding] = field(default_factory=list)
    # As `path:line`, the lines that would be findings but speak of the past.
    history_lines: set[str] = field(default_factory=set)
    limitations: list[Limitation] = field(default_factory=list)


class _Reported(NamedTuple):
    rule: Rule
    violation: Violation


class Checker:
    """Checks any number of page sets against the code at one revision, and the change to it."""

    def __init__(
        self,
        head: Codebase,
        change: CodeChange | None = None,
        packages: Packages | None = None,
        *,
        shares_checkout: bool = True,
    ) -> None:
        self.head = head
        self.change = change or CodeChange(head)
        self.packages = packages or Packages(head)
        self.shares_checkout = shares_checkout
        self._resolver = Resolver(
            head, Ownership(head, self.packages, shares_checkout=shares_checkout)
        )

    def check(
        self,
        pages: Mapping[str, Page],
        lines: Mapping[str, Container[int]],
        history: Removals = tuple,
    ) -> CheckResult:
        """What the change made wrong in any line, and what the code refutes in `lines`."""
        references, diff = ReferenceIndex(pages), self.change.diff
        references.expect(len(diff.losses) + len(diff.edits))
        context = RuleContext(
            references, self._resolver, self.change, lines, history, self.shares_checkout
        )
        result = CheckResult()
        by_place: dict[tuple[str, int, int], list[_Reported]] = {}
        for rule in RULES:
            for violation in rule.check(context):
                place = violation.place
                if _is_history(context, rule, place):
                    if references.tense_at(place) != "unshown":
                        result.history_lines.add(f"{place.path}:{place.line}")
                else:
                    if violation.is_proved and _may_be_deliberate(context, rule, place):
                        violation = violation._replace(is_proved=False)
                    key = place.path, place.line, place.column + len(place.text)
                    by_place.setdefault(key, []).append(_Reported(rule, violation))
        by_line: dict[tuple[str, int, str, str | None], list[_Reported]] = {}
        unproved = []
        for _, competing in sorted(by_place.items()):
            proved = [each for each in competing if each.violation.is_proved]
            rule, violation = _best(proved or competing)
            place = violation.place
            if not (proved and _may_be_fixed(context, pages[place.path], place)):
                violation = violation._replace(replacement=None)
            if proved:
                same = by_line.setdefault((*place[:2], place.text, violation.replacement), [])
                same.append(_Reported(rule, violation))
            else:
                unproved.append(_finding([_Reported(rule, violation)], pages[place.path]))
        result.findings = [_finding(same, pages[path]) for (path, *_), same in by_line.items()]
        settled = {key[:2] for key in by_line}
        result.unproved = [each for each in unproved if (each.path, each.line) not in settled]
        return result


def _is_history(context: RuleContext, rule: Rule, place: TextPosition) -> bool:
    tense = context.references.tense_at(place)
    if tense != "present":
        return not (tense == "announced" and rule.covers_notices and not context.is_checked(place))
    # Without a change that made the line wrong, or where that change wrote it, a hint is enough.
    return context.is_checked(place) and context.references.may_be_history(place)


def _may_be_deliberate(context: RuleContext, rule: Rule, place: TextPosition) -> bool:
    """Whether the page may have its reasons to say what it does."""
    if _WORKING_PAPER.search(place.path):
        return True
    # The author of the change knew of it when writing this line.
    return context.is_checked(place) and rule.code in _OF_A_CHANGE


def _may_be_fixed(context: RuleContext, page: Page, place: TextPosition) -> bool:
    """A line that the change itself wrote with the old name may well be about the old name."""
    references = context.references
    is_about_the_past = references.tense_at(place) != "present" or references.may_be_history(place)
    if page.markup == "man" or "\n" in place.text or context.is_checked(place):
        return False
    return not (is_about_the_past or references.may_mean_another(place))


def _best(competing: list[_Reported]) -> _Reported:
    """Several files may have lost one name. The one nearest the top is the package's own face."""

    def depth(each: _Reported) -> int:
        return min((line.path.count("/") for line in each.violation.evidence), default=0)

    same_rule = [each for each in competing if each.rule is competing[0].rule]
    fixes = [each for each in same_rule if each.violation.replacement]
    rule, violation = best = min(fixes or same_rule, key=depth)
    is_disputed = any(
        each.violation.replacement not in (None, violation.replacement)
        and depth(each) == depth(best)
        for each in competing
    )
    return _Reported(rule, violation._replace(replacement=None)) if is_disputed else best


def _finding(same: list[_Reported], page: Page) -> Finding:
    """One finding, and one fix, covers every place on the line where the subject stands."""
    rule, violation = same[0]
    place, passage, fix = violation.place, page.lines[violation.place.line - 1], None
    if violation.replacement:
        new, position = "", place.column
        for each in (reported.violation.place for reported in same):
            new += passage[position : each.column] + violation.replacement
            position = each.column + len(each.text)
        fix = Fix(place.column, passage[place.column : position], new)
    summary = rule.message.format_map(violation.fields)
    return Finding(
        place.path,
        place.line,
        rule.code,
        rule.severity,
        summary[0].upper() + summary[1:],
        place.text,
        passage,
        violation.evidence,
        fix,
        None if page.markup == "man" else place.column,
    )
