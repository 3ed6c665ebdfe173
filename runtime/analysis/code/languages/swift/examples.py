"""Swift in a page."""

from docsfab.runtime.analysis.code.examples.syntax import (
    Binding,
    ExampleSyntax,
    read_namespace_import,
)

SYNTAX = ExampleSyntax(
    names="simple_identifier type_identifier",
    links="navigation_expression navigation_suffix call_expression call_suffix try_expression "
    "await_expression user_type constructor_expression constructor_suffix",
    arguments="value_arguments lambda_literal",
    bindings=(
        Binding("property_declaration", "pattern/0", "value", "type_annotation/0"),
        Binding("parameter", "name", type="user_type"),
        Binding("lambda_parameter", "name"),
        Binding("for_statement", "item"),
        Binding("if_statement", "bound_identifier"),
        Binding("guard_statement", "bound_identifier"),
        Binding("class_declaration", "type_identifier", "inheritance_specifier/0"),
        Binding("function_declaration", "simple_identifier"),
    ),
    imports={"import_declaration": read_namespace_import},
    ignored="type_arguments try_operator",
    keyword="value_argument",
    constructor="init",
    universal_members="Type self",
    platform_types="Array Data Date Error Foundation Logger Result String Task URL",
    has_extensions=True,
    has_overloads=True,
)
