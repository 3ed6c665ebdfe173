"""Whether the code still takes a lost name in a way that no reader saw as a declaration."""

import re
from collections.abc import Callable
from functools import cache
from itertools import islice

from docsfab.runtime.analysis.changes.api_diff import Loss
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.vocabulary import is_distinctive, kebab, without_prose

# Type declarations, samples and shims often keep a name that the program itself has lost.
_REPEATING_FILE = (
    r"\.d\.[cm]?ts$|\.pyi$|\.(example|sample)\b|Dockerfile|compose\.|(^|/)(legacy|deprecated)/"
)
# The code reaches these by a string, so that a variable of the same name keeps none alive.
_QUOTED_KINDS = ("flag", "command", "variable", "choice", "key")
_MOST_LOCAL_USERS = 4


class SurvivingUses:
    def __init__(self, head: Codebase) -> None:
        self._head = head
        self._is_only_local = cache(self._find_only_local)

    def accept(self, loss: Loss, counts: Callable[[str], bool]) -> bool:
        """`counts` says whether a file's use matters to the page in question."""
        old, head = loss.old, self._head
        if old.kind in ("extra", "script", "program"):
            return False
        if self._is_assembled(old):
            return True
        if old.kind == "choice" and self._is_in_another_case(old):
            return True
        if old.kind == "variable" and self._is_read_as_a_member(old):
            return True
        if old.kind in _QUOTED_KINDS:
            spellings = {old.name, old.name.lstrip("-")} if len(old.name) > 2 else {old.name}
            if any(counts(path) for each in spellings for path in head.quoting(each, old.path)):
                return not (loss.new and old.kind in ("flag", "command"))
            # A list of texts such as "FormData" names parts of a program, which may still use them.
            names_code = old.kind == "choice" and not (old.name.islower() or old.name.isupper())
            if old.kind != "key" and not names_code:
                return False
        # Options may be read in any letter case.
        is_mixed = old.kind == "word" and not (old.name.islower() or old.name.isupper())
        if is_mixed and any(head.quoting(old.name.lower(), old.path)):
            return True
        is_used = any(map(counts, head.users(old.name, old.path)))
        return is_used and not self._is_only_local(old.name, old.path)

    def _is_in_another_case(self, choice: Declaration) -> bool:
        """Many parsers take a value in any letter case, and only some of them show it."""
        others = {choice.name.lower(), choice.name.upper()} - {choice.name}
        return any(choice.path in self._head.quoting(each, choice.path) for each in others)

    def _is_read_as_a_member(self, variable: Declaration) -> bool:
        """As in `host?.env?.PORT`, where the environment is handed around."""
        read = re.compile(rf"(?i:env)\??\.{re.escape(variable.name)}\b")
        files = self._head.files(self._head.users(variable.name, variable.path))
        return any(read.search(without_prose(each.path, each.text)) for each in files)

    def _find_only_local(self, word: str, near: str) -> bool:
        """Each file that has the word assigns it, and never quotes it or reads it as a member."""
        name = re.escape(word)
        paths = list(islice(self._head.users(word, near), _MOST_LOCAL_USERS + 1))
        return len(paths) <= _MOST_LOCAL_USERS and all(
            re.search(rf"[ \t]{name} :?= |\b(?:const|let|var|for|as) {name}\b", code)
            and not re.search(rf"""[."']{name}\b""", code)
            for code in (without_prose(each.path, each.text) for each in self._head.files(paths))
        )

    def _is_assembled(self, old: Declaration) -> bool:
        """The code puts `SHOP_PORT` together from a prefix and `"PORT"` or `"--port"`."""
        name = old.name

        def quotes(*texts: str) -> bool:
            return any(any(self._head.quoting(text, old.path)) for text in texts)

        if not (name.isupper() and is_distinctive(name)):
            return False
        if name[0] == "_":
            return quotes(name[1:])
        halves = ((name[:at], name[at + 1 :]) for at in range(len(name) - 1) if name[at] == "_")
        return any(
            quotes(rest, f"--{kebab(rest)}")
            and (quotes(prefix) or any(self._head.users(f"{prefix}_", old.path)))
            for prefix, rest in halves
        )


@cache
def only_repeats(path: str, origin: str) -> bool:
    """Whether a file only echoes what another, in which something changed, used to say."""
    found, own = re.search(_REPEATING_FILE, path), re.search(_REPEATING_FILE, origin)
    return bool(found and not (own and ("/" in own[0]) == ("/" in found[0])))
