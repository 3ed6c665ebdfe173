"""A module's variables, with their objects' attributes, its outputs, and the versions it needs."""

import re

from docsfab.runtime.analysis.code.model import SourceFile, Trait
from docsfab.runtime.analysis.code.syntax import (
    Node,
    SyntaxTree,
    child,
    child_text,
    parts_of,
    text_of,
)
from docsfab.runtime.analysis.code.values import quoted_text


def read(file: SourceFile) -> None:
    tree = SyntaxTree(file)
    for block in parts_of(child(tree.root, "body")):
        kind, name = child_text(block, "identifier"), child_text(block, "string_lit").strip('"')
        facts = attributes_of(block)
        if kind == "variable" and name:
            _read_variable(tree, block, name, facts)
        elif kind == "output" and name:
            tree.add(block, "key", name, "output")
        elif kind == "terraform":
            _read_requirements(tree, block, facts)


def attributes_of(block: Node) -> dict[str, Node]:
    attributes = (part for part in parts_of(child(block, "body")) if part.kind() == "attribute")
    return {child_text(each, "identifier"): parts_of(each)[-1] for each in attributes}


def _read_variable(tree: SyntaxTree, block: Node, name: str, facts: dict[str, Node]) -> None:
    default = facts["default"].text() if "default" in facts else None
    required: Trait | None = None if default else "required"
    tree.add(block, "key", name, "", required, value=default)
    if allowed := re.search(rf"contains\((\[[^\]]*\]), *var\.{re.escape(name)}\)", block.text()):
        tree.add_choices(block, name, allowed[1])
    for attribute in tree.every("object_elem", within=facts["type"]) if "type" in facts else ():
        above = [text_of(a, "key") for a in attribute.ancestors() if a.kind() == "object_elem"]
        given = re.fullmatch(r"optional\([\w()]+, *(.+)\)", parts_of(attribute)[-1].text())
        owner = ".".join([name, *reversed(above)])
        tree.add(
            attribute, "key", text_of(attribute, "key"), owner, value=given[1] if given else None
        )


def _read_requirements(tree: SyntaxTree, block: Node, facts: dict[str, Node]) -> None:
    if version := facts.get("required_version"):
        tree.add(version, "runtime", "Terraform", value=quoted_text(version.text()))
    for inner in parts_of(child(block, "body")):
        if child_text(inner, "identifier") == "required_providers":
            for name, needs in attributes_of(inner).items():
                wanted = re.search(r'version\s*=\s*"([^"]*)"', needs.text())
                tree.add(needs, "dependency", name, value=wanted[1] if wanted else None)
