"""A file of accepted findings, so that only new ones fail a build. Commands can share one."""

import json
import stat
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from docsfab.runtime.analysis.findings.fingerprints import fingerprints
from docsfab.runtime.analysis.findings.model import Report
from docsfab.runtime.analysis.findings.selection import is_selected
from docsfab.runtime.system.credentials.masking import mask_data
from docsfab.runtime.system.files.durable import write_atomically
from docsfab.runtime.system.files.saved_text import read_saved_text
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.text.inert import one_line

_KIND = "docsfab-baseline"
_VERSION = 1
_INVALID = "baseline-invalid"
_FIELDS = ("command", "path", "code", "subject", "fingerprint")

_Entry = dict[str, str]


def without_baselined(report: Report, file: Path) -> Report:
    if (entries := _load(file)) is None:
        raise Refusal(
            "baseline-missing",
            f"The baseline {file} does not exist.",
            "Check its path, or add --update-baseline to make it from today's findings.",
        )
    accepted = {entry["fingerprint"] for entry in entries}
    named = zip(report.findings, fingerprints(report.findings), strict=True)
    kept = tuple(finding for finding, name in named if name not in accepted)
    return replace(report, findings=kept, baselined=len(report.findings) - len(kept))


def update_baseline(report: Report, file: Path, command: str, selection: Sequence[str]) -> None:
    """Entries stay for whatever this run did not look at: other commands, other or unread pages."""
    unread = {limitation.path for limitation in report.limitations if "unread" in limitation.code}
    entries = [
        entry
        for entry in _load(file) or []
        if entry["command"] != command
        or entry["path"] in unread
        or not is_selected(entry["path"], selection)
    ]
    for finding, name in zip(report.findings, fingerprints(report.findings), strict=True):
        values = (command, finding.path, finding.code, finding.subject, name)
        entries.append(dict(zip(_FIELDS, values, strict=True)))
    rows = sorted({tuple(entry[field] for field in _FIELDS) for entry in entries})
    listed = [dict(zip(_FIELDS, row, strict=True)) for row in rows]
    body = {"schemaVersion": _VERSION, "kind": _KIND, "findings": mask_data(listed)}
    mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else None
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, json.dumps(body, indent=2).encode() + b"\n", mode)


def _load(file: Path) -> list[_Entry] | None:
    if (text := read_saved_text(file, _INVALID)) is None:
        return None
    if not text.strip():
        return []
    try:
        body = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise _invalid(file, f"is not JSON ({error})") from None
    if not isinstance(body, dict) or body.get("kind") != _KIND:
        raise _invalid(file, "is not a docsfab baseline")
    if (version := body.get("schemaVersion")) != _VERSION:
        shown = one_line(json.dumps(version), 40)
        raise _invalid(file, f"has version {shown}, and this docsfab reads version {_VERSION}")
    entries = body.get("findings")
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        raise _invalid(file, f"needs a list of findings, each with {', '.join(_FIELDS)}")
    return entries


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(name), str) for name in _FIELDS)


def _invalid(file: Path, fault: str) -> Refusal:
    next_action = "Name the right file, or delete this one and run with --update-baseline."
    return Refusal(_INVALID, f"{file} {fault}.", next_action)
