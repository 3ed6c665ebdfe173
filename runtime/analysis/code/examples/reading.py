"""Parses one example with its language's grammar. Whatever does not parse is left out."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from docsfab.runtime.analysis.code.examples.model import (
    Arguments,
    Chain,
    Import,
    Step,
    Variable,
    Word,
)
from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, part_at, start_of
from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.model import SourceFile, Unparsable
from docsfab.runtime.analysis.code.registry import part_of
from docsfab.runtime.analysis.code.syntax import Node, parse, parts_of, span_of
from docsfab.runtime.analysis.code.vocabulary import blank_fences

_KEY = re.compile(r"""["':]?([A-Za-z_$][\w$]*+)["']?\s*+(?::(?!:)|=(?!=)|$)""")
_LONGEST_EXAMPLE = 20_000
_LONGEST_CHAIN = 100


@cache
def words_of(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def syntax_of(language: Language) -> ExampleSyntax:
    syntax: ExampleSyntax = part_of(language, "examples").SYNTAX
    return syntax


class Example:
    def __init__(self, language: Language, text: str, offset: int) -> None:
        self.language, self.syntax, self._offset = language, syntax_of(language), offset
        self._names, self._links = words_of(self.syntax.names), words_of(self.syntax.links)
        self._bindings: dict[str, list[Binding]] = {}
        for binding in self.syntax.bindings:
            self._bindings.setdefault(binding.kind, []).append(binding)
        # The links that lie within a chain that has been read.
        self._inner: set[tuple[int, int]] = set()
        code = blank_fences(text[:_LONGEST_EXAMPLE])
        file = SourceFile(f"example.{language.examples and language.examples.ending}", code)
        try:
            self._root: Node | None = parse(file, self.syntax.prepare(code))
        except Unparsable:
            self._root = None

    @cached_property
    def imports(self) -> list[Import]:
        readers = self.syntax.imports
        found = (each for node in self._every(*readers) for each in readers[node.kind()](node))
        return [each._replace(at=self._offset + each.at) for each in found]

    @cached_property
    def variables(self) -> list[Variable]:
        """In the order in which they take effect. `a.b = 1` gives one that is called `.b`."""
        found = (
            variable
            for node in self._every(*self._bindings)
            for binding in self._bindings[node.kind()]
            for variable in self._bound(node, binding)
        )
        return sorted(found, key=lambda variable: variable.at)

    @cached_property
    def chains(self) -> list[Chain]:
        self._inner.clear()
        nodes = self._every(*self._links)
        return [self._chain(node) for node in nodes if span_of(node) not in self._inner]

    def _every(self, *kinds: str) -> list[Node]:
        wanted: Any = [{"kind": kind} for kind in kinds]
        return self._root.find_all(any=wanted) if self._root and kinds else []

    def _bound(self, node: Node, binding: Binding) -> Iterator[Variable]:
        if (target := part_at(node, binding.target)) is None:
            return
        if target.kind() in self._names:
            given = part_at(node, binding.value) if binding.value else None
            typed = part_at(node, binding.type) if binding.type else None
            value = self._chain(given) if given and span_of(given) != span_of(target) else ()
            if value and binding.through:
                value += (Step(binding.through, -1, Arguments(), True),)
            # In `cart = cart.add()`, the second name still has its earlier value.
            at = self._offset + span_of(given if given and value else target)[1]
            yield Variable(target.text(), at, value, self._chain(typed) if typed else ())
        elif target.kind() in self._links:
            yield Variable(f".{self._chain(target)[-1].name}", self._offset + start_of(target))
        else:
            pending = parts_of(target)
            for part in pending:
                if part.kind() in self._names:
                    yield Variable(part.text(), self._offset + start_of(part))
                elif part.kind() not in self._bindings:
                    pending += parts_of(part)

    def _chain(self, node: Node) -> Chain:
        syntax, steps = self.syntax, list[Step]()
        # None marks the end of a link that unwraps.
        pending: list[Node | None] = [node]
        while pending:
            part = pending.pop()
            kind = part.kind() if part else ""
            if part is None:
                steps[-1:] = [step._replace(is_unwrapped=True) for step in steps[-1:]]
            elif kind in self._names:
                steps.append(Step(part.text(), self._offset + start_of(part)))
            elif kind in self._links:
                self._inner.add(span_of(part))
                pending += [None] * (kind in words_of(syntax.unwraps))
                pending += reversed(parts_of(part))
            elif kind in words_of(syntax.arguments):
                is_named = steps and steps[-1].arguments is None
                steps.append(
                    (steps.pop() if is_named else Step())._replace(arguments=self._given(part))
                )
            elif kind == syntax.initialiser and steps:
                fields = tuple(filter(None, map(self._key, parts_of(part))))
                arguments = (steps[-1].arguments or Arguments())._replace(fields=fields)
                steps[-1] = steps[-1]._replace(arguments=arguments)
            elif kind not in words_of(syntax.ignored):
                steps.append(Step())
        return tuple(steps[:_LONGEST_CHAIN]) or (Step(),)

    def _given(self, listing: Node) -> Arguments:
        positional: list[str] = []
        keywords: list[Word] = []
        options: list[tuple[int, Word]] = []
        for argument in parts_of(listing):
            if argument.kind() == self.syntax.keyword and (keyword := self._key(argument)):
                keywords.append(keyword)
                continue
            if argument.kind() == self.syntax.options:
                keys = filter(None, map(self._key, parts_of(argument)))
                options += ((len(positional), key) for key in keys)
            positional.append(argument.text())
        is_vague = any(each.startswith(("*", "...")) or each.endswith("...") for each in positional)
        is_complete = not (is_vague or listing.find(kind="ERROR"))
        return Arguments(tuple(positional), tuple(keywords), (), tuple(options), is_complete)

    def _key(self, entry: Node) -> Word | None:
        """The name in `name: value` or `name = value`."""
        found = _KEY.match(entry.text())
        if not (found and len(parts_of(entry)) > 1) or entry.kind() == "ERROR":
            return None
        return Word(found[1], self._offset + start_of(entry) + found.start(1))
