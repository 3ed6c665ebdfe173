"""Turns the lines that a rule matched, but could not prove wrong, into suspects."""

from collections.abc import Mapping, Sequence

from docsfab.runtime.analysis.findings.model import Finding, Report, Suspect
from docsfab.runtime.analysis.findings.severities import with_rules
from docsfab.runtime.analysis.findings.silencing import without_silenced
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.git.snapshots import Snapshot

_MOST_SUSPECTS = 10


def suspects_among(
    unproved: Sequence[Finding],
    pages: Mapping[str, Page],
    snapshot: Snapshot,
    scope: PageScope,
    ceiling: int,
) -> tuple[Suspect, ...]:
    """One for a block. Each subject gets its first before any gets a second."""
    if not unproved:
        return ()
    report = with_rules(Report(tuple(unproved)), scope.project.rules)
    by_block: dict[tuple[str, int], tuple[int, Suspect]] = {}
    counts: dict[str, int] = {}
    for one in without_silenced(report, snapshot, ceiling).findings:
        suspect = _suspect(one, pages[one.path])
        if (one.path, suspect.line) not in by_block:
            counts[one.subject] = counts.get(one.subject, 0) + 1
            by_block[one.path, suspect.line] = counts[one.subject], suspect
    in_turns = sorted(by_block.values(), key=lambda pair: pair[0])
    return tuple(suspect for _, suspect in in_turns[:_MOST_SUSPECTS])


def _suspect(unproved: Finding, page: Page) -> Suspect:
    block = page.block_at(unproved.line)
    lines = (block.line, block.end_line) if block else (unproved.line, unproved.line)
    heading = block and (block if block.kind == "heading" else block.heading)
    reason = f"Not proved, at line {unproved.line}: {unproved.summary}"
    title = heading.title if heading else ""
    return Suspect(unproved.path, *lines, reason, unproved.evidence, title)
