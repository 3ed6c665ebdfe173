"""What the documentation should say about a change, and does not."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

from docsfab.runtime.analysis.changes.api_diff import ApiDiff
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.vocabulary import is_distinctive, name_parts, without_prose
from docsfab.runtime.analysis.findings.model import Evidence, Gap
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.system.text.patterns import lazy_pattern
from docsfab.runtime.system.text.word_search import WordIndex, has_word, occurrences, unescaped

# The kinds that can be gaps. Of several spellings of one thing, the earliest kind names the gap.
_NOUNS = {
    "program": "the command ",
    "command": "the command ",
    "flag": "the flag ",
    "route": "the route ",
    "extra": "the extra ",
    "key": "the setting ",
    "variable": "the environment variable ",
    "parameter": "the parameter ",
    "member": "",
    "symbol": "",
}
_API = ("parameter", "member", "symbol")
_AFFIXES = frozenset(("get", "set", "with", "is", "has", "no", "default", "option", "flag"))
_NOT_FOR_USERS = lazy_pattern(r"(^|_)(TEST|INTERNAL)_|^((GITHUB|ACTIONS)_\w+|CI|HOME|PATH|TERM)$")
_EXPORT = lazy_pattern(r"""\s*(export \{|(module\.)?exports\b|__all__|["']?\w+["']?,?$)""")
_MOST_SIBLINGS = 60
# An exported name is no gap where the pages describe none of this many others in its file.
_UNDESCRIBED_API = 6
# A name is looked for in up to this many spellings.
_SPELLINGS = 4
_LONGEST_EVIDENCE = 240


class _Mentions:
    def __init__(self, pages: Mapping[str, Page], expected: int) -> None:
        self._texts = {path: unescaped(page.plain_text) for path, page in pages.items()}
        self._index = WordIndex(self._texts)
        self.expect = self._index.expect
        self.expect(expected)
        self.has = cache(self._has)

    def lines(self, name: str) -> Iterator[str]:
        for text in map(self._texts.__getitem__, self._index.holding(name)):
            for at in occurrences(text, name):
                yield (
                    text[max(0, at - 200) : at].rpartition("\n")[2]
                    + text[at : at + 200].partition("\n")[0]
                )

    def _has(self, name: str) -> bool:
        """An ordinary word, such as `export`, counts only where it is not part of a sentence."""
        is_plain = name.isalpha() and not (is_distinctive(name) or name.isupper())
        marked = rf"`[^`]*\b{name}\b|\b{name}[(=:]|[\w\"][.\"]{name}"
        marked += rf"|^\W*(\S+ ){{0,2}}{name}\W*($| [-<\[|])"
        return any(not is_plain or re.search(marked, line) for line in self.lines(name))

    def has_any_spelling(self, name: str) -> bool:
        """The field `DryRun` may be what users know as `dry_run` or `--dry-run`."""
        first, *rest = parts = name_parts(name) or [name]
        spellings = "_".join(parts), f"--{'-'.join(parts)}", first + "".join(map(str.title, rest))
        return any(map(self.has, dict.fromkeys((name, *spellings))))

    def shows_a_call(self, name: str) -> bool:
        """A plain name such as `copy` or `virtualenv` is in many pages for another reason."""
        call = rf"\b{re.escape(name)}(?: ?[({{<]| :?\w+[:,])|(?:^#|::).*\b{re.escape(name)}\b"
        return any(is_distinctive(name) or re.search(call, line) for line in self.lines(name))

    def covers(self, declaration: Declaration) -> bool:
        if declaration.kind not in _API:
            return self.has(declaration.name)
        return self.has_any_spelling(declaration.name) or self._generates(declaration)

    def _generates(self, declaration: Declaration) -> bool:
        """Whether a directive writes its entry from the code."""
        owner = declaration.owner
        directive = (
            rf"\s*(\.\. auto(module|class|exception)::|:::) +([\w.]+\.)?{re.escape(owner)}\s*$"
        )
        return bool(owner) and any(re.match(directive, line) for line in self.lines(owner))


def find_gaps(
    diff: ApiDiff,
    base: Codebase,
    head: Codebase,
    pages: Mapping[str, Page],
    read_changelogs: Callable[[], Mapping[str, Page]],
) -> Iterator[Gap]:
    mentions = _Mentions(pages, _SPELLINGS * len(diff.gains))
    changed = sorted({one.path for one in (*diff.gains, *(edit.new for edit in diff.edits))})
    # The findings that ask for a rename will bring the new name into the pages.
    successors = {
        loss.new
        for loss in diff.losses
        if loss.new and (loss.is_move or mentions.has(loss.old.name))
    }
    new_types = {one.name for one in diff.gains if "type" in one.traits}
    # Finding out what users see is slow, and of no use for a name that is only a successor.
    gains = [one for one in diff.gains if one.kind in _NOUNS]
    settled = {one for group in _by_meaning(gains) if successors.issuperset(group) for one in group}
    gains = [one for one in gains if one not in settled]
    missing = [
        spellings
        for spellings in _by_meaning(_visible(gains, head, mentions, changed))
        if successors.isdisjoint(spellings)
        and (spellings[0].owner not in new_types or mentions.has(spellings[0].owner))
        and not mentions.covers(spellings[0])
        and not any(mentions.has(one.name) for one in spellings)
    ]
    for first, *others in _without_supporting_types(_without_parts(missing), head):
        forms = (one.name for one in others if one.kind not in (*_API, first.kind))
        also = [f"`{name}`" for name in dict.fromkeys(forms) if name != first.name]
        summary = _described(first) + (f" (also {', '.join(also)})" if also else "")
        yield Gap(
            "undocumented",
            first.name,
            f"{summary} is new, and no page mentions it.",
            _evidence(head, first),
        )
    lost = [loss.old for loss in diff.losses if not loss.is_move]
    if changelogs := read_changelogs() if lost else {}:
        removed = _without_parts(_by_meaning(_visible(lost, base, mentions, changed)))
        announced = _Mentions(changelogs, len(removed))
        for spellings in removed:
            first = spellings[0]
            is_announced = any(any(announced.lines(one.name)) for one in spellings)
            if not is_announced and not any(head.users(first.name, first.path)):
                summary = f"{_described(first)} was removed, and the changelog does not say so."
                yield Gap("removal-unannounced", first.name, summary, _evidence(base, first))


def _visible(
    declarations: Iterable[Declaration], code: Codebase, mentions: _Mentions, changed: Sequence[str]
) -> Iterator[Declaration]:
    """Much that a language calls public is a helper, so the pages must describe things like it."""
    for one in declarations:
        is_short_form = one.kind == "flag" and any(
            len(other) > len(one.name) for other in one.related
        )
        is_borrowed = not one.traits.isdisjoint(("imported", "inherited"))
        # C++ and Closure mark a private field so.
        is_private = one.kind == "member" and one.parameters is None and one.name.endswith("_")
        if (
            one.kind not in _NOUNS
            or is_private
            or is_short_form
            or is_borrowed
            or _NOT_FOR_USERS.search(one.name)
        ):
            continue
        exposure = code.exposure(one)
        if one.kind not in _API or exposure == "internal":
            is_visible = exposure == "interface"
        elif _is_named(one, mentions):
            is_visible = True
        elif one.kind == "symbol" and exposure == "interface" and code.entry_points(one.path):
            described = _described_siblings(one, code, mentions)
            is_visible = any(described) or len(described) < _UNDESCRIBED_API
        else:
            is_visible = _is_among_described(one, code, mentions) and not _is_a_helper(
                one, code, changed
            )
        if is_visible:
            yield one


def _is_named(declaration: Declaration, mentions: _Mentions) -> bool:
    """Many functions have a parameter `package`, so such a name needs its function too."""
    is_common = declaration.kind == "parameter" and not is_distinctive(declaration.name)
    return mentions.has_any_spelling(declaration.name) and (
        not is_common or mentions.has(declaration.owner.rpartition(".")[2])
    )


def _is_among_described(declaration: Declaration, code: Codebase, mentions: _Mentions) -> bool:
    owner = declaration.owner.rpartition(".")[2]
    described = _described_siblings(declaration, code, mentions)
    has_a_third = 3 * sum(described) >= len(described)
    if declaration.kind == "symbol":
        return any(described) and has_a_third
    if declaration.kind == "parameter":
        return has_a_third and mentions.has(owner) and mentions.shows_a_call(owner)
    return has_a_third if mentions.has(owner) else 3 * sum(described) >= 2 * len(described) > 0


def _described_siblings(
    declaration: Declaration, code: Codebase, mentions: _Mentions
) -> list[bool]:
    """For each, whether a page has it. Pages that list a type's methods may have no field."""
    siblings = [
        other
        for each in next(code.files([declaration.path])).declarations
        for other in (each, *(each.parameters or ()))
        if (other.kind, other.owner) == (declaration.kind, declaration.owner)
        and other.name not in (declaration.name, "self", "cls")
        and other.is_public
        and "imported" not in other.traits
    ]
    if declaration.kind == "member" and declaration.parameters is None:
        siblings = [one for one in siblings if one.parameters is None] or siblings
    names = dict.fromkeys(one.name for one in siblings)
    mentions.expect(_SPELLINGS * len(names))
    return [mentions.has_any_spelling(name) for name in islice(names, _MOST_SIBLINGS)]


def _is_a_helper(declaration: Declaration, code: Codebase, changed: Sequence[str]) -> bool:
    """The product itself uses it. That says nothing against a field or a parameter."""
    if declaration.kind != "symbol" and declaration.parameters is None:
        return False
    name = declaration.name
    for file in code.files(changed):
        text = without_prose(file.path, file.text) if name in file.text else ""
        uses = [
            line for line in text.split("\n") if has_word(line, name) and not _EXPORT.match(line)
        ]
        if len(uses) > len(file.by_name.get(name, ())):
            return True
    return False


def _by_meaning(declarations: Iterable[Declaration]) -> list[list[Declaration]]:
    """One option is often a flag, a setting, a variable and a field, with the same words."""
    kinds = list(_NOUNS)
    groups: dict[tuple[str, ...], list[Declaration]] = {}
    for one in sorted(declarations, key=lambda one: kinds.index(one.kind)):
        parts = name_parts(one.name.rpartition(".")[2])
        key = tuple([part for part in parts if part not in _AFFIXES] or [one.name])
        # A variable has the program's name in front.
        groups.setdefault(
            key[1:] if one.kind == "variable" and key[1:] in groups else key, []
        ).append(one)
    return list(groups.values())


def _without_parts(groups: Sequence[list[Declaration]]) -> list[list[Declaration]]:
    """A type stands for its members, a command for its flags, and a table for its settings."""
    wholes = {one.name for group in groups for one in group}
    return [
        group
        for group in groups
        if group[0].kind == "symbol"
        or (wholes - {group[0].name}).isdisjoint(re.split(r"[. ]", group[0].owner))
    ]


def _without_supporting_types(
    groups: Sequence[list[Declaration]], code: Codebase
) -> list[list[Declaration]]:
    """A new function or field stands for the new types in its signature, and so for theirs."""
    types = {one.name: one for one, *_ in groups if "type" in one.traits}
    users = [one for one, *_ in groups if one.name not in types]
    supporting = set()
    while users and types:
        user = users.pop()
        file = next(code.files([user.path]))
        source = file.source_of(user) if "type" in user.traits else file.lines[user.line - 1]
        for name in types.keys() & re.findall(r"\w+", source):
            users.append(types.pop(name))
            supporting.add(users[-1])
    return [group for group in groups if group[0] not in supporting]


def _described(declaration: Declaration) -> str:
    kind, owner = declaration.kind, declaration.owner
    name = declaration.full_name if kind == "member" else declaration.name
    words = f"{_NOUNS[kind]}`{name}`" + (
        f" of `{owner}`"
        if owner not in ("", "main", "cli") and kind in ("parameter", "flag")
        else ""
    )
    return words[0].upper() + words[1:]


def _evidence(code: Codebase, declaration: Declaration) -> tuple[Evidence]:
    file = next(code.files([declaration.path]))
    at = file.text.find(declaration.name, declaration.start, declaration.end)
    is_on_its_line = at < 0 or declaration.name in file.lines[declaration.line - 1]
    line = declaration.line if is_on_its_line else file.line_at(at)
    text = file.lines[line - 1][:_LONGEST_EVIDENCE]
    return (Evidence(file.path, line, code.snapshot.revision, text),)
