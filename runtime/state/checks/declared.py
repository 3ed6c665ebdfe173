"""Finds the checks that the command line names in `package.json` and `.docsfab.json`."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from docsfab.runtime.system.files.saved_text import read_saved_text
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.project_file import PROJECT_FILE
from docsfab.runtime.system.text.inert import one_line

_PACKAGE_FILE = "package.json"
_USAGE = "cli-usage"


class Check(NamedTuple):
    name: str
    argv: tuple[str, ...]


def choose_checks(
    names: Sequence[str], checkout: Path, own: Mapping[str, tuple[str, ...]]
) -> list[Check]:
    """`own` are the checks of `.docsfab.json`. `package.json` is needed only for other names."""
    if not names:
        return []
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise Refusal(_USAGE, f"--check {repeated[0]} is given twice.", "Name each check once.")
    try:
        scripts = _scripts(checkout / _PACKAGE_FILE)
    except Refusal as refusal:
        if needed := [name for name in names if name not in own]:
            message = f"{PROJECT_FILE} has no check named {needed[0]}, and {refusal.message}"
            raise Refusal(_USAGE, message, refusal.next_action) from None
        scripts = []
    for name in names:
        if name in own and name in scripts:
            message = f"The check {name} is declared in both {_PACKAGE_FILE} and {PROJECT_FILE}."
            raise Refusal(_USAGE, message, "Rename one of the two.")
        if name not in own and name not in scripts:
            declared = one_line(", ".join([*own, *scripts]), 400) or "none"
            message = f"Neither {_PACKAGE_FILE} nor {PROJECT_FILE} declares a check named {name}."
            raise Refusal(_USAGE, message, f"Declare it, or name one of these: {declared}.")
    return [Check(name, own.get(name) or _npm_run(name)) for name in names]


def _npm_run(name: str) -> tuple[str, ...]:
    return ("npm", "run", "--", name) if name.startswith("-") else ("npm", "run", name)


def _scripts(file: Path) -> list[str]:
    if not file.is_file():
        advice = f"Declare it under `checks` in {PROJECT_FILE} or `scripts` in {_PACKAGE_FILE}."
        raise Refusal(_USAGE, f"there is no {_PACKAGE_FILE} at the top of the checkout.", advice)
    try:
        package = json.loads(read_saved_text(file, _USAGE) or "")
    except (ValueError, RecursionError) as error:
        raise _malformed(f"is not JSON: {error}") from None
    if not isinstance(package, dict) or not isinstance(scripts := package.get("scripts", {}), dict):
        raise _malformed("must hold one object, whose `scripts` is an object")
    # npm runs nothing for an empty script and reports success, which would prove nothing.
    return [name for name, line in scripts.items() if isinstance(line, str) and line.strip()]


def _malformed(fault: str) -> Refusal:
    return Refusal(_USAGE, f"{_PACKAGE_FILE} {fault}.", f"Correct {_PACKAGE_FILE}.")
