"""Blanks what only the preprocessor understands, so that the grammar can read the rest."""

import re

from docsfab.runtime.analysis.code.model import SourceFile
from docsfab.runtime.analysis.code.vocabulary import blank

_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w+)(?:.*\\\n)*.*")
_MACRO = r"[A-Z][A-Z\d]*_[A-Z\d_]+"
# What a macro's name ends in when it is certainly no type.
_QUALIFIER = r"API|EXPORT|IMPORT|EXTERN|INLINE|CONSTEXPR\d*|CALLBACK|CDECL|EXPLICIT|NODISCARD"
_ARGUMENTS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_DECORATIONS = re.compile(
    # A macro on a line of its own, as one that opens a namespace.
    rf"(?m)(?=[A-Z_]|^)(?:^[ \t]*+(?:{_MACRO})(?:{_ARGUMENTS})?[ \t]*$(?!\s*[{{}}),|])"
    rf"|\b[A-Z\d_]*(?:{_QUALIFIER})(?=\s+[\w*~\[])"
    # One before a declaration's type, or a class's name.
    rf"|\b(?:{_MACRO})(?:{_ARGUMENTS})?(?=[ \t]+(?:[\w:]+(?:[ \t*&]+[\w(~]|<|[ \t*]*\n)|~))"
    rf"|(?:(?<=class )|(?<=struct ))(?:{_MACRO})(?=[ \t]+\w+\s*[:{{])"
    # One after a function's parameters.
    rf"|(?:(?<=\) )|(?<=\) const ))(?:{_MACRO})(?:{_ARGUMENTS})?(?=\s*[;{{]))"
)
# Each has a group that declares nothing. The grammar fails on much of what may stand there.
_ASIDES = (
    # A macro under a function's parameters, and a constructor's initialisers.
    rf"\)\s++({_MACRO}(?:{_ARGUMENTS})?)(?=\s*+;)"
    rf"|\)\s*+(?:noexcept\s*+)?(:(?:\s*+[\w:<>]++\s*+{_ARGUMENTS}\s*+,?)++)(?=\{{)",
    # Macros that end a body.
    rf";\s*+((?:{_MACRO}(?:{_ARGUMENTS})?\s*+)++)(?=\}})",
    rf"[{{}}]\s*+((?:{_MACRO}{_ARGUMENTS}\s*+)++)(?=\}})",
    # The arguments of a macro that is a type, and a macro between a type and its function.
    rf"_[A-Z\d_]++({_ARGUMENTS})(?= ?\*\s*\w)",
    rf" (?<=[a-z*] )({_MACRO}{_ARGUMENTS})(?=\s++\w+\()",
    r"(= delete)(?=;)",
    r"(__unused)\b",
    r"(slots):",
    r"enum (: [\w: ]+)(?=\{)",
    rf"decltype\s?(\((?:[^()]|{_ARGUMENTS})*+\))",
)
_LONGEST_TEMPLATE = 2_000
_TEMPLATE_MARK = re.compile(r"->|[<>]=(?= \d)|[<>();]")
_BODY_OR_BRACE = re.compile(
    r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.){1,4}'|[{}]"""
    r"|(\)(?:\s*(?:const|noexcept|override|final)\b)*\s*(?:->[\w\s:<>*&,]+)?\{)"
)


def parsable(file: SourceFile) -> str:
    """The declarations alone. Bodies hold most macros and most of the text, and declare nothing."""
    code = _without_templates(_without_bodies(_one_branch(file.code)))
    for pattern in _ASIDES:
        code = re.sub(pattern, _without_aside, code)
    code = _DECORATIONS.sub(lambda found: blank(found[0]), code)
    # The grammar does not know `{}` as a default argument.
    return re.sub(r"= \{\}(?=[,)])", "= __", code)


def _without_aside(found: re.Match[str]) -> str:
    start, end = (at - found.start() for at in found.span(found.lastindex or 0))
    # What is left of `decltype(a)` must read as a type's name.
    before = found[0][:start].replace("decltype", "Decltype")
    return before + blank(found[0][start:end]) + found[0][end:]


def _without_templates(code: str) -> str:
    """Drops each `template <...>`, whose conditions are where C++ is hardest to parse."""
    pieces, position = list[str](), 0
    for opening in re.finditer(r"template\s*<", code):
        angles, parentheses = 1, 0
        marks = _TEMPLATE_MARK.finditer(code, opening.end(), opening.end() + _LONGEST_TEMPLATE)
        for found in marks if opening.start() >= position else ():
            parentheses += (found[0] == "(") - (found[0] == ")")
            angles += 0 if parentheses else (found[0] == "<") - (found[0] == ">")
            if not angles:
                pieces += (
                    code[position : opening.start()],
                    blank(code[opening.start() : found.end()]),
                )
                position = found.end()
            if not angles or found[0] == ";":
                break
    return "".join([*pieces, code[position:]])


def _one_branch(code: str) -> str:
    """Drops directives, and each `#else` branch that is only a part of a declaration."""
    pieces, position, is_alternative = [], 0, False
    for found in _DIRECTIVE.finditer(code):
        between = code[position : found.start()]
        is_partial = any(between.count(a) != between.count(b) for a, b in ("{}", "()"))
        is_partial = is_partial or not between.rstrip().endswith((";", "}", ",", ")"))
        pieces += [blank(between) if is_alternative and is_partial else between, blank(found[0])]
        position = found.end()
        if found[1].startswith(("if", "el", "endif")):
            is_alternative = found[1].startswith("el")
    return "".join([*pieces, code[position:]])


def _without_bodies(code: str) -> str:
    pieces, position, depth = [], 0, 0
    for found in _BODY_OR_BRACE.finditer(code):
        if depth:
            depth += bool(found[1] or found[0] == "{") - (found[0] == "}")
            if not depth:
                pieces.append(blank(code[position : found.start()]))
                position = found.start()
        elif found[1]:
            pieces.append(code[position : found.end()])
            position, depth = found.end(), 1
    return "".join([*pieces, code[position:]])
