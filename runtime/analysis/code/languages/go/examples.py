"""Go in a page."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.examples.model import Import
from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, import_of
from docsfab.runtime.analysis.code.model import ANY_NAME
from docsfab.runtime.analysis.code.syntax import Node, text_of


def _imports(spec: Node) -> Iterator[Import]:
    """A package is not called after the major version that ends its path."""
    path, alias = text_of(spec, "path"), text_of(spec, "name")
    usual = import_of(spec, re.sub(r'[/.]v\d+"$', "", path)).name
    yield import_of(spec, path, ANY_NAME if alias == "." else alias or usual)


SYNTAX = ExampleSyntax(
    names="identifier field_identifier package_identifier type_identifier",
    links="selector_expression call_expression composite_literal qualified_type pointer_type "
    "unary_expression parenthesized_expression generic_type",
    arguments="argument_list",
    bindings=(
        Binding("short_var_declaration", "left/0", "right/0"),
        Binding("short_var_declaration", "left/1"),
        Binding("assignment_statement", "left/0", "right/0"),
        Binding("var_spec", "name", "value/0", "type"),
        Binding("parameter_declaration", "name", type="type"),
        Binding("range_clause", "left"),
        Binding("type_spec", "name"),
        Binding("function_declaration", "name"),
    ),
    imports={"import_spec": _imports},
    brackets="[]",
    ignored="type_arguments",
    initialiser="literal_value",
)
