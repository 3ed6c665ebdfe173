"""The signals of whether a change needs documentation at all."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from docsfab.runtime.analysis.ranking.change import Change
from docsfab.runtime.analysis.ranking.facts import Fact
from docsfab.runtime.analysis.ranking.history import CoChange, History
from docsfab.runtime.analysis.ranking.index import PassageIndex
from docsfab.runtime.analysis.ranking.queries import COMMENT, Queries
from docsfab.runtime.analysis.ranking.terms import NAME, terms, whole

_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]+")
_KEY = re.compile(r"""["'`:]([A-Za-z][\w.-]{2,40})["'`,]""")
_PUBLIC = re.compile(r"^\s*(?:pub |public |export |func (?:\(.*?\) )?[A-Z]|def [a-z]|class )", re.M)
_DOC_COMMENT = re.compile(r'^\s*(?:///|/\*\*|\* |"""|:param|\.\. version)', re.M)
_TOKEN = re.compile(r"""\.?\w+|"[^"\n]*"|'[^'\n]*'|\S""")
_DATA = re.compile(r"\.(?:json|ya?ml|toml|ini|cfg|xml)$")
_INTERFACE = re.compile(r"\.(?:h|hpp|d\.ts|pyi|rbs|api)$")


def change_signals(
    change: Change, queries: Queries, history: History, past: CoChange, index: PassageIndex
) -> dict[str, float]:
    """A signal that is left out is 0. Those that start with "word" are words of the change."""
    amounts = _amounts(change, queries, index)
    signals = {name: math.log1p(amount) / 2 for name, amount in amounts.items()}
    signals |= _past(change, history, past)
    added, removed = amounts["added lines"], amounts["removed lines"]
    signals["share added"] = (added + 1) / (added + removed + 2)
    signals["has new names"] = bool(amounts["new names"])
    signals["has tests"] = bool(amounts["test lines"])
    for query in ("title", "paths", "new", "added"):
        own = [term for term in queries.weights[query] if term.isalpha()]
        prefix = "message: " if query == "title" else ""
        signals |= {f"{prefix}word in {query}: {term}": (len(own) + 4) ** -0.5 * 2 for term in own}
    for message in change.messages[:1]:
        first = NAME.search(
            message.partition("\n\n")[2] if message.startswith("Merge pull") else message
        )
        if first:
            signals[f"message: word first: {whole(first[0])}"] = 1
    return signals


def fact_signals(facts: Iterable[Fact], index: PassageIndex) -> dict[str, float]:
    counts = Counter[str]()
    for kind, name in {(fact.kind, whole(fact.name)) for fact in facts}:
        is_described = 0 < len(index.postings(name)) <= max(3, len(index) // 25)
        counts[f"{kind}{' in the pages' * is_described}"] += 1
    return {f"declared: {kind}": math.log1p(min(count, 5)) for kind, count in counts.items()}


def only_renames(change: Change, index: PassageIndex) -> bool:
    """Whether the product's code is the same but for new names of things that no page has."""
    for file in change.product:
        old, new = (_TOKEN.findall(side.text) for side in (file.old, file.new))
        if len(old) != len(new):
            return False
        # A name that is used once is not declared here, so another one means other behaviour.
        renames = Counter(pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
        for (was, now), count in renames.items():
            is_local = was in file.old_names and was not in file.new_names and count > 1
            is_fresh = now in file.new_names and now not in file.old_names
            if not (is_local and is_fresh) or any(
                f"`{was}" in index[n].text for n in index.postings(whole(was))
            ):
                return False
    return bool(change.product)


def _amounts(change: Change, queries: Queries, index: PassageIndex) -> dict[str, float]:
    files = change.product
    old, new = ("\n".join(getattr(f, side).text[:40_000] for f in files) for side in ("old", "new"))
    tests = [file for file in change.files if file.role == "test"]
    tested = set(NAME.findall("\n".join(file.new.text[:40_000] for file in tests)))
    known = set().union(*{file.path: file.old_names for file in files}.values())
    names = {one.name for one in queries.new_names} - known
    spread = Counter(name for file in files for name in names & file.new_names)
    gone = {name for name in queries.gone_names if not any(name in f.new_names for f in files)}
    title = queries.weights["title"]
    new_lines = [line.strip() for line in new.split("\n")]

    def described(found: Sequence[str]) -> bool:
        return any(0 < len(index.postings(whole(name))) < 8 and name[4:] for name in found)

    siblings = {one.name for one in queries.new_names if described([*one.above, *one.below])}
    return {
        "files": len(files),
        "new files": sum(not file.old.lines for file in files),
        "deleted files": sum(not file.new.lines for file in files),
        "data files": sum(bool(_DATA.search(file.path)) for file in files),
        "interface files": sum(bool(_INTERFACE.search(file.path)) for file in files),
        "sample files": sum(file.role == "sample" for file in change.files),
        "tooling files": sum(file.role == "tooling" for file in change.files),
        "added lines": sum(len(file.new.changed) for file in files),
        "removed lines": sum(len(file.old.changed) for file in files),
        "moved lines": len({line.strip() for line in old.split("\n")}.intersection(new_lines)),
        "test lines": sum(len(file.new.changed) for file in tests),
        "removed test lines": sum(len(file.old.changed) for file in tests),
        "comment lines": sum(bool(COMMENT.match(line)) for line in new_lines),
        "doc comment lines": len(_DOC_COMMENT.findall(new)),
        "public declarations": max(0, len(_PUBLIC.findall(new)) - len(_PUBLIC.findall(old))),
        "new flags": len(set(_FLAG.findall(new)) - set(_FLAG.findall(old))),
        "new quoted names": len(set(_KEY.findall(new)) - known),
        "new names": len(names),
        "new names in tests": len(names & tested),
        "new names in several files": sum(count > 1 for count in spread.values()),
        "new names in several spellings": len(names) - len(set(map(whole, names))),
        "new names with described siblings": len(siblings & names),
        "tested names with described siblings": len(siblings & names & tested),
        "gone names": len(gone),
        "gone names in the pages": sum(
            described([n]) and bool(terms(n) - {whole(n)}) for n in gone
        ),
        "message: new names in the title": sum(whole(name) in title for name in names),
        "message: code in the title": sum(" " in term for term in title),
        "message: length": len(queries.weights["message"]),
    }


def _past(change: Change, history: History, past: CoChange) -> dict[str, float]:
    """How much more often than other code these files came with an edit of the pages."""
    coded = [commit for commit in history.commits if commit.others]
    if not coded:
        return {}
    usual = (sum(bool(one.pages) for one in coded) + 1) / (len(coded) + 5)

    def lift(documented: float, total: float) -> float:
        return math.log((documented + 2 * usual) / (total + 2) / usual)

    changed = {file.path for file in change.product}
    totals = Counter(path for one in coded for path in one.others if path in changed)
    documented = Counter(path for one in coded if one.pages for path in one.others)
    lifts = [lift(documented[path], totals[path]) for path in sorted(changed)] or [0]
    weighted = list(zip(history.commits, past.likeness, strict=True))
    return {
        "past: usual share": math.log(usual),
        "past: best file": max(lifts),
        "past: worst file": min(lifts),
        "past: mean file": sum(lifts) / len(lifts),
        "past: like commits": lift(sum(w for c, w in weighted if c.pages), sum(past.likeness)),
        "past: very like commits": lift(
            sum(4 * w**3 for c, w in weighted if c.pages), sum(4 * w**3 for _, w in weighted)
        ),
        "past: commits of these files": math.log1p(totals.total() / (len(changed) or 1)) / 2,
    }
