"""A page gives an option a type that it no longer takes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.findings.model import Evidence
from docsfab.runtime.analysis.rules.evidence import both_sides, line_of, source_of
from docsfab.runtime.analysis.rules.json_schema import UNKNOWN_TYPE, accepted_types
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule

_TYPESCRIPT_FORMS = {
    "function": r".*=>.*|Function",
    "array": r".*\[\]|(?:Readonly)?Array",
    "object": r"\{\}|object|Record|\w+Options",
    "string": r"string|[\"'].*",
    "boolean": r"boolean|true|false",
    "number": r"number|\d+",
    "regexp": "RegExp",
    "url": "URL",
}


class _LostTypes(NamedTuple):
    option: str
    path: str
    types: set[str]
    evidence: tuple[Evidence, ...]


@rule(
    "type-changed",
    "error",
    "`{option}` no longer takes a value of type {type}.",
    "gives an option a type that its JSON Schema or TypeScript interface no longer has",
)
def type_changed(context: RuleContext) -> Iterator[Violation]:
    for lost in (*_in_interfaces(context), *_in_schemas(context)):
        for stated in context.references.types(lost.option):
            if stated.type in lost.types and context.concerns(stated.option, lost.path):
                fields = {"option": lost.option, "type": stated.type}
                yield Violation(stated.place, lost.evidence, fields)


def _in_interfaces(context: RuleContext) -> Iterator[_LostTypes]:
    head = context.head
    for old, new in context.change.diff.edits:
        is_a_field = old.kind == "member" and old.parameters is None and new.parameters is None
        if is_a_field and old.path.endswith("ts") and context.references.holds(old.name):
            was, now = _annotated_types(context.change.base, old), _annotated_types(head, new)
            if was - now and now and UNKNOWN_TYPE not in now:
                # Another interface may still have a member of that name and type.
                others = (
                    each for each in head.declarations(old.name, old.path) if each.kind == "member"
                )
                lost = was.difference(*(_annotated_types(head, each) for each in others))
                yield _LostTypes(old.name, old.path, lost, both_sides(context, old, new))


def _annotated_types(code: Codebase, field: Declaration) -> set[str]:
    """Each alternative of a union, as a page would call it."""
    source, file = source_of(code, field), code.file(field.path)
    flat = " ".join(source.partition(" = ")[0].partition(":")[2].split()).rstrip(";,")
    for _ in range(3):
        flat = re.sub(r"<[^<>]*>|(?<=\()[^()]+(?=\) =>)|(?<=\{)[^{}]+(?=\})", "", flat)

    def type_of(part: str) -> str:
        sources = map(file.source_of, file.by_name.get(part, ()))
        if any(
            re.match(r"(?:export )?(?:interface \w+|type \w+ =) \{\s*\w[\w ?]*:", s)
            for s in sources
        ):
            return "object"
        return next(
            (k for k, form in _TYPESCRIPT_FORMS.items() if re.fullmatch(form, part)), UNKNOWN_TYPE
        )

    return set(map(type_of, {part.strip() for part in flat.split("|")} - {"", "undefined", "null"}))


def _in_schemas(context: RuleContext) -> Iterator[_LostTypes]:
    for pair in context.change.pairs:
        was, now = map(accepted_types, pair)
        for name in sorted(was.keys() & now.keys()):
            if UNKNOWN_TYPE not in now[name] and (lost := was[name] - now[name]):
                evidence = tuple(
                    line_of(code, file.path, file.line_at(max(0, file.text.find(f'"{name}"'))))
                    for code, file in zip((context.change.base, context.head), pair, strict=True)
                )
                yield _LostTypes(name, pair[1].path, lost, evidence)
