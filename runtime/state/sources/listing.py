"""Sources and verdicts as lines for the operator."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from docsfab.runtime.state.sources.model import Content, Reading, Source, SourceVerdict, VerdictName
from docsfab.runtime.state.sources.selection import Selection
from docsfab.runtime.system.credentials.masking import MASK
from docsfab.runtime.system.settings.limits import how_to_raise
from docsfab.runtime.system.text.amounts import age, counted, size
from docsfab.runtime.system.text.styles import Line, Style

_STYLES: dict[VerdictName, Style] = {"fresh": "good", "stale": "warning", "unreachable": "warning"}
_LABELS_A_SPAN = 200
_LONGER_PREVIEW = f"for more, {how_to_raise('preview_bytes')}"


def status(source: Source) -> str:
    if source.purged or source.drifted:
        return "purged" if source.purged else "drifted"
    return "admitted" if source.version else "attached"


def in_words(verdict: SourceVerdict) -> str:
    return verdict.name + (f": {verdict.detail.rstrip('.')}" if verdict.detail else "")


def source_line(source: Source, selection: Selection, now: float, window: float) -> Line:
    facts = " · ".join(_facts(source, selection, now, window).values())
    return [("bold", source.label), "  ", facts]


def detail_lines(source: Source, selection: Selection, now: float, window: float) -> list[Line]:
    facts = _facts(source, selection, now, window)
    if verdict := selection.verdicts.get(source.label):
        facts["Basis"] = verdict.basis + (f": {verdict.detail}" if verdict.detail else "")
    if runs := selection.runs.get(source.label):
        facts["Use"] += ": " + ", ".join(runs)
    rows: list[Line] = [[("dim", f"  {name:<12}"), fact] for name, fact in facts.items()]
    return [[("bold", source.label)], *rows]


def preview_lines(content: Content, most_bytes: int, checkout: Path) -> list[Line]:
    if content.text is None:
        return [[("warning", "No preview. " + " ".join(content.limitations))]]
    whole = content.text.encode()
    text = whole[:most_bytes].decode(errors="ignore")
    if MASK in content.text[: len(text) + len(MASK) - 1]:
        return [[("warning", "The preview is withheld: it holds what looks like a credential.")]]
    rows = _with_short_paths(text, checkout).rstrip("\n").split("\n")
    lines: list[Line] = [[("dim", "  │ "), row] for row in rows]
    if len(whole) > most_bytes:
        note = f"The first {size(most_bytes)} of {size(len(whole))}; {_LONGER_PREVIEW}."
        lines.append([("dim", f"  {note}")])
    return lines


def verdict_lines(
    groups: Mapping[SourceVerdict, Sequence[str]], earlier: Mapping[str, SourceVerdict], now: float
) -> Iterator[Line]:
    """Many rows to a span, since painting thousands one by one takes longer than checking them."""
    for verdict, labels in groups.items():
        detail = f": {verdict.detail}" if verdict.detail else ""
        ending = f": {verdict.name} ({verdict.basis}){detail}"
        rows = [label + ending for label in labels]
        if verdict.name == "unreachable":
            for at, label in enumerate(labels):
                if before := earlier.get(label):
                    rows[at] += f" Before that: {before.name}, {age(now - before.at)} ago."
        for start in range(0, len(rows), _LABELS_A_SPAN):
            span = "\n".join(rows[start : start + _LABELS_A_SPAN])
            yield [(_STYLES.get(verdict.name, "error"), span)]


def revalidation_summary(counts: Counter[VerdictName]) -> list[Line]:
    found = ", ".join(f"{number:,} {name}" for name, number in counts.most_common())
    lines: list[Line] = [[("bold", f"Checked {counted(counts.total(), 'source')}: {found}.")]]
    if counts["unreachable"]:
        advice = (
            "The check is incomplete: a forge gave no answer, which says nothing about the change. "
            "Retry, name a label to check it alone, or remove the source."
        )
        lines.append([("warning", advice)])
    return lines


def refresh_line(reading: Reading) -> Line:
    source, version = reading.source, reading.version[:12]
    if not reading.content:
        return [f"{source.label}: ", ("warning", f"not refreshed; {in_words(reading.verdict)}")]
    notes = "".join(f" {note}" for note in reading.content.limitations)
    if source.version in ("", reading.version):
        outcome = f"unchanged at {version}." if source.version else f"baseline set at {version}."
        return [f"{source.label}: {outcome}", ("warning", notes)]
    drift = f"drifted from {source.version[:12]} to {version}, which is now admitted.{notes}"
    return [f"{source.label}: ", ("warning", drift)]


def _facts(source: Source, selection: Selection, now: float, window: float) -> dict[str, str]:
    def dated(verdict: SourceVerdict) -> str:
        expired = " (expired)" if verdict.is_expired(now, window) else ""
        return f"{verdict.name} {age(now - verdict.at)} ago{expired}"

    verdict, earlier = (
        selection.verdicts.get(source.label),
        selection.earlier_verdicts.get(source.label),
    )
    runs = selection.runs.get(source.label, ())
    facts = {
        "Format": source.format,
        "Status": status(source),
        "Version": source.version[:12] or "no version yet",
        "Verdict": (dated(verdict) if verdict else "no verdict")
        + (f", before that {dated(earlier)}" if earlier else ""),
        "Use": f"used by {counted(len(runs), 'run')}" if runs else "unused",
    }
    return facts | ({"Limitations": " ".join(source.limitations)} if source.limitations else {})


def _with_short_paths(text: str, checkout: Path) -> str:
    places = {tempfile.gettempdir(): "$TMPDIR", os.path.expanduser("~"): "~", str(checkout): "."}
    for place in sorted(places, key=len, reverse=True):
        if place != "/":
            whole = rf"(?<![\w.~-]){re.escape(place)}(?![\w-]|\.\w)"
            if places[place] == ".":
                text = re.sub(whole + r"/(?=\S)", "", text)
            text = re.sub(whole, places[place], text)
    return text
