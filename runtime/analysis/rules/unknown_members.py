"""An example uses a member that one of the project's types or modules certainly lacks."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.examples.model import Word
from docsfab.runtime.analysis.references.expressions import Expression
from docsfab.runtime.analysis.references.meanings import Meaning, Missing
from docsfab.runtime.analysis.rules.evidence import line_of
from docsfab.runtime.analysis.rules.placeholders import PLACEHOLDER
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation

# Other projects give such types their methods, as a logging library's sinks do.
_MADE_TO_BE_EXTENDED = r"(?:Builder|Configuration|Collection|Options|Context|Scope)$"


def invented_members(context: RuleContext) -> Iterator[Violation]:
    languages = context.resolver.ownership.languages if context.lines else []
    for expression in context.references.expressions_in(context.lines, languages):
        for position, step in enumerate(expression.steps):
            named = [(Word(step.name, step.at), False)] if position else []
            named += ((each, True) for each in (step.arguments.fields if step.arguments else ()))
            for word, is_field in named:
                found = _missing(context, expression, position, word, is_field=is_field)
                if found:
                    owner, name, file, line = found.absent
                    evidence = (line_of(context.head, file, line),)
                    fields = {"fact": f"`{owner}` has no `{name}`"}
                    yield Violation(expression.place_of(word), evidence, fields)


def _missing(
    context: RuleContext,
    expression: Expression,
    position: int,
    word: Word,
    *,
    is_field: bool,
) -> Missing | None:
    if not word.text or PLACEHOLDER.search(word.text):
        return None
    place, name, head = expression.place_of(word), word.text, context.head
    chain = expression.traced(position) if context.is_checked(place) else None
    if chain is None:
        return None
    chains = context.resolver.chains(expression.language)
    # Most names pass this look at the bare text, which spares parsing the code.
    is_spelled = any(head.mentions(name, place.path))
    names = [each.name for each in chain.steps if each.name != chains.syntax.constructor]
    holder = "".join(names[-1:] if is_field else names[-2:-1])
    if is_spelled and (not holder[:1].isupper() or head.mention_both(name, holder, place.path)):
        return None
    found = chains.resolve(chain, expression.namespaces, place.path)
    if is_field:
        is_a_record = isinstance(found, Meaning) and found.is_type and _has_fields(context, found)
        found = chains.member(found, name) if isinstance(found, Meaning) and is_a_record else None
    if not isinstance(found, Missing) or (
        is_spelled and not _is_spelled_for_others(context, found)
    ):
        return None
    by_assignment = chains.syntax.has_ad_hoc_members
    if expression.is_added_by_the_page(name, by_assignment=by_assignment):
        return None
    is_called = chain.steps[-1].arguments is not None
    if not (found.holders or is_called):
        return None
    if is_field or not chains.syntax.has_extensions:
        return found
    # Pages seldom show the import of an extension, and most extend what a program is handed.
    is_made_here = found.absent.owner in names and not chain.is_declared
    return found if is_made_here and not _may_be_extended(context, expression, found) else None


def _has_fields(context: RuleContext, type_: Meaning) -> bool:
    """A map's literal has keys too."""
    members = (each for one in type_.declarations for each in context.head.members(one))
    return any(each.parameters is None for each in members)


def _is_spelled_for_others(context: RuleContext, found: Missing) -> bool:
    """No file has both the name and one of the types, so none can add the one to the other."""
    head, name = context.head, found.absent.name
    types = {each for holder in found.holders for each in head.members_of(holder).types}
    is_apart = not any(head.mention_both(name, each.name, each.path) for each in types)
    return bool(
        found.is_exact and types and is_apart and not any(head.quoting(name, found.absent.path))
    )


def _may_be_extended(context: RuleContext, expression: Expression, found: Missing) -> bool:
    chains = context.resolver.chains(expression.language)
    return any(
        re.search(_MADE_TO_BE_EXTENDED, each.name)
        or any(chains.is_foreign(namespace, each) for namespace in expression.namespaces)
        for each in found.holders
    )
