"""Whether the text around a name or a value rests on it, so that replacing it is not enough.

These signs withhold a fix and never a finding, so they may be generous.
"""

import re

from docsfab.runtime.analysis.code.values import Value
from docsfab.runtime.analysis.references.other_languages import gives_a_reason, tells_of_the_past
from docsfab.runtime.analysis.references.spans import REACH, Span

_REASONS = (
    r"(?i)\b(?:because|since|so(?! (?:on|far))|therefore|thus|hence|meaning|(?:un)?like"
    r"|to (?:match|avoid|prevent)|same as|(?:power|multiple) of|as(?= `[^`]+` (?:defaults|is)\b))\b"
)
# "On a GPU, it defaults to 64" gives one default of several.
_CONDITION = r"(?i)\W*(?:on|in|with|under|for|when|inside) (?:an? |the )?[\w -]{1,40},"
_JUDGEMENT = r"\ban? \w+ \W*$"
_NUMBER = r"(?<![\w.`-])\d"
_RANGE = r"\d ?(?:[-\u2013]|to|\.\.|and) ?\d"
_CELL_EDGE = r"\||\n *[-*] "
_CONCLUSION = (
    r"(?i)\s*(?:(?:that|this)(?: is|'s| means| gives| equals| corresponds| way)|so|in other words"
    r"|as a result|double it|halve it)\b|[^.]*\b(?:therefore|thus|hence)\b"
)
_AMOUNT_IN_WORDS = (
    r"(?i)\b(?:half(?: an?)?|an?|one|two|three|four|five|six|ten|twelve|fifteen|twenty|thirty"
    r"|sixty)[ -](?:second|minute|hour|day|week|month|year|(?:kilo|mega|giga)byte)s?\b"
)
_ADVICE_ON_A_SWITCH = (
    r"(?i)\b(?:(?:turn|switch) (?:it|this) (?:on|off)|(?:en|dis)able (?:it|this)|unless you"
    r"|opt[ -](?:in|out)|(?:on|off|enabled|disabled) by default)\b"
)
_OTHER_RELEASE = (
    r"(?i)\b(?:prior|originally|gone|unrecognized|version \d|releases before|now fails?|no more)\b"
    r"|\bup to v?\d+\.\d+(?:\.\d+)?(?:,| the\b)|~~|\w [<≤]=? ?v?\d"
    r"|^\W*replace `|\b(?:don.t|do not) use `_"
)
_ANOTHERS = r"\b[A-Z]\w+['\u2019]s `*$"
_OLD_TOPIC = (
    r"(?i)\b(?:renamed|removed|legacy|old(?:er)? (?:names?|options|flags|versions?|api)"
    r"|version \d+|\d+\.x)\b"
)
_OLD_LABEL = r"(?i)\W*(?:before|old(?: \w+)?|previously|instead of|change this|from)\W*"
_PINNED_INSTALL = r"\b(?:install|add) \S+(?:==|@v?)\d"
_LINES_TO_A_LABEL = 2
_LINES_TO_A_PIN = 5


def rests_on_value(span: Span, value: Value) -> bool:
    """Its sentence gives a reason or a conclusion, or its paragraph or row says it again."""
    text = span.source.text
    first, last = span.sentence_extent if span.in_example else span.source.extent_of(span.block)
    first, last = max(first, span.start - REACH), min(last, span.end + REACH)
    around = f"{text[first : span.start]}_{text[span.end : last]}"
    # In a row, a reason in another cell is about the setting, and not about its value.
    before = re.split(_CELL_EDGE, span.sentence_before)[-1]
    sentence = f"{before}_{re.split(_CELL_EDGE, span.sentence_after)[0]}"
    if re.match(_CONDITION, before) or re.search(_JUDGEMENT, before) or gives_a_reason(sentence):
        return True
    if re.search(_REASONS, sentence) or re.match(_CONCLUSION, text[span.sentence_extent[1] : last]):
        return True
    if value.kind == "truth":
        return bool(re.search(_ADVICE_ON_A_SWITCH, around))
    # Only prose repeats it: a cell or a command of its own is an example.
    if re.search(rf"(?i)(?<![^ ]){re.escape(span.text)} [a-z]+\b(?!`)", around):
        return True
    has_other_amounts = re.search(_RANGE, around) or re.search(_AMOUNT_IN_WORDS, around)
    return value.kind == "number" and bool(has_other_amounts or re.search(_NUMBER, sentence))


def may_mean_another(span: Span) -> bool:
    """Another release's name or another product's, by its sentence, heading or example's label."""
    if any(re.search(_OLD_TOPIC, topic) or tells_of_the_past(topic) for topic in span.topics[:1]):
        return True
    if span.in_example:
        first = span.block.line - 1
        above = span.source.lines[max(0, first - _LINES_TO_A_LABEL) : first]
        earlier = "\n".join(span.source.lines[max(first, span.line - _LINES_TO_A_PIN) : span.line])
        is_labelled = any(re.fullmatch(_OLD_LABEL, line[:REACH]) for line in above)
        is_labelled = is_labelled or tells_of_the_past("\n".join([*above, earlier])[-REACH:])
        return is_labelled or bool(re.search(_PINNED_INSTALL, earlier))
    sentence = f"{span.sentence_before}_{span.sentence_after}"
    header = span.source.table_header(span.line) if span.block.kind == "row" else ""
    if tells_of_the_past(f"{span.sentence_before} {span.sentence_after} {header}"):
        return True
    return bool(re.search(_OTHER_RELEASE, sentence) or re.search(_ANOTHERS, span.before))
