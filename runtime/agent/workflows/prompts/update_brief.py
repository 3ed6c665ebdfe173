"""The update's brief as text, for an agent other than docsfab's own writer. No model is used."""

from dataclasses import replace

from docsfab.runtime.agent.workflows import catalog
from docsfab.runtime.agent.workflows.gathering.brief import Room
from docsfab.runtime.agent.workflows.gathering.change_briefs import SUSPECTS, change_briefs
from docsfab.runtime.agent.workflows.gathering.diffs import read_diff
from docsfab.runtime.agent.workflows.gathering.sections import PageReader
from docsfab.runtime.agent.workflows.pinning import Pinned
from docsfab.runtime.agent.workflows.prompts.brief_text import (
    bullets,
    evidence_text,
    findings_text,
    leads_text,
    pages_text,
    paragraphs,
    shown_spans,
    titled,
)
from docsfab.runtime.agent.workflows.prompts.instructions import NO_AUTHORITY, task_of
from docsfab.runtime.analysis.findings.model import Report
from docsfab.runtime.analysis.findings.text import comparison_sentence
from docsfab.runtime.analysis.impact.analysis import ImpactRequest, run_impact
from docsfab.runtime.analysis.impact.ranges import Range, choose_range
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.credentials.masking import mask
from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.git.snapshots import WorkingSnapshot

_MOST_PARTS = 8


def brief_report(request: ImpactRequest) -> Report:
    """A brief has its best sections whatever the likelihood, unless none are wanted."""
    return run_impact(replace(request, suspects=SUSPECTS) if request.suspects is None else request)


def update_brief(request: ImpactRequest, report: Report | None = None) -> str:
    """Refuses as `run_impact` does. Pass the request's report if it is at hand."""
    report = report or brief_report(request)
    repository, limits = request.repository, request.limits
    code = Repository.discover(request.code_repo) if request.code_repo else repository
    compared = choose_range(
        code, request.base, request.head, staged=request.staged, index_file=request.index_file
    )
    pages = compared.head if code == repository else WorkingSnapshot(repository)
    scope = PageScope.of(repository.root, request.docs_dirs)
    pinned = Pinned(repository, scope, limits, pages.revision, pages)
    parts = brief_parts(compared, pinned, report, Room())
    return mask(
        paragraphs(
            f"{task_of(catalog.UPDATE)} {NO_AUTHORITY}",
            brief_opening(report),
            *parts[:_MOST_PARTS],
            titled(
                "Parts that are not shown; compare a shorter range for them",
                bullets(part.partition("\n")[0] for part in parts[_MOST_PARTS:]),
            ),
        )
    )


def brief_opening(report: Report) -> str:
    assert report.comparison
    limitations = titled("Limitations", bullets(one.summary for one in report.limitations))
    empty = "" if report.comparison.changed_paths else " No file differs."
    return paragraphs(comparison_sentence(report.comparison) + empty, limitations)


def brief_parts(compared: Range, pinned: Pinned, report: Report, room: Room) -> list[str]:
    """Where there are several, the first line of each names it."""
    assert report.comparison
    changed = report.comparison.changed_paths
    if not report.suspects:
        best = (suspect for topic in report.topics for suspect in topic.suspects)
        report = replace(report, suspects=tuple(best)[:SUSPECTS])
    diff = read_diff(compared, changed, pinned.scope, pinned.limits.parse_bytes)
    briefs, _ = change_briefs(PageReader(pinned), report, diff, (), room)
    return [
        paragraphs(
            f"Part {number} of {len(briefs)}: {brief.title}." if briefs[1:] else "",
            evidence_text(brief),
            pages_text(brief, {}, shown_spans(brief, {}, {})),
            leads_text(brief),
            findings_text(brief, Room().findings),
        )
        for number, brief in enumerate(briefs, 1)
    ]
