"""Keeps a page's text from becoming a command when a report lands in a CI log.

Runners obey a line that starts with `::`, and `##[`, `##vso[` or `##teamcity[` anywhere in one.
"""

import json
import re
import sys

from docsfab.runtime.system.text.inert import one_line

_COMMAND = re.compile(r"(?i)(?<=#)#(?=(?:vso|teamcity)?\[)")
_LEADING_COMMAND = re.compile(r"^(\s*):(?=:[A-Za-z].*::)")
_OTHER_LINE_BREAKS = re.compile("[\u2028\u2029]")


def log_line(text: str, width: int = 400) -> str:
    """One inert line. It is safe anywhere but at the start of a line."""
    return _OTHER_LINE_BREAKS.sub(" ", _COMMAND.sub("♯", one_line(text, width)))


def log_path(path: str) -> str:
    """Safe at the start of a line too."""
    return log_line(f"./{path}" if path.lstrip().startswith(":") else path)


def log_block(text: str) -> str:
    """Several lines, each safe at its start and never cut. Tabs stay."""
    lines = (
        "\t".join(log_line(part, sys.maxsize) for part in line.split("\t"))
        for line in text.replace("\r\n", "\n").split("\n")
    )
    return "\n".join(_LEADING_COMMAND.sub(r"\1:·", line) for line in lines)


def log_json(data: object) -> str:
    """JSON that reads back the same."""
    return _COMMAND.sub(r"\\u0023", json.dumps(data))
