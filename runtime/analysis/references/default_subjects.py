"""Finds whose default a page states: that of a name in the sentence, or of the entry around it."""

import re
from collections.abc import Iterable

from docsfab.runtime.analysis.code.vocabulary import is_distinctive
from docsfab.runtime.analysis.pages.blocks import Block, word_set
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.references.names import name_at
from docsfab.runtime.analysis.references.page_text import ENTRY_PREFIX, PageText
from docsfab.runtime.analysis.references.spans import REACH, Span, find_spans
from docsfab.runtime.analysis.references.written_values import written_values
from docsfab.runtime.system.text.patterns import lazy_pattern

_LONG_FLAG = lazy_pattern(r"(?<![\w-])--\w[\w-]*")
_ENTRY_NAME = lazy_pattern(
    r"(?:(?:\.\. [\w:]+::|:param(?: [^\s:]+)?) )?(?:[\w$]+\.)*([\w$](?:\\?[\w$-])*)"
)
# Between a name and the word "default" that has it as its subject.
_LEADS_TO_THE_CUE = lazy_pattern(
    r"(?i)(?:'s| option| flag| setting| argument| parameter|,? which| is| also)* ?\(?"
)
_JOINS_NAMES = lazy_pattern(r",? (?:and|or) |, | ?/ ?")
_KEY = lazy_pattern(r"""\s*(?:\w+\.)*["']?([\w-]+)["']?\??\s*[:=]""")
_LINES_OF_A_COMMENT = 6
_LONGEST_TAG = 100
_FILLER = word_set("a an by default defaults is it its of on the to value")
LINES_OF_AN_ENTRY = 40


def names_of(spans: Iterable[Span | None]) -> tuple[Name, ...]:
    return tuple(filter(None, map(name_at, filter(None, spans))))


def subjects_in_prose(cue: Span, start: int, end: int) -> tuple[tuple[Name, ...], frozenset[str]]:
    """The names, or else the words that describe one. The value comes after `start` to `end`."""
    source, text = cue.source, cue.source.text
    if between := names_of(each.as_name for each in written_values(source, start, end)):
        return between, frozenset()
    first = max(source.extent_of(cue.block)[0], cue.start - REACH)
    earlier = [each for each in written_values(source, first, cue.end) if each.as_name]
    adjacent: list[Span | None] = []
    position, joint = cue.start, _LEADS_TO_THE_CUE
    for each in reversed(earlier):
        if each.outer.end < position and not joint.fullmatch(text, each.outer.end, position):
            break
        adjacent.append(each.as_name)
        position, joint = each.outer.start, _JOINS_NAMES
    is_bracketed = cue.before.endswith("(")
    entry = _entry_around(source, cue.block)
    if adjacent and not (is_bracketed and entry):
        return names_of(adjacent), frozenset()
    # A heading of one plain word may as well be a title.
    is_certain = any(each.use != "word" or each.noun or is_distinctive(each.name) for each in entry)
    if earlier and not is_certain:
        in_sentence = [each for each in earlier if each.outer.start >= cue.sentence_extent[0]]
        return names_of([(in_sentence[-1:] or earlier)[0].as_name]), frozenset()
    if is_certain:
        return entry, frozenset()
    # The sentence's subject counts too: "Tomcat's default port" is somebody else's.
    lead = re.findall(r"\w+", cue.sentence_before)
    names = [word for word in lead if not word.islower()]
    described = re.findall(r"\w+", text[start:end]) or lead[-2:]
    qualifiers = lead[-1:] if start < end else []
    return entry, frozenset(map(str.lower, (*names, *qualifiers, *described))) - _FILLER


def subjects_in_example(cue: Span) -> tuple[Name, ...]:
    """The flag of a help text, which may run on over deeper lines, or the key of a comment."""
    source = cue.source
    if re.match(r"\s*(?:#|//)", cue.before):
        return _key_below(cue)
    for line in range(cue.line, max(cue.block.line, cue.line - LINES_OF_AN_ENTRY) - 1, -1):
        start, text = source.line_starts[line - 1], source.lines[line - 1]
        if flags := re.match(r"\s*(?:-\w\b[^-]{0,20})?\[?--\S+(?:[, /]+--\S+)*", text):
            return names_of(find_spans(source, _LONG_FLAG, start, start + flags.end()))
        if line == cue.line and (key := _KEY.match(cue.before)):
            return names_of([Span(source, start + key.start(1), start + key.end(1))])
        # A flag with only a short form, or an argument, starts another entry.
        if not re.match(r"\s{6}|$", text) or re.match(r"\s*(?:-\w\b|[<\[][A-Z_]+[>\]])", text):
            break
    return ()


def _key_below(comment: Span) -> tuple[Name, ...]:
    """The one that the lines of a comment stand right above."""
    source = comment.source
    for line in range(
        comment.line, min(comment.block.end_line, comment.line + _LINES_OF_A_COMMENT)
    ):
        start, text = source.line_starts[line], source.lines[line]
        if key := _KEY.match(text):
            return names_of([Span(source, start + key.start(1), start + key.end(1))])
        # The key itself may be commented out, and then the next one is another's.
        if not re.match(r"\s*(?:#|//)", text) or _KEY.match(text.lstrip(" \t#/")):
            break
    return ()


def entry_names(source: PageText, block: Block) -> tuple[Name, ...]:
    """What this heading, item, row, term or directive is about, if that is a name."""
    start, line = source.line_starts[block.line - 1], source.lines[block.line - 1]
    flags = list(find_spans(source, _LONG_FLAG, start, start + min(len(line), 80)))
    if flags and flags[0].is_entry:
        return names_of(flags[:1])
    prefix = None if re.match(r"\s*(?:\.\. |:param )", line) else ENTRY_PREFIX.match(line)
    found = _ENTRY_NAME.search(line, prefix.end() if prefix else 0)
    span = Span(source, start + found.start(1), start + found.end(1)) if found else None
    if span is None or not span.is_entry or span.text.lower() in ("default", "type"):
        return ()
    is_alone = re.match(r"[`*_\]]|\s*(?:$|[|:(])", span.after)
    return names_of([span]) if is_alone or is_distinctive(span.text) else ()


def _entry_around(source: PageText, block: Block) -> tuple[Name, ...]:
    if source.page.markup == "man" and (flags := _flags_of_man_entry(source, block)):
        return flags
    for each in (block, *block.ancestors):
        if each.kind != "paragraph" and (names := entry_names(source, each)):
            return names
        if each.kind == "heading":
            break
        # A label or a short paragraph may stand for a heading.
        for above in reversed(source.blocks_between(each.line - LINES_OF_AN_ENTRY, each.line)):
            if above.kind == "heading":
                break
            if source.is_label(above) and (names := entry_names(source, above)):
                return names
    return ()


def _flags_of_man_entry(source: PageText, block: Block) -> tuple[Name, ...]:
    """Its tag is a term, or the paragraph before it. Either has the flag on a line of its own."""
    is_tagged = block.parent is not None and block.parent.kind == "term"
    earlier = source.blocks_between(block.line - LINES_OF_AN_ENTRY, block.line - 1)[-1:]
    for tag in filter(None, [block.parent] if is_tagged else earlier):
        start, end = source.extent_of(tag)
        is_a_tag = re.match(r"""[\s"]*-""", source.text[start:end]) and end - start < _LONGEST_TAG
        if is_a_tag:
            return names_of(find_spans(source, _LONG_FLAG, start, end))[:1]
    return ()
