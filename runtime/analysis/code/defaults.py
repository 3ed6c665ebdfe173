"""What the code says of one setting's default, under every spelling of its name."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from docsfab.runtime.analysis.code.codebase import FILES_PARSED_FOR_A_NAME, Codebase
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.values import Value, literal
from docsfab.runtime.analysis.code.vocabulary import kebab, spellings_of
from docsfab.runtime.system.text.patterns import lazy_pattern
from docsfab.runtime.system.text.word_search import occurrences

_REFERENCE = lazy_pattern(r"(?:[\w$]+(?:\??\.|::|->))*[$@]?(\w+)(?:\.to_string\(\))?")
# As in "[default: 20]", "Defaults to `true`." and "@default 5".
_DESCRIBED = lazy_pattern(
    r"(?i)\bdefault(?:s to|s? is| value is|:|(?<=@default)) +`?(\d+|true|false)`?"
    r"""(?=[.)\]]?\s*(?:$|["')\]*]))""",
    re.MULTILINE,
)
# Code that makes a value true without that word.
_MAKES_TRUE = r"(?i)true|[!=]==? ?(?:false|undefined|null|nil)\b|default|\bnegat"
_TESTS_FOR_ZERO = r"(?:\|\||\?\?) *[^\s0]|\bor [^\s0]"
_MOST_STEPS = 3
_LINES_AFTER = 3
_LONGEST_PASSAGE = 600


class Default(NamedTuple):
    declaration: Declaration
    # Where the value is written: the declaration itself, or the constant that it names.
    origin: Declaration
    # None if only running the code would tell.
    value: Value | None

    @property
    def is_unset(self) -> bool:
        return self.value is not None and self.value.kind == "nothing"

    @property
    def is_zero(self) -> bool:
        return self.value is not None and self.value.text == "0"


class SettingDefaults:
    def __init__(self, code: Codebase, name: str, near: str) -> None:
        self._code, self._name, self._near = code, name, near
        self._spellings = sorted(spellings_of(name))

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [each for name in self._names for each in self._code.declarations(name, self._near)]

    @cached_property
    def _names(self) -> list[str]:
        """With the flag, the private field behind it, and a constant such as `DEFAULT_TIMEOUT`."""
        plain = kebab(self._name)
        fields = (form.format(plain.replace("-", "_")) for form in ("_{}", "m_{}", "{}_"))
        return sorted({*self._spellings, *fields, *spellings_of(f"default-{plain}"), f"--{plain}"})

    @property
    def is_common(self) -> bool:
        """Whether so many files have the word that some of its declarations may go unread."""
        paths = self._code.mentions(self._name.lstrip("-"), self._near)
        return any(islice(paths, FILES_PARSED_FOR_A_NAME, None))

    def written_defaults(self, declarations: Iterable[Declaration]) -> list[Default]:
        """Those that only pass the setting on are left out."""
        found = []
        for each in declarations:
            if each.value and each.kind != "choice" and not self._is_no_default(each):
                origin = _origin_of(self._code, each)
                found.append(Default(each, origin, literal(origin.value)))
        return found

    def is_from_a_comment(self, default: Default) -> bool:
        """As a type's `@default` is, which may have fallen behind the code."""
        origin = default.origin
        source = self._code.file(origin.path).source_of(origin)
        return origin.kind == "member" and (origin.value or "") not in source

    def implied_defaults(self, declarations: Iterable[Declaration]) -> list[Default]:
        """What its help text or comment gives, or else `false` for a plain switch."""
        described, switches = list[Default](), []
        for each in (each for each in declarations if each.kind != "parameter"):
            file = self._code.file(each.path)
            source = file.source_of(each)
            texts = (
                _DESCRIBED.findall(f"{file.comment_of(each)}\n{source}")
                if each.parameters is None
                else ()
            )
            described += (Default(each, each, literal(text)) for text in texts)
            if (
                file.language
                and file.language.switches
                and re.search(file.language.switches, source)
            ):
                switches.append(Default(each, each, Value("truth", "false")))
        return described or switches

    def is_written_near(self, value: Value) -> bool:
        """Whether the value stands on a line with the name or just below, even in a comment."""
        if value.kind == "truth":
            written, reach = _MAKES_TRUE if value.text.lower() == "true" else "(?i)false", 1
        else:
            written, reach = (
                rf"(?i)(?<![\w.]){re.escape(value.text)}(?:000|_000)?(?!\d)",
                _LINES_AFTER,
            )
        return any(
            re.search(written, text) or any(value.means(each) for each in _products_in(text))
            for text in self._passages(reach)
        )

    def may_replace_zero(self, default: Default) -> bool:
        """Whether zero may stand for a value that is worked out later, or that a library picks."""
        language = self._code.file(default.declaration.path).language
        if language is None or language.has_zero_values or default.declaration.kind == "flag":
            return True
        return any(re.search(_TESTS_FOR_ZERO, text) for text in self._passages(1))

    def _passages(self, reach: int) -> Iterator[str]:
        for spelling in self._names:
            for text in self._code.texts(self._code.mentions(spelling, self._near)):
                yield from (_passage(text, at, reach) for at in occurrences(text, spelling))

    def _is_no_default(self, declaration: Declaration) -> bool:
        named = _REFERENCE.fullmatch(declaration.value or "")
        is_passed_on = named is not None and named[1] in self._spellings and not named[1].isupper()
        # `TIMEOUT = "timeout"` names the setting.
        value = literal(declaration.value)
        is_its_name = (
            value and value.kind == "text" and kebab(value.text).endswith(kebab(self._name))
        )
        is_listed = _is_in_a_set_of_names(self._code, declaration)
        return bool(
            is_passed_on or is_its_name or is_listed or may_be_a_choice(self._code, declaration)
        )


def may_be_a_choice(code: Codebase, declaration: Declaration) -> bool:
    """A data file may hold the settings that somebody chose, and not the defaults."""
    language = code.file(declaration.path).language
    is_plain_data = language is not None and language.may_hold_records
    return is_plain_data and not re.search(r"(?i)default|schema", declaration.path)


def _is_in_a_set_of_names(code: Codebase, key: Declaration) -> bool:
    """A table whose every entry is `true` only lists names."""
    if key.kind != "key" or key.value != "true" or "default" in key.owner.lower():
        return False
    declared = code.file(key.path).declarations
    values = [each.value for each in declared if (each.kind, each.owner) == ("key", key.owner)]
    return len(values) > 2 and set(values) == {"true"}


def _origin_of(code: Codebase, declaration: Declaration) -> Declaration:
    """Follows a value that names a constant, while only one constant has that name."""
    for _ in range(_MOST_STEPS):
        named = (
            None if literal(declaration.value) else _REFERENCE.fullmatch(declaration.value or "")
        )
        if named is None or named[1].islower():
            break
        constants = [
            each
            for each in code.declarations(named[1], declaration.path)
            if each.value and each != declaration
            if each.kind == "symbol" or (each.kind == "member" and each.name[0].isupper())
        ]
        # An enumeration's member is stated by its name, and not by its value.
        constants = [c for c in constants if c.kind == "symbol" or "default" in c.name.lower()]
        constants = [each for each in constants if each.path == declaration.path] or constants
        if len(constants) != 1:
            break
        declaration = constants[0]
    return declaration


def _passage(text: str, at: int, lines: int) -> str:
    """From that offset's line on, with an attribute above it and the rest of its statement."""
    start = text.rfind("\n", 0, at) + 1
    above = text[text.rfind("\n", 0, max(0, start - 1)) + 1 : start]
    below = text[max(start, at - _LONGEST_PASSAGE) : at + _LONGEST_PASSAGE].split("\n")
    is_open = below[0].rstrip().endswith(("{", "(", "=", ":", "?", "|"))
    attribute = above if above.lstrip().startswith(("#[", "@", "[")) else ""
    return attribute + "\n".join(below[: lines + _LINES_AFTER * is_open])


def _products_in(text: str) -> Iterator[Value]:
    """Such as `128 * 1024`."""
    return filter(None, map(literal, re.findall(r"\d++(?: ?\* ?\d++)++", text)))
