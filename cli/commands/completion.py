"""`docsfab completion`: a static script, so that a Tab starts no Python."""

import argparse

import shtab

from docsfab.cli.command_table import full_parser
from docsfab.cli.output import Exit, show_json
from docsfab.runtime.agent.workflows.catalog import WORKFLOWS

_BY_METAVAR = {
    "PATH": shtab.FILE,
    "FILE": shtab.FILE,
    "DIR": shtab.DIRECTORY,
    "REV": shtab.cmd("git rev-parse --symbolic --branches --tags --remotes 2>/dev/null"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", type=str.lower, choices=("bash", "zsh", "fish"))
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> Exit:
    _mark_values(parser := full_parser())
    script = shtab.complete(parser, arguments.shell)
    if arguments.json:
        show_json("docsfab-completion", {"shell": arguments.shell, "script": script})
    else:
        print(script)
    return Exit.DONE


def _mark_values(parser: argparse.ArgumentParser) -> None:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                _mark_values(command)
        elif action.dest == "workflow":
            action.choices = list(WORKFLOWS)
        elif action.metavar in _BY_METAVAR:
            vars(action)["complete"] = _BY_METAVAR[str(action.metavar)]
