"""A quick first ranking of every passage, which picks those that the fitted model looks at."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeVar

from docsfab.runtime.analysis.ranking.history import CoChange
from docsfab.runtime.analysis.ranking.index import PassageIndex
from docsfab.runtime.analysis.ranking.queries import Queries

K = TypeVar("K")

_QUERY_WEIGHTS = {
    "changed": 1.0,
    "title": 0.8,
    "tests": 0.5,
    "new": 0.4,
    "gone": 0.4,
    "strings": 0.4,
    "above": 0.4,
    "below": 0.3,
    "enclosing": 0.4,
    "sibling above": 0.4,
    "sibling below": 0.3,
    "paths": 0.3,
    "message": 0.3,
    "comment": 0.2,
    "other": 0.2,
}
# The commonest terms are left out once this many passages have been counted.
_MOST_POSTINGS = 60_000


def match_scores(weights: Mapping[str, float], index: PassageIndex) -> list[float]:
    """BM25 without term counts, which say little in so short a text. The best passage gets 1."""
    scores = [0.0] * len(index)
    room = _MOST_POSTINGS
    for term in sorted(weights, key=lambda term: (len(index.postings(term)), term)):
        postings, weight = index.postings(term), weights[term]
        if (room := room - len(postings)) < 0:
            break
        for number in postings:
            scores[number] += weight
    scores = [score / (90 + size) for score, size in zip(scores, index.sizes, strict=True)]
    best = max(scores, default=0) or 1
    return [score / best for score in scores]


def merged_query(queries: Queries, index: PassageIndex) -> dict[str, float]:
    """Each query counts by its weight, however long it is."""
    merged: dict[str, float] = defaultdict(float)
    for name, share in _QUERY_WEIGHTS.items():
        own = {
            t: w * index.rarity(t) for t, w in queries.weights[name].items() if index.postings(t)
        }
        length = math.sqrt(sum(weight * weight for weight in own.values()) + 1)
        for term, weight in own.items():
            merged[term] += share * weight / length
    return merged


def choose_candidates(
    scores: list[float],
    past: CoChange,
    index: PassageIndex,
    count: int,
    admits: Callable[[str], bool],
) -> list[int]:
    """In the order of the pages."""
    pages, passages = (
        [_scaled(tables[name]) for name in ("with these files", "with any code")]
        for tables in (past.pages, past.passages)
    )
    own = list(scores)
    for table, share in zip(passages, (0.35, 0.2), strict=True):
        for number, weight in table.items():
            own[number] += share * weight
    totals: dict[int, float] = {}
    for path in filter(admits, index.paths):
        numbers = index.numbers_of(path)
        padded = [0, *own[numbers.start : numbers.stop], 0]
        page = 0.2 * max(padded) + 0.25 * pages[0].get(path, 0) + 0.1 * pages[1].get(path, 0)
        for number, before, score, after in zip(
            numbers, padded, padded[1:], padded[2:], strict=False
        ):
            totals[number] = page + score + 0.35 * before + 0.2 * after
    chosen = heapq.nlargest(count, totals, key=totals.__getitem__)
    # What is new often goes at the end of the section that matches.
    ends = {n + index[n].heading.last - index[n].position for n in chosen[: count // 6]}
    return sorted(ends.union(chosen))


def _scaled(table: Mapping[K, float]) -> dict[K, float]:
    best = max(table.values(), default=0) + 0.05
    return {key: weight / best for key, weight in table.items()}
