"""A page gives the project's program a flag that it does not have, whatever changed."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import cache, cached_property, partial

from docsfab.runtime.analysis.code.idioms.flags import (
    ADDS_A_LIBRARYS_FLAGS,
    BUILT_IN_FLAGS,
    KEEPS_UNKNOWN_FLAGS,
    TAKES_ABBREVIATIONS,
)
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.pages.blocks import word_set
from docsfab.runtime.analysis.references.command_lines import COMMON_TOOLS
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.rules.evidence import declaring_line
from docsfab.runtime.analysis.rules.placeholders import PLACEHOLDER
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.system.text.patterns import lazy_pattern

# After one of these words, the rest of a command line may belong to another program.
_RUNS_ANOTHER = lazy_pattern(r"run|exec|x|shell|wrap|launch|with")
_FEWEST_FLAGS = 3
# A manual that gives more than this, mostly unknown to the code, describes another's parser.
_MOST_FLAGS_IN_DOUBT = 8
# Of the flags that the manual gives a program, the share that the code must have: where a manifest
# names the program, and where only those flags show that it is ours.
_SHARE_OF_A_NAMED_PROGRAM = 0.5
_SHARE_THAT_PROVES = 0.8
_PARSES_ARGUMENTS = r"(?i)cli|cmd|command|main|program|bin/|arg|option|flag"
_MOST_FILES = 12
_OF_ANOTHERS_FLAG = word_set("custom plugin plugins hypothetical imagine suppose proposed")
_LISTS_TOOLS_FLAGS = r"(?i)agents|claude|contribut|develop|hacking|test"


@rule(
    "flag-unknown", "error", "{program} has no flag `{flag}`.", "uses a flag that the program lacks"
)
def flag_unknown(context: RuleContext) -> Iterator[Violation]:
    program_named = cache(partial(_Program, context))
    for path in context.original_lines:
        for name in context.references.flags_in(path):
            if not context.is_checked(name.place) or _is_anyones(name.name):
                continue
            word = name.command[0].rpartition("/")[2] if name.command else ""
            if (
                proof := program_named(word).refuting(name)
                if word
                else _refuting_list(context, name)
            ):
                fields = {"program": f"`{word}`" if word else "The program", "flag": name.name}
                evidence = (declaring_line(context.head, proof),)
                yield Violation(name.place, evidence, fields, is_proved=_is_proved(context, name))


class _Program:
    """The first word of some command lines, and all the flags that the manual gives after it."""

    def __init__(self, context: RuleContext, word: str) -> None:
        self._context, self._word = context, word
        declared = context.resolver.ownership.manifest_declarations
        self._named = {
            each.kind: each
            for each in declared
            if each.kind in ("program", "package")
            if re.sub(r"/v\d+$", "", each.name).rpartition("/")[2] == word
        }

    def refuting(self, name: Name) -> Declaration | None:
        """What shows that the flag is given to our program, if the code lacks it."""
        # In `--args=--force`, the second is a value.
        is_passed_on = "--" in name.command or name.command[-1].endswith("=")
        if is_passed_on or not (self._named or self._may_be_unnamed):
            return None
        near = next((each.path for each in self._named.values()), name.place.path)
        if not _lacks(self._context, name.name, near) or not self._proof:
            return None
        if _runs_another(name):
            alike = [each for each in self._flags if _runs_another(each)]
        elif not self._has_command(name):
            # The word is an argument, or else a plugin's command, with flags of its own.
            alike = [e for e in self._flags if not _runs_another(e) and not self._has_command(e)]
            if self._has_commands:
                alike = [each for each in alike if _command_of(each) == _command_of(name)]
        else:
            # A subcommand with several flags, and none of them ours, only starts another program.
            own = {each.name for each in self._flags if _command_of(each) == _command_of(name)}
            is_many = len(own) > _FEWEST_FLAGS or (len(own) > 1 and self._passes_flags_on)
            is_anothers = _command_of(name) and is_many and not self._known(own)
            return None if is_anothers else self._proof
        return self._proof if self._are_ours({each.name for each in alike}, _FEWEST_FLAGS) else None

    @property
    def _may_be_unnamed(self) -> bool:
        """Many builds have no manifest that names their program."""
        return self._word not in COMMON_TOOLS and self._word.replace("-", "_").isidentifier()

    @cached_property
    def _flags(self) -> list[Name]:
        flags = self._context.references.flags_after(self._word)
        return [each for each in flags if "--" not in each.command and not _is_anyones(each.name)]

    @cached_property
    def _near(self) -> str:
        places = (
            *(each.path for each in self._named.values()),
            *(f.place.path for f in self._flags),
        )
        return next(iter(places), "")

    @cached_property
    def _proof(self) -> Declaration | None:
        """What shows that the project builds this program, and that its flags are in the code."""
        context = self._context
        flags = {each.name for each in self._flags if not _runs_another(each)}
        anchor = self._named.get("program") or self._named.get("package")
        if anchor is None:
            if len(flags) <= _FEWEST_FLAGS + 1 or not self._are_ours(flags, _FEWEST_FLAGS + 1):
                return None
            declared = list(_declared(context, self._known(flags), self._near))
            is_ours = len({each.name for each in declared}) > _FEWEST_FLAGS
            return declared[0] if is_ours and context.head.spells(self._word, self._near) else None
        if _known_flag(context, flags, anchor.path):
            return anchor
        if self._word in COMMON_TOOLS:
            return None
        # A reader may miss the declarations of flags that the code plainly spells.
        is_spelled = len(self._known(flags)) > max(
            _FEWEST_FLAGS, _SHARE_OF_A_NAMED_PROGRAM * len(flags)
        )
        if anchor.kind == "program" and is_spelled:
            return anchor
        is_many = len(flags) > (_FEWEST_FLAGS if self._passes_flags_on else _MOST_FLAGS_IN_DOUBT)
        is_described = anchor.kind == "program" and self._are_ours(
            self._described, 2 * _FEWEST_FLAGS
        )
        return anchor if not is_many and (is_described or _parses_flags(context, anchor)) else None

    @property
    def _described(self) -> set[str]:
        """The flags that its pages list or explain, outside any command line."""
        pages = {each.place.path for each in self._flags}
        flags = (each for page in pages for each in self._context.references.flags_in(page))
        return {each.name for each in flags if not (each.command or _is_anyones(each.name))}

    @cached_property
    def _passes_flags_on(self) -> bool:
        return any(any(self._context.head.users(word, self._near)) for word in KEEPS_UNKNOWN_FLAGS)

    @cached_property
    def _has_commands(self) -> bool:
        return any(_command_of(each) and self._has_command(each) for each in self._flags)

    def _has_command(self, name: Name) -> bool:
        head, command = self._context.head, _command_of(name)
        if not command:
            return True
        is_declared = (each.kind == "command" for each in head.declarations(command, self._near))
        return any(head.quoting(command, self._near)) or any(is_declared)

    def _known(self, flags: Set[str]) -> list[str]:
        return sorted(flag for flag in flags if not _lacks(self._context, flag, self._near))

    def _are_ours(self, flags: Set[str], fewest: int) -> bool:
        """One of them is in question, and so does not count."""
        return len(self._known(flags)) >= max(fewest, _SHARE_THAT_PROVES * (len(flags) - 1))


def _refuting_list(context: RuleContext, name: Name) -> Declaration | None:
    """For the one unknown flag in a list of ours. Several are more likely a library's."""
    page = name.place.path
    is_listed = name.is_entry and len(name.siblings) >= _FEWEST_FLAGS
    # A page for contributors lists the flags of tests and tools too.
    if not is_listed or re.search(_LISTS_TOOLS_FLAGS, page) or not _lacks(context, name.name, page):
        return None
    is_alone = not any(_lacks(context, flag, page) for flag in name.siblings)
    return _known_flag(context, name.siblings, page) if is_alone else None


def _is_proved(context: RuleContext, name: Name) -> bool:
    """A flag that the tests use, or one in a list where libraries add some, may well work."""
    page = name.place.path
    is_imagined = not name.in_example and not _OF_ANOTHERS_FLAG.isdisjoint(
        map(str.lower, name.words)
    )
    if is_imagined or "deprecat" in page.lower() or name.name in context.suite_words:
        return False
    # A comment after a command may speak of any program.
    if "#" in name.command or _may_be_assembled(context, name.name, page):
        return False
    if name.command and _may_be_abbreviated(context, name.name, page):
        return False
    # In `shop python -m pip install --pre`, the flag is another program's.
    if not COMMON_TOOLS.isdisjoint(name.command[1:-1]):
        return False
    words = () if name.command else (*KEEPS_UNKNOWN_FLAGS, *ADDS_A_LIBRARYS_FLAGS)
    return not any(any(context.head.users(word, page)) for word in words)


def _may_be_assembled(context: RuleContext, flag: str, near: str) -> bool:
    """As `--use-fast` is from `f"--use-{mode}"` or `"--use-" + mode`."""
    head = context.head
    prefixes = (flag[: found.end()] for found in re.finditer(r"\w-", flag))
    return any(
        re.search(rf"""{re.escape(prefix)}(?:[$#]?\{{|%s|["'] ?[+.])""", text)
        for prefix in prefixes
        for text in head.texts(head.mentions(prefix, near))
    )


def _may_be_abbreviated(context: RuleContext, flag: str, near: str) -> bool:
    parsers = {path for word in TAKES_ABBREVIATIONS for path in context.head.users(word, near)}
    declared = (each for file in context.head.files(parsers) for each in file.declarations)
    return any(each.kind == "flag" and each.name.startswith(flag) for each in declared)


def _parses_flags(context: RuleContext, program: Declaration) -> bool:
    """A program that only starts another leaves the flags to that one."""
    head = context.head
    paths = {
        path
        for word in ("help", "add_argument", "option", "Option", "flag", "Flags", "clap")
        for path in head.mentions(word, program.path)
    }
    likeliest = sorted(paths, key=lambda path: (not re.search(_PARSES_ARGUMENTS, path), path))
    files = head.files(likeliest[:_MOST_FILES])
    return any(each.kind == "flag" for file in files for each in file.declarations)


def _known_flag(context: RuleContext, flags: Set[str], near: str) -> Declaration | None:
    """One of these flags' declarations, if most of them are in the code."""
    known = sorted(flag for flag in flags if not _lacks(context, flag, near))
    is_enough = len(known) >= _SHARE_OF_A_NAMED_PROGRAM * (len(flags) - 1)
    return next(_declared(context, known, near), None) if is_enough else None


def _declared(context: RuleContext, flags: Sequence[str], near: str) -> Iterator[Declaration]:
    declared = (each for flag in flags[:8] for each in context.head.declarations(flag, near))
    return (each for each in declared if each.kind == "flag" and each.end)


def _lacks(context: RuleContext, flag: str, near: str) -> bool:
    """In any naming style, and also as the negation of another."""
    head, positive = context.head, re.sub(r"^--(?:no|disable|enable|without|with)-", "--", flag)
    is_spelled = head.spells(flag, near) or head.spells(positive, near)
    return not (is_spelled or any(head.declarations(flag, near)))


def _is_anyones(flag: str) -> bool:
    return flag in BUILT_IN_FLAGS or PLACEHOLDER.search(flag) is not None


def _command_of(name: Name) -> str:
    """The word after the program, if it has the shape of a subcommand."""
    return next(filter(re.compile(r"[a-z][a-z-]*").fullmatch, name.command[1:2]), "")


def _runs_another(name: Name) -> bool:
    """In `shop run --fast tool --slow`, only the first flag is surely the shop's."""
    words = [word for word in name.command[1:] if not re.match(r"-|\d", word)]
    return any(map(_RUNS_ANOTHER.fullmatch, words[:-1]))
