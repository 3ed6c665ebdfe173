"""Java in a page."""

from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, read_path_import

SYNTAX = ExampleSyntax(
    names="identifier type_identifier",
    links="field_access method_invocation object_creation_expression scoped_type_identifier "
    "generic_type parenthesized_expression",
    arguments="argument_list",
    bindings=(
        Binding("variable_declarator", "name", "value", "../type"),
        Binding("assignment_expression", "left", "right"),
        Binding("formal_parameter", "name", type="type"),
        Binding("resource", "name", "value", "type"),
        Binding("enhanced_for_statement", "name", type="type"),
        Binding("lambda_expression", "parameters"),
        Binding("class_declaration", "name", "superclass/0"),
        *(Binding(f"{kind}_declaration", "name") for kind in ("interface", "enum", "record")),
    ),
    imports={"import_declaration": read_path_import},
    ignored="type_arguments",
    universal_members="class clone equals getClass hashCode notify notifyAll toString wait",
    platform_types="Arrays Collections Duration File Files List Logger Map Objects Optional Path "
    "Pattern Properties Set Stream String System Thread java",
    has_overloads=True,
)
