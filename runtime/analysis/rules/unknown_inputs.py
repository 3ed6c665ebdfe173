"""An example gives the project's module or action an input that it does not declare."""

import posixpath
from collections.abc import Iterator

from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.registry import LANGUAGES, part_of
from docsfab.runtime.analysis.code.vocabulary import name_parts
from docsfab.runtime.analysis.references.invocations import GivenInputs
from docsfab.runtime.analysis.references.match import spells
from docsfab.runtime.analysis.rules.evidence import line_of
from docsfab.runtime.analysis.rules.placeholders import PLACEHOLDER
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation

# Where nothing else shows a target to be ours, this many of its inputs must be, for each other.
_KNOWN_PER_UNKNOWN = 3


def invented_inputs(context: RuleContext) -> Iterator[Violation]:
    for language in (each for each in LANGUAGES if each.invoked_by):
        for path in context.original_lines:
            yield from _in_page(context, language, path)


def _in_page(context: RuleContext, language: Language, path: str) -> Iterator[Violation]:
    # Reading an example costs more than seeing that there is nothing for it to use.
    folders = "", posixpath.dirname(path)
    files = (posixpath.join(each, name) for each in folders for name in language.invoked_files)
    if not any(each in context.head.snapshot.paths for each in files):
        return
    uses = [
        (given, declared, _known(given, declared))
        for given in context.references.inputs_in(path, language)
        if (declared := _declared(context, language, given, path))
    ]
    for given, declared, known in uses:
        # Other projects' targets share some names with ours, but fewer than our own does.
        is_best = all(len(other) <= len(known) for _, same, other in uses if same == declared)
        unknown = [place for place in given.places if place.text not in known]
        if given.is_local or (is_best and _is_ours(given, known)):
            for place in filter(context.is_checked, unknown):
                if not PLACEHOLDER.search(place.text):
                    evidence = (line_of(context.head, declared[0].path, declared[0].line),)
                    fields = {"function": given.target, "noun": "input", "keyword": place.text}
                    yield Violation(place, evidence, fields)


def _declared(
    context: RuleContext, language: Language, given: GivenInputs, page: str
) -> list[Declaration]:
    # An example does not say which folder it is in, so only one at the top is followed.
    folder = posixpath.normpath(given.folder)
    if given.is_local and ("/" in page or folder.startswith("..")):
        return []
    reader = part_of(language, "inputs")
    declared: list[Declaration] = reader.declared_inputs(
        context.head, "" if folder == "." else folder
    )
    return declared


def _known(given: GivenInputs, declared: list[Declaration]) -> set[str]:
    """An action takes an input in any letter case."""
    names = {each.name.lower() for each in declared}
    return {place.text for place in given.places if place.text.lower() in names}


def _is_ours(given: GivenInputs, known: set[str]) -> bool:
    """By the page's title, or by the names that it is given."""
    name = "".join(given.target.removesuffix(given.folder).rstrip("/").split("/")[1:2])
    unknown = {place.text for place in given.places} - known
    if known and spells(given.page_title, name):
        return len(known) >= len(unknown)
    is_specific = any(name_parts(each)[1:] for each in known)
    return is_specific and len(known) >= _KNOWN_PER_UNKNOWN * len(unknown)
