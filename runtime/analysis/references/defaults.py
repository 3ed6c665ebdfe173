"""Finds where a page states a default or a constant's value, and whose it is."""

import re
from collections.abc import Iterable, Iterator

from docsfab.runtime.analysis.code.values import Value
from docsfab.runtime.analysis.pages.blocks import Block
from docsfab.runtime.analysis.references.default_subjects import (
    LINES_OF_AN_ENTRY,
    entry_names,
    names_of,
    subjects_in_example,
    subjects_in_prose,
)
from docsfab.runtime.analysis.references.model import Name, StatedDefault
from docsfab.runtime.analysis.references.page_text import PageText
from docsfab.runtime.analysis.references.reliance import rests_on_value
from docsfab.runtime.analysis.references.spans import REACH, Span, find_spans
from docsfab.runtime.analysis.references.written_values import (
    WrittenValue,
    value_of,
    without_unit,
    written_values,
)
from docsfab.runtime.system.text.patterns import lazy_pattern

CUE = lazy_pattern(
    r"(?i)(?<![\w.-])(?:defaults?(?![\w(-])|if (?:not |un)(?:set|given|specified)|omitted"
    r"|falls? back|(?<=` )is not (?:set|given|specified|passed)|without(?= `+-)"
    r"|unless (?:you )?(?:set|give|pass|specify|override|change)"
    r"|défaut|standard(?:wert|mäßig)|padrão|defecto|predeterminad)"
    r"|默认|預設|デフォルト|既定|기본|умолчани"
)
# Between a cue and its value, once names are taken out.
_PLAIN_GAP = lazy_pattern(r"(?i)(?:[\s*_:=`>]|\b(?:value|is|to|of|for|the|option|flag)\b)*+")
# These turn the sentence to some other value.
_TURN = lazy_pattern(
    r"(?i)[;|)]|(?<!is )\bset\b|\b(?:setting|pass|passing|if|when|unless|use|but|or)\b"
)
_BEFORE_A_TRAILING_CUE = lazy_pattern(
    r"(?i)(?: ?\w+){0,2}?[ ,(*_-]+(?:by|is the|which is the|as the|the|par|por|\()? ?"
)
_AFTER_A_TRAILING_CUE = lazy_pattern(r"[*_ ]*(?:[).,;:|]|$|value\b|and\b|it\b)")
_NAMES_A_SUBJECT = lazy_pattern(r"(?: \w+)?(?: (?:is|are|to|will|has|uses)\b|[,:=] )")
_ENDS_PLAINLY = lazy_pattern(r"""(?:[\s`*_'")\].]|</code>|<br ?/?>)*+(?:$|\||\n)""")
# What may follow a value that is the whole default: what it counts, a gloss, or another clause.
_CONDITION = (
    r"\b(?:on|in|for|if|when|with|without|unless|except|otherwise|or|times|of|x|per|plus|since"
    r"|until|before|from|as|but|only|under)\b"
)
_COUNTED = lazy_pattern(rf"""^[`*_]* (?!{_CONDITION})[a-z]+""")
_ENDS_WITH_A_REMARK = lazy_pattern(
    rf"""(?i)[`'"*_]*(?:\s\((?![^()]*{_CONDITION})[^():`]*\))?[*_]*"""
    r"(?:[.)\];]|,? which|, (?:so|meaning|set|i\.e\.)"
    r"|,? (?:and|but)(?: this| it)? (?:can|may|must) be"
    r"|\\?\s*$|\\\n| \|)"
)
_SWITCH = lazy_pattern(
    r"(?i)\b(?P<true>(?<!not )(?:enabled|on|active) by default"
    r"|by default,? (?:[\w`-]+ ){0,4}is enabled)"
    r"|\b(?P<false>(?:disabled|off|not enabled) by default|opt-in\b|must be (?:turned on|enabled)"
    r"|by default,? (?:[\w`-]+ ){0,4}is (?:disabled|off)\b)"
)
_CONSTANT = lazy_pattern(r"`((?:\w+\.)*[A-Z][A-Z\d_]{3,})`")
_ASSIGNMENT = lazy_pattern(
    r"""(?<![\w.-])["']?([A-Za-z_][\w-]*+)["']?(?::\s*[\w.\[\] |]+?(?= ?=))?\s*[=:]\s*"""
    r"""("[^"\n]*"|'[^'\n]*'|[\[(][^()\[\]\n]*[\])]|[\w.-]+)(?=[,;)\]\[]|\s*(?:$|#|//))""",
    re.MULTILINE,
)
_INTRODUCES_DEFAULTS = lazy_pattern(r"(?i)\bdefaults\b(?! to\b)|\bdefault (?:conf|sett|opt|val)")
_LONGEST_GAP = 110
_REACH_OF_AN_ENTRY = 3_000


def stated_defaults(source: PageText, block: Block) -> list[StatedDefault]:
    found: dict[tuple[int, int], StatedDefault] = {}
    for statement in (*_by_layout(source, block), *_by_wording(source, block)):
        place = statement.place.line, statement.place.column
        # "If unset, it defaults to 4" has two cues, and the second leaves no doubt.
        if statement.is_explicit and place in found and found[place].subjects == statement.subjects:
            found[place] = found[place]._replace(is_explicit=True)
        found.setdefault(place, statement)
    return list(found.values())


def may_state_a_default(source: PageText, block: Block) -> bool:
    """In so many words. A look at the bare text spares most blocks a parse."""
    if block.kind == "row":
        is_a_list_table = block.parent is not None and block.parent.name == "list-table"
        if is_a_list_table or "efault" in source.table_header(block.line):
            return True
    is_a_signature = block.kind == "directive" and "=" in source.lines[block.line - 1]
    return is_a_signature or "efault" in source.page.text_of(block)


def blocks_about(name: Span, value: Value | None) -> list[Block]:
    """Those that could give this value to the name. A look at the bare text spares most a parse."""
    nearby = name.source.text[max(0, name.start - REACH) : name.end + _REACH_OF_AN_ENTRY].lower()
    cues = ("default", "opt-in", "must be") if value and value.kind == "truth" else ()
    if value and value.kind in ("number", "text", "truth", "name"):
        written = value.text.lower().removesuffix(".0")
        nearby = nearby.replace(",", "").replace("_", "") if value.kind == "number" else nearby
        if not any(each in nearby for each in (written, *cues)):
            return []
    last = name.entry_end if name.is_entry else name.block.end_line
    below = name.source.blocks_between(name.block.line, min(last, name.line + LINES_OF_AN_ENTRY))
    return [name.block, *below]


def _by_layout(source: PageText, block: Block) -> Iterable[StatedDefault]:
    if block.kind == "row" and block.parent and block.parent.name == "list-table":
        return _in_list_table(source, block, block.parent)
    if block.kind == "row":
        return _in_default_column(source, block)
    if block.kind == "example":
        return _in_listing(source, block)
    return _in_signature(source, block) if "=" in source.lines[block.line - 1] else ()


def _by_wording(source: PageText, block: Block) -> Iterator[StatedDefault]:
    extent = source.extent_of(block)
    if block.kind not in ("example", "directive") and not block.is_prose:
        return
    for cue in find_spans(source, CUE, *extent):
        if not cue.inline:
            yield from _before_cue(cue) or _after_cue(cue)
    for found in _SWITCH.finditer(source.text, *extent) if block.is_prose else ():
        span = Span(source, *found.span())
        subjects, _ = subjects_in_prose(span, span.end, span.end)
        yield StatedDefault(span.place, Value("truth", found.lastgroup or ""), subjects)
    for constant in find_spans(source, _CONSTANT, *extent) if block.is_prose else ():
        values = list(written_values(source, *constant.sentence_extent))
        others = [each for each in values if each.span != constant]
        is_plain = not _TURN.search(constant.sentence.replace(")", ""))
        if len(others) == 1 and is_plain and not others[0].as_name:
            named = names_of(each.as_name for each in values if each.span == constant)
            yield from _statement(others[0], named, stands_alone=True)


def _before_cue(cue: Span) -> list[StatedDefault]:
    """As in "`json` (default)" and "it is 80 unless you set it"."""
    is_trailing = cue.text.lower().startswith("unless") or (
        cue.text[0] in "Dd" and _AFTER_A_TRAILING_CUE.match(cue.after)
    )
    is_labelled = re.match(r"[*_ ]*:", cue.after) or cue.in_example
    values = list(written_values(cue.source, cue.sentence_extent[0], cue.start))
    if not (is_trailing and values) or is_labelled or values[-1].span.is_entry:
        return []
    gap = cue.source.text[values[-1].outer.end : cue.start]
    if not _BEFORE_A_TRAILING_CUE.fullmatch(gap) or cue.after.startswith(" value"):
        return []
    at = values[-1].outer.start
    subjects, words = subjects_in_prose(Span(cue.source, at, at), at, at)
    # In "`a` (default) or `b`" it is the mark that must move.
    is_alone = "(" not in gap and re.fullmatch(r"(?: it)?\.?\s*", cue.sentence_after) is not None
    return list(_statement(values[-1], subjects, words, stands_alone=is_alone))


def _after_cue(cue: Span) -> Iterator[StatedDefault]:
    source, end = cue.source, cue.sentence_extent[1]
    if re.fullmatch(r"[\s*_:]*(?:value|is|to)?[\s*_:]*", cue.sentence_after) and not cue.in_example:
        yield from _in_next_block(cue)
    gap, position = "", cue.end
    for written in written_values(source, cue.end, end):
        gap += source.text[position : written.outer.start]
        position = written.outer.end
        is_subject = _NAMES_A_SUBJECT.match(source.text, position) and not re.search(
            r"\b(?:is|to)\W*$|:", gap
        )
        if written.as_name and (is_subject or written.span.text.startswith("--")):
            continue
        is_plain = _PLAIN_GAP.fullmatch(gap) is not None
        # "Python 3" and "version 2" are names of things.
        if not is_plain and re.search(r"(?:\b[A-Z][\w.]*|version) $", gap):
            continue
        if len(gap) > _LONGEST_GAP or _TURN.search(gap):
            return
        if cue.in_example:
            subjects, words = subjects_in_example(cue), frozenset[str]()
        else:
            subjects, words = subjects_in_prose(cue, cue.end, written.outer.start)
        rest = without_unit(source.text[written.span.end : end])
        is_whole = _ENDS_PLAINLY.match(re.sub(r"""^[`'"]* (?:bytes|is used)\b""", "", rest))
        # "Defaults to 4 on Linux" and "to 4 times the number of cores" give only a part of it.
        ends = rest, _COUNTED.sub("", rest) if written.value.kind == "number" else rest
        is_unconditional = is_whole or any(map(_ENDS_WITH_A_REMARK.match, ends))
        is_explicit = is_plain and is_unconditional and cue.text.lower().startswith("default")
        is_explicit = is_explicit and not re.search(r"\b(?:will|would)\s+$", cue.sentence_before)
        yield from _statement(
            written, subjects, words, is_explicit=bool(is_explicit), stands_alone=bool(is_whole)
        )
        return


def _in_next_block(cue: Span) -> Iterator[StatedDefault]:
    """Under a term or a line that only says "Default"."""
    source = cue.source
    for block in source.blocks_between(cue.block.end_line, cue.block.end_line + 3)[:1]:
        body = re.compile(r"(?:\s*```.*\n)?[\s:`]*+(.*?)[\s`]*\Z", re.DOTALL)
        inner = re.compile(r"\s*```.*\n").match(source.text, *source.extent_of(block))
        start = inner.end() if inner else source.extent_of(block)[0]
        found = body.match(source.text, start, source.extent_of(block)[1])
        if found and found[1] and block.kind in ("example", "paragraph"):
            span = Span(source, *found.span(1))
            subjects, _ = subjects_in_prose(cue, cue.end, cue.end)
            yield from _statement(value_of(span, span), subjects, stands_alone="\n" not in found[1])


def _in_default_column(source: PageText, row: Block) -> Iterator[StatedDefault]:
    header, line = source.table_header(row.line), source.lines[row.line - 1]
    cue = CUE.search(header) or re.search(r"(?i)(?<=\| )value(?= +\|)", header)
    if cue is None or header is line:
        return
    if "|" in header:
        cells = [found.span() for found in re.finditer(r"(?:\\\||[^|])+", line)]
        column = len(re.findall(r"(?:\\\||[^|])+", header[: cue.end()])) - 1
        extent = cells[column] if column < len(cells) else (0, 0)
    else:
        cell = re.compile(r"\S+(?: \S+)*").match(line, cue.start())
        extent = cell.span() if cell else (0, 0)
    start = source.line_starts[row.line - 1]
    is_explicit = cue[0].lower() != "value"
    yield from _in_cell(source, row, start + extent[0], start + extent[1], is_explicit)


def _in_list_table(source: PageText, row: Block, table: Block) -> Iterator[StatedDefault]:
    """Each cell is an item of its row."""
    cell = re.compile(r"(?m)^[ *]*- (.*)")
    header = source.blocks_between(table.line, row.line)[0]
    titles, cells = (find_spans(source, cell, *source.extent_of(each)) for each in (header, row))
    for title, value in zip(titles, cells, strict=False):
        if CUE.search(title.text) and row is not header:
            yield from _in_cell(source, row, value.start, value.end, True)


def _in_cell(
    source: PageText, row: Block, start: int, end: int, is_explicit: bool
) -> Iterator[StatedDefault]:
    values = list(written_values(source, start, end))
    if not values and (
        word := re.compile(r"\s*(\w[\w./-]*)\s*").fullmatch(source.text, start, end)
    ):
        values = [value_of(*(Span(source, *word.span(1)),) * 2)]
    for written in values[:1]:
        rest = source.text[start : written.outer.start] + source.text[written.span.end : end]
        is_whole = not without_unit(rest.strip()).strip(" `'\"*")
        subjects = entry_names(source, row)
        yield from _statement(
            written, subjects, is_explicit=is_whole and is_explicit, stands_alone=is_whole
        )


def _in_signature(source: PageText, block: Block) -> Iterator[StatedDefault]:
    start = source.line_starts[block.line - 1]
    for name, written in _assignments(source, start, source.line_starts[block.line] - 1):
        if name.callee and name.callee.is_entry:
            is_explicit = block.kind == "directive"
            yield from _statement(
                written, names_of([name]), is_explicit=is_explicit, stands_alone=True
            )


def _in_listing(source: PageText, block: Block) -> Iterator[StatedDefault]:
    """An example that is introduced as the defaults, or whose comments say that a value is one."""
    start, end = source.extent_of(block)
    title = source.title_of(block.parent) if block.parent else ""
    is_listing = _INTRODUCES_DEFAULTS.search(f"{source.text[max(0, start - 160) : start]} {title}")
    if is_listing or CUE.search(source.text, start, end):
        for name, written in _assignments(source, start, end):
            if is_listing or re.search(r"(?i)(?:#|//)\W*(?:the )?default\W*$", name.after):
                yield from _statement(written, names_of([name]), stands_alone=not is_listing)


def _assignments(source: PageText, start: int, end: int) -> Iterator[tuple[Span, WrittenValue]]:
    for found in _ASSIGNMENT.finditer(source.text, start, end):
        value = Span(source, *found.span(2))
        yield Span(source, *found.span(1)), value_of(value, value)


def _statement(
    written: WrittenValue,
    subjects: tuple[Name, ...],
    description: frozenset[str] = frozenset(),
    *,
    is_explicit: bool = False,
    stands_alone: bool,
) -> Iterator[StatedDefault]:
    span = written.span
    if not (subjects or description):
        return
    extent = span.sentence_extent if span.in_example else span.source.extent_of(span.block)
    nearby = max(extent[0], span.start - 600), min(extent[1], span.end + 600)
    others = (each for each in written_values(span.source, *nearby) if each.span != span)
    yield StatedDefault(
        span.place,
        written.value,
        subjects,
        description,
        is_explicit,
        stands_alone and not rests_on_value(span, written.value),
        written.outer != span,
        span.before[-1:] in ("'", '"'),
        frozenset(each.value.text.lower() for each in others),
    )
