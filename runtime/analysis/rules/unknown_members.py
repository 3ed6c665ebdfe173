"""An example uses a member that one of the project's types or modules certainly lacks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docsfab.runtime.analysis.code.examples.model import Word
from docsfab.runtime.analysis.references.expressions import Expression
from docsfab.runtime.analysis.references.meanings import Meaning, MissingMember
from docsfab.runtime.analysis.rules.evidence import line_of
from docsfab.runtime.analysis.rules.placeholders import PLACEHOLDER
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation

# Other projects give such types their methods, as a logging library's sinks do.
_MADE_TO_BE_EXTENDED = r"(?:Builder|Configuration|Collection|Options|Context|Scope)$"


def invented_members(context: RuleContext) -> Iterator[Violation]:
    languages = context.resolver.ownership.languages if context.lines else []
    for expression in context.references.expressions_in(context.lines, languages):
        for position, step in enumerate(expression.steps):
            uses = [_Use(Word(step.name, step.at), position, False)] if position else []
            fields = step.arguments.fields if step.arguments else ()
            for use in (*uses, *(_Use(each, position, True) for each in fields)):
                if found := _missing(context, expression, use):
                    owner, name, path, line = found.absent
                    place, evidence = (
                        expression.place_of(use.word),
                        line_of(context.head, path, line),
                    )
                    fact = {"fact": f"`{owner}` has no `{name}`"}
                    is_proved = found.is_exact or not _may_be_provided(context, expression, found)
                    yield Violation(place, (evidence,), fact, is_proved=is_proved)


class _Use(NamedTuple):
    word: Word
    # The step that it is, or for a field of a literal, the step that names the type.
    position: int
    is_field: bool


def _missing(context: RuleContext, expression: Expression, use: _Use) -> MissingMember | None:
    head, name, page = context.head, use.word.text, expression.path
    if not name or PLACEHOLDER.search(name):
        return None
    # Most names pass these looks at the bare text, which spare parsing the code.
    is_spelled = any(head.mentions(name, page))
    chains = context.resolver.chains(expression.language)
    before = expression.steps[use.position - 1].name
    if is_spelled and use.position > 1 and not use.is_field:
        is_on_a_type = before == chains.syntax.constructor or (
            before and head.defining(before, page)
        )
        if not is_on_a_type:
            return None
    if (chain := expression.traced(use.position)) is None:
        return None
    names = [each.name for each in chain.steps if each.name != chains.syntax.constructor]
    holder = names[-1] if use.is_field or not names[1:] else names[-2]
    if is_spelled and (
        not holder or head.mention_both(name, holder, page) or not head.defining(holder, page)
    ):
        return None
    if not context.is_checked(expression.place_of(use.word)):
        return None
    found = chains.resolve(chain, expression.namespaces, page)
    if use.is_field:
        is_a_record = isinstance(found, Meaning) and found.is_type and _has_fields(context, found)
        found = chains.member(found, name) if isinstance(found, Meaning) and is_a_record else None
    if not isinstance(found, MissingMember) or (is_spelled and not _is_others(context, found)):
        return None
    if expression.is_added_by_the_page(name, by_assignment=chains.syntax.has_ad_hoc_members):
        return None
    # A module's other names may be its submodules, which pages also write as plain words.
    if not found.holders and chain.steps[-1].arguments is None:
        return None
    if use.is_field or not chains.syntax.has_extensions:
        return found
    # Pages seldom show the import of an extension, and most extend what a program is handed.
    is_made_here = found.absent.owner in names and not chain.is_declared
    return found if is_made_here and not _may_be_extended(context, expression, found) else None


def _may_be_provided(context: RuleContext, expression: Expression, found: MissingMember) -> bool:
    """By a plugin, as the tests show, or by another project's type of the same name."""
    owner, name, path, _ = found.absent
    chains = context.resolver.chains(expression.language)
    return name in context.suite_words or chains.is_also_foreign(owner, path)


def _has_fields(context: RuleContext, type_: Meaning) -> bool:
    """A map's literal has keys too."""
    members = (each for one in type_.declarations for each in context.head.members(one))
    return any(each.parameters is None for each in members)


def _is_others(context: RuleContext, found: MissingMember) -> bool:
    """No file has both the name and one of the types, so none can add the one to the other."""
    head, name = context.head, found.absent.name
    types = {each for holder in found.holders for each in head.members_of(holder).types}
    is_apart = not any(head.mention_both(name, each.name, each.path) for each in types)
    return bool(
        found.is_exact and types and is_apart and not any(head.quoting(name, found.absent.path))
    )


def _may_be_extended(context: RuleContext, expression: Expression, found: MissingMember) -> bool:
    chains = context.resolver.chains(expression.language)
    return any(
        re.search(_MADE_TO_BE_EXTENDED, each.name)
        or any(chains.is_foreign(namespace, each) for namespace in expression.namespaces)
        for each in found.holders
    )
