"""The audit's entry points. None of the repository's code is run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from docsfab.runtime.analysis.audit.history import read_history
from docsfab.runtime.analysis.code.registry import language_of
from docsfab.runtime.analysis.code.roles import role_of
from docsfab.runtime.analysis.findings.model import Finding, Report
from docsfab.runtime.analysis.findings.selection import is_selected
from docsfab.runtime.analysis.findings.severities import with_rules
from docsfab.runtime.analysis.findings.silencing import without_silenced
from docsfab.runtime.analysis.impact.unproved import suspects_among
from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.analysis.rules.links import link_check
from docsfab.runtime.analysis.sites.link_map import LinkMap
from docsfab.runtime.analysis.sites.orphans import orphans
from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.git.snapshots import Snapshot, WorkingSnapshot
from docsfab.runtime.system.processes.forked import in_parallel
from docsfab.runtime.system.settings.limits import Limits

if TYPE_CHECKING:
    from docsfab.runtime.analysis.code.codebase import Codebase
    from docsfab.runtime.analysis.code.model import Declaration


class _Past(NamedTuple):
    """What an audit takes from the history."""

    declarations: Sequence[tuple["Codebase", "Declaration"]] = ()
    labels: Collection[str] = ()
    limitations: Sequence[Limitation] = ()


def audit_checkout(
    repository: Repository,
    scope: PageScope,
    limits: Limits,
    selection: Sequence[str] = (),
    *,
    may_fork: bool = False,
) -> Report:
    """Audits the working tree. Arguments and result pickle, so it can run in a worker."""
    snapshot = WorkingSnapshot(repository)
    return audit_snapshot(snapshot, scope, limits, selection, repository, may_fork=may_fork)


def audit_snapshot(
    snapshot: Snapshot,
    scope: PageScope,
    limits: Limits,
    selection: Sequence[str] = (),
    repository: Repository | None = None,
    *,
    may_fork: bool = False,
) -> Report:
    """`selection` narrows where findings are reported; links are still followed everywhere.

    With a repository, its ignore rules tell which absent files a build makes, and its history
    which names the code once had. `may_fork` lets a copy of the process read that history; never
    set it where other threads are at work.
    """
    link_map = LinkMap(snapshot, scope, limits.file_bytes)
    pages = {path: page for path, page in link_map.pages.items() if is_selected(path, selection)}
    current = {p: page for p, page in link_map.pages.items() if p not in link_map.census.history}
    checked = {path: page for path, page in pages.items() if path in current}
    others = (path for path in snapshot.paths if path not in link_map.pages)
    has_code = any(language_of(path) and role_of(path) == "product" for path in others)
    read_past = partial(_read_past, snapshot, repository, checked if has_code else {}, limits)
    with in_parallel(read_past, may_fork=may_fork and has_code) as past:
        links = [
            one
            for one in link_map.links
            if one.link.path in pages
            or (one.link.kind == "navigation" and is_selected(one.link.path, selection))
        ]
        findings = [one for one in orphans(link_map) if one.path in pages]
        names, unproved, history_lines = (
            _check_names(snapshot, current, checked, past, limits) if has_code else ([], [], set())
        )
        history = past()
    check = link_check(link_map, repository, set(history.labels))
    findings += [*check.findings(links), *names]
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


def _read_past(
    snapshot: Snapshot, repository: Repository | None, pages: Mapping[str, Page], limits: Limits
) -> _Past:
    """Of the declarations, only those that these pages still name."""
    if not repository:
        return _Past()
    history = read_history(repository, snapshot.revision, limits)
    past = _Past((), history.removed_labels, history.limitations)
    if not pages:
        return past
    from docsfab.runtime.analysis.audit.removals import removed_declarations

    removed = removed_declarations(
        history, repository, snapshot, pages.values(), limits.parse_bytes
    )
    return past._replace(declarations=list(removed))


def _check_names(
    snapshot: Snapshot,
    current: Mapping[str, Page],
    checked: Mapping[str, Page],
    past: Callable[[], _Past],
    limits: Limits,
) -> tuple[list[Finding], list[Finding], set[str]]:
    """The findings, what lacks proof, and the lines taken for history."""
    from docsfab.runtime.analysis.code.codebase import Codebase
    from docsfab.runtime.analysis.rules.checker import Checker

    checker = Checker(Codebase(snapshot, limits.parse_bytes))
    result = checker.check(current, every_line(checked), lambda: past().declarations)
    return result.findings, result.unproved, result.history_lines


def every_line(pages: Mapping[str, Page]) -> dict[str, range]:
    return {path: range(1, len(page.text) + 2) for path, page in pages.items()}
