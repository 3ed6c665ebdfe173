"""The overview of the commands, and what a mistyped one gets."""

import pytest

from docsfab.cli.command_table import COMMANDS
from docsfab.cli.main import main


@pytest.mark.parametrize("words", [[], ["--help"], ["-h"], ["help"]])
def test_the_overview_has_each_command_on_one_line(words, capsys):
    assert main(words) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines if line.startswith("  ")] == list(COMMANDS)
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("update", "Run `docsfab run update`."),
        ("imapct", "Did you mean `impact`?"),
        ("impact --bas main", "Did you mean `--base`?"),
        ("--repo . impact", "Name the command first."),
        ("help nothing", "There is no command nothing. ["),
    ],
)
def test_a_typo_gets_the_likely_correction(line, advice, capsys):
    assert main(line.split()) == 1
    assert advice in capsys.readouterr().err
