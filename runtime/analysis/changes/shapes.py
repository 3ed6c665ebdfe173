"""A declaration's words without its own name: its shape, its description and its body."""

import re
from functools import cached_property

from docsfab.runtime.analysis.changes.name_meanings import letters_of
from docsfab.runtime.analysis.code.idioms.calls import split_arguments
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.values import quoted_texts
from docsfab.runtime.analysis.code.vocabulary import is_distinctive, name_parts

Words = tuple[str, ...]
BLANK = "\0"
TOKEN = re.compile(r"-{0,2}[\w$]+(?:-\w+)*|[^\w\s,;\"'`]")
_PIECE = r""""[^"\n]*"|'[^'\n]*'|[^"']+"""
_USAGE = r".[\w:-]+ [<\[]"
_FUNCTION_WORDS = r"^[^(]*\(|=>"
_HELP = (
    r"""(?i)\b(?:help|desc(?:ription)?|usage|doc|summary)["']?\s*[:=]\s*(?:[|>]-?\s+|<<-?\w+\s+)?"""
    r"""("[^"]*"|'[^']*'|[A-Z].*)"""
)
_DOCSTRING = r'(?s):[^\S\n]*+\n\s*+r?"""(.*?)"""'
# What a body that does nothing of its own is made of.
_EMPTY_WORDS = frozenset(
    [
        "pass",
        "return",
        "none",
        "null",
        "nil",
        "undefined",
        "true",
        "false",
        "raise",
        "throw",
        "new",
        "notimplementederror",
        "notimplementedexception",
        "todo",
        "unimplemented",
        "end",
    ]
)


class Shape:
    def __init__(self, declaration: Declaration, file: SourceFile) -> None:
        self.declaration, self.file = declaration, file
        is_decorated = declaration.kind == "command" and file.text.startswith(
            "@", declaration.start
        )
        self.has_body = (
            is_decorated or declaration.parameters is not None or "type" in declaration.traits
        )

    @cached_property
    def _code(self) -> str:
        return self.file.code[self.declaration.start : self.declaration.end]

    @cached_property
    def words(self) -> Words:
        is_function = self.declaration.parameters is not None
        return self._blanked(re.sub(_FUNCTION_WORDS, "", self._code) if is_function else self._code)

    @cached_property
    def body(self) -> Words:
        """The words and numbers of a function's or type's body, if it does anything."""
        undecorated = re.sub(r"\A(?:\s*@[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?)+", "", self._code)
        head, _, tail = undecorated.partition(self.declaration.name)
        rest = (tail or head) if self.has_body else ""
        if opening := re.match(r"[^(\n{]*\(", rest):
            rest = rest[split_arguments(rest, opening.end())[1] :]
        is_indented = self.file.language is not None and self.file.language.has_docstrings
        inside = re.split(r"[:=]" if is_indented else r"[{=\n]", rest, maxsplit=1)[1:]
        words = self._blanked("".join(inside))
        return tuple(w for w in words if w[-1].isalnum() and w.lower() not in _EMPTY_WORDS)

    @cached_property
    def description(self) -> Words:
        """The words of its help text or comment. One that only repeats the name says nothing."""
        source = self.file.source_of(self.declaration)
        if self.has_body:
            texts = re.findall(_DOCSTRING, source[:2_000])[:1]
        elif self.declaration.kind in ("flag", "command"):
            texts = [*re.findall(_HELP, source), *(t for t in quoted_texts(source) if _is_prose(t))]
        else:
            texts = re.findall(_HELP, source)[:1]
        comment = self._own_comment()
        # A comment may open with the name, as in Go.
        comment = comment.lstrip("/#* \n").removeprefix(f"{self.declaration.name} ")
        text = re.sub("[\"'\n]", " ", " ".join([comment, *texts]))
        words = tuple(w for w in self._blanked(f'" {text}"') if w[-1].isalnum())
        own = set(name_parts(self.declaration.name))
        is_specific = any(word.lower() not in own for word in words) and (texts or words[1:])
        return words if is_specific else ()

    def _own_comment(self) -> str:
        """A plain comment above the first of several entries may be the heading of them all."""
        file, declaration = self.file, self.declaration
        comment, last = file.comment_of(declaration), file.line_at(declaration.end)
        following = "".join(file.lines[last : last + 1]).strip()
        is_its_own = (
            self.has_body
            or comment.startswith(("/**", "///", "#:"))
            or declaration.name in comment
            or comment in file.lines[declaration.line - 1]
            or not re.match(r"""[\w"']""", following)
        )
        return comment if is_its_own else ""

    def _blanked(self, source: str) -> Words:
        declaration, words = self.declaration, []
        is_shadowed = any(part.name == declaration.name for part in declaration.parameters or ())
        name = "" if is_shadowed else letters_of(declaration.name)
        is_compound = len(name_parts(declaration.name)) > 1
        for piece in re.findall(_PIECE, source):
            # In a help text, a plain word that happens to be the name is not the name.
            is_sentence = piece[0] in "\"'" and " " in piece and not re.match(_USAGE, piece)
            for token in TOKEN.findall(piece):
                is_name = letters_of(token) == name and token[-1].isalnum()
                is_meant = is_name and (not is_sentence or is_distinctive(token) or is_compound)
                words.append(BLANK if is_meant else token)
        return tuple(words)


def _is_prose(text: str) -> bool:
    return (
        text[:1].isalpha() and (" " in text or text.istitle()) and not re.match(_USAGE, f" {text}")
    )


def is_specific(words: Words) -> bool:
    """`x = None` and an empty function look like any other."""
    return sum(word[0].isalnum() for word in words) > 5
