"""C and C++ in a page."""

from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax

SYNTAX = ExampleSyntax(
    names="identifier field_identifier namespace_identifier type_identifier",
    links="field_expression call_expression qualified_identifier new_expression template_type "
    "template_function template_method parenthesized_expression",
    arguments="argument_list",
    bindings=(
        Binding("init_declarator", "declarator", "value", "../type"),
        Binding("declaration", "identifier", type="type"),
        Binding("parameter_declaration", "declarator", type="type"),
        Binding("for_range_loop", "declarator"),
        Binding("class_specifier", "body/../name"),
        Binding("struct_specifier", "body/../name"),
    ),
    ignored="template_argument_list",
    platform_types="std",
    has_overloads=True,
)
