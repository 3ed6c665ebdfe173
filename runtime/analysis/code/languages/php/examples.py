"""PHP in a page."""

from collections.abc import Iterator

from docsfab.runtime.analysis.code.examples.model import Import
from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, import_of
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.syntax import Node, child_text, enclosing, parts_of, text_of


def _imports(clause: Node) -> Iterator[Import]:
    group = child_text(enclosing(clause, "namespace_use_declaration"), "namespace_name")
    for path in parts_of(clause)[:1]:
        yield import_of(path, f"{group}.{path.text()}", text_of(clause, "alias"))


def _is_variadic(function: Declaration) -> bool:
    return any("rest" in each.traits for each in function.parameters or ())


SYNTAX = ExampleSyntax(
    names="name variable_name",
    links="member_call_expression member_access_expression nullsafe_member_call_expression "
    "nullsafe_member_access_expression scoped_call_expression class_constant_access_expression "
    "function_call_expression object_creation_expression qualified_name namespace_name "
    "named_type parenthesized_expression",
    arguments="arguments",
    bindings=(
        Binding("assignment_expression", "left", "right"),
        Binding("simple_parameter", "name", type="type"),
        Binding("foreach_statement", "1"),
        Binding("catch_clause", "name"),
        Binding("class_declaration", "name", "base_clause/0"),
        Binding("interface_declaration", "name"),
        Binding("function_definition", "name"),
    ),
    imports={"namespace_use_clause": _imports},
    keyword="argument",
    universal_members="class",
    platform_types="Closure DateTime Exception Generator PDO",
    has_ad_hoc_members=True,
    takes_any_keyword=_is_variadic,
)
