"""The audit's entry points. None of the repository's code is run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from docsfab.runtime.analysis.audit.history import RemovalHistory, read_history
from docsfab.runtime.analysis.code.registry import language_of
from docsfab.runtime.analysis.code.roles import role_of
from docsfab.runtime.analysis.findings.model import Finding, Report
from docsfab.runtime.analysis.findings.selection import is_selected
from docsfab.runtime.analysis.findings.severities import with_rules
from docsfab.runtime.analysis.findings.silencing import without_silenced
from docsfab.runtime.analysis.impact.unproved import suspects_among
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.analysis.rules.links import link_check
from docsfab.runtime.analysis.sites.link_map import LinkMap
from docsfab.runtime.analysis.sites.orphans import orphans
from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.git.snapshots import Snapshot, WorkingSnapshot
from docsfab.runtime.system.settings.limits import Limits


def audit_checkout(
    repository: Repository, scope: PageScope, limits: Limits, selection: Sequence[str] = ()
) -> Report:
    """Audits the working tree. Arguments and result pickle, so it can run in a worker."""
    return audit_snapshot(WorkingSnapshot(repository), scope, limits, selection, repository)


def audit_snapshot(
    snapshot: Snapshot,
    scope: PageScope,
    limits: Limits,
    selection: Sequence[str] = (),
    repository: Repository | None = None,
) -> Report:
    """`selection` narrows where findings are reported; links are still followed everywhere.

    With a repository, its ignore rules tell which absent files a build makes, and its history
    which names the code once had.
    """
    link_map = LinkMap(snapshot, scope, limits.file_bytes)
    pages = {path: page for path, page in link_map.pages.items() if is_selected(path, selection)}
    links = [
        one
        for one in link_map.links
        if one.link.path in pages
        or (one.link.kind == "navigation" and is_selected(one.link.path, selection))
    ]
    history = (
        read_history(repository, snapshot.revision, limits) if repository else RemovalHistory()
    )
    check = link_check(link_map, repository, history.removed_labels)
    findings = [*check.findings(links), *(one for one in orphans(link_map) if one.path in pages)]
    names, unproved, history_lines = _check_names(link_map, pages, history, repository, limits)
    findings += names
    coverage = replace(link_map.census.coverage(), history_lines=tuple(sorted(history_lines)))
    limitations = [*link_map.tree.limitations, *history.limitations, *check.limitations]
    limitations += link_map.sites.limitations(pages)
    report = Report(
        findings=tuple(
            sorted(
                set(findings), key=lambda one: (one.path, one.line, one.column or 0, one.summary)
            )
        ),
        suspects=suspects_among(unproved, pages, snapshot, scope, limits.file_bytes),
        limitations=tuple(
            one
            for one in dict.fromkeys(limitations)
            if one.code != "page-unread" or is_selected(one.path or "", selection)
        ),
        page_count=len(pages),
        coverage=coverage.narrowed(lambda path: is_selected(path, selection)),
    )
    return without_silenced(with_rules(report, scope.project.rules), snapshot, limits.file_bytes)


def _check_names(
    link_map: LinkMap,
    pages: Mapping[str, Page],
    history: RemovalHistory,
    repository: Repository | None,
    limits: Limits,
) -> tuple[list[Finding], list[Finding], set[str]]:
    """The findings, what lacks proof, and the lines taken for history."""
    snapshot = link_map.tree.snapshot
    others = (path for path in snapshot.paths if path not in link_map.pages)
    if not any(language_of(path) and role_of(path) == "product" for path in others):
        return [], [], set()
    from docsfab.runtime.analysis.audit.removals import removed_declarations
    from docsfab.runtime.analysis.code.codebase import Codebase
    from docsfab.runtime.analysis.rules.checker import Checker

    head, past = Codebase(snapshot, limits.parse_bytes), link_map.census.history
    current = {path: page for path, page in link_map.pages.items() if path not in past}
    checked = {path: page for path, page in pages.items() if path in current}
    removed = (
        list(removed_declarations(history, repository, head, checked.values(), limits.parse_bytes))
        if repository
        else []
    )
    result = Checker(head).check(current, every_line(checked), removed)
    return result.findings, result.unproved, result.history_lines


def every_line(pages: Mapping[str, Page]) -> dict[str, range]:
    return {path: range(1, len(page.text) + 2) for path, page in pages.items()}
