"""Kotlin in a page."""

from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, read_path_import

SYNTAX = ExampleSyntax(
    names="simple_identifier type_identifier",
    links="navigation_expression navigation_suffix call_expression call_suffix user_type "
    "parenthesized_expression",
    arguments="value_arguments annotated_lambda",
    bindings=(
        Binding(
            "property_declaration",
            "variable_declaration/0",
            "-1",
            "variable_declaration/user_type",
        ),
        Binding("parameter", "0", type="user_type"),
        Binding("class_parameter", "simple_identifier", type="user_type"),
        Binding("for_statement", "0"),
        Binding("lambda_parameters"),
        Binding("class_declaration", "type_identifier", "delegation_specifier/0/0"),
        Binding("object_declaration", "type_identifier"),
        Binding("function_declaration", "simple_identifier"),
    ),
    imports={"import_header": read_path_import},
    ignored="type_arguments",
    keyword="value_argument",
    universal_members="Companion also apply equals hashCode javaClass let run takeIf takeUnless "
    "to toString use",
    platform_types="Duration File List Map Pair Path Regex Result Set String System "
    "Thread java kotlin",
    has_extensions=True,
    has_overloads=True,
)
