"""Runs the checker over a range: what its code made wrong, and what its own lines get wrong."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from docsfab.runtime.analysis.changes.api_diff import compare
from docsfab.runtime.analysis.changes.packages import Packages
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.reading import source_text
from docsfab.runtime.analysis.findings.model import Finding
from docsfab.runtime.analysis.impact.changed_files import ChangedFiles
from docsfab.runtime.analysis.impact.page_set import PageSet, generated_among
from docsfab.runtime.analysis.impact.ranges import Range
from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.analysis.pages.page_status import translations
from docsfab.runtime.analysis.pages.reading import Page, read_pages
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.analysis.rules.checker import Checker, CheckResult
from docsfab.runtime.analysis.rules.rule import CodeChange
from docsfab.runtime.analysis.sites.absent_folders import absent_site_folders
from docsfab.runtime.system.git.snapshots import CommitSnapshot, Snapshot
from docsfab.runtime.system.settings.limits import Limits


def checker_for(
    compared: Range, changed: ChangedFiles, limits: Limits, *, shares_checkout: bool = True
) -> Checker:
    base, head = (
        Codebase(snapshot, limits.parse_bytes, (p[side] for p in changed.pairs if p[side].text))
        for side, snapshot in enumerate((compared.base, compared.head))
    )
    packages = Packages(head)
    change = CodeChange(base, changed.paths, changed.pairs, compare(changed.pairs, packages))
    return Checker(head, change, packages, shares_checkout=shares_checkout)


def check_range(
    checker: Checker,
    compared: Range,
    pages: Snapshot,
    page_set: PageSet,
    scope: PageScope,
    limits: Limits,
    checkout: Snapshot,
) -> CheckResult:
    """The pages may be of any revision. Fixes hold for `checkout`."""
    current, repository = page_set.current, compared.base.repository
    paths = checker.change.paths if checker.shares_checkout else ()
    edited = [path for path in paths if path in current]
    written = written_lines(compared.base, compared.head, current, edited, limits.file_bytes)
    result = checker.check(current, written)
    if edited:
        told = {(each.path, each.line) for each in result.findings if each.code.startswith("file-")}
        links, result.limitations = _newly_broken_links(compared, pages, edited, scope, limits)
        result.findings += (each for each in links if (each.path, each.line) not in told)
    else:
        result.limitations = absent_site_folders(pages, page_set.paths, scope, limits.file_bytes)
    if not result.findings:
        return result
    stale = {each.path: current[each.path].text for each in result.findings if each.path in current}
    generated = generated_among(stale, scope, repository if checker.shares_checkout else None)
    translated = translations(page_set.paths)
    findings = _without_superseded_fixes(
        result.findings, compared.head, checkout, limits.parse_bytes
    )
    noted = (_noted(each, each.path in generated, each.path in translated) for each in findings)
    result.findings = sorted(noted, key=lambda each: (each.path, each.line, each.column or 0))
    return result


def _newly_broken_links(
    compared: Range, pages: Snapshot, paths: list[str], scope: PageScope, limits: Limits
) -> tuple[list[Finding], list[Limitation]]:
    """Those that the range broke and `pages` still has, and the sites that could not be read."""
    from docsfab.runtime.analysis.rules.links import broken_links, new_among
    from docsfab.runtime.analysis.sites.link_map import LinkMap
    from docsfab.runtime.analysis.sites.link_targets import may_have_lost_targets

    def broken_in(snapshot: Snapshot) -> list[Finding]:
        link_map = current if snapshot is pages else LinkMap(snapshot, scope, limits.file_bytes)
        return broken_links(link_map, paths, compared.base.repository, with_inbound=inbound)

    current = LinkMap(pages, scope, limits.file_bytes)
    earlier = read_pages(compared.base, paths, limits.file_bytes)[0]
    inbound = may_have_lost_targets(current, earlier, paths)
    now = broken_in(pages)
    unread = [one for one in current.tree.limitations if one.code == "site-config-unread"]
    new = new_among(now, broken_in(compared.base)) if now else []
    if not new or pages is compared.head:
        return new, unread
    at_head = {(each.code, each.subject) for each in broken_in(compared.head)}
    return [each for each in new if (each.code, each.subject) in at_head], unread


def written_lines(
    before: Snapshot, after: Snapshot, pages: Mapping[str, Page], paths: list[str], ceiling: int
) -> dict[str, set[int]]:
    """The lines of `pages` whose text these files gained. Text that only moved is not new."""
    old, new = (
        {
            line.strip()
            for page in read_pages(side, paths, ceiling)[0].values()
            for line in page.lines
        }
        for side in (before, after)
    )
    gained = new - old
    numbered = {
        path: {number for number, line in enumerate(pages[path].lines, 1) if line.strip() in gained}
        for path in paths
        if path in pages
    }
    return {path: lines for path, lines in numbered.items() if lines}


def _without_superseded_fixes(
    findings: list[Finding], head: Snapshot, checkout: Snapshot, ceiling: int
) -> Iterable[Finding]:
    """A fix is written into the checkout, whose code may have moved on since the range's head."""
    proofs = [line for each in findings if each.fix for line in each.evidence]
    if not proofs or not isinstance(head, CommitSnapshot):
        return findings
    paths = {line.path for line in proofs}
    then, now = (
        {
            p: source_text(data)
            for p, data in side.read(paths, ceiling).items()
            if isinstance(data, bytes)
        }
        for side in (head, checkout)
    )

    def holds(finding: Finding) -> bool:
        """Each line that proves it is as often in the checkout's file as in the head's."""
        return all(
            then[line.path].count(line.text) == now[line.path].count(line.text)
            if line.path in then and line.path in now
            else (line.path in then) == (line.path in now)
            for line in finding.evidence
        )

    return [each if not each.fix or holds(each) else replace(each, fix=None) for each in findings]


def _noted(finding: Finding, is_generated: bool, is_translation: bool) -> Finding:
    notes = " This page is generated: regenerate it." * is_generated
    notes += " This page is a translation." * is_translation
    fix = None if is_generated else finding.fix
    return replace(finding, summary=finding.summary + notes, fix=fix)
