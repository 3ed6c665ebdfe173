"""The values in a checkout's credential files, to be masked in what a command prints.

A command is the only reader that the path policy cannot stop. The values are masked as its output
comes in, and not at every exit: `.env` also holds a port or a name that the pages rightly give.
"""

import re
from collections.abc import Iterable, Iterator

from docsfab.runtime.system.credentials.masking import MASK, could_be_credential
from docsfab.runtime.system.credentials.names import is_credential_variable

_KEY = re.compile(r"""(?:#\s*)?(?:export |- )?["']?([\w.-]+)["']?\s*[:=]\s*(?=[^\s=])""")
# A comment, a section, or a key whose value is on the lines below.
_NO_VALUE = re.compile(r"""[#;].*|\[[\w. "-]+\]|.*:\s*[|>{\[]?-?|[A-Z_]+=|\W*""")
_QUOTED = re.compile(r"""(["'])(.*?)\1(\s*:)?""")
_FIELD = re.compile(r"""[^\s,;:@=<>"']+""")
_SHORTEST_PASSWORD = 6


def mask_file_values(output: str, files: Iterable[str]) -> str:
    """`files` are the texts of credential files. Any format is read line by line."""
    lines = {line.strip() for text in files for line in text.splitlines()}
    masks = {text: shown for line in lines for text, shown in _masks_in(line) if text in output}
    if not masks:
        return output
    longest_first = "|".join(map(re.escape, sorted(masks, key=len, reverse=True)))
    return re.sub(longest_first, lambda found: masks[found[0]], output)


def _masks_in(line: str) -> Iterator[tuple[str, str]]:
    """Each text to hide, and what to show for it."""
    key = _KEY.match(line)
    rest = line[key.end() :] if key else line
    if re.fullmatch(r"[|>{\[]-?", rest) or (not key and _NO_VALUE.fullmatch(line)):
        return
    if key:
        # Beside its key, a value of any length can be told from other text.
        yield line, key[0] + MASK
    is_named = not key or is_credential_variable(key[1].replace("-", "_").replace(".", "_"))
    quoted = (text for _, text, colon in _QUOTED.findall(line) if not colon)
    whole = {rest.partition(" #")[0].strip("\"', "), *quoted}
    for value in (*whole, *_FIELD.findall(rest)):
        is_mixed = re.search(r"\d", value) and re.search(r"[^\d.]", value)
        is_password = (is_named and value in whole) or is_mixed
        if could_be_credential(value, _SHORTEST_PASSWORD if is_password else None):
            yield value, MASK
