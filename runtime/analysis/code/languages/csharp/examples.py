"""C# in a page."""

from docsfab.runtime.analysis.code.examples.syntax import (
    Binding,
    ExampleSyntax,
    read_namespace_import,
)

SYNTAX = ExampleSyntax(
    names="identifier",
    links="member_access_expression invocation_expression object_creation_expression "
    "qualified_name generic_name await_expression parenthesized_expression",
    arguments="argument_list",
    bindings=(
        Binding("variable_declarator", "name", "-1", "../type"),
        Binding("parameter", "name", type="type"),
        Binding("foreach_statement", "left", type="type"),
        Binding("lambda_expression", "parameters"),
        Binding("class_declaration", "name", "base_list/0"),
        *(
            Binding(f"{kind}_declaration", "name")
            for kind in ("interface", "enum", "record", "struct")
        ),
    ),
    imports={"using_directive": read_namespace_import},
    unwraps="await_expression",
    wrappers="Task|ValueTask",
    ignored="type_argument_list",
    keyword="argument",
    initialiser="initializer_expression",
    universal_members="Deconstruct Dispose Dump Equals GetHashCode GetType HasFlag HasValue "
    "ReferenceEquals Should ToString Value",
    platform_types="Assert Console Directory Environment File List Log Path Stream System Task "
    "Timer Type",
    has_extensions=True,
    has_overloads=True,
)
