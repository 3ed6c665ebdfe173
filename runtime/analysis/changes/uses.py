"""Whether the code uses a new name just as it used a lost one."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from docsfab.runtime.analysis.changes.name_meanings import letters_of
from docsfab.runtime.analysis.changes.shapes import BLANK, TOKEN, Words
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.vocabulary import name_parts

# A line that only lists or imports a name says nothing of its meaning.
_LISTING = r"\s*(?:import|from|use|using|export \{|pub use|__all__|module\.exports)\b"
_LIST_OF_STRINGS = r"""[\[{](?:\s*["'][\w.-]+["'],)+\s*["'][\w.-]+["'],?\s*[\]}]"""
_DECLARING_WORDS = frozenset(
    ["self", "this", "const", "let", "var", "val", "export", "final", "static", "public", "pub"]
)
_BINDING = r"(?<![\w$])([\w$]++)(?:: [\w\[\]<>|. ]{1,200})? *+(?::?=(?!=)|\bby\b)"
# The share of a lost name's uses that must be there again, since a release changes other things.
_SAME_USES = 2 / 3


class Use(NamedTuple):
    """A line with the name blanked, followed by the first line of the block that it opens."""

    words: Words
    is_specific: bool


class Uses:
    def __init__(self, before: Mapping[str, SourceFile], after: Mapping[str, SourceFile]) -> None:
        self._sides = before, after
        self._changed: dict[tuple[int, str], dict[str, list[int]]] = {}

    def agree(self, old: Declaration, new: Declaration) -> bool:
        """In the declaring file, or else in all the changed files together."""
        pair, file = (old, new), self._sides[0][old.path]
        if _is_a_lookup(old, file) and self._is_rebound(old, _lead(old, file)):
            return False
        return any(
            are_alike(list(self._of(pair, 0, paths)), list(self._of(pair, 1, paths)))
            for paths in ({old.path, new.path}, self._sides[0])
        )

    def conflict(self, old: Declaration, new: Declaration) -> bool:
        # A changed default may itself stand among the uses.
        values = set(TOKEN.findall(old.value or "")) ^ set(TOKEN.findall(new.value or ""))
        before, after = (
            [use._replace(words=_without(use.words, values)) for use in uses]
            for uses in self._in_own_files(old, new)
        )
        return are_in_conflict(before, after)

    def differ(self, old: Declaration, new: Declaration) -> bool:
        """Whether the declaring file does something else with the new name, and nothing alike."""
        file = self._sides[0][old.path]
        if old.kind == "flag" and self._is_rebound(old, _lead(old, file)):
            return True
        own = {BLANK, *name_parts(old.name), *name_parts(new.name)}
        before, after = (
            {_without(use.words, own) for use in uses if use.is_specific}
            for uses in self._in_own_files(old, new)
        )
        return bool(before and after) and before.isdisjoint(after)

    def negate_any(self, path: str, names: Collection[str]) -> bool:
        """Whether a line with one of these names changed by a negation alone."""
        before, after = (
            {
                tuple(TOKEN.findall(self._sides[side][path].lines[number - 1]))
                for name in names
                for number in self._changed_lines(side, path).get(letters_of(name), ())
            }
            for side in (0, 1)
        )
        was, now = (
            {_without(line, ("not", "!")) for line in lines}
            for lines in (before - after, after - before)
        )
        return not was.isdisjoint(now)

    def _in_own_files(self, old: Declaration, new: Declaration) -> list[list[Use]]:
        return [list(self._of((old, new), side, {old.path, new.path})) for side in (0, 1)]

    def agree_on_its_line(self, old: Declaration, new: Declaration) -> bool:
        """For a word that nothing declares."""
        before, after = (
            [
                line.replace(each.name, "NAME")
                for line in side[each.path].lines[each.line - 1 : each.line + 1]
            ]
            for each, side in zip((old, new), self._sides, strict=True)
        )
        was, now = use_in(before, "name"), use_in(after, "name")
        is_rebound = self._is_rebound(old, before[0].partition("NAME")[0])
        return was == now and was.is_specific and not is_rebound

    def _of(
        self, pair: tuple[Declaration, Declaration], side: int, paths: Iterable[str]
    ) -> Iterator[Use]:
        own, names = pair[side], [letters_of(each.name) for each in pair[: side + 1]]
        for path in paths:
            file = self._sides[side][path]
            for number in self._changed_lines(side, path).get(names[-1], ()):
                first, last = file.line_at(own.start), file.line_at(own.end)
                if path != own.path or not first <= number <= last:
                    yield use_in(file.lines[number - 1 : number + 1], *names)
                elif number == first and _is_a_lookup(own, file):
                    rest = file.text[own.end : own.end + 400].split("\n")[:2]
                    yield use_in([f"{_lead(own, file)} {own.name} {rest[0]}", *rest[1:]], *names)

    def _is_rebound(self, old: Declaration, lead: str) -> bool:
        """Whether the variable that takes the value is itself used in a new way."""
        bound = re.search(_BINDING, lead)
        if not bound or letters_of(bound[1]) == letters_of(old.name):
            return False
        return self._changed_lines(0, old.path).get(letters_of(bound[1]), [old.line]) != [old.line]

    def _changed_lines(self, side: int, path: str) -> dict[str, list[int]]:
        """For each name, the lines of code that have it and that only this side has."""
        if (side, path) not in self._changed:
            file, shared = self._sides[side][path], set(self._sides[1 - side][path].lines)
            holders = self._changed[side, path] = {}
            # One settings file may repeat another, but it does not use it.
            is_data = file.language is not None and file.language.may_hold_records
            for number, line in enumerate(() if is_data else file.code.split("\n"), 1):
                if file.lines[number - 1] not in shared:
                    for name in set(map(letters_of, set(TOKEN.findall(line)))):
                        holders.setdefault(name, []).append(number)
        return self._changed[side, path]


def _without(words: Words, unwanted: Collection[str]) -> Words:
    return tuple(word for word in words if word not in unwanted)


def _is_a_lookup(declaration: Declaration, file: SourceFile) -> bool:
    """An expression that gives a setting's value, so that the rest of its line is a use."""
    if declaration.kind == "key":
        quoted = rf"""[(\[]\s*["']{re.escape(declaration.name)}["']"""
        return re.search(quoted, file.source_of(declaration)) is not None
    if declaration.kind == "command" and file.text.startswith(".", declaration.end):
        return True
    is_assigned = re.search(_BINDING, _lead(declaration, file)) is not None
    return declaration.kind == "variable" or (
        is_assigned and declaration.kind in ("flag", "command")
    )


def _lead(declaration: Declaration, file: SourceFile) -> str:
    """What stands before it on its line."""
    return file.text[file.text.rfind("\n", 0, declaration.start) + 1 : declaration.start][-200:]


def use_in(lines: list[str], *names: str) -> Use:
    """Of the first line. `names` are as `letters_of` gives them, the one in question last."""
    opens_a_block = lines[0].rstrip().endswith((":", "{", "=>", " do", " then"))
    tokens = TOKEN.findall(" ".join(lines[: 1 + opens_a_block]))
    words = tuple(BLANK if letters_of(token) in names else token for token in tokens)
    says_more = any(word[-1].isalnum() and word not in _DECLARING_WORDS for word in words)
    # As in `self.old = new`.
    joins_both = len(set(names) & set(map(letters_of, tokens))) > 1
    is_listed = re.match(_LISTING, lines[0]) or re.search(_LIST_OF_STRINGS, lines[0])
    return Use(words, (says_more or joins_both) and not is_listed)


def are_alike(before: list[Use], after: list[Use]) -> bool:
    now = {use.words: use for use in after}
    kept = [now[use.words] for use in before if use.words in now]
    return any(use.is_specific for use in kept) and len(kept) >= _SAME_USES * len(before)


def are_in_conflict(before: list[Use], after: list[Use]) -> bool:
    """Whether a use is the same but for a negation, an operator or a factor."""
    was, now = ({use.words for use in side} for side in (before, after))
    return not {_operands(use) for use in was - now}.isdisjoint(map(_operands, now - was))


def _operands(words: Words) -> Words:
    kept = (w for w in words if w == BLANK or (w[-1].isalnum() and not w[0].isdigit()))
    return tuple(word for word in kept if word not in ("not", "if", "unless"))
