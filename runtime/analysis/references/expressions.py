"""The chains of names in a page's code, with what its variables and imports stand for."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from docsfab.runtime.analysis.code.examples.model import (
    Arguments,
    Chain,
    Import,
    Step,
    Variable,
    Word,
)
from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.model import ANY_NAME
from docsfab.runtime.analysis.references.bindings import Bindings, Snippet, nearest
from docsfab.runtime.analysis.references.model import TextPosition
from docsfab.runtime.analysis.references.page_text import PageText
from docsfab.runtime.analysis.references.spans import Span, find_spans
from docsfab.runtime.system.text.patterns import lazy_pattern

_KEYWORD = lazy_pattern(r"=(?<=\w=)(?!=)")
_MOST_VARIABLES = 6


class Traced(NamedTuple):
    """A chain whose first name is no variable."""

    steps: Chain
    # What the page imports that name as, if it does.
    source: str = ""
    # False if the page gives one of the variables on the way different values.
    is_certain: bool = True
    # Whether its first names are a variable's declared type, which stands in for its value.
    is_declared: bool = False


class Expression:
    def __init__(self, page: PageText, snippet: Snippet, language: Language, steps: Chain) -> None:
        self._page, self._snippet = page, snippet
        self.path, self.language, self.steps = page.path, language, steps

    def place_of(self, word: Word | Step) -> TextPosition:
        return Span(self._page, word.at, word.at + len(word[0])).place

    def traced(self, last: int) -> Traced | None:
        """The chain up to that step. None if it starts at something that the page makes itself."""
        bindings, steps, is_certain = self._page.bindings, self.steps[: last + 1], True
        is_declared = False
        for _ in range(_MOST_VARIABLES):
            root = steps[0]
            earlier = [each for each in bindings.variables(root.name) if each.at <= root.at]
            imported = nearest(bindings.imports(root.name), root.at)
            is_loaded = imported and not any(_overrides(each, imported) for each in earlier[-1:])
            if not root.name or (root.name in bindings.defined and not is_loaded):
                return None
            if is_loaded or not earlier:
                return Traced(steps, imported.source if imported else "", is_certain, is_declared)
            value = _value_of(earlier[-1])
            if not value or root.arguments is not None:
                return None
            is_certain = is_certain and self._agree(bindings, earlier[-1])
            is_declared = value is not earlier[-1].value
            steps = (*value, *steps[1:])
        return None

    @property
    def namespaces(self) -> list[str]:
        """Those whose every name the page imports."""
        return [each.source for each in self._page.bindings.imports(ANY_NAME)]

    def is_added_by_the_page(self, member: str, *, by_assignment: bool) -> bool:
        bindings = self._page.bindings
        is_assigned = by_assignment and bindings.variables(f".{member}")
        return bool(member in bindings.defined or is_assigned or bindings.imports(member))

    def _agree(self, bindings: Bindings, variable: Variable) -> bool:
        """Its values in this example, or those in the whole page if it comes from another."""
        start, end = self._snippet.start, self._snippet.start + len(self._snippet.text)
        assignments = bindings.variables(variable.name)
        if variable.at >= start:
            assignments = [each for each in assignments if start <= each.at <= end]
        return len({tuple(step.name for step in _value_of(each)) for each in assignments}) == 1


def expressions(page: PageText, lines: Container[int], own: list[Language]) -> Iterator[Expression]:
    """Those of the examples and the code spans on these lines, in the project's own languages."""
    bindings = page.bindings
    snippets = [
        snippet
        for block, snippet in page.examples.items()
        if any(line in lines for line in range(block.line, block.end_line + 1))
    ]
    for sign in find_spans(page, _KEYWORD):
        if sign.line in lines and "(" in sign.before and sign.inline:
            snippets += filter(None, [page.snippet_at(sign.block, sign.inline)])
    for snippet in dict.fromkeys(snippets):
        if bindings.language_of(snippet) in own and (example := bindings.example(snippet)):
            yield from (Expression(page, snippet, example.language, c) for c in example.chains)


def _value_of(variable: Variable) -> Chain:
    """A declared type counts as a call of that type. `var` and its kin are no types."""
    made = [step.name for step in variable.value[-1:]]
    if variable.type and variable.type[-1].name not in ("", "var", *made):
        return (*variable.type[:-1], variable.type[-1]._replace(arguments=Arguments()))
    return variable.value


def _overrides(variable: Variable, imported: Import) -> bool:
    """`const shop = require("shop")` is both an import and a variable."""
    is_a_load = variable.value and variable.value[0].name == "require"
    return variable.at > imported.at and not is_a_load
