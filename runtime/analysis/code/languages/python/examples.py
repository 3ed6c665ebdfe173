"""Python in a page, also as an interactive session."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.examples.model import Import
from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax, start_of
from docsfab.runtime.analysis.code.languages.python import LANGUAGE
from docsfab.runtime.analysis.code.languages.python.keywords import accepted_keywords
from docsfab.runtime.analysis.code.model import ANY_NAME
from docsfab.runtime.analysis.code.syntax import Node, child, text_of
from docsfab.runtime.analysis.code.vocabulary import blank

_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.|In \[\d+\]:|\.\.\.:)(?= )")


def _without_session(text: str) -> str:
    """Drops the prompts, and what the interpreter printed."""
    if ">>> " not in text and "In [" not in text:
        return text
    lines, is_printed = [], False
    for line in text.split("\n"):
        prompt = _PROMPT.match(line)
        is_printed = bool(prompt) or (is_printed and bool(line.strip()))
        cut = prompt.end() if prompt else len(line) * is_printed
        lines.append(blank(line[:cut]) + line[cut:])
    return "\n".join(lines)


def _imports(statement: Node) -> Iterator[Import]:
    module = text_of(statement, "module_name")
    if child(statement, "wildcard_import"):
        yield Import(ANY_NAME, module, start_of(statement))
    for item in statement.field_children("name"):
        name, alias = text_of(item, "name") or item.text(), text_of(item, "alias")
        if module:
            yield Import(alias or name, f"{module}.{name}", start_of(item), module)
        else:
            top = name.partition(".")[0]
            yield Import(alias or top, name if alias else top, start_of(item))


SYNTAX = ExampleSyntax(
    names="identifier",
    links="attribute call await parenthesized_expression",
    arguments="argument_list generator_expression",
    bindings=(
        Binding("assignment", "left", "right", "type/0"),
        Binding("as_pattern", "alias/0", "0", through="__enter__"),
        Binding("named_expression", "name", "value"),
        Binding("class_definition", "name", "superclasses/0"),
        Binding("class_definition", "name", "superclasses/0/value"),
        Binding("function_definition", "name"),
        Binding("typed_parameter", "0", type="type/0"),
        Binding("typed_default_parameter", "name", type="type/0"),
        Binding("default_parameter", "name"),
        Binding("for_statement", "left"),
        Binding("for_in_clause", "left"),
        Binding("parameters"),
        Binding("lambda_parameters"),
    ),
    imports=dict.fromkeys(("import_from_statement", "import_statement"), _imports),
    keyword="keyword_argument",
    prepare=_without_session,
    transparent="Optional",
    brackets="[]",
    universal_members="mro register",
    platform_types=" ".join(LANGUAGE.builtin_names),
    keywords=accepted_keywords,
    has_ad_hoc_members=True,
)
