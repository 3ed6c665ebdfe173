"""Which named arguments a function or a constructor takes."""

from collections.abc import Iterable
from typing import NamedTuple

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration


class Keywords(NamedTuple):
    names: frozenset[str]
    # False if it may take others, though only such as the project's code spells somewhere.
    is_complete: bool


def union(parts: Iterable[Keywords | None]) -> Keywords | None:
    """None stands for any keyword at all, and so does an empty union."""
    listed = list(parts)
    known = [each for each in listed if each]
    if not known or len(known) < len(listed):
        return None
    names = frozenset(name for each in known for name in each.names)
    return Keywords(names, all(each.is_complete for each in known))


def listed_keywords(code: Codebase, callee: Declaration) -> Keywords | None:
    """Its parameters. A type has its constructors', and with no constructor its fields."""
    if "type" not in callee.traits:
        parameters = callee.parameters
        if parameters is None or any("open" in each.traits for each in parameters):
            return None
        return Keywords(frozenset(each.name for each in parameters), True)
    members = code.members_of(callee)
    if constructors := members.nearest(callee.language.constructor):
        return union(listed_keywords(code, each) for each in constructors)
    fields = frozenset(each.name for each in members.listed if each.parameters is None)
    return None if members.is_open else Keywords(fields, False)
