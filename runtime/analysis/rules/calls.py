"""An example calls a function with arguments that it does not accept."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.references.match import Match, called_as
from docsfab.runtime.analysis.references.model import DocumentedCall, Name
from docsfab.runtime.analysis.rules.evidence import both_sides, source_of
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule


@rule(
    "call-broken",
    "error",
    "`{function}` {reason}.",
    "calls or overrides a function in a way that its new signature does not allow",
)
def call_broken(context: RuleContext) -> Iterator[Violation]:
    for old, new in context.change.diff.signatures:
        function = called_as(old)
        short = function.rpartition(".")[2]
        if short.startswith("_") or "private" in new.traits:
            continue
        for call in context.references.calls(short):
            if (reason := _newly_wrong(call, old, new)) and _is_meant(context, call, old, new):
                fields = {"function": function, "reason": reason}
                yield Violation(call.function.place, both_sides(context, old, new), fields)
    for old, new in context.change.diff.edits:
        if old.kind == "member" and (old.parameters is None) != (new.parameters is None):
            yield from _changed_access(context, old, new)


def _newly_wrong(call: DocumentedCall, old: Declaration, new: Declaration) -> str:
    """Why a call that the old signature took does not fit the new one; empty if it does."""
    if call.function.use == "override":
        is_as_it_was = len(call.positional) == len(old.parameters or ()) < len(new.parameters or ())
        is_outgrown = call.is_complete and is_as_it_was and _needed(new) > _needed(old)
        return f"now takes {_listed(new)}, and this override does not" if is_outgrown else ""
    if not call.is_complete or _misfit(old, call):
        return ""
    # A script's plain function may have returned a promise all along, so only Python's count.
    if "async" in new.traits - old.traits and new.language.needs_await and call.is_plain_statement:
        return "is now asynchronous, and this call does not await it"
    lost = _names(old) - _names(new)
    # A signature that lists a lost parameter is reported for that name.
    if call.function.is_entry and lost.intersection(call.positional):
        return ""
    reason = _misfit(new, call) or _displaced(old, new, call)
    return reason and f"{reason}: it took {_listed(old)} and now takes {_listed(new)}"


def _is_meant(
    context: RuleContext, call: DocumentedCall, old: Declaration, new: Declaration
) -> bool:
    """The call is of this function, and no other of that name takes it."""
    name, function = call.function, called_as(old)
    matcher = context.resolver.matcher(context.head)
    match = matcher.match(name, new)
    if name.use == "override":
        return match is Match.OWNED
    if match is Match.FOREIGN or not matcher.calls(name, function, new.path):
        return False
    is_free = old.kind == "symbol"
    if is_free and name.qualifier and match < Match.NAMED:
        return False
    overloads = context.head.file(new.path).by_name[new.name]
    earlier = context.change.base.file(old.path).by_name[old.name]
    # Among overloads, nothing tells which one's parameters the call was written for.
    was_single = sum(each.identity == old.identity for each in earlier) == 1
    return all(
        _misfit(namesake, call)
        or (was_single and _displaced(old, namesake, call))
        or "async" in namesake.traits
        for namesake in (*overloads, *context.head.declarations(new.name, new.path))
        if namesake.parameters is not None and called_as(namesake).endswith(name.name)
        if namesake.identity == new.identity or match is not Match.OWNED
    )


def _changed_access(
    context: RuleContext, old: Declaration, new: Declaration
) -> Iterator[Violation]:
    """A property became a method, or the reverse."""
    is_a_method = new.parameters is not None
    plain = source_of(context.change.base, old) if is_a_method else source_of(context.head, new)
    if not old.is_public or not re.match(r"@[\w.]*property\b|get \w", plain):
        return

    def is_stale(name: Name) -> bool:
        return name.in_example and name.use == "code" if is_a_method else name.use == "call"

    fields = {
        "function": new.full_name,
        "reason": f"is now a {'method' if is_a_method else 'property'}",
    }
    for name in filter(is_stale, context.references.names(old.name)):
        if name.qualifier and context.resolver.resolve(
            name, new.path, Match.OWNED
        ).declarations == (new,):
            yield Violation(name.place, both_sides(context, old, new), fields)


def _names(function: Declaration) -> set[str]:
    return {part.name for part in function.parameters or ()}


def _needed(function: Declaration) -> int:
    parameters = function.parameters or ()
    return sum(not part.traits.isdisjoint(("required", "open")) for part in parameters)


def _listed(function: Declaration) -> str:
    return f"({', '.join(part.name for part in function.parameters or ())})"


def _slots(function: Declaration) -> list[Declaration]:
    """The parameters that an argument can reach by its position."""
    parameters = function.parameters or ()
    return [part for part in parameters if part.traits.isdisjoint(("keyword", "open", "rest"))]


def _displaced(old: Declaration, new: Declaration, call: DocumentedCall) -> str:
    """The parameters changed places, so that an argument now lands in another."""
    before, after = ([part.name for part in _slots(each)] for each in (old, new))
    for was, now, given in zip(before, after, call.positional, strict=False):
        # A call that names its argument like the new parameter has caught up already.
        is_swapped = now in before and call.function.in_example
        if was != now and was in _names(new) and given != now and (is_swapped or given == was):
            return f"now takes `{now}` where this call gives `{was}`"
    return ""


def _misfit(function: Declaration, call: DocumentedCall) -> str:
    """Why the function refuses these arguments; empty if it takes them."""
    parameters, slots = function.parameters or (), _slots(function)
    named, count = {keyword.text for keyword in call.keywords}, len(call.positional)
    if count > len(slots) and not any("rest" in part.traits for part in parameters):
        return "takes fewer arguments by position than this call gives"
    for part, given in zip(slots, call.positional, strict=False):
        if {(part.value or "")[:1], given[:1]} == {"[", "{"} and part.language.keywords != "often":
            return f"now takes {'an array' if given[0] == '{' else 'an object'} as `{part.name}`"
    placed = {part.name for part in slots[:count]}
    if twice := named & placed:
        return f"now gets `{min(twice)}` from this call both by position and by name"
    missing = [
        p.name for p in parameters if "required" in p.traits and p.name not in named | placed
    ]
    # A renamed parameter is reported where its old name is written.
    if missing and named <= _names(function):
        return f"now needs `{missing[0]}`, which this call does not give"
    return ""
