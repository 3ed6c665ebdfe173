"""A page gives the project's program a flag that it does not have, whatever changed."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.references.command_lines import COMMON_TOOLS
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.rules.evidence import declaring_line
from docsfab.runtime.analysis.rules.placeholders import PLACEHOLDER
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.system.text.patterns import lazy_pattern

# After one of these words, the rest of a command line belongs to another program.
_HANDS_OVER = lazy_pattern(r"run|exec|x|shell|wrap|launch|with")
# Every argument parser has these without being told.
_BUILT_IN_FLAGS = ("--help", "--version")
_FEWEST_SIBLINGS = 3
_LEAST_SHARE_KNOWN = 0.5
_FOR_CONTRIBUTORS = r"(?i)agents|claude|contribut|develop|hacking|test"


@rule(
    "flag-unknown", "error", "{program} has no flag `{flag}`.", "uses a flag that the program lacks"
)
def flag_unknown(context: RuleContext) -> Iterator[Violation]:
    program_named = cache(partial(_program_named, context))
    for path in context.original_lines:
        for name in context.references.flags_in(path):
            flag = name.name
            is_anyones = flag in _BUILT_IN_FLAGS or PLACEHOLDER.search(flag)
            if is_anyones or not context.is_checked(name.place):
                continue
            word = "".join(name.command[:1]).rpartition("/")[2]
            proof = (
                _refuting_command(context, name, program_named(word))
                if word
                else _refuting_list(context, name)
            )
            if proof:
                fields = {"program": f"`{word}`" if word else "The program", "flag": flag}
                yield Violation(name.place, (declaring_line(context.head, proof),), fields)


def _refuting_command(
    context: RuleContext, name: Name, program: Declaration | None
) -> Declaration | None:
    is_ours = program and _stays_in_the_program(name) and _has_its_command(context, name, program)
    return program if program and is_ours and _lacks(context, name.name, program.path) else None


def _refuting_list(context: RuleContext, name: Name) -> Declaration | None:
    """For the one unknown flag in a list of ours. Several are more likely a library's."""
    page = name.place.path
    is_listed = name.is_entry and len(name.siblings) >= _FEWEST_SIBLINGS
    # A page for contributors lists the flags of tests and tools too.
    if not is_listed or re.search(_FOR_CONTRIBUTORS, page) or not _lacks(context, name.name, page):
        return None
    is_alone = not any(_lacks(context, flag, page) for flag in name.siblings)
    return _known_flag(context, name.siblings, page) if is_alone else None


def _program_named(context: RuleContext, word: str) -> Declaration | None:
    """What shows that the project builds this program, and that its flags are in the code."""
    declared = (
        each
        for each in context.resolver.ownership.manifest_declarations
        if each.name.rpartition("/")[2] == word
    )
    own = {each.kind: each for each in declared if each.kind in ("program", "package")}
    if not own:
        return None
    anchor = own.get("program") or own["package"]
    flags = frozenset(
        name.name for name in context.references.flags_after(word) if _stays_in_the_program(name)
    )
    if len(flags) <= _FEWEST_SIBLINGS and "program" in own and word not in COMMON_TOOLS:
        return anchor if _parses_flags(context, anchor) else None
    return anchor if _known_flag(context, flags, anchor.path) else None


def _parses_flags(context: RuleContext, program: Declaration) -> bool:
    """A program that only starts another leaves the flags to that one."""
    head = context.head
    paths = (
        path
        for word in ("help", "add_argument", "option")
        for path in head.users(word, program.path)
    )
    files = head.files(islice(dict.fromkeys(paths), 12))
    return any(each.kind == "flag" for file in files for each in file.declarations)


def _known_flag(context: RuleContext, flags: frozenset[str], near: str) -> Declaration | None:
    """One of these flags' declarations, if most of them are in the code."""
    known = sorted(flag for flag in flags if not _lacks(context, flag, near))
    if len(known) < _LEAST_SHARE_KNOWN * (len(flags) - 1):
        return None
    declared = (each for flag in known[:8] for each in context.head.declarations(flag, near))
    return next((each for each in declared if each.kind == "flag" and each.end), None)


def _lacks(context: RuleContext, flag: str, near: str) -> bool:
    """In any naming style, and also as the negation of another."""
    head, positive = context.head, re.sub(r"^--(?:no|disable|enable|without|with)-", "--", flag)
    is_spelled = head.spells(flag, near) or head.spells(positive, near)
    return not (is_spelled or any(head.declarations(flag, near)))


def _stays_in_the_program(name: Name) -> bool:
    """In `shop run --fast tool --slow`, only the first flag is surely the shop's."""
    words = [word for word in name.command[1:] if word == "--" or not word.startswith("-")]
    return "--" not in words and not any(map(_HANDS_OVER.fullmatch, words[:-1]))


def _has_its_command(context: RuleContext, name: Name, program: Declaration) -> bool:
    """A subcommand that the code lacks is a plugin's or the user's, and so are its flags."""
    first = "".join(name.command[1:2])
    if not re.fullmatch(r"[a-z][a-z-]*", first):
        return True
    declared = context.head.declarations(first, program.path)
    return any(each.kind == "command" for each in declared) or any(
        context.head.quoting(first, program.path)
    )
