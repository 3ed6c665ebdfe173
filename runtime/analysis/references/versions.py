"""Finds the versions that a page gives for a name: after it, listed below it, or in its column."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.references.model import Name, StatedVersion, Version
from docsfab.runtime.analysis.references.names import describe
from docsfab.runtime.analysis.references.page_text import PageText
from docsfab.runtime.analysis.references.spans import Span, find_spans
from docsfab.runtime.system.text.patterns import lazy_pattern

_NUMBER = lazy_pattern(r"\d+(?:\.(?:\d+|[xX]))*")
_LEADS_TO_VERSIONS = lazy_pattern(
    r"(?i)(?:\.js)?(?:\]\([^)]*\)|<http[^>]*>|"
    r"[^\w,.;<!/-]|_|\b(?:versions?|is|are|at least|from|LTS|supported|required)\b"
    r"|\bv(?=\d))*+(?=\d)"
)
_RUN_OF_VERSIONS = lazy_pattern(
    rf"(?:v?{_NUMBER.pattern}|[\s`*+,/>=\u2013-]|\b(?:and|or|to|through|Python|Node)\b)*+"
)
_ONLY_VERSIONS = lazy_pattern(rf"(?=.*\d){_RUN_OF_VERSIONS.pattern}(?:\.|\(.*\))?\s*")
_AT_A_DISTANCE = lazy_pattern(r"(?:\d \(|\b(?:on|(?:[a-z]s|,) versions?) )(\d\.\d+)(?![\w.]\d)")
_UPPER_BOUND = lazy_pattern(r" (?:versions? )?(?:< ?|older than |below )v?(\d[\d.]*)")
_SUPPORT = lazy_pattern(
    r"(?i)requir|support|compatib|\b(?:runs|works?) (?:on|with|under|in)"
    r"|\btested\b|\bwe test|\bneeds?\b|minimum|at least|prerequisite|must have|install|\bmsrv"
)
_REQUIRER = lazy_pattern(
    r"(?i)[\W_]*+(?:note that |currently,? )?(?P<who>(?:[\w.-]++\W++){0,3}?)"
    r"(?:is [^.]{1,60} and )?(?:currently |officially |now )?"
    r"(?:requires|needs|supports?|(?:runs|works) (?:on|with)|is (?:compatible|tested) (?:with|on))"
    r"[\s:]+(?:at least |an? )?\W*$"
)
_OPEN_ENDED = lazy_pattern(
    r"(?i)\d\W{0,2}\+|>=|≥|at least|minimum"
    r"|\b(?:or|and)[\s-]+(?:later|newer|higher|above|up|greater|better)"
)
_ASIDE = lazy_pattern(
    r"(?i)\b(?:since|added|introduced|if you|when \w+ing|only (?:available|on)"
    r"|last (?:version|release))\b|(?<!support) for $"
)
_BEGAN = lazy_pattern(
    r"(?i)\b(?:since|added|introduc|new in|available|start|began|as of|w(?:as|ere)\b|fixed|ported)"
)
_SAYS_IT_IS_DROPPED = lazy_pattern(
    r"(?i)\bdrop|\bnot (?:be )?support|\bunsupported|\b(?:older|earlier|last|legacy)\b|end.of.life"
)
# Each group is a version. A path that runs on, as in a traceback, or a file's name is no command.
_PYTHON_IN_COMMANDS = lazy_pattern(
    r"\b[Pp]y(?:thon)?([23]\.\d+)(?![\d/]|\.\w|-[\w-]+\.[a-z])"
    r"|(?:(?:conda|mamba) .*python=|(?:FROM|image:) python:|pyenv install "
    r"|badge/[Pp]ython-)([23]\.\d+)"
    r"|(?:\btox .*-e|\binstall )[\w ,-]*?(?<![A-Za-z]{2})py(2[67]|3\d\d?)\b"
    r"|(?<![\w/-])python(2) [\w-]"
)
_LOOKS_BACK = lazy_pattern(
    r"(?i)\b(?:since|added|introduced|as of|starting|from|before|after|in|requires?|needs?)"
    r"\b[^.]{0,24}$"
)
_CALLS_IT_CURRENT = lazy_pattern(
    r"(?i)(?:main|master)\W+branch|\bthis (?:page|readme|documentation)\b"
    r"|\b(?:(?:current|latest) (?:stable |major )?(?:release|version)(?: is)?|up.to.date with)\W*$"
)
_RELEASE = lazy_pattern(
    r"(?:\^|~> ?)\d|\b(?:use|pin|install) \S+ \W*[<~^] ?v?\d"
    r"|^\W*(?:\w+ )?`?v?\d+\.[\dx]+`? (?:works|supports|requires)"
    r"|^\W*v?\d+\.[\w.]+[^|\n]{0,30}\|"
)
_LONGEST_LIST = 60
_REACH_OF_A_NAME = 200


def version_of(text: str) -> Version:
    return tuple(int(part[:9]) for part in re.findall(r"\d+", text)[:3])


def stated_versions(span: Span) -> Iterator[StatedVersion]:
    """Those of the runtime or library that the span names."""
    if not re.search(r"\d", span.source.text[span.end : span.end + _REACH_OF_A_NAME]):
        return
    if span.in_address or (span.in_example and not span.in_code_comment):
        return
    subject, sentence, lead = describe(span), span.sentence, span.sentence_before
    bound = _UPPER_BOUND.match(span.after)
    if bound and not re.search(r"(?i)\bdrop|support|\blast\b|\bpin\b", sentence):
        yield StatedVersion(span.place, version_of(bound[1]), "below", None, subject)
    if _SAYS_IT_IS_DROPPED.search(sentence):
        return
    listed, requirer = _after(span), _requirer(span)
    is_aside, is_open_ended = _ASIDE.search(lead), _OPEN_ENDED.search(sentence)
    is_a_case = re.search(r"(?i)\b(?:on|in|under|for|with|using|from) \W*$", lead)
    is_support = not (is_aside or span.in_example) and bool(
        _SUPPORT.search(sentence) if is_a_case else _speaks_of_support(span)
    )
    distant = find_spans(span.source, _AT_A_DISTANCE, *span.sentence_extent) if is_support else ()
    numbers = listed if any("." in each.text for each in listed) else [*listed, *distant]
    names_a_release = _RELEASE.search(sentence) is not None
    for number in numbers:
        version = version_of(number.text)
        found = StatedVersion(number.place, version, "remark", requirer, subject, names_a_release)
        if is_open_ended and not is_aside and (is_support or not is_a_case or "using" in lead):
            yield found._replace(role="minimum" if len(numbers) == 1 else "supported")
        elif is_support:
            yield found._replace(
                role="newest" if numbers[1:] and number is numbers[-1] else "supported"
            )
        elif is_a_case and not (is_open_ended or _BEGAN.search(sentence) or found.version[2:]):
            yield found._replace(role="case")
        elif (is_a_case or span.block.kind == "paragraph") and "since" not in span.before:
            yield found
    if is_support and not listed:
        for number in _below(span):
            yield StatedVersion(number.place, version_of(number.text), "supported", (), subject)


def python_versions_in_commands(source: PageText) -> Iterator[StatedVersion]:
    """Such as `python3.9`, `tox -e py39` and the tag of an image."""
    lines = {span.line for span in find_spans(source, re.compile(r"y(?:thon)?[-:=]?[23]|yenv ins"))}
    for line in sorted(lines):
        start = source.line_starts[line - 1]
        end = min(source.line_starts[line] - 1, start + 1_000)
        for span in find_spans(source, _PYTHON_IN_COMMANDS, start, end):
            is_shown = span.is_code or "badge/" in span.before or span.after[:1] == "+"
            if is_shown or re.search(r"(?i)requir|support|\bneed", span.before):
                version = version_of(f"{span.text[0]}.{span.text[1:]}")
                found = StatedVersion(span.place, version, "case", None, describe(span))
                yield found._replace(role="supported") if "badge/" in span.before else found


def pinned_package(version: Span) -> Name | None:
    """The name before a version that a page pins or calls current; it may be the word "version"."""
    before = version.before[-80:]
    if re.match(r"\w|\.\d|-[a-z]+\.?\d", version.after):
        return None
    if not re.fullmatch(r"\d+\.\d.*", version.text):
        return describe(version) if _CALLS_IT_CURRENT.search(version.before) else None
    if _OPEN_ENDED.search(before[-3:] + version.text + version.after[:12]):
        return None
    if re.search(rf"(?i)(?:at least|minimum)\D{{0,24}}{re.escape(version.text)}", version.sentence):
        return None
    label = re.search(r"\b(\w[\w.-]{0,80}?)(?: is)?(?:[ @=:\"*`>-]{1,5}|/(?=v))v?$", before)
    if label is None or _LOOKS_BACK.search(before):
        return None
    start = version.start - len(before)
    return describe(Span(version.source, start + label.start(1), start + label.end(1)))


def _speaks_of_support(span: Span) -> bool:
    above = span.source.text[max(0, span.start - 120) : span.start]
    is_listed = span.block.kind != "paragraph" or len(span.sentence) < 40
    context = f"{above} {' '.join(span.topics[:1])}" if is_listed else ""
    return _SUPPORT.search(f"{span.sentence} {context}") is not None


def _requirer(span: Span) -> tuple[str, ...] | None:
    lead = re.sub(r"\]\([^()]*\)", "", span.sentence_before)
    if found := _REQUIRER.match(lead):
        return tuple(re.findall(r"\w[\w.-]*", found["who"].lower()))
    is_first = not re.search(r"\w", lead)
    title = "".join(span.topics[:1])
    is_a_requirement = re.fullmatch(r"(?i)\W*(?:\w+ )?(?:requirements|prerequisites)\W*", title)
    return () if is_first and (is_a_requirement or span.block.kind == "item") else None


def _after(name: Span) -> list[Span]:
    text = name.source.text
    end = min(name.end + _REACH_OF_A_NAME, name.source.extent_of(name.block)[1])
    lead = _LEADS_TO_VERSIONS.match(text, name.end, end)
    run = _RUN_OF_VERSIONS.match(text, lead.end(), end) if lead else None
    return list(find_spans(name.source, _NUMBER, *run.span())) if run else []


def _below(name: Span) -> Iterator[Span]:
    """Those of each line that has nothing else, under a heading, lead-in or column of this name."""
    block, source, around = name.block, name.source, name.before + name.after
    if re.search(r"\w", around) and not re.search(r"(?i)version|support|tested|\|", around):
        return
    if block.kind not in ("row", "heading", "item") and ":" not in name.after[-2:]:
        return
    for other in source.blocks_between(name.line, name.line + _LONGEST_LIST):
        start, line = source.line_starts[other.line - 1], source.lines[other.line - 1]
        if block.kind == "row":
            cells, column = line.split("|"), name.before.count("|")
            # A table whose rows start with a version records the project's earlier releases.
            is_a_record = re.search(r"\w.*(?:\||  )", name.before) and re.match(r"\W*v?\d", line)
            if other.kind != "row" or not source.lines[other.line - 2].strip() or is_a_record:
                return
            start += sum(len(cell) + 1 for cell in cells[:column])
            line = "".join(cells[column : column + 1])
        if other.kind != "heading" and _ONLY_VERSIONS.fullmatch(line[:200]):
            yield from find_spans(source, _NUMBER, start, start + len(line.partition("(")[0]))
        elif block.kind != "row":
            return
