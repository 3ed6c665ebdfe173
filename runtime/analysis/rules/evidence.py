"""The code lines that prove a finding, and the words that its message uses for a declaration."""

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.findings.model import Evidence
from docsfab.runtime.analysis.rules.rule import RuleContext
from docsfab.runtime.system.credentials.masking import masked_start

_NOUNS = {
    **dict.fromkeys(("symbol", "member", "word"), ""),
    "variable": "environment variable",
    "key": "setting",
    "choice": "value",
    "program": "command",
}
_LONGEST_LINE = 240


def describe(declaration: Declaration) -> str:
    """Such as "the flag `--port` of `serve`"."""
    kind, owner = declaration.kind, declaration.owner
    noun = _NOUNS.get(kind, kind)
    name = declaration.name if kind == "key" else declaration.full_name
    of_owner = f" of `{owner}`" if owner and kind in ("parameter", "flag", "choice") else ""
    return f"{f'the {noun} ' if noun else ''}`{name}`{of_owner}"


def both_sides(
    context: RuleContext,
    old: Declaration | None,
    new: Declaration | None = None,
    *,
    of_value: bool = False,
) -> tuple[Evidence, ...]:
    sides = (context.change.base, old), (context.head, new)
    return tuple(declaring_line(code, each, of_value=of_value) for code, each in sides if each)


def declaring_line(code: Codebase, declaration: Declaration, *, of_value: bool = False) -> Evidence:
    """Of a declaration's lines, the one that spells its name or its value."""
    file, line = code.file(declaration.path), declaration.line
    spelled = (declaration.value or "") if of_value else declaration.name
    if spelled not in file.lines[line - 1]:
        at = file.text.find(spelled, declaration.start, declaration.end)
        line = file.line_at(at) if at >= 0 else line
    return line_of(code, declaration.path, line)


def line_of(code: Codebase, path: str, line: int) -> Evidence:
    text = code.file(path).lines[line - 1]
    return Evidence(path, line, code.snapshot.revision, masked_start(text, _LONGEST_LINE))


def source_of(code: Codebase, declaration: Declaration) -> str:
    return code.file(declaration.path).source_of(declaration)
