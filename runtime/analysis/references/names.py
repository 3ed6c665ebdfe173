"""Turns a place where a name stands into a typed reference: how it is used, and what owns it."""

import re
from functools import lru_cache

from docsfab.runtime.analysis.code.vocabulary import WORD, is_distinctive
from docsfab.runtime.analysis.references.command_lines import command_before, starts_command
from docsfab.runtime.analysis.references.entries import (
    DATA_LANGUAGES,
    holds_options,
    is_listed_as_a_setting,
    siblings_of,
)
from docsfab.runtime.analysis.references.model import Name, Noun, Use
from docsfab.runtime.analysis.references.page_text import PageText
from docsfab.runtime.analysis.references.spans import REACH, Span
from docsfab.runtime.system.text.patterns import lazy_pattern

_BETWEEN_WORDS = lazy_pattern(r"[\w,.]\s[\s,.;]")
_NOUNS: dict[Noun, str] = {
    "type": r"class|struct|interface|enum|trait",
    "option": r"keyword|parameter|argument|kwarg|option|setting|(?:config\w* )?key",
    "command": r"(?:sub)?command",
    "variable": r"env\w*|variable",
    "event": r"event",
    "extra": r"extra|feature",
}
_NOUN_AFTER = lazy_pattern(
    r"""[`*'"]*+ (?:"""
    + "|".join(f"(?P<{noun}>{words})" for noun, words in _NOUNS.items())
    + r")\b"
)
_NOUN_BEFORE = lazy_pattern(
    r"""(?:(?P<event>(?:\.(?:on|once)\(|^#+ Event: )[`'"]+)|(?P<type>:raises |:rtype: )"""
    r"|(?P<variable>\$\{?|env\.|export )|(?P<option>:(?:param|arg|keyword) [^:]*)"
    r"|(?P<route>\b(?:GET|POST|PUT|PATCH|DELETE) |(?:localhost|127\.0\.0\.1)(?::\d+)?)"
    r"""|(?P<extra>features\W+[\w", -]*))$"""
)
_SELF = ("self", "cls", "this", "$this")
# Matches the text before a member, reversed: `a.b(c())\n  .`.
_CHAIN = lazy_pattern(r"(?:\.\s*+(?:\)(?:[^()]|\)[^()]*+\()*+\()?[\w$]++)*+")
_MARKED = lazy_pattern(r"""[`'"]([^`'"\s][^`'"]{0,80})[`'"]|--\w[\w-]*""")
_DECLARES_FLAGS = lazy_pattern(
    r"""(?:add_argument|add_?option|add_flag|\.option)\(\s*+((?:["']-[^"'\n]*+["'][, ]*+)++)"""
)
_NO_KEYS_ARE_VARIABLES = ("ini", "toml", "cfg", "properties", "hcl", "tf", "terraform")


def name_at(span: Span) -> Name | None:
    """None for a word of running text, part of an address, or a name that the page defines."""
    text = span.text.replace("\\_", "_")
    is_ordinary = not (is_distinctive(text) or text.isupper() or text[0] in "-/")
    if is_ordinary and _is_running_text(span):
        return None
    if is_ordinary and re.match(r"/?`+ (?:directory|folder)\b", span.after):
        return None
    # A stack trace gives a file and a line: `Cart.kt:12`.
    if span.after[:1] == "." and re.match(r"\.\w{1,5}:\d", span.after):
        return None
    # In Ruby, `save!` and `valid?` are not `save` and `valid`.
    if span.in_example and span.block.name in ("ruby", "rb") and re.match(r"[!?](?!=)", span.after):
        return None
    noun = _noun_of(span)
    if (span.in_address and noun != "route") or span.block.kind == "target":
        return None
    qualifier = _qualifier_of(span)
    use = _use_of(span, qualifier)
    return None if _is_the_pages_own(span, use, qualifier) else describe(span, use, noun, qualifier)


def describe(span: Span, use: Use = "word", noun: Noun = "", qualifier: str = "") -> Name:
    """Whatever stands there, even a word of running text."""
    bindings, sentence = span.source.bindings, span.sentence
    roots = _roots_of(span, qualifier) if use not in ("word", "key", "string") else ()
    imports = [bindings.source_of(root.partition(".")[0], span.start) for root in roots]
    if use == "import" or (use == "cross-reference" and _is_absolute(span, qualifier)):
        imports = [qualifier]
    callee = span.callee if use != "call" and not span.in_code_comment else None
    return Name(
        name=span.text.replace("\\_", "_"),
        place=span.place,
        qualified_place=_with_qualifier(span, qualifier).place,
        use=use,
        noun=noun,
        in_example=span.in_example,
        in_data=span.in_example and span.block.name in DATA_LANGUAGES,
        is_entry=span.is_entry,
        qualifier=qualifier,
        namespace=_namespace_of(span, use, qualifier),
        imports=tuple(filter(None, imports)),
        roots=roots,
        maker=bindings.expand(roots[1], span.start) if roots[1:] else "",
        holders=_holders_of(span, use, qualifier),
        callee=describe(callee, "call", "", _qualifier_of(callee)) if callee else None,
        command=command_before(span),
        starts_command=starts_command(span),
        topics=span.topics,
        siblings=siblings_of(span),
        words=frozenset([*WORD.findall(sentence), *re.findall(r"\b\w++(?:-\w+)+", sentence)]),
        marked_words=frozenset(
            word
            for found in _MARKED.finditer(sentence)
            for word in (found[1] or found[0], *WORD.findall(found[0]))
        ),
    )


def _is_running_text(span: Span) -> bool:
    """Between two words of a line with no code. A quick test, which may miss some that are."""
    text = span.source.text
    around = text[span.start - 2 : span.start] + text[span.end : span.end + 1]
    if not _BETWEEN_WORDS.fullmatch(around) or _NOUN_AFTER.match(text, span.end):
        return False
    is_plain = span.block.kind == "paragraph" and not span.is_code
    return is_plain and not command_before(span) and "`" not in span.before + span.after


def _qualifier_of(span: Span) -> str:
    if written := span.written_qualifier:
        return ".".join(re.findall(r"[\w$]+", re.sub(r"\([^()]*\)", "", written)))
    snippet = span.source.snippet_at(span.block, span.inline)
    return span.source.bindings.listed_from(snippet, span.start) if snippet else ""


def _with_qualifier(span: Span, qualifier: str) -> Span:
    lead = span.written_qualifier
    is_alone = re.fullmatch(r"(?: as \w+)?(?:\s*|\s+#.*|`.*)", span.after)
    if qualifier and is_alone and span.before.endswith(f"from {qualifier} import "):
        lead = f"{qualifier} import "
    return Span(span.source, span.start - len(lead), span.end)


def _use_of(span: Span, qualifier: str) -> Use:
    before, after = span.before, span.after
    if span.is_cross_reference:
        return "cross-reference"
    if not span.is_code or span.in_code_comment:
        is_call = after.startswith("()") or (after[:1] == "(" and span.is_entry)
        if span.written_qualifier and after[:1] == '"':
            return "string"
        return "call" if is_call else "code" if span.written_qualifier else "word"
    if qualifier and not span.written_qualifier:
        return "import"
    if re.search(r"(?:\bfrom|\bimport|-m) +[\w.]*$", before[-120:]):
        return "module"
    if _is_printed(span):
        return "output"
    if after[:1] == "(":
        is_method = before.endswith("def ") and (after[1:5] == "self" or span.enclosing_lines)
        return "override" if is_method else "call"
    if re.match(r"""["']?\??(?::(?!:)| *=(?![=>]))""", after):
        return "key"
    if before[-1:] in ("'", '"') and after[:1] == before[-1:]:
        return "string"
    # "Traceback (most recent call last)" is a sentence, unlike `Cart mine = ...`.
    if span.text.istitle() and re.match(r" (?!\w+(?: =|;|\) \{))\(?[a-z]", after):
        return "word"
    return "span" if span.fills_its_span else "code"


def _noun_of(span: Span) -> Noun:
    after = _NOUN_AFTER.match(span.after)
    is_marked = span.after[:1] != " "
    # "A strict option" names none, but "the Cart class" and "the sync command" do.
    if after and not span.in_example and (is_marked or after.lastgroup != "option"):
        is_plain_command = after["command"] and not is_marked
        if not is_plain_command or span.before.lower().endswith("the "):
            return next(noun for noun in _NOUNS if after[noun])
    if before := _NOUN_BEFORE.search(span.before[-80:]):
        return next(noun for noun in (*_NOUNS, "route") if noun == before.lastgroup)
    # `app.config.js` is a file.
    holder = re.findall(r"^(?:this\.|self\.)?(\w+)\W+$", span.written_qualifier)
    is_given = span.fills_its_span and re.match(r"(?:=|: )[^`]*`", span.after)
    is_section = span.in_example and span.before.strip() == "[" and span.after.strip() == "]"
    if is_given or is_section or any(map(holds_options, holder)) or is_listed_as_a_setting(span):
        return "option"
    return "command" if _is_listed_as_a_command(span) else ""


def _is_listed_as_a_command(span: Span) -> bool:
    is_in_help = span.in_example and span.before.isspace() and span.after[:2] == "  "
    if not (is_in_help or (span.is_entry and span.after.strip("`*_ ")[:1] in "|:-")):
        return False
    if re.search(r"(?i)commands\b|\bcli\b" + is_in_help * "|usage", " ".join(span.topics[:2])):
        return True
    section = " ".join(span.source.lines[span.line - 1 : span.entry_end][:12])
    before_the_noun = re.split(r" (?:sub)?command", section)[:-1]
    return any(text.rstrip("`").endswith(span.text) for text in before_the_noun)


def _is_printed(span: Span) -> bool:
    if not span.in_example or span.before.lstrip().startswith((">>>", "...")):
        return False
    above = span.source.text[
        max(span.source.extent_of(span.block)[0], span.start - 2_000) : span.start
    ]
    return ">>> " in above.rpartition("\n\n")[2]


def _is_the_pages_own(span: Span, use: Use, qualifier: str) -> bool:
    """A function, class or flag that an example defines, or a variable of its example."""
    if span.text[0] == "-" and span.text in _flags_declared_in(span.source):
        return True
    if qualifier or span.is_entry or use in ("override", "cross-reference"):
        return False
    if span.text in span.source.bindings.defined and use != "key":
        # A reference page may print a declaration under a heading that names it.
        title = span.block.heading.title if span.block.heading else ""
        return span.text not in title or bool(re.search(r"(?i)\b(?:custom|your|own)\b", title))
    is_imported = span.source.bindings.source_of(span.text, span.start)
    if not span.in_example or span.text.isupper() or span.callee or is_imported:
        return False
    in_a_class = "".join(span.enclosing_lines[:1]).startswith("class ")
    if in_a_class or span.block.name in _NO_KEYS_ARE_VARIABLES:
        return False
    first, last = span.source.extent_of(span.block)
    nearby = span.source.text[max(first, span.start - 2_000) : min(last, span.end + 9)]
    assigned = r"(?m)^[\s>.]*+(?:(?:const|let|var|val) +)?([\w$]++) *:?=(?!=)"
    return span.text in re.findall(assigned, nearby)


@lru_cache(maxsize=64)
def _flags_declared_in(source: PageText) -> frozenset[str]:
    spellings = " ".join(_DECLARES_FLAGS.findall(source.text))
    return frozenset(re.findall(r"(?<![\w-])--?\w[\w-]*", spellings))


def _is_absolute(span: Span, qualifier: str) -> bool:
    is_relative = span.before.removesuffix(span.written_qualifier).endswith(".")
    return "." in qualifier and qualifier[0].islower() and not is_relative


def _namespace_of(span: Span, use: Use, qualifier: str) -> str:
    bindings = span.source.bindings
    if span.written_qualifier:
        return bindings.expand(qualifier, span.start)
    if use == "cross-reference":
        # Sphinx looks further afield for a role, but not for a directive.
        block = span.block
        is_member = span.line > block.line or any("class" in each.name for each in block.ancestors)
        return "" if span.inline or is_member or "module" in block.name else block.module
    # `.name` is a member or a file, whatever an example imports.
    if qualifier or use not in ("call", "code", "span") or span.before.endswith("."):
        return qualifier
    return bindings.source_of(span.text, span.start).removesuffix(f".{span.text}")


def _roots_of(span: Span, qualifier: str) -> tuple[str, ...]:
    first = max(span.source.extent_of(span.block)[0], span.start - REACH)
    chain = _CHAIN.match(span.source.text[first : span.start][::-1])
    written = chain[0][::-1] if chain and span.before.endswith(".") else ""
    root = re.match(r"[\w$]*", written or qualifier or span.text)
    if root is None or not (qualifier or span.in_example):
        return (span.text,)
    return (root[0], *span.source.bindings.origins(root[0], span.start))


def _holders_of(span: Span, use: Use, qualifier: str) -> tuple[str, ...]:
    if use == "cross-reference" and span.before.lstrip().startswith(":members:"):
        return (span.block.title.rpartition(".")[2],)
    holder = qualifier.rpartition(".")[2] if span.written_qualifier else ""
    parent = span.block.parent
    if not holder and span.is_entry and span.block.kind == "directive" and parent:
        is_in_a_class = parent.kind == "directive" and parent.name.endswith("class")
        return (parent.title.partition("(")[0].rpartition(".")[2],) if is_in_a_class else ()
    if not holder and (tag := re.search(r"<([A-Z]\w*) (?:[^<>]* )?$", span.before)):
        return (f"{tag[1]}Props",)
    if not holder and (extra := re.search(r"([\w.-]+)\[[\w, -]*$", span.before[-120:])):
        return (extra[1],)
    if holder in _SELF or (not holder and use in ("key", "override")):
        holder = _enclosing_name(span, is_member=bool(holder))
    bindings = span.source.bindings
    makers = bindings.origins(holder, span.start)
    types = [re.sub(r"\.(new|builder|default)$", "", each).rpartition(".")[2] for each in makers]
    # An example's `class BookForm(Page)` is a `Page`, whatever its name suggests.
    is_subclass = makers and holder in bindings.defined
    return tuple(types if is_subclass or not holder else (holder, *types))


def _enclosing_name(span: Span, *, is_member: bool) -> str:
    """The class, the literal's type, the parent key or the section around it."""
    if not is_member and (inline := re.search(r"""([\w-]+)["']?: \{[^{}]*$""", span.before[-200:])):
        return inline[1]
    for line in span.enclosing_lines[: None if is_member else 1]:
        if header := re.search(r"\b(?:class|interface) (\w+)", line):
            return header[1]
        parent = re.match(
            r"""\[.*?([\w-]+)\]|[\s"'-]*([\w-]+)["']?\s*:|.*\b([A-Z]\w+) ?\{$""", line
        )
        if parent and not is_member:
            return parent[parent.lastindex or 0]
    return ""
