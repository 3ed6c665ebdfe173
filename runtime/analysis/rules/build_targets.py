"""Adapter for make and just: the targets that the top Makefile or justfile lost."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.changes.api_diff import Loss
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.rules.rule import RuleContext

_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
# A target's name, and all else that it consists of.
_TARGETS = {
    "make": r"(?m)^(\w[\w-]*) *:(?!=)(.*(?:\n\t.*)*)",
    "just": r"""(?m)^@?(\w[\w-]*)((?: (?:[^\n:"']|"[^"\n]*"|'[^'\n]*')*)?:(?!=)"""
    r".*(?:\n[ \t]+.*)*)",
}
# With `NAME` for the target: any way to still have it, or to get it from elsewhere.
_STILL_THERE = {
    "make": r"(?m)^(?:-?include |[\w-]*%[\w-]*:|\$\(\w+\) *:|(?:\w[\w -]* )?NAME(?: [\w -]*)?:)",
    "just": r"(?m)^(?:import\?? |set fallback|(?:alias|mod\??) NAME(?![\w-]))",
}


def lost_targets(context: RuleContext) -> Iterator[tuple[Name, Loss]]:
    for runner, paths in _FILES.items() if context.shares_checkout else ():
        if set(paths).isdisjoint(context.change.paths):
            continue
        sides = context.change.base, context.head
        before, after = (next(code.files(paths), SourceFile("", "")) for code in sides)
        was, now = (_targets(file, runner) for file in (before, after))
        for name, old in was.items():
            if name in now or re.search(_STILL_THERE[runner].replace("NAME", name), after.text):
                continue
            successors = [
                new for key, new in now.items() if key not in was and new.value == old.value
            ]
            loss = Loss(old, successors[0] if old.value and len(successors) == 1 else None)
            for reference in context.references.names(name):
                is_run = reference.command == (runner,) and reference.use != "word"
                if is_run and not context.references.changes_folder_before(reference.place):
                    yield reference, loss


def _targets(file: SourceFile, runner: str) -> dict[str, Declaration]:
    """A target's value is its recipe."""
    return {
        found[1]: Declaration(
            "command",
            found[1],
            "",
            file.path,
            file.line_at(found.start()),
            value=found[2].strip(": "),
        )
        for found in re.finditer(_TARGETS[runner], file.text)
    }
