"""An example passes a named argument that the function does not take, whatever changed."""

from collections.abc import Iterator, Sequence

from docsfab.runtime.analysis.code.examples.keywords import Keywords, union
from docsfab.runtime.analysis.code.examples.model import Word
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.vocabulary import is_distinctive
from docsfab.runtime.analysis.references.expressions import Expression
from docsfab.runtime.analysis.references.match import called_as, names_type
from docsfab.runtime.analysis.references.meanings import Meaning, MissingMember
from docsfab.runtime.analysis.rules.evidence import line_of
from docsfab.runtime.analysis.rules.placeholders import PLACEHOLDER
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.analysis.rules.unknown_inputs import invented_inputs


@rule(
    "keyword-unknown",
    "error",
    "`{function}` takes no {noun} `{keyword}`.",
    "passes a keyword argument that the function lacks",
)
def keyword_unknown(context: RuleContext) -> Iterator[Violation]:
    lines = context.original_lines
    languages = context.resolver.ownership.languages if lines else []
    for expression in context.references.expressions_in(lines, languages):
        for position, step in enumerate(expression.steps):
            if step.arguments and (step.arguments.keywords or step.arguments.options):
                yield from _Call(context, expression, position).violations()
    yield from invented_inputs(context)


class _Call:
    def __init__(self, context: RuleContext, expression: Expression, position: int) -> None:
        self._context, self._expression, self._position = context, expression, position
        self._chains = context.resolver.chains(expression.language)
        self._path = expression.path

    def violations(self) -> Iterator[Violation]:
        arguments = self._expression.steps[self._position].arguments
        assert arguments is not None
        keywords = list(filter(self._is_checked, arguments.keywords))
        options = [
            (position, key)
            for position, key in arguments.options
            if self._is_checked(key) and self._is_invented(key)
        ]
        callee = self._callee(arguments.keywords) if keywords or options else None
        if callee is None:
            return
        accepted = self._accepted(callee) if keywords else None
        for keyword in keywords:
            if accepted and keyword.text not in accepted.names:
                is_certain = accepted.is_complete and callee.is_exact
                if is_certain or self._is_invented(keyword):
                    yield self._violation(callee, "argument", keyword)
        lists_keys, holds = self._chains.syntax.lists_keys, self._context.references.holds
        for position, key in options:
            if lists_keys and lists_keys(
                self._context.head, self._functions(callee), position, holds
            ):
                yield self._violation(callee, "option", key)

    def _is_checked(self, word: Word) -> bool:
        return self._context.is_checked(self._expression.place_of(word))

    def _is_invented(self, word: Word) -> bool:
        """The code has it nowhere, in any naming style."""
        is_spelled = self._context.head.spells(word.text, self._path)
        return not (is_spelled or PLACEHOLDER.search(word.text))

    def _callee(self, keywords: Sequence[Word]) -> Meaning | None:
        expression = self._expression
        if (chain := expression.traced(self._position)) is None:
            return self._guessed(keywords) if self._position else None
        found = self._chains.resolve(chain, expression.namespaces, self._path)
        if isinstance(found, MissingMember):
            return None
        if found is None and self._position:
            is_unbound = len(chain.steps) == 2 and not (chain.source or chain.steps[0].arguments)
            return self._guessed(keywords, chain.source, is_unbound=is_unbound)
        # A variable that holds an object is called through a method of its own.
        return (
            found if found and chain.steps[-1].at == expression.steps[self._position].at else None
        )

    def _guessed(
        self, keywords: Sequence[Word], source: str = "", *, is_unbound: bool = False
    ) -> Meaning | None:
        """A method on a receiver that the page does not show to be ours, but much suggests."""
        if not any(map(self._is_invented, keywords)):
            return None
        receiver, step = self._expression.steps[self._position - 1 : self._position + 1]
        namesakes = self._chains.namesakes(step.name, self._path)
        methods = tuple(each for each in namesakes if each.kind == "member")
        if not methods or (source and not self._chains.is_own(source, methods[0].path)):
            return None
        named = tuple(each for each in methods if names_type(receiver.name, each.owner))
        taken = {part.name for each in named or methods for part in each.parameters or ()}
        known = [each.text for each in keywords if each.text in taken]
        is_like_ours = len(known) == len(keywords) - 1 and (
            known[1:] or any(map(is_distinctive, known))
        )
        is_only_ours = is_distinctive(step.name) and len({each.owner for each in methods}) == 1
        signs = bool(source), is_distinctive(step.name), bool(is_like_ours)
        is_ours = named or sum(signs) > 1 or (is_only_ours and is_unbound)
        return Meaning(named or methods, False) if is_ours else None

    def _accepted(self, callee: Meaning) -> Keywords | None:
        head, syntax, callees = self._context.head, self._chains.syntax, callee.declarations
        if syntax.has_overloads:
            namesakes = self._chains.namesakes(callees[0].name, self._path)
            callees += tuple(each for each in namesakes if each.parameters is not None)
            if any(head.members_of(each).foreign for each in callee.holders):
                callee = callee._replace(is_exact=False)
        if any(map(syntax.takes_any_keyword, self._functions(callee))):
            return None
        accepted = union(syntax.keywords(head, each) for each in callees)
        is_partial = not callee.is_exact or (callee.is_type and syntax.has_extensions)
        return accepted._replace(is_complete=False) if accepted and is_partial else accepted

    def _functions(self, callee: Meaning) -> list[Declaration]:
        """For a type, its constructors."""
        members_of = self._context.head.members_of
        return [
            function
            for each in callee.declarations
            for function in (
                members_of(each).nearest(each.language.constructor)
                if "type" in each.traits
                else [each]
            )
        ]

    def _violation(self, callee: Meaning, noun: str, word: Word) -> Violation:
        function = callee.declarations[0]
        evidence = (line_of(self._context.head, function.path, function.line),)
        fields = {"function": called_as(function), "noun": noun, "keyword": word.text}
        is_proved = not self._is_invented(word) or word.text not in self._context.suite_words
        return Violation(self._expression.place_of(word), evidence, fields, is_proved=is_proved)
