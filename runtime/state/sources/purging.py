"""Finds the session whose stored source text is to go, previews the purge and carries it out."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from docsfab.runtime.state.sessions import layout
from docsfab.runtime.state.sessions.copies import SOURCE_COPIES
from docsfab.runtime.state.sessions.opening import peek_header
from docsfab.runtime.state.sources.quotations import Quotation, erase_quotations
from docsfab.runtime.state.sources.selection import Selection
from docsfab.runtime.system.deletion.plan import DeletionPlan, plan_deletion
from docsfab.runtime.system.deletion.removal import Removal, confirmed
from docsfab.runtime.system.deletion.wording import deletion_lines
from docsfab.runtime.system.files.durable import DRAFT_NAME
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.root import Root
from docsfab.runtime.system.text.amounts import counted
from docsfab.runtime.system.text.styles import Line

_MISMATCH = "purge-confirmation-mismatch"

_CHOICES: list[Line] = [
    [("bold", "Three different things")],
    ["  Detaching       `/sources remove` takes a source off the list and deletes nothing."],
    ["  Dropping cache  Leaving docsfab forgets what is in memory; stored copies stay."],
    ["  Purging         Deletes docsfab's own stored copies of the text; sources stay attached."],
]
_STAYS: list[Line] = [
    [("bold", "What stays")],
    ["  Your files and their git history; the evidence in run records, patches and reports;"],
    ["  what you typed; the model's replies; the undo data of edited pages;"],
    ["  and whatever a model provider keeps."],
]


def find_session(state: Root, digest: str, typed: str) -> Path:
    """By its id or the start of it. Only the caller's own sessions are ever looked at."""
    names = map(layout.TRANSCRIPT_NAME.fullmatch, os.listdir(state.sessions))
    found = [name for name in names if name and name["id"].startswith(typed.lower())]
    if len(found) > 1:
        ids = ", ".join(sorted(name["id"] for name in found)[:5])
        raise Refusal(
            "purge-session-ambiguous",
            f"{typed} starts the ids of {len(found):,} sessions ({ids}).",
            "Give more of the id.",
        )
    if not found or not (header := peek_header(path := state.sessions / found[0][0])):
        raise Refusal(
            "purge-session-unknown",
            f"You have no session {typed}. Another principal's session cannot be purged from here.",
            "Give the id that was shown when the session started, or `current`.",
        )
    if header.repository != digest:
        raise Refusal(
            "purge-session-foreign",
            f"Session {found[0]['id']} belongs to another repository.",
            "Purge it from a live session in that checkout.",
        )
    return path


def plan_purge(state: Root, transcript: Path) -> DeletionPlan:
    folder = f"{layout.store_folder(transcript).name}/{SOURCE_COPIES}"

    def is_ours(path: str) -> bool:
        return bool(re.fullmatch(f"/({layout.DIGEST}|{DRAFT_NAME})?", path.removeprefix(folder)))

    return plan_deletion(state.sessions, [folder], anchor=state.path, owns=is_ours)


def purge(
    transcript: Path, plan: DeletionPlan, quotations: Iterable[Quotation], token: str
) -> Removal:
    with confirmed(plan, token, _MISMATCH) as removal:
        # The copies go last: without them, a purge that was cut short could not find the rest.
        erase_quotations(transcript, quotations)
        for target in plan.targets:
            removal.remove(target)
    return removal


def quotation_lines(verb: str, count: int) -> list[Line]:
    results = counted(count, "tool call or result", "tool calls and results")
    return [[f"{verb} source text quoted in {results} of the transcript"]] if count else []


def preview_lines(
    plan: DeletionPlan, quotations: int, session_id: str, selection: Selection
) -> list[Line]:
    runs = sorted({run for runs in selection.runs.values() for run in runs})
    labels = [source.label for source in selection.sources.values()]
    named = ", ".join(labels[:20]) + (f" and {len(labels) - 20:,} more" if labels[20:] else "")
    return [
        *_CHOICES,
        [("bold", f"Purging session {session_id}")],
        *deletion_lines(plan),
        *quotation_lines("Would erase", quotations),
        [f"Attached sources: {named or 'none'}"],
        [f"Runs that used them: {', '.join(runs) or 'none'}"],
        *_STAYS,
        ["Nothing has been deleted yet. To go ahead:"],
        ["  ", ("accent", f"/sources purge {session_id} --confirm {plan.token}")],
    ]
