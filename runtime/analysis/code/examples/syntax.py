"""What a language's `examples` module says of its grammar, and of how its calls work."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.examples.keywords import Keywords, listed_keywords
from docsfab.runtime.analysis.code.examples.model import Import
from docsfab.runtime.analysis.code.model import ANY_NAME, Declaration
from docsfab.runtime.analysis.code.syntax import Node, parts_of


class Binding(NamedTuple):
    """A kind of node that gives a name a meaning. Its parts are paths, as `part_at` takes them."""

    kind: str
    target: str = "."
    value: str = ""
    type: str = ""
    # A method whose result on the value is what the name stands for.
    through: str = ""


class ExampleSyntax(NamedTuple):
    """The `SYNTAX` of an `examples` module. Lists of words are separated by spaces."""

    # Kinds of node: a name; one that joins names and arguments into a chain; a list of arguments.
    names: str
    links: str
    arguments: str
    bindings: tuple[Binding, ...]
    # For each kind of node that may import something, its reader.
    imports: Mapping[str, Callable[[Node], Iterable[Import]]] = {}
    # Links that take a result out of a wrapper, and a pattern for the wrappers' names.
    unwraps: str = ""
    wrappers: str = ""
    # A pattern for generic types that have the members of their argument.
    transparent: str = ""
    # The two characters around a generic type's arguments.
    brackets: str = "<>"
    # Nodes within a chain that say nothing of it, such as type arguments and trailing blocks.
    ignored: str = ""
    # The kind of a named argument, of a struct literal's body, and of an object literal.
    keyword: str = ""
    initialiser: str = ""
    options: str = ""
    # Blanks what is no code, and keeps every offset.
    prepare: Callable[[str], str] = str
    # The method that makes an object, as in `Cart.new`.
    constructor: str = ""
    # The members that every object has, and the platform's types that need no import.
    universal_members: str = ""
    platform_types: str = ""
    # Whether assigning to any member creates it.
    has_ad_hoc_members: bool = False
    # Whether declaring a type may only add to another project's.
    reopens_types: bool = False
    # Whether other projects may add methods to a type, and functions may share a name.
    has_extensions: bool = False
    has_overloads: bool = False
    # Whether a type has no members but those declared, in place of `Language.dynamic_members`.
    is_closed: Callable[[Codebase, Declaration], bool] | None = None
    # Whether a function takes any named argument although no parameter of it is `open`.
    takes_any_keyword: Callable[[Declaration], bool] = lambda _: False
    # Whether these overloads list every key of the object literal at a position. The last
    # argument tells whether the manual has a text.
    lists_keys: (
        Callable[[Codebase, Sequence[Declaration], int, Callable[[str], bool]], bool] | None
    ) = None
    keywords: Callable[[Codebase, Declaration], Keywords | None] = listed_keywords


def part_at(node: Node | None, path: str) -> Node | None:
    """Follows steps that are separated by `/`: a field, a child's kind or position, `.` or `..`."""
    for step in path.split("/"):
        if node is None or step == ".":
            continue
        if step == "..":
            node = node.parent()
        elif step.lstrip("-").isdigit():
            node = next(iter(parts_of(node)[int(step) :]), None)
        else:
            node = node.field(step) or next((p for p in parts_of(node) if p.kind() == step), None)
    return node


def start_of(node: Node) -> int:
    return node.range().start.index


def dotted(path: str) -> str:
    """`a.b.C` for `a::b::C`, `\\a\\b\\C` or `"a/b/C"`."""
    return ".".join(re.findall(r"[\w*-]+", path))


def import_of(node: Node, path: str, alias: str = "") -> Import:
    """Of the last name of a path, which may be `*`."""
    source = dotted(path)
    module, _, name = source.rpartition(".")
    return Import(alias or name, module if name == ANY_NAME else source, start_of(node))


def read_namespace_import(statement: Node) -> Iterator[Import]:
    """For `using Shop;` and its kin, which bring in every name."""
    for path in parts_of(statement)[-1:]:
        yield Import(ANY_NAME, dotted(path.text()), start_of(path))


def read_path_import(statement: Node) -> Iterator[Import]:
    """For `import a.b.C`, with or without `as D`."""
    if found := re.match(r"import\s+(?:static\s+)?([\w.*]+)(?:\s+as\s+(\w+))?", statement.text()):
        yield import_of(statement, found[1], found[2] or "")
