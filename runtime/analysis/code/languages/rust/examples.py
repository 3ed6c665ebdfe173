"""Rust in a page."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.examples.model import Import
from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, dotted, import_of
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.syntax import Node, parts_of, text_of

# Traits that give a type no method but the universal ones.
_PLAIN_TRAITS = (
    *("Clone", "Copy", "Debug", "Default", "Display", "Drop", "Eq", "From", "Hash", "Ord"),
    *("PartialEq", "PartialOrd", "Send", "Sync", "Serialize", "Deserialize", "TryFrom"),
)


def _imports(statement: Node) -> Iterator[Import]:
    pending = [("", each) for each in parts_of(statement)[-1:]]
    for module, item in pending:
        if item.kind() == "scoped_use_list":
            inner = dotted(f"{module}.{text_of(item, 'path')}")
            pending += ((inner, each) for each in parts_of(item.field("list")))
        else:
            path, _, alias = item.text().partition(" as ")
            found = import_of(item, module if path == "self" else f"{module}.{path}", alias)
            yield found._replace(listed_from=module)


def _is_closed(code: Codebase, type_: Declaration) -> bool:
    """A trait or a macro gives methods that the type's own blocks do not list."""
    own = code.file(type_.path)
    above = re.split(r"[;}]\n", own.code[max(0, type_.start - 600) : type_.start])[-1]
    traits = re.findall(r"(\w+) *[,)]", " ".join(re.findall(r"derive\([^)]*\)", above)))
    for file in code.files(code.users(type_.name, type_.path)):
        traits += re.findall(rf"(\w+)(?:<.*>)?\s+for\s+[&\w' :]*\b{type_.name}\b", file.code)
        traits += re.findall(rf"(?m)^(\w+)! ?[({{][^;]{{0,200}}\b{type_.name}\b", file.code)
    is_derived = re.search(r"#\[(?!derive|cfg|doc|allow|serde|non_exhaustive|must_use|repr)", above)
    return not (is_derived or type_.related) and set(traits) <= set(_PLAIN_TRAITS)


SYNTAX = ExampleSyntax(
    names="identifier field_identifier type_identifier",
    links="field_expression call_expression scoped_identifier scoped_type_identifier "
    "struct_expression try_expression await_expression reference_expression reference_type "
    "generic_function generic_type parenthesized_expression",
    arguments="arguments",
    bindings=(
        Binding("let_declaration", "pattern", "value", "type"),
        Binding("parameter", "pattern", type="type"),
        Binding("let_condition", "pattern"),
        Binding("for_expression", "pattern"),
        Binding("match_arm", "pattern"),
        Binding("closure_parameters"),
        *(Binding(f"{item}_item", "name") for item in ("struct", "enum", "type", "function")),
    ),
    imports={"use_declaration": _imports},
    unwraps="try_expression",
    wrappers="Result|Option",
    ignored="type_arguments mutable_specifier lifetime",
    initialiser="field_initializer_list",
    # A book hides a line from its reader with `# `.
    prepare=lambda text: re.sub(r"(?m)^([ \t]*)#(?= |$)", r"\1 ", text),
    universal_members="borrow borrow_mut clone clone_from cmp default deserialize eq fmt from hash "
    "into max min ne partial_cmp serialize to_owned to_string try_from try_into type_id",
    platform_types="Box Command Duration Error File Option Path Result String Vec std",
    has_extensions=True,
    is_closed=_is_closed,
)
