"""Pairs a lost name with a new one, when the code shows that the meaning stayed.

That takes the same help, comment, body or uses, or a mere respelling, and never names that differ
in polarity or unit. The same position, or half the same words, shows nothing.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product

from docsfab.runtime.analysis.changes.contradictions import (
    behave_differently,
    description_fits_both,
    is_rewritten,
    overlap,
)
from docsfab.runtime.analysis.changes.name_meanings import (
    are_at_odds,
    are_respellings,
    letters_of,
    share_a_word,
)
from docsfab.runtime.analysis.changes.shapes import BLANK, Shape, Words, is_specific
from docsfab.runtime.analysis.changes.uses import Use, Uses, are_alike, are_in_conflict, use_in
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.values import literal
from docsfab.runtime.analysis.code.vocabulary import name_parts

Pair = tuple[Declaration, Declaration]
# The variable that a flag's value is stored in.
_DESTINATION = r"\bdest\s*=\W*\w+|[(,]\s*&[\w.]+"
# Reformatting and renaming inside a long body leave this share of its words in place.
_SAME_BODY = 0.9
_SIMILAR_BODY = 0.6
_SIBLINGS_COMPARED = 20
# Another dependency or runtime is another thing, however it is used. A module moves with its file.
_NEVER_RENAMED = ("module", "dependency", "runtime", "format")
_MOST_PAIRS = 400


def find_renames(
    lost: Sequence[Declaration],
    gained: Sequence[Declaration],
    before: Mapping[str, SourceFile],
    after: Mapping[str, SourceFile],
) -> dict[Declaration, Declaration]:
    return Renames(before, after).among(lost, gained)


class Renames:
    def __init__(self, before: Mapping[str, SourceFile], after: Mapping[str, SourceFile]) -> None:
        self._before, self._after = before, after
        self._uses = Uses(before, after)
        self._was = cache(lambda old: Shape(old, before[old.path]))
        self._now = cache(lambda new: Shape(new, after[new.path]))

    def among(
        self, lost: Sequence[Declaration], gained: Sequence[Declaration]
    ) -> dict[Declaration, Declaration]:
        """Only pairs that have no competitor, unless their last words settle it."""
        pairs = [
            pair for pair in dict.fromkeys(self._candidates(lost, gained)) if self._holds(*pair)
        ]
        alike = [(a, b) for a, b in pairs if name_parts(a.name)[-1:] == name_parts(b.name)[-1:]]
        return unrivalled(alike) | unrivalled(pairs)

    def of_parameter(self, old: Declaration, new: Declaration, functions: Pair) -> bool:
        """A parameter says little of itself, so its function's body must vouch for it."""
        was, now = self._was(old), self._now(new)
        if are_at_odds(old.name, new.name) or _without(was, new) != _without(now, old):
            return False
        names = letters_of(old.name), letters_of(new.name)
        before = list(_uses_within(functions[0], was.file, names[0]))
        after = list(_uses_within(functions[1], now.file, *names))
        if are_in_conflict(before, after):
            return False
        is_only_stored = before and not any(use.is_specific for use in before)
        return (
            are_respellings(old.name, new.name)
            or are_alike(before, after)
            or bool(is_only_stored and self._is_stored_alike(old, new))
        )

    def of_word(self, old: Declaration, new: Declaration) -> bool:
        return not are_at_odds(old.name, new.name) and self._uses.agree_on_its_line(old, new)

    def is_a_move(self, old: Declaration, new: Declaration) -> bool:
        """Whether one name in two modules stands for the same thing."""
        was, now = self._was(old), self._now(new)
        if was.description and was.description == now.description:
            return True
        if was.body or now.body:
            return overlap(Counter(was.body), Counter(now.body)) >= _SIMILAR_BODY
        return was.words == now.words

    def _is_stored_alike(self, old: Declaration, new: Declaration) -> bool:
        """`self.a = a` is as certain as the rename of the member `a`."""
        members = [
            next(
                (each for each in side[part.path].by_name[part.name] if each.kind == "member"), None
            )
            for part, side in ((old, self._before), (new, self._after))
        ]
        return bool(members[0] and members[1] and self._holds(members[0], members[1]))

    def _candidates(
        self, lost: Sequence[Declaration], gained: Sequence[Declaration]
    ) -> Iterator[Pair]:
        places: dict[object, tuple[list[Declaration], list[Declaration]]] = {}
        for side, declarations in enumerate((lost, gained)):
            for each in declarations:
                if each.kind not in _NEVER_RENAMED and "imported" not in each.traits:
                    for place in _places(each):
                        places.setdefault(place, ([], []))[side].append(each)
        for olds, news in places.values():
            if len(olds) * len(news) <= _MOST_PAIRS:
                yield from product(olds, news)
                continue
            shapes: dict[object, list[Declaration]] = {}
            for new in news:
                shapes.setdefault(_clue(self._now(new)), []).append(new)
            for old in olds:
                same = shapes.get(_clue(self._was(old)), [])
                yield from product([old], same if len(same) <= _SIBLINGS_COMPARED else ())

    def _holds(self, old: Declaration, new: Declaration) -> bool:
        if old.name == new.name or are_at_odds(old.name, new.name):
            return False
        was, now = self._was(old), self._now(new)
        if behave_differently(was, now):
            return False
        if are_respellings(old.name, new.name):
            is_hidden = old.is_public and not new.is_public
            return (
                not is_hidden
                and literal(old.value) == literal(new.value)
                and not self._uses.conflict(old, new)
            )
        is_described_alike = was.description == now.description and not description_fits_both(
            was, now
        )
        if self._is_declared_alike(was, now):
            has_evidence = is_described_alike or self._has_own_substance(was, now)
            if (
                not has_evidence
                and was.description != now.description
                and was.description
                and now.description
            ):
                return False
            has_evidence = (
                (has_evidence and self._is_undisputed(was, now))
                or self._is_bound_alike(was, now)
                or self._uses.agree(old, new)
            )
        else:
            has_evidence = (
                is_described_alike
                and len(was.description) > 2
                and (literal(old.value), old.traits) == (literal(new.value), new.traits)
                and not is_rewritten(was, now)
                and self._is_undisputed(was, now)
            )
        return has_evidence and (was.has_body or not self._is_inverted(was, new))

    def _is_inverted(self, was: Shape, new: Declaration) -> bool:
        """In the uses of its own name, or of another that it gives, such as its variable's."""
        old, names = was.declaration, {word for word in was.words if word[-1].isalnum()}
        return self._uses.conflict(old, new) or self._uses.negate_any(old.path, names)

    def _is_undisputed(self, was: Shape, now: Shape) -> bool:
        """A help text proves little if its neighbours share it, or the value has another use."""
        old, new = was.declaration, now.declaration
        is_repurposed = not was.has_body and self._uses.differ(old, new)
        return not (is_repurposed or self._is_boilerplate(now, old))

    def _is_declared_alike(self, was: Shape, now: Shape) -> bool:
        old, new = was.declaration, now.declaration
        if not 0.5 < (old.end - old.start + 20) / (new.end - new.start + 20) < 2:
            return False
        before, after = _without(was, new), _without(now, old)
        if len(before) == len(after):
            others = {(a, b) for a, b in zip(before, after, strict=True) if a != b}
            others = {(a, b) for a, b in others if not _are_prefixed(a, b, old, new)}
            is_few = is_specific(before) and 4 * len(others) <= len(set(before))
            if not others or (is_few and all(_is_replaced(*each, was, now) for each in others)):
                return True
        # `sync` became `runSync`, and the functions that it calls may have taken that prefix too.
        parts, own = name_parts(old.name), name_parts(new.name)
        if new.parameters is None or not parts or own[-len(parts) :] != parts:
            return False
        words = (
            Counter(p for p in name_parts(" ".join(s)) if p not in own) for s in (before, after)
        )
        return overlap(*words) >= _SAME_BODY

    def _has_own_substance(self, was: Shape, now: Shape) -> bool:
        old, new = was.declaration, now.declaration
        if was.has_body:
            # Many functions return the same constant.
            is_constant = all(word[0].isdigit() for word in was.body)
            return bool(was.body) and (not is_constant or share_a_word(old.name, new.name))
        if old.kind in ("program", "script"):
            return bool(old.value)
        if old.kind in ("key", "extra"):
            entries = _entries_of(was)
            is_plain = all(value in (None, "true", "false") for _, value in entries)
            is_enough = entries if old.kind == "extra" else len(entries) > 1 and not is_plain
            return bool(is_enough) and entries == _entries_of(now)
        value = old.value or ""
        is_a_reference = old.kind == "symbol" and re.fullmatch(r"[a-z][\w.]+", value)
        is_code = literal(value) is None and (is_a_reference or len(name_parts(value)) > 5)
        return old.kind in ("symbol", "member") and bool(is_code)

    def _is_bound_alike(self, was: Shape, now: Shape) -> bool:
        """A flag, key or variable that still fills the same field or variable."""
        old = was.declaration
        if old.kind not in ("flag", "key", "variable"):
            return False
        if old.kind == "flag" and re.search(_DESTINATION, was.file.source_of(old)):
            # If the variable was renamed too, its uses must tell.
            return re.findall(_DESTINATION, was.file.source_of(old)) == re.findall(
                _DESTINATION, now.file.source_of(now.declaration)
            )
        return bool(_fields_around(was) & _fields_around(now))

    def _is_boilerplate(self, now: Shape, old: Declaration) -> bool:
        """Whether a neighbour that was there before looks just the same."""
        new, known = now.declaration, self._before[now.file.path].by_name
        siblings = (
            self._now(each)
            for each in now.file.declarations
            if each.identity[:2] == new.identity[:2]
            and each.name in known
            and each.start != new.start
            and each.name != old.name
        )
        return any(
            (each.words, each.description) == (now.words, now.description)
            for each in islice(siblings, _SIBLINGS_COMPARED)
        )


def _places(declaration: Declaration) -> Iterator[object]:
    """Declarations can only be paired if they share one of these."""
    kind, owner, name = declaration.identity
    parameters = declaration.parameters
    signature = None if parameters is None else tuple(part.name for part in parameters)
    yield declaration.path, kind, owner, signature, name.startswith("--"), declaration.is_public
    if kind in ("member", "key", "flag") and name[3:]:
        yield kind, owner, signature, letters_of(name)
    # A type may have been renamed with its file, as Java demands.
    folder, file_name = posixpath.split(declaration.path)
    if "type" in declaration.traits and letters_of(file_name.partition(".")[0]) == letters_of(name):
        yield folder, owner


def _clue(shape: Shape) -> object:
    """What to pair by when there are too many pairs to try."""
    last_word = () if is_specific(shape.words) else name_parts(shape.declaration.name)[-1:]
    return shape.words, *last_word


def unrivalled(pairs: list[Pair]) -> dict[Declaration, Declaration]:
    names = {(old.identity, new.identity) for old, new in pairs}
    olds, news = (Counter(pair[side] for pair in names) for side in (0, 1))
    return {old: new for old, new in pairs if olds[old.identity] == news[new.identity] == 1}


def _without(shape: Shape, other: Declaration) -> Words:
    """Its words without either name, which a message, a variable or a field may have."""
    names = letters_of(shape.declaration.name), letters_of(other.name)
    return tuple(BLANK if letters_of(word) in names else word for word in shape.words)


def _entries_of(table: Shape) -> set[tuple[str, str | None]]:
    """The keys of a table, or the dependencies of an extra."""
    owner = table.declaration.full_name
    return {(each.name, each.value) for each in table.file.declarations if each.owner == owner}


def _fields_around(shape: Shape) -> set[object]:
    start, end = shape.declaration.start, shape.declaration.end
    return {
        each.identity
        for each in shape.file.declarations
        if each.start < end <= each.end
        and each.kind == "member"
        and each.parameters is None
        and "type" not in each.traits
        and (each.start >= start or shape.declaration.kind != "key")
    }


def _uses_within(function: Declaration, file: SourceFile, *names: str) -> Iterator[Use]:
    start = max((part.end for part in function.parameters or ()), default=function.start)
    lines = file.text[start : function.end].split("\n")
    for at, line in enumerate(lines):
        if names[-1] in map(letters_of, re.findall(r"[\w$]+", line)):
            yield use_in(lines[at : at + 2], *names)


def _are_prefixed(word: str, other: str, old: Declaration, new: Declaration) -> bool:
    """A variable may be named by a field, with a prefix that is written elsewhere."""
    endings = [
        letters_of(each.name).removesuffix(letters_of(part))
        for each, part in ((old, word), (new, other))
        if letters_of(each.name).endswith(letters_of(part))
    ]
    return old.kind == "variable" and len(endings) == 2 and endings[0] == endings[1]


def _is_replaced(word: str, other: str, was: Shape, now: Shape) -> bool:
    """One declared name took another's place throughout the file."""
    word, other, before, after = word.lstrip("-"), other.lstrip("-"), was.file, now.file
    is_declared = word in before.by_name and other in after.by_name
    return is_declared and word not in after.words and other not in before.words
