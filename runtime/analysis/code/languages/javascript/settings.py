"""JavaScript's ways to take settings: commander, yargs, option objects and the environment."""

import re
from typing import Any

from docsfab.runtime.analysis.code.idioms.flags import (
    dashed,
    read_compared_flags,
)
from docsfab.runtime.analysis.code.syntax import (
    Call,
    Node,
    SyntaxTree,
    call_of,
    child,
    parts_of,
    text_of,
)
from docsfab.runtime.analysis.code.values import quoted_text
from docsfab.runtime.analysis.code.vocabulary import kebab

FUNCTIONS = frozenset(
    (
        *("function_declaration", "generator_function_declaration", "function_signature"),
        *("function_expression", "generator_function", "arrow_function"),
        *("method_definition", "method_signature", "abstract_method_signature"),
    )
)
_SETTINGS = r"(?i)(opt(ion)?s?|conf(ig)?|cfg|settings|defaults?)_?$"
_OPTIONS_END = r"(?:[Oo]pts|[Oo]ptions|[Cc]onfig|[Ss]ettings)\??\."
_OPTIONS = rf"\w*?{_OPTIONS_END}"
# A whole statement or entry, which may run on over the lines of a `? :`.
_OPTION_READ = (
    r"(?m)^[ \t]*+(?:const |let |var |\w+\.)?\w++(?: =|:) "
    rf"([^\n]{{0,20}}?\b({_OPTIONS}(\w+))[^\n]{{0,120}}?(?:\n\s*[?:] [^\n;,]{{0,80}})*+)[;,]?$"
)
_OPTION_FILLED_IN = (
    rf"if \((?:typeof |!)?({_OPTIONS}(\w+))"
    r"(?: ===? .?(?:undefined|null).?)?\)\s*\{?\s*\1 = ([^;\n]+)"
)
# With `@` for the option.
_IMPLIED_DEFAULTS = [
    (re.compile(pattern), default)
    for pattern, default in (
        (r"@ !== false", "true"),
        (r"@ === true|!!@|Boolean\(@\)", "false"),
        (r"(?:typeof )?@ ===? (?:.?undefined.?|null) \? (.+) : @", r"\1"),
        (r"(?:(?:typeof )?@ !==? (?:.?undefined.?|null)|typeof @ ===? .\w+.) \? @ : (.+)", r"\1"),
    )
]
_FLAG_TABLES = re.compile(r"\b(?:parseArgs|meow|yargs|oclif|citty)\b")


def key_of(node: Node) -> str | None:
    """The name that a property is written with; None for a computed one."""
    source = node.text()
    return source if re.fullmatch(r"[\w$]+", source) else quoted_text(source)


def read_table(tree: SyntaxTree, table: Node | None, owner: str) -> None:
    """The keys of an object literal. An entry with a `default` describes one setting."""
    while table and table.kind() in ("as_expression", "satisfies_expression", "call_expression"):
        inner = parts_of(table.field("arguments") or table)
        table = next((part for part in inner if part.kind() == "object"), None)
    for entry in parts_of(table) if table and table.kind() == "object" else ():
        key = key_of(entry.field("key") or entry.field("name") or entry)
        if key and " " not in key:
            value = entry.field("value")
            default = _entries(value).get("default") or (value.text() if value else None)
            tree.add(entry, "key", key, owner, value=default)
            read_table(tree, value, f"{owner}.{key}")


def read_settings(tree: SyntaxTree) -> None:
    text = tree.file.text
    _read_option_objects(tree)
    _read_implied_defaults(tree)
    if "env" in text:
        _read_environment(tree)
    if re.search(r"\.(?:command|options?|requiredOption)\(|new Option\(", text):
        _read_commands(tree)
    if "argv" in text:
        read_compared_flags(tree.file)
    if _FLAG_TABLES.search(text):
        for pair in tree.matching("pair", "key", "^(options|flags)$"):
            _read_flag_table(tree, pair.field("value"), "")


def _entries(table: Node | None) -> dict[str | None, str]:
    if table and table.kind() == "call_expression" and table.text().startswith("Flags."):
        table = child(table.field("arguments"), "object")
    pairs = parts_of(table) if table and table.kind() == "object" else []
    return {key_of(pair.field("key") or pair): text_of(pair, "value") for pair in pairs}


def _read_option_objects(tree: SyntaxTree) -> None:
    """Defaults that a function gives: by unpacking, by a fallback, or under a spread."""
    seen = {declaration.start for declaration in tree.file.declarations}
    # Picking the nodes in the parser costs far less than looking at each one here.
    wanted: Any = [
        {"kind": "binary_expression", "has": {"field": "operator", "regex": r"^(\?\?|\|\|)$"}},
        {
            "kind": "object",
            "any": [{"has": {"kind": "spread_element"}}, {"inside": {"kind": "arguments"}}],
        },
        {"kind": "variable_declarator"},
    ]
    for node in tree.root.find_all(any=wanted):
        if node.kind() == "binary_expression":
            holder, _, key = text_of(node, "left").rpartition(".")
            if key.isidentifier() and re.search(_SETTINGS, holder.rstrip("?")[-12:]):
                tree.add(node, "key", key, value=text_of(node, "right"))
        elif node.kind() == "object":
            parts = parts_of(node)
            last = parts[-1] if parts else node
            spreads = last.kind() == "spread_element" and re.search(_SETTINGS, last.text())
            if parts and (spreads or _is_merged(node)) and parts[0].range().start.index not in seen:
                read_table(tree, node, "")
        elif node.range().start.index not in seen:
            _read_local_table(tree, node)


def _is_merged(table: Node) -> bool:
    """The first table of `Object.assign({...}, options)` and its kin."""
    arguments = table.parent()
    if arguments is None or arguments.kind() != "arguments":
        return False
    is_a_merge = re.search(r"(?i)(assign|extend|merge)$", text_of(arguments.parent(), "function"))
    return bool(is_a_merge and re.search(_SETTINGS, parts_of(arguments)[-1].text()[-12:]))


def _read_implied_defaults(tree: SyntaxTree) -> None:
    """`const a = options.a !== false` makes `a` true unless it is given, and so on."""
    if not re.search(_OPTIONS_END, tree.file.text):
        return
    for found in re.finditer(_OPTION_FILLED_IN, tree.file.text):
        tree.file.add_at(found.start(3), "key", found[2], value=found[3])
    for found in re.finditer(_OPTION_READ, tree.file.text):
        key, source = found[3], " ".join(found[1].replace(found[2], "@").split())
        for pattern, default in _IMPLIED_DEFAULTS:
            if form := pattern.fullmatch(source):
                tree.file.add_at(found.start(), "key", key, value=form.expand(default))


def _read_local_table(tree: SyntaxTree, declarator: Node) -> None:
    target, value = declarator.field("name"), declarator.field("value")
    if target is None or value is None:
        return
    if target.kind() == "identifier":
        is_api = value.kind() == "object" and len(parts_of(value)) > 7
        if is_api or re.search(_SETTINGS, target.text()):
            read_table(tree, value, target.text())
    elif value.text() == "process.env" or re.search(_SETTINGS, value.text()[-12:]):
        for entry in parts_of(target):
            key = key_of(entry.field("key") or entry.field("left") or entry)
            default = text_of(entry.field("value") or entry, "right") or None
            if value.text() == "process.env":
                tree.add_variable(entry, key, default)
            elif key:
                tree.add(entry, "key", key, value=default)


def _read_environment(tree: SyntaxTree) -> None:
    holder = r"^(process\.|import\.meta\.|Bun\.)?env$"
    for kind in ("member_expression", "subscript_expression"):
        for node in tree.matching(kind, "object", holder):
            name = text_of(node, "property") or tree.file.constant(text_of(node, "index"))
            if name and not name.islower():
                tree.add_variable(node, name, _fallback(node))
    for call in tree.calls("call_expression", r"env|env\.get"):
        tree.add_variable(call.positional[0] if call.positional else call.node, call.string(0))


def _fallback(node: Node) -> str | None:
    """The `3` of `x ?? 3` and of `Number(x) || 3`."""
    for above in node.ancestors()[:3]:
        if text_of(above, "operator") in ("??", "||") and node.text() in text_of(above, "left"):
            return text_of(above, "right")
    return None


def _read_commands(tree: SyntaxTree) -> None:
    calls = tree.calls("call_expression", "command|name|scriptName|options?|requiredOption")
    calls += tree.calls("new_expression", "Option|Command", "constructor")
    for call in calls:
        # A chained call's node takes in all that comes before it; its arguments are its own.
        node, first = call.node.field("arguments") or call.node, call.string(0)
        earlier = re.findall(r"""command\(\s*["'`]([\w:-]+)""", call.receiver)
        command = earlier[-1] if earlier else ""
        if first is None:
            if call.name.startswith("option") and call.positional:
                _read_flag_table(tree, call.positional[0], command)
        elif call.name.lower() == "command":
            for name in re.findall(r"^[A-Za-z][\w:-]*", first):
                tree.add(node, "command", name)
        elif call.name in ("name", "scriptName"):
            tree.add(node, "program", first)
        elif first.startswith("-"):
            _read_spelled_flag(tree, call, node, command)
        elif len(call.positional) > 1:
            _read_described_flag(tree, node, first, call.positional[1], command)


def _read_spelled_flag(tree: SyntaxTree, call: Call, node: Node, command: str) -> None:
    last = call.positional[-1]
    value = (_entries(last).get("default") or last.text()) if len(call.positional) > 2 else None
    choices, link = "", call.node.parent()
    while call.name == "Option" and link and link.kind() == "member_expression":
        chained = call_of(link.parent() or link)
        value = chained.text(0) if chained.name == "default" else value
        choices = (chained.text(0) or "") if chained.name == "choices" else choices
        link = chained.node.parent()
    tree.add_flags(node, re.sub(r"[<\[].*", "", call.string(0) or ""), command, value, choices)


def _read_flag_table(tree: SyntaxTree, table: Node | None, command: str) -> None:
    for pair in parts_of(table) if table and table.kind() == "object" else ():
        if (name := key_of(pair.field("key") or pair)) and (facts := pair.field("value")):
            _read_described_flag(tree, pair, name, facts, command)


def _read_described_flag(
    tree: SyntaxTree, node: Node, name: str, facts: Node, command: str
) -> None:
    entries = _entries(facts)
    aliases = (quoted_text(entries.get(key, "")) for key in ("alias", "short", "shortFlag", "char"))
    names = [kebab(name) if len(name) > 1 else name, *filter(None, aliases)]
    spellings = " ".join(map(dashed, names))
    tree.add_flags(node, spellings, command, entries.get("default"), entries.get("choices", ""))
