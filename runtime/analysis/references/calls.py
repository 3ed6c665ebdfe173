"""Reads calls with their arguments: from an example's syntax tree, or from an entry's signature."""

import re

from docsfab.runtime.analysis.references.model import DocumentedCall, Name, TextPosition
from docsfab.runtime.analysis.references.spans import Span


def call_at(span: Span, function: Name) -> DocumentedCall | None:
    """The call in an example whose function stands at the span."""
    source = span.source
    example = source.bindings.example(source.examples[span.block])
    steps = (step for chain in (example.chains if example else ()) for step in chain)
    arguments = next((step.arguments for step in steps if step.at == span.start), None)
    if arguments is None:
        return None
    keywords = tuple(Span(source, at, at + len(text)).place for text, at in arguments.keywords)
    is_plain = re.fullmatch(r"[\s>.]*+(?:[\w, ]+= )?(?:\w+\.)*", span.before) is not None
    return DocumentedCall(function, arguments.positional, keywords, arguments.is_complete, is_plain)


def signature_at(span: Span, function: Name) -> DocumentedCall | None:
    """A signature marks what is optional with brackets, and gives defaults by name."""
    listed = re.match(r"\(((?:[^()]|\([^()]*\))*)\)", span.after)
    if listed is None:
        return None
    plain = re.sub(r"\([^()]*\)|\{[^{}]*\}|<[^<>]*>", "_", listed[1])
    names = [re.split(r"[=:]", each)[0].strip(" []\\") for each in plain.split(",")]
    names = [name for name in names if name not in ("", "self", "/")]
    is_complete = not any(name.startswith(("*", "...", "…")) for name in names)
    keywords: tuple[TextPosition, ...] = ()
    return DocumentedCall(function, tuple(names), keywords, is_complete)
