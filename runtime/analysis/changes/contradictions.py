"""Signs that two declarations mean different things, whatever their names or help texts share."""

import re
from collections import Counter
from itertools import pairwise

from docsfab.runtime.analysis.changes.name_meanings import share_a_word, units_in
from docsfab.runtime.analysis.changes.shapes import BLANK, Shape
from docsfab.runtime.analysis.code.vocabulary import name_parts
from docsfab.runtime.analysis.pages.blocks import word_set

# What a flag stores when it is given.
_ACTION = r"\bstore_(?:true|false)\b|\b(?:const|flag_value)\s*=\s*[^,)]+"
_NEGATIONS = ("not", "!", "unless", "<", ">")
# Under the same comment, a body must keep this share of its words.
_SIMILAR_BODY = 0.6
_EMPTY_WORDS = word_set(
    "a an the this of to for in on with be is are that which whether if use used list map set sets "
    "name names value values specify specifies given optional"
)


def units_of(shape: Shape) -> set[str]:
    """Those that its name or its description gives."""
    return units_in(" ".join([shape.declaration.name, *shape.description]))


def behave_differently(was: Shape, now: Shape) -> bool:
    """It is measured in another unit, stores another value, or must now be awaited."""
    before, after = units_of(was), units_of(now)
    if before and after and before.isdisjoint(after):
        return True
    if was.declaration.kind == "flag":
        return _action(was) != _action(now)
    return _is_async(was) != _is_async(now)


def description_fits_both(was: Shape, now: Shape) -> bool:
    """Whether a shared description would suit two different things of one kind just as well.

    "List of subnets" suits public and private ones. An enum's variant is nothing but its name,
    so "Compressed" suits `Gzip` and `Brotli`.
    """
    old, new = was.declaration, now.declaration
    shared = set(name_parts(old.name)) & set(name_parts(new.name))
    if {word.lower() for word in was.description} <= shared | _EMPTY_WORDS:
        return True
    is_bare = all(word in (BLANK, "case", "auto") or not word[0].isalpha() for word in was.words)
    is_variant = old.kind == "member" and is_bare and (old.name[0].isupper() or not old.value)
    return is_variant and not was.has_body and not share_a_word(old.name, new.name)


def is_rewritten(was: Shape, now: Shape) -> bool:
    """Whether the code differs by more than a shared description can vouch for."""
    before, after = Counter(was.words), Counter(now.words)
    gone, come = before - after, after - before
    if any(word in _NEGATIONS for word in gone + come) or units_of(was) != units_of(now):
        return True
    if not (any(word[-1].isalnum() for word in gone) and any(word[-1].isalnum() for word in come)):
        return False
    # `checksum_md5` became `checksum_sha256`, and its body took the same step.
    dropped = set(name_parts(was.declaration.name)) - set(name_parts(now.declaration.name))
    if not was.has_body or not dropped.isdisjoint(name_parts(" ".join(gone))):
        return True
    calls_another = any(
        word in gone and mark == "(" for word, mark in pairwise(was.words) if word[-1].isalnum()
    )
    return calls_another or overlap(Counter(was.body), Counter(now.body)) < _SIMILAR_BODY


def overlap(words: Counter[str], others: Counter[str]) -> float:
    return (words & others).total() / max(words.total(), others.total(), 1)


def _action(flag: Shape) -> list[str]:
    return re.findall(_ACTION, flag.file.source_of(flag.declaration).replace("'", '"'))


def _is_async(shape: Shape) -> bool:
    head = shape.file.source_of(shape.declaration).partition(shape.declaration.name)[0]
    return shape.has_body and bool(re.search(r"\basync\b", head))
