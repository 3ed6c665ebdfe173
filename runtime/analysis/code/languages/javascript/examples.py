"""JavaScript and TypeScript in a page, also within a component's or a web page's markup."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.examples.model import Import
from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, start_of
from docsfab.runtime.analysis.code.languages.javascript.options import lists_keys
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.syntax import Node, child, parts_of, text_of
from docsfab.runtime.analysis.code.vocabulary import blank


def _without_markup(text: str) -> str:
    return re.sub(r"(?m)</?script\b[^<>]*>|^---$", lambda found: blank(found[0]), text)


def _imports(statement: Node) -> Iterator[Import]:
    package = text_of(statement, "source").strip("\"'")
    for part in parts_of(child(statement, "import_clause")):
        if part.kind() != "named_imports":
            yield Import(part.text().split()[-1], package, start_of(part))
        for item in parts_of(part) if part.kind() == "named_imports" else ():
            if name := item.field("name"):
                yield _listed(name, text_of(item, "alias"), package)


def _requires(declarator: Node) -> Iterator[Import]:
    loaded = r"""(?:require|await import)\(["']([^"'\n]+)["']\)(?:\.([\w$]+)$)?"""
    found, target = re.match(loaded, text_of(declarator, "value")), declarator.field("name")
    if not (found and target):
        return
    if target.kind() == "identifier":
        yield Import(target.text(), ".".join(filter(None, found.groups())), start_of(target))
    for item in parts_of(target):
        yield _listed(item.field("key") or item, text_of(item, "value"), found[1])


def _listed(name: Node, alias: str, package: str) -> Import:
    return Import(alias or name.text(), f"{package}.{name.text()}", start_of(name), package)


def _is_closed(code: Codebase, type_: Declaration) -> bool:
    """Any package may add to an interface, and any object may implement it."""
    source = code.file(type_.path).source_of(type_)
    if source.startswith(("interface", "type")) or code.members_of(type_).is_open:
        return False
    # A constructor may return another object, and any file may add to the prototype in bulk.
    constructors = code.members_of(type_).nearest("constructor")
    if any(re.search(r"\breturn [^\s;]", code.file(c.path).source_of(c)) for c in constructors):
        return False
    name = re.escape(type_.name)
    extended = re.compile(rf"\b{name}\.prototype\b(?!\.)|(?:inherits|assign|[Mm]ixins?)\({name}\b")
    return not any(map(extended.search, code.texts(code.mentions(type_.name, type_.path))))


SYNTAX = ExampleSyntax(
    names="identifier property_identifier type_identifier shorthand_property_identifier_pattern",
    links="member_expression call_expression new_expression await_expression "
    "parenthesized_expression non_null_expression nested_type_identifier generic_type",
    arguments="arguments",
    bindings=(
        Binding("variable_declarator", "name", "value", "type/0"),
        Binding("assignment_expression", "left", "right"),
        Binding("class_declaration", "name", "class_heritage/0/0"),
        Binding("interface_declaration", "name", "extends_type_clause/0"),
        Binding("type_alias_declaration", "name"),
        Binding("function_declaration", "name"),
        Binding("required_parameter", "pattern", type="type/0"),
        Binding("optional_parameter", "pattern", type="type/0"),
        Binding("arrow_function", "parameter"),
        Binding("catch_clause", "parameter"),
        Binding("for_in_statement", "left"),
    ),
    imports={"import_statement": _imports, "variable_declarator": _requires},
    unwraps="await_expression",
    wrappers="Promise",
    transparent="Readonly",
    ignored="type_arguments optional_chain",
    options="object",
    prepare=_without_markup,
    universal_members="apply bind call constructor hasOwnProperty length name prototype toString "
    "valueOf should",
    platform_types="Array Blob Buffer Cache Date Error Event File FormData Headers Map Object "
    "Promise Request Response Set Storage URL WebSocket Worker fetch",
    has_ad_hoc_members=True,
    is_closed=_is_closed,
    lists_keys=lists_keys,
    has_overloads=True,
)
