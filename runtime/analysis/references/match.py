"""The grades of a match between a name and a declaration, and the tests behind them."""

from enum import IntEnum
from functools import cache

from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.vocabulary import name_parts
from docsfab.runtime.analysis.pages.blocks import word_set
from docsfab.runtime.analysis.references.entries import holds_options
from docsfab.runtime.analysis.references.model import Name

_ROLE_WORDS = word_set("base abstract mixin interface impl instance type new builder")
_SHORT_FORMS = {
    **dict.fromkeys(("res", "resp"), "response"),
    **dict.fromkeys(("opts", "option"), "options"),
    "req": "request",
    "ctx": "context",
    "app": "application",
    "cfg": "config",
}


class Match(IntEnum):
    FOREIGN = -1  # the page says that it is another project's
    NONE = 0
    POSSIBLE = 1  # nothing rules it out
    NAMED = 2  # written as such a thing is, with no sign of its owner
    OWNED = 3  # the page also gives its owner


def graded(*, owned: object = False, named: object = False, possible: object = True) -> Match:
    return Match(3 if owned else 2 if named else 1 if possible else 0)


def called_as(function: Declaration) -> str:
    if function.is_constructor:
        return function.owner.rpartition(".")[2]
    return f"{function.owner}.{function.name}" if function.kind == "member" else function.name


def is_passed_by_name(parameter: Declaration) -> bool:
    return "keyword" in parameter.traits or parameter.language.keywords == "often"


def names_type(word: str, owner: str) -> bool:
    """`client`, `my_client` and `HttpClient` may each name the type `Client`."""
    ours, theirs = _type_words(owner.rpartition(".")[2]), _type_words(word)
    shared = min(len(ours), len(theirs))
    return shared > 0 and ours[-shared:] == theirs[-shared:]


def spells(text: str, name: str) -> bool:
    """Whether the text has the name's words in a row, in any case and with any joint."""
    parts = name_parts(name)
    return bool(parts) and f" {' '.join(parts)} " in f" {' '.join(name_parts(text))} "


@cache
def _type_words(name: str) -> list[str]:
    return [_SHORT_FORMS.get(part, part) for part in name_parts(name) if part not in _ROLE_WORDS]


def is_code_entry(name: Name) -> bool:
    return name.is_entry and name.use != "word"


def is_under(name: Name, owner: str, depth: int = 3) -> bool:
    """Whether a heading, directive or item above the name is about this type or function."""
    short = owner.rpartition(".")[2]
    parts = name_parts(short)
    if holds_options(short) and parts[1:] and name.use != "cross-reference":
        short = "_".join(parts[:-1])
    return any(spells(topic.partition("(")[0], short) for topic in name.topics[:depth])


def ends_with(module: str, written: str) -> bool:
    return bool(written and module) and f".{module}".endswith(f".{written}")
