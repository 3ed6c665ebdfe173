"""Finds the other names of the list, table or object that a name stands in."""

import re
from functools import lru_cache
from itertools import takewhile

from docsfab.runtime.analysis.code.vocabulary import name_parts
from docsfab.runtime.analysis.pages.blocks import Block, indent_of, word_set
from docsfab.runtime.analysis.references.page_text import ENTRY_PREFIX, PageText
from docsfab.runtime.analysis.references.spans import Span
from docsfab.runtime.system.text.patterns import lazy_pattern

_OPTION_WORDS = word_set("options option opts config configuration settings props params defaults")
_KEY = lazy_pattern(r"""\s*["']?([\w$-]+)(?:["']?(?::| ?=(?!=))|["'],?\s*$)""")
_ENDS_AN_ENTRY = lazy_pattern(r"[`*_ ]*+(?:\||$|  )")
_SETTINGS_COLUMN = lazy_pattern(r"(?i)\W*(?:config\w* )?(?:key|option|setting|property|field)s?\b")
DATA_LANGUAGES = word_set("json jsonc json5 yaml yml toml ini cfg properties")
_LINES_AROUND = 150
_LONGEST_LIST = 300


def holds_options(title: str) -> bool:
    """Whether a heading, a type or a variable is called "options", "config" or the like."""
    return not _OPTION_WORDS.isdisjoint(name_parts(title)[-1:])


def is_listed_as_a_setting(span: Span) -> bool:
    """An entry, or an example's key, where a heading or a table says that it lists settings."""
    is_under_settings = any(map(holds_options, span.topics[:2]))
    if span.in_example:
        is_data = span.block.name in DATA_LANGUAGES or span.after.lstrip("\"'")[:1] == ":"
        return is_under_settings and is_data and _opens_its_line(span) and not span.callee
    if not span.is_entry:
        return False
    if span.block.kind == "row":
        is_whole = _ENDS_AN_ENTRY.match(span.after)
        return bool(is_whole and _SETTINGS_COLUMN.match(span.source.table_header(span.line)))
    if span.block.kind == "item":
        return is_under_settings and span.after.startswith(("`", "*", "_", ":"))
    return is_under_settings and _ENDS_AN_ENTRY.match(span.after) is not None


def siblings_of(span: Span) -> frozenset[str]:
    if span.in_example:
        return _other_keys(span) if _opens_its_line(span) else frozenset()
    if not span.is_entry:
        return frozenset()
    block, is_flag = span.block, span.text.startswith("--")
    return _listed(span.source, block.parent, block.kind, is_flag) - {span.text}


@lru_cache(maxsize=64)
def _listed(source: PageText, parent: Block | None, kind: str, is_flag: bool) -> frozenset[str]:
    """The names that open the blocks of one kind under one parent."""
    first, last = (parent.line, parent.last_line) if parent else (0, len(source.lines))
    blocks = source.blocks_between(first, last)
    lines = [
        source.lines[b.line - 1][:200] for b in blocks if b.parent is parent and b.kind == kind
    ]
    if is_flag:
        names = (re.search(r"--\w[\w-]*", line[:60]) for line in lines[:_LONGEST_LIST])
    else:
        names = (
            re.match(r"[\w$-]+", ENTRY_PREFIX.sub("", line, count=1))
            for line in lines[:_LONGEST_LIST]
        )
    return frozenset(name[0] for name in names if name)


def _opens_its_line(key: Span) -> bool:
    return not key.before.strip(" \t\"'") and bool(_KEY.match(key.before + key.text + key.after))


def _other_keys(key: Span) -> frozenset[str]:
    lines, block, names = key.source.lines, key.block, set()
    indent = indent_of(lines[key.line - 1])
    above = lines[max(block.line, key.line - _LINES_AROUND) - 1 : key.line - 1]
    for side in (above[::-1], lines[key.line : min(block.end_line, key.line + _LINES_AROUND)]):
        for line in takewhile(lambda line: indent_of(line) >= indent, filter(str.strip, side)):
            if indent_of(line) == indent and (found := _KEY.match(line)):
                names.add(found[1])
    return frozenset(names - {key.text})
