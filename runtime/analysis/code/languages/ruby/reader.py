"""Modules, classes, methods, attributes and constants; OptionParser's, Thor's and Slop's flags."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.idioms.environment import read_environment
from docsfab.runtime.analysis.code.idioms.flags import (
    FlagAdapter,
    read_commands,
    read_flags,
    read_spelled_flags,
)
from docsfab.runtime.analysis.code.model import Declaration, Kind, SourceFile, Trait
from docsfab.runtime.analysis.code.syntax import Node, SyntaxTree, parts_of, text_of

_ADAPTERS = (
    FlagAdapter("Thor", r"(?:method_|class_)?option", r"\bThor\b|Generators::", has_dashes=True),
    FlagAdapter("Optimist", "opt", r"Optimist|Trollop", has_dashes=True),
)
_ATTRIBUTES = re.compile(
    r"[cm]?attr_(?:reader|writer|accessor)|(?:class_)?attribute|config_accessor|delegate|def_delegators?|define_method"
)
_TRANSPARENT = ("body_statement", "if", "unless", "then", "else", "begin", "do_block")
_PARAMETER_TRAITS: dict[str, Trait] = {
    "splat_parameter": "rest",
    "hash_splat_parameter": "open",
    "forward_parameter": "rest",
    "keyword_parameter": "keyword",
}


def read(file: SourceFile) -> None:
    tree = SyntaxTree(file)
    _read_body(tree, tree.root, "symbol", "")
    if ".on" in file.text or "Slop" in file.text or "OptionParser" in file.text:
        makers = r"on(?:_head|_tail)?|(?<=\.)(?:string|bool|boolean|integer|float|array)"
        read_spelled_flags(file, makers, "", bare=True)
    if "Thor" in file.text:
        read_commands(file, "desc", bare=True)
    read_flags(file, _ADAPTERS, bare=True)
    read_environment(file, r"\bENV(?:\.fetch|\.key\?)?")


def _statements(body: Node | None) -> Iterator[Node]:
    for node in parts_of(body):
        if node.kind() in _TRANSPARENT:
            yield from _statements(node)
        elif node.kind() == "call" and text_of(node, "method") in ("included", "class_methods"):
            yield from _statements(node.field("block"))
        else:
            yield node


def _read_body(tree: SyntaxTree, body: Node | None, kind: Kind, owner: str) -> None:
    privacy: Trait | None = None
    for node in _statements(body):
        shape, name = node.kind(), text_of(node, "name")
        if shape == "identifier" and node.text() in ("private", "protected", "public"):
            privacy = None if node.text() == "public" else "private"
        elif shape in ("class", "module"):
            _read_type(tree, node, owner)
        elif shape == "singleton_class":
            _read_body(tree, node.field("body"), kind, owner)
        elif shape in ("method", "singleton_method"):
            _read_method(tree, node, kind, owner, privacy if shape == "method" else None)
        elif shape == "alias":
            tree.add(node, kind, name.lstrip(":"), owner, privacy)
        elif shape == "assignment" and text_of(node, "left")[:1].isupper():
            _read_constant(tree, node, kind, owner)
        elif shape == "call":
            _read_macro(tree, node, kind, owner, privacy)


def _read_type(tree: SyntaxTree, node: Node, owner: str) -> None:
    *scope, name = text_of(node, "name").split("::")
    bases = [text_of(node, "superclass").lstrip("< ")]
    for statement in _statements(node.field("body")):
        if statement.kind() == "call" and text_of(statement, "method") in (
            "include",
            "extend",
            "prepend",
        ):
            bases += [each.text() for each in parts_of(statement.field("arguments"))]
    related = [base.rpartition("::")[2] for base in bases if base and base != "self"]
    tree.add(node, "symbol", name, scope[-1] if scope else owner, "type", related=related)
    _read_body(tree, node.field("body"), "member", name)


def _read_method(
    tree: SyntaxTree, node: Node, kind: Kind, owner: str, privacy: Trait | None
) -> None:
    name = text_of(node, "name").removesuffix("=")
    constructs = name == "initialize"
    parameters = _parameters(tree, node, owner if constructs else f"{owner}.{name}".lstrip("."))
    if name:
        tree.add(
            node, kind, "constructor" if constructs else name, owner, privacy, parameters=parameters
        )
    for each in tree.every("assignment", within=node) if constructs else ():
        if field := re.fullmatch(r"(?:@|self\.)(\w+)", text_of(each, "left")):
            tree.add(each, kind, field[1], owner, "private", value=text_of(each, "right"))


def _parameters(tree: SyntaxTree, method: Node, owner: str) -> Iterator[Declaration]:
    for part in parts_of(method.field("parameters")):
        shape, value = part.kind(), text_of(part, "value") or None
        is_needed = shape in ("identifier", "keyword_parameter") and not value
        if shape != "block_parameter":
            name = text_of(part, "name") or part.text()
            yield tree.declaration(
                part,
                "parameter",
                name,
                owner,
                _PARAMETER_TRAITS.get(shape),
                "required" if is_needed else None,
                value=value,
            )


def _read_constant(tree: SyntaxTree, node: Node, kind: Kind, owner: str) -> None:
    name, value = text_of(node, "left").rpartition("::")[2], node.field("right")
    if value and name.isidentifier():
        source = value.text().removesuffix(".freeze")
        is_alias = re.fullmatch(r"(?:\w*::)*[A-Z]\w*[a-z]\w*", source)
        tree.add(node, "symbol" if is_alias else kind, name, owner, value=source)
        while receiver := value.field("receiver"):
            value = receiver
        _read_hash(tree, value, name)


def _read_hash(tree: SyntaxTree, table: Node, owner: str) -> None:
    for pair in parts_of(table) if table.kind() == "hash" else ():
        key, value = text_of(pair, "key").strip(":\"'"), pair.field("value")
        if value and re.fullmatch(r"[\w.-]+", key):
            tree.add(pair, "key", key, owner, value=value.text())
            _read_hash(tree, value, f"{owner}.{key}")


def _read_macro(
    tree: SyntaxTree, call: Node, kind: Kind, owner: str, privacy: Trait | None
) -> None:
    """A call in a class's body that declares methods."""
    macro, arguments = text_of(call, "method"), parts_of(call.field("arguments"))
    names = [each.text()[1:] for each in arguments if each.kind() == "simple_symbol"]
    default = next((text_of(a, "value") for a in arguments if text_of(a, "key") == "default"), None)
    if arguments and arguments[0].kind() in ("method", "singleton_method"):
        _read_method(tree, arguments[0], kind, owner, "private" if "private" in macro else privacy)
    elif macro == "autoload" and names:
        tree.add(call, "symbol", names[0], owner, "imported")
    elif macro == "alias_method" or _ATTRIBUTES.fullmatch(macro):
        for name in names[:1] if macro == "alias_method" else names:
            if name.rstrip("?!=").isidentifier():
                tree.add(call, kind, name.removesuffix("="), owner, privacy, value=default)
