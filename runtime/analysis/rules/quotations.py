"""A page quotes a message or a help text that the code no longer has."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

from docsfab.runtime.analysis.code.model import SourceFile
from docsfab.runtime.analysis.code.reading import has_reader, is_manifest
from docsfab.runtime.analysis.code.vocabulary import messages
from docsfab.runtime.analysis.rules.evidence import line_of
from docsfab.runtime.analysis.rules.rule import CodeChange, RuleContext, Violation, rule
from docsfab.runtime.system.text.patterns import lazy_pattern

_PLACEHOLDER = lazy_pattern(r"\$?\{[^{}]*\}|%[-(\w).]*?[sdrfvq]|\\[nt\"']")
_NO_LETTERS = b" \t\n\r!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_SHORTEST = 28
_FEWEST_WORDS = 5


@rule(
    "quotation-outdated",
    "warning",
    'The code no longer has the text "{phrase}".',
    "shows a message in an example that the code no longer has",
    covers_notices=True,
)
def quotation_outdated(context: RuleContext) -> Iterator[Violation]:
    head, letters = context.head, cache(_letters)
    for phrase, (path, line) in _lost_phrases(context.change).items():
        # In prose it may be a description that the page and the code merely shared.
        quotations = [
            each
            for each in context.references.quotations(phrase)
            if each.use != "word" and context.concerns(each, path)
        ]
        if not quotations:
            continue
        # A message may only have been wrapped anew, or be in another file too.
        word = max(re.findall(r"[A-Za-z]+", phrase), key=len, default="")
        texts = (new.text for _, new in context.change.pairs if word in new.text)
        if not (
            any(letters(phrase) in letters(text) for text in texts)
            or any(head.users(phrase, path))
            or any(_fills_a_template(phrase, new) for new in head.files([path]))
        ):
            evidence = (line_of(context.change.base, path, line),)
            is_proved = phrase not in context.suite_words
            for each in quotations:
                yield Violation(each.place, evidence, {"phrase": phrase}, is_proved=is_proved)


def _lost_phrases(change: CodeChange) -> dict[str, tuple[str, int]]:
    """Each with the file and line that had it."""
    lost = {}
    for old, new in change.pairs:
        if is_manifest(old.path) or not new.text or not has_reader(old.path, old.text):
            continue
        kept = set(new.lines)
        for number, text in messages(old.path, old.text):
            for piece in _PLACEHOLDER.split(text) if old.lines[number - 1] not in kept else ():
                phrase = piece.strip(" *-:.,")
                if len(phrase) >= _SHORTEST and phrase.count(" ") >= _FEWEST_WORDS - 1:
                    lost[phrase] = old.path, number
    return lost


def _fills_a_template(phrase: str, file: SourceFile) -> bool:
    """A word of the message may have become a value that the code fills in."""
    sought = _letters(phrase)
    for _, text in messages(file.path, file.text):
        pieces = [_letters(piece) for piece in _PLACEHOLDER.split(text)]
        is_mostly_text = pieces[1:] and 2 * sum(map(len, pieces)) > len(sought)
        if is_mostly_text and fnmatchcase(sought, "*".join(pieces)):
            return True
    return False


def _letters(text: str) -> str:
    bare = re.sub(r"""f(?<!\wf)["']""", "", text.replace("\\n", " ").replace("\u2019", ""))
    return bare.encode().translate(None, _NO_LETTERS).decode()
