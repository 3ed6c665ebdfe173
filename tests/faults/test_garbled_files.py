"""No page, configuration or source, however damaged or long, stops the checks or costs another."""

import random
import re

import pytest

from docsfab.runtime.analysis.audit.auditing import audit_checkout
from docsfab.runtime.analysis.impact.analysis import ImpactRequest, run_impact
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.settings.limits import Limits
from support.checkout import Checkout
from support.command import docsfab
from support.sample_files import CODE, FILES, changed

ODDITIES = [
    *(bytes([byte]) for byte in b"\0\x0c\r\n\t\xff\"'`(){}[]\\:*%<-.|"),
    *(b"9" * 5_000, b"1e999", b"null", b"[]", b"{}", b'""', b"\\ud800"),
    *(text.encode() for text in ("\u2028", "\ufeff", "\x85", "é😀İ²٣")),
]
# These stay whole, and their findings must be reported whatever happens to the other files.
BYSTANDERS = {
    "other/README.md": "Pass `--spare-part`, and see [this](gone.md).\n",
    "other/run.py": "import argparse\nargparse.ArgumentParser().add_argument('--spare-part')\n",
}


def garbled(text, chance):
    pieces = re.findall(rb'"[^"\n]*"|\w+|\s+|.', text.encode())
    for _ in range(chance.choice([1, 2, 6])):
        at = chance.randrange(len(pieces))
        pieces[at] = chance.choice([b"", chance.choice(pieces), chance.choice(ODDITIES)])
    return b"".join(pieces)


@pytest.fixture
def sample(tmp_path):
    checkout = Checkout.create(tmp_path / "repo", FILES | BYSTANDERS)
    checkout.write({path: changed(text) for path, text in CODE.items()})
    checkout.write({"other/run.py": "import argparse\n"})
    return checkout


def assert_the_bystanders_are_checked(checkout):
    repository = checkout.repository
    impact = run_impact(ImpactRequest(repository, base="HEAD", suspects=3))
    audit = audit_checkout(repository, PageScope.of(repository.root), Limits())
    findings = (*impact.findings, *audit.findings)
    assert {"--spare-part", "gone.md"} <= {f.subject for f in findings if f.path in BYSTANDERS}


@pytest.mark.parametrize("seed", range(8))
def test_damage_costs_only_the_damaged_files(sample, seed):
    chance = random.Random(seed)
    sample.write({path: garbled(sample.read(path), chance) for path in FILES})
    assert_the_bystanders_are_checked(sample)


@pytest.mark.parametrize(
    ("opening", "piece"),
    [*(("", piece) for piece in ("1", "a.", ":", " ")), ("- a ", "*"), ("::: ", "_")],
)
def test_a_very_long_run_of_one_thing_in_a_page(sample, opening, piece):
    """A pattern that is worse than linear would take minutes."""
    run, said = opening + piece * 100_000, "`--wait` defaults to 30, `--fast` needs Python 3.8"
    text = f"# T {run} x\n\n{run}x\n\n{said} {run} {said}\n"
    sample.write({"docs/long.md": text, "docs/long.rst": text})
    assert_the_bystanders_are_checked(sample)


@pytest.mark.parametrize("path", [".docsfab.json", "mdbook/book.toml", "pyproject.toml"])
def test_a_number_too_long_for_python_is_blamed_on_its_file(sample, path):
    number = "9" * 5_000
    sample.write({path: f'{{"version": {number}}}' if "json" in path else f"a = {number}\n"})
    sample.write({"INSTALL": "Changed.\n"})
    outcome = docsfab("impact", "--base", "HEAD", cwd=sample.path)
    assert re.search(f"{path} (holds a number|was not)", outcome.out + outcome.err)
