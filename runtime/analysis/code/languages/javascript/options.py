"""Whether a function lists all the keys of an object that it takes: by a type, or by unpacking."""

import re
from collections.abc import Callable, Sequence

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration

# Types that no object literal has, and those that take their keys from their first argument.
_KEYLESS = frozenset(
    (
        *("string", "number", "boolean", "null", "undefined", "void", "true", "false", "never"),
        *("readonly", "URL", "RegExp", "Function", "Buffer", "Array", "Error"),
        *("Partial", "Readonly", "Required", "Omit", "Pick", "NonNullable"),
    )
)
_DERIVED = re.compile(r"\b(Partial|Readonly|Required|Omit|Pick|NonNullable)<([\w.]+)")
_NESTED = re.compile(r"""\{[^{}]*\}|<[^<>]*>|\([^()]*\) ?→ ?\w+|'[^']*'|"[^"]*\"""")
_ANY_KEY = re.compile(r"\[\w+(?:: | in )")
_MOST_TYPES = 40


def lists_keys(
    code: Codebase,
    overloads: Sequence[Declaration],
    position: int,
    manual_holds: Callable[[str], bool],
) -> bool:
    """Where there are types, they speak for an implementation that has none."""
    typed = [each for each in overloads if any(part.type for part in each.parameters or ())]
    slots = []
    for function in typed or overloads:
        parameters = function.parameters or ()
        if function.parameters is None or any("rest" in each.traits for each in parameters):
            return False
        own = [each for each in parameters if each.traits.isdisjoint(("keyword", "open"))]
        slots += own[position : position + 1]
    return bool(slots) and all(
        _is_closed(code, slot, manual_holds) if slot.type else _is_unpacked(code, slot)
        for slot in slots
    )


def _is_unpacked(code: Codebase, parameter: Declaration) -> bool:
    source = code.file(parameter.path).source_of(parameter)
    return source.startswith("{") and "..." not in source


def _is_closed(code: Codebase, parameter: Declaration, manual_holds: Callable[[str], bool]) -> bool:
    pending, seen = [(parameter.type, parameter.path)], set[Declaration]()
    for written, path in pending:
        if _ANY_KEY.search(_outermost(written)) or len(seen) > _MOST_TYPES:
            return False
        for name in _named_types(written):
            types = _declared(code, name, path)
            # A manual may have its readers, or their plugins, add keys to an interface.
            is_extended = manual_holds("declare module") and manual_holds(
                f"interface {name.rpartition('.')[2]}"
            )
            if not types or is_extended:
                return False
            for each in set(types) - seen:
                seen.add(each)
                pending.append((_definition(code, each), each.path))
    # An object that is given where no object is expected may be anything, such as a message.
    return any("{" in written for written, _ in pending)


def _outermost(written: str) -> str:
    """Without the bodies of its members' own types."""
    depth, kept = 0, []
    for piece in re.split(r"([{}])", written):
        depth += piece == "{"
        kept += [piece] * (depth < 2)
        depth -= piece == "}"
    return "".join(kept)


def _named_types(written: str) -> set[str]:
    """Those that it is a union, an intersection or an extension of."""
    written, count = _DERIVED.sub(r"\2<", written.replace("=>", "→")), 1
    while count:
        written, count = _NESTED.subn("", written)
    return set(re.findall(r"[A-Za-z_$][\w$.]*", written)) - _KEYLESS - {"extends"}


def _declared(code: Codebase, written: str, path: str) -> list[Declaration]:
    """None for a type that the file imports from another package."""
    file, first, name = code.file(path), written.partition(".")[0], written.rpartition(".")[2]
    imported = rf"""import\b[^;'"]*\b{re.escape(first)}\b[^;'"]*from\s*["'](?!\.)"""
    if re.search(imported, file.code):
        return []
    types = [each for each in code.declarations(name, path) if "type" in each.traits]
    return [each for each in types if each.path == path] or types


def _definition(code: Codebase, type_: Declaration) -> str:
    """What follows its name and its type parameters."""
    source = code.file(type_.path).code[type_.start : type_.end]
    return source.partition(type_.name)[2]
