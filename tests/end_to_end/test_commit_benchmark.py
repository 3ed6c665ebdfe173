"""The commands that measure and fit the ranker, on a history of three commits."""

import json
import pickle
import subprocess
import sys

import pytest

from support.actions import PROJECT


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, cwd=PROJECT, text=True)


def benchmark(*arguments):
    return python("-m", "benchmarks.commits", *arguments)


@pytest.fixture
def mined(checkout, tmp_path):
    """The folder of clones, and the file of the cases that were mined from the one in it."""
    guide = "# Guide\n\nRun `tool --swift` to go quickly.\n"
    checkout.commit({"tool.py": 'FLAG = "--swift"\n', "docs/guide.md": guide}, "Go swiftly")
    checkout.commit({"other.py": "LIMIT = 3\n"}, "Add a limit")
    checkout.git("clone", "-q", "--bare", ".", tmp_path / "forge/group/tool.git")
    clones, cases = tmp_path / "clones", tmp_path / "cases.jsonl"
    cases.write_text('{"repo": "group/tool"}\n')
    benchmark("clone", clones, "--cases", cases, "--source", tmp_path / "forge")
    cases.write_text(benchmark("mine", clones, "group/tool"))
    return clones, cases


def test_mined_commits_are_scored_against_their_own_edits(mined):
    clones, cases = mined
    score = json.loads(benchmark("score", clones, "--cases", cases, "--suspects", 5))
    assert (score["commits"], score["codeOnlyCommits"], score["commitsReached"]) == (1, 1, 1)


def test_the_signals_for_a_fit_can_be_extracted(mined, tmp_path):
    """The fit itself needs numpy, but this half calls into the engine, which changes more."""
    clones, cases = mined
    program = f"""
from pathlib import Path
from benchmarks.commits.__main__ import read_cases
from benchmarks.commits.extract import samples_of
cases = read_cases({str(cases)!r})["group/tool"]
samples_of(Path({str(clones)!r}), "group/tool", cases, Path({str(tmp_path)!r}))
"""
    python("-c", program)
    samples = pickle.loads((tmp_path / "group+tool.pickle").read_bytes())
    (paired,) = (sample for sample in samples if sample["spots"])
    assert "docs/guide.md" in {path for path, _, _ in paired["places"]}
