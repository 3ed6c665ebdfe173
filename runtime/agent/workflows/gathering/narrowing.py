"""Cuts a brief down to what bears on the edits, for the verifier and for a revision."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from docsfab.runtime.agent.workflows.gathering.brief import Brief, Room
from docsfab.runtime.agent.workflows.gathering.change_briefs import listed
from docsfab.runtime.agent.workflows.gathering.diff_text import hunks_of
from docsfab.runtime.agent.workflows.gathering.excerpts import size_of
from docsfab.runtime.agent.workflows.gathering.text_search import content_terms
from docsfab.runtime.agent.workflows.line_spans import lines_of

# With no edit, the verifier reads so many sections beyond the likely ones.
_FURTHER_SECTIONS = 3
# The code that is shown for a short edit, and how much more for each byte that was written.
_LEAST_CODE_BYTES, _CODE_FOR_A_BYTE = 5_000, 2


def narrowed(
    brief: Brief, texts: Mapping[str, str], before: Mapping[str, str], room: Room
) -> Brief:
    """Where nothing was edited, the verifier has to read the whole change."""
    if brief.diffs:
        most = brief.likely + (0 if before else _FURTHER_SECTIONS)
        brief = replace(brief, sections=brief.sections[:most])
    if not before:
        return replace(brief, tests=(), release="")
    edited = edited_text(texts, before)
    # A test counts only if an edit uses one of its words.
    own = names_in([edited]) - names_in([*before.values(), *(one.text for one in brief.diffs)])
    tests = tuple(one for one in brief.tests if own & names_in([one.text]))
    release = brief.release if re.search(r"\d\.\d", edited) else ""
    brief = replace(brief, tests=tests, hints=(), release=release)
    # Among several topics, the one that the writer overlooked is far from every edit.
    return brief if brief.has_several_topics else with_code_for(brief, edited, room)


def with_code_for(brief: Brief, subject: str, room: Room) -> Brief:
    """Of a long diff only the hunks that are closest to this text. The others are named."""
    most = min(room.diff, _LEAST_CODE_BYTES + _CODE_FOR_A_BYTE * size_of(subject))
    hunks = [(at, hunk) for at, diff in enumerate(brief.diffs) for hunk in hunks_of(diff)]
    if sum(size_of(hunk) for _, hunk in hunks) <= most:
        return brief
    closest = _closest([hunk for _, hunk in hunks], subject, most)
    kept: dict[int, list[str]] = {}
    left: dict[str, None] = {}
    for number, (at, hunk) in enumerate(hunks):
        if number in closest:
            kept.setdefault(at, []).append(hunk)
        else:
            left[brief.diffs[at].path] = None
    diffs = (replace(brief.diffs[at], text="\n".join(own)) for at, own in kept.items())
    cut = f"Hunks that are further from the edits are left out of: {listed([*left])}."
    return replace(brief, diffs=tuple(diffs), cuts=(*brief.cuts, cut))


def edited_text(texts: Mapping[str, str], before: Mapping[str, str]) -> str:
    """The lines that the edits added or removed."""
    changed = ({*lines_of(old)} ^ {*lines_of(texts[path])} for path, old in before.items())
    return "\n".join(line for lines in changed for line in sorted(lines))


def names_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w-]{4,}", text)}


def _closest(hunks: Sequence[str], subject: str, room: int) -> set[int]:
    """A word that one chosen hunk has counts for less in the next, so every claim gets its code."""
    wanted = content_terms(subject)
    shared = [content_terms(hunk) & wanted for hunk in hunks]
    holders = Counter(term for terms in shared for term in terms)
    weights = {term: math.log(1 + len(hunks) / count) for term, count in holders.items()}
    sizes = dict(enumerate(map(size_of, hunks)))
    chosen: set[int] = set()

    def worth(at: int) -> float:
        return math.fsum(weights[term] for term in shared[at]) / math.pow(sizes[at] + 400, 0.3)

    while sizes:
        best = max(sizes, key=worth)
        chosen.add(best)
        room -= sizes.pop(best)
        weights |= {term: weights[term] / 2 for term in shared[best]}
        sizes = {at: size for at, size in sizes.items() if size <= room and shared[at]}
    return chosen
