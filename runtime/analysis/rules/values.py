"""Compares a value that a page states with the code's, and decides whether it can be replaced."""

import re

from docsfab.runtime.analysis.changes.api_diff import NewValue
from docsfab.runtime.analysis.code.values import Value
from docsfab.runtime.analysis.code.vocabulary import name_parts
from docsfab.runtime.analysis.references.model import StatedDefault
from docsfab.runtime.system.text.patterns import lazy_pattern

_UNIT_WORD = lazy_pattern(
    r"(?i)(?:nano|micro|milli)?seconds?|\b(?:ms|secs?|minutes?|hours?|days?|percent|[kmg]i?b)\b"
    r"|(?:kilo|mega|giga)?bytes"
)
# One amount may be written in another unit.
_UNIT_RATIOS = (60, 100, 1_000, 1_024, 3_600, 60_000, 86_400, 10**6, 1_024**2, 10**9, 1_024**3)


def agrees(stated: Value, value: Value) -> bool:
    """Whether the page writes this very value."""
    if stated.kind == value.kind == "number":
        is_same_unit = not (stated.unit and value.unit) or stated.unit == value.unit
        return is_same_unit and float(stated.text) == float(value.text)
    if value.kind == "name":
        return stated.text.rpartition(".")[2].lower() == value.text.lower()
    return stated.means(value) or f"{stated.text}{stated.unit}" == value.text


def may_agree(stated: StatedDefault, value: Value) -> bool:
    """False only if the two cannot be ways to write one default."""
    written = stated.value
    # Empty text and -1 often stand for a default that is worked out later.
    if written.kind != value.kind or value.text in ("", "-1") or agrees(written, value):
        return True
    if value.kind == "number":
        low, high = sorted(abs(float(each.text)) for each in (written, value))
        is_converted = written.unit != value.unit and (value.unit or written.unit == "size")
        return bool(is_converted) or any(low * ratio == high for ratio in _UNIT_RATIOS)
    if value.kind == "text":
        ours, theirs = ("".join(name_parts(each.text)) for each in (value, written))
        is_plain = re.fullmatch(r"[\w.:/-]+", value.text) and re.fullmatch(
            r"[\w.:/-]+", written.text
        )
        is_a_word = not stated.is_marked or written.text.lower() in (
            "empty",
            "unset",
            "auto",
            "n/a",
        )
        return not is_plain or is_a_word or ours in theirs or theirs in ours
    return value.kind != "truth"


def respelled(
    stated: StatedDefault, change: NewValue, old_source: str, new_source: str
) -> str | None:
    """The new value in the page's own style. None where more than it would have to change."""
    before, after, text = change.before, change.after, stated.place.text
    if (
        not (after and after.text and stated.stands_alone)
        or after.text.lower() in stated.other_values
    ):
        return None
    if before.unit != after.unit or _units_in(old_source) != _units_in(new_source):
        return None
    match after.kind:
        case "name":
            # Pages spell a member by its name or by its value, and the two may differ.
            return (
                text.removesuffix(before.text) + after.text if text.endswith(before.text) else None
            )
        case "truth" if before.kind == "truth":
            return after.text.lower() if text.islower() else after.text.capitalize()
        case "number" if before.kind == "number":
            return _number(stated, before, after)
        case "list" if before.kind == "list" and "\n" not in text:
            items = after.text[1:-1].replace('"', "'") if "'" in text else after.text[1:-1]
            is_safe = "'" not in after.text and (text[0] == "[" or "," in items)
            return text[0] + items + text[-1] if is_safe else None
        case "text" if not re.search(r"[`|<>{}*\\\[\]\"']", after.text):
            return after.text if before.kind == "text" else None if stated.is_quoted else str(after)
    return after.text if before.kind == "nothing" and after.kind in ("number", "truth") else None


def _units_in(source: str) -> set[str]:
    return {word.lower().rstrip("s") for word in _UNIT_WORD.findall(source)}


def _number(stated: StatedDefault, before: Value, after: Value) -> str | None:
    low, high = sorted(abs(float(each.text)) for each in (before, after))
    # Such a step is more often a change of unit than of amount.
    is_rescaled = any(low * ratio == high for ratio in _UNIT_RATIOS if ratio != 100)
    # "1 second" and "2 seconds" differ in more than the number; 0 seldom means an amount.
    is_reworded = stated.value.unit and low <= 1
    if is_rescaled or is_reworded or before.unit not in ("", stated.value.unit):
        return None
    text = stated.place.text
    if after.text.isdigit() and len(after.text) < 100 and (separator := re.search("[,_]", text)):
        return f"{int(after.text):{separator[0]}}"
    return after.text if "." in text else after.text.removesuffix(".0")
