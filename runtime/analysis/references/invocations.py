"""The modules and actions that a page's examples use, with the inputs that they give them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from docsfab.runtime.analysis.code.examples.model import Invocation
from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.model import Unparsable
from docsfab.runtime.analysis.code.registry import part_of
from docsfab.runtime.analysis.code.vocabulary import blank_fences
from docsfab.runtime.analysis.references.model import TextPosition
from docsfab.runtime.analysis.references.page_text import PageText
from docsfab.runtime.analysis.references.spans import Span


class GivenInputs(NamedTuple):
    """All that one page gives to one target."""

    target: str
    folder: str
    places: list[TextPosition]
    page_title: str

    @property
    def is_local(self) -> bool:
        return self.target.startswith(".")


def given_inputs(page: PageText, language: Language) -> Iterator[GivenInputs]:
    if language.invoked_by not in page.text:
        return
    places: dict[tuple[str, str], list[TextPosition]] = {}
    for snippet in page.examples.values():
        for each in _invocations(language, snippet.text):
            starts = ((snippet.start + at, len(text)) for text, at in each.inputs)
            found = (Span(page, start, start + length).place for start, length in starts)
            places.setdefault((each.target, each.folder), []).extend(found)
    title = next((block.title for block in page.page.blocks if block.kind == "heading"), "")
    yield from (GivenInputs(*key, found, title) for key, found in places.items())


def _invocations(language: Language, text: str) -> Iterator[Invocation]:
    if language.invoked_by in text:
        with suppress(Unparsable):
            yield from part_of(language, "inputs").invocations(blank_fences(text))
