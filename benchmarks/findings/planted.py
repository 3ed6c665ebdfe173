"""Plants false flags, keywords, defaults and versions in real manuals, and counts those found.

    python -m benchmarks.findings.planted CLONE... [--each 3] [--seed 0] --list
    python -m benchmarks.findings.planted CLONE... [--each 3] [--seed 0] [--without N,N] [--first N]

Each plant changes one true-looking claim of a current page at the clone's tip, in memory. Places
are chosen at random by the plain patterns below, which share nothing with docsfab's extraction and
do not ask whether it can resolve the claim. They take a flag on a line that starts with the
project's name, a named argument or option in a call of something that the project defines, a stated
number or truth value after "default", and a runtime's version after "requires" or "supports".

Some plants are not false: a keyword for a function that takes any, or another project's default.
`--list` numbers the plants and runs no audit. Read them, and give those numbers to `--without`.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.findings.history import CODES, LIMITS, open_clone
from docsfab.runtime.analysis.audit.auditing import audit_snapshot
from docsfab.runtime.analysis.impact.page_set import read_page_set
from docsfab.runtime.system.git.overlay import Overlay
from docsfab.runtime.system.git.snapshots import CommitSnapshot

FLAGS = ("--skip-preflight", "--max-backlog", "--strict-order", "--keep-scratch", "--turbo")
KEYWORDS = ("retry_budget", "lazy_open", "max_backlog", "keep_scratch", "turbo")
DEFAULT = r"(?i)\bdefault(?:s to| is| value is|\W{0,2}:)[ *_`]+(\d+|true|false)(?![\w-]|[.,]\d)"
VERSION = (
    r"(?i)\b(?:requires|supports)\s+(?:python|node(?:\.js)?|go|rust|php|ruby)\W+(\d+(?:\.\d+)?)"
)
DEFINITION = r"^ *((export|public|async|final|data) )*(def|class|function|func?|struct) \w+"
SOURCES = [f":(glob)**/*.{end}" for end in ("py", "rb", "kt", "cs", "php", "swift", "ts", "js")]
NOT_PRODUCT = [f":(exclude,glob)**/{name}*/**" for name in ("test", "spec", "doc", "example")]


class Plant(NamedTuple):
    clone: Path
    kind: str
    path: str
    line: int
    was: str
    text: str


def patterns(repository, commit, name):
    """For each kind of claim, a pattern whose last group is the text to falsify."""
    request = "grep", "-ohE", DEFINITION, commit, "--", *SOURCES, *NOT_PRODUCT
    listed = repository.run(*request, env={"GIT_LITERAL_PATHSPECS": None}).stdout.decode()
    # A method of one plain word, such as `get`, is more often another library's.
    defined = {
        line.split()[-1]
        for line in listed.splitlines()
        if line[0] != " " or re.search(r"[A-Z]|[a-z]_", line)
    }
    callee = "|".join(sorted(defined)) or "(?!)"
    return {
        "flag": rf"(?m)(?:^[ $]*|`){re.escape(name)} [^\n`|#]*?(?<= )(--[a-z][\w-]+)",
        "keyword": rf"\b(?<!def )(?<!fun )(?<!func )(?<!function )(?:{callee})(?:\.new)?"
        r"\((?:[^(){}\n]*, )?\{?\s*(\w+)(?: ?=(?![=>])|: )",
        "default": DEFAULT,
        "version": VERSION,
    }


def falsified(kind, text, chance):
    if kind in ("flag", "keyword"):
        return chance.choice(FLAGS if kind == "flag" else KEYWORDS)
    if kind == "version":
        *major, minor = text.split(".")
        return ".".join([*major, str(max(0, int(minor) - 3))])
    opposite = {"true": "false", "false": "true", "True": "False", "False": "True"}
    return str(int(text) + 7) if text.isdigit() else opposite.get(text, text)


def tip_of(clone):
    repository, scope = open_clone(clone)
    tip = CommitSnapshot(repository, repository.resolve("HEAD"))
    return repository, scope, tip, read_page_set(tip, scope, LIMITS.file_bytes).current


def choose(clone, each, chance):
    """At most one plant on a line."""
    repository, _, tip, pages = tip_of(clone)
    name = (clone.parent if clone.name == "repo" else clone).name.rpartition("+")[2].lower()
    plants = {}
    for kind, pattern in patterns(repository, tip.revision, name).items():
        finder = re.compile(pattern)
        places = [(path, at) for path in sorted(pages) for at in finder.finditer(pages[path].text)]
        for path, found in chance.sample(places, min(each, len(places))):
            start, text = found.start(1), pages[path].text
            number, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start) - 1
            line = pages[path].lines[number - 1]
            new = line[:column] + falsified(kind, found[1], chance) + line[column + len(found[1]) :]
            plants.setdefault((path, number), Plant(clone, kind, path, number, found[1], new))
    return list(plants.values())


def planted_texts(pages, plants):
    lines = {each.path: list(pages[each.path].lines) for each in plants}
    for each in plants:
        lines[each.path][each.line - 1] = each.text
    return {path: "\n".join(texts).encode() for path, texts in lines.items()}


def found_among(clone, plants):
    """Those whose line the audit reports only once they are planted."""
    _, scope, tip, pages = tip_of(clone)
    edits = planted_texts(pages, plants)
    before, after = (
        {
            (finding.path, finding.line)
            for finding in audit_snapshot(snapshot, scope, LIMITS, list(edits)).findings
            if finding.code in CODES
        }
        for snapshot in (tip, Overlay(tip, edits, tip.revision))
    )
    return [each for each in plants if (each.path, each.line) in after - before]


def describe(plant):
    place = f"{plant.clone} {plant.path}:{plant.line}"
    return f"{plant.kind} {place} (was {plant.was}) | {plant.text.strip()[:200]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=3, help="plants of each kind in each clone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", action="store_true", help="number the plants, and stop")
    parser.add_argument("--without", default="", help="the numbers of plants that are not false")
    parser.add_argument("--first", type=int, help="score only this many of the rest")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    plants = [each for clone in arguments.clones for each in choose(clone, arguments.each, chance)]
    chance.shuffle(plants)
    if arguments.list:
        for number, plant in enumerate(plants):
            print(number, describe(plant))
        return
    left_out = set(map(int, re.findall(r"\d+", arguments.without)))
    plants = [each for at, each in enumerate(plants) if at not in left_out][: arguments.first]
    by_clone = {clone: [p for p in plants if p.clone == clone] for clone in arguments.clones}
    found = [each for clone, own in by_clone.items() if own for each in found_among(clone, own)]
    for plant in plants:
        if plant not in found:
            print("missed", describe(plant))
    for kind, count in Counter(each.kind for each in plants).items():
        print(f"{kind}: {sum(each.kind == kind for each in found)} of {count}")
    print(f"Found {len(found)} of {len(plants)}.")


if __name__ == "__main__":
    main()
