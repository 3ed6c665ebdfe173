"""What the names in a page's examples stand for: imports, variables and definitions."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from docsfab.runtime.analysis.code.examples.model import Chain, Import, Variable
from docsfab.runtime.analysis.code.registry import example_language

if TYPE_CHECKING:
    from docsfab.runtime.analysis.code.examples.reading import Example

_Bound = TypeVar("_Bound", Import, Variable)
_LONGEST_LINEAGE = 6


class Snippet(NamedTuple):
    """A code block or a code span."""

    start: int
    text: str
    label: str = ""


class Bindings:
    """A page may bind one name several times, so each question says at which offset it is asked.

    An example is parsed only once a question is about a name that it may bind.
    """

    def __init__(self, snippets: list[Snippet]) -> None:
        self.snippets = snippets
        self.language_of = cache(lambda snippet: example_language(snippet.label, snippet.text))
        self.example = cache(self._parse)
        self.imports = cache(self._find_imports)
        self.variables = cache(self._find_variables)

    @cached_property
    def defined(self) -> set[str]:
        """Found by their keywords, as a page often prints a signature with no body."""
        return {
            name
            for snippet in self.snippets
            if (language := self.language_of(snippet)) and language.examples
            for name in re.findall(rf"\b(?:{language.examples.defines}) +([\w$]+)", snippet.text)
        }

    def source_of(self, name: str, at: int) -> str:
        """An imported name in full; for a script's default import, its package. Else empty."""
        found = nearest(self.imports(name), at)
        return found.source if found else ""

    def expand(self, dotted: str, at: int) -> str:
        first, dot, rest = dotted.partition(".")
        return (self.source_of(first, at) or first) + dot + rest

    def origins(self, name: str, at: int) -> list[str]:
        """What made a variable, and what that in turn was derived from."""
        lineage: list[str] = []
        while len(lineage) < _LONGEST_LINEAGE:
            is_class = name in self.defined
            made = [each for each in self.variables(name) if _maker(each.value, is_class)]
            if (found := nearest(made, at)) is None:
                break
            lineage.append(name := _maker(found.value, is_class))
        return lineage

    def listed_from(self, snippet: Snippet, at: int) -> str:
        """The module of the import statement that lists the name at this offset, if one does."""
        return next((each.listed_from for each in self._imports_in(snippet) if each.at == at), "")

    def _find_imports(self, name: str) -> list[Import]:
        snippets = (each for each in self.snippets if name and name.strip("*") in each.text)
        return [each for one in snippets for each in self._imports_in(one) if each.name == name]

    def _imports_in(self, snippet: Snippet) -> Sequence[Import]:
        language = self.language_of(snippet)
        words = language.examples.import_words if language and language.examples else ()
        has_any = any(word in snippet.text for word in words)
        return example.imports if has_any and (example := self.example(snippet)) else ()

    def _find_variables(self, name: str) -> list[Variable]:
        return [each for one in self._holding(name) for each in one.variables if each.name == name]

    def _holding(self, name: str) -> "Iterator[Example]":
        is_a_name = name.lstrip("$@.").isidentifier()
        for snippet in self.snippets if is_a_name else ():
            if name.lstrip(".") in snippet.text and (example := self.example(snippet)):
                yield example

    def _parse(self, snippet: Snippet) -> "Example | None":
        if (language := self.language_of(snippet)) is None:
            return None
        from docsfab.runtime.analysis.code.examples.reading import Example

        return Example(language, snippet.text, snippet.start)


def nearest(bound: Sequence[_Bound], at: int) -> _Bound | None:
    """The last binding before the offset, or else the first."""
    index = bisect_right(bound, at, key=lambda binding: binding.at)
    return bound[max(0, index - 1)] if bound else None


def _maker(value: Chain, is_base: bool) -> str:
    """The dotted name up to the first call."""
    names = []
    for step in value:
        names.append(step.name)
        if step.arguments is not None:
            return ".".join(names) if all(names) else ""
    return ".".join(names) if is_base and all(names) else ""
