"""How long does impact take in a large repository?

The repository is generated with Django's proportions: 7,000 files, of which 900 are Python
modules, and 6 MB of reStructuredText in 600 pages. The larger one has ten times the files and the
same pages. Each change renames a function, changes a default and edits bodies, and the pages speak
of all three, so that every part of impact has work to do.

The reference is a script that imports our code readers, parses the changed files at both
revisions with them, and greps the docs once. A second one does the same with the bare parser
library, which builds trees but reads nothing from them. Runs alternate, and medians are compared.

Real commits are timed by `python -m benchmarks.commits speed`.
"""

import json
import random
import subprocess
import sys
import time

from benchmarks.measuring import import_commit, peak_megabytes, report, scratch
from support.checkout import Checkout
from support.command import DOCSFAB

RUNS = 5
MOST_MEGABYTES = 200
REFERENCE = """
import subprocess, sys
{imports}
base, head, *paths = sys.argv[1:]
request = "".join(f"{{revision}}:{{path}}\\n" for path in paths for revision in (base, head))
reply = subprocess.check_output(["git", "cat-file", "--batch"], input=request.encode())
while reply:
    header, _, reply = reply.partition(b"\\n")
    size = int(header.split()[2])
    text, reply = reply[:size].decode(), reply[size + 1 :]
    {parse}
subprocess.run(["git", "grep", "-nw", "load_0_0_0", "--", "docs"], capture_output=True, check=True)
"""
READERS = REFERENCE.format(
    imports="from docsfab.runtime.analysis.code.reading import read_source",
    parse='read_source("a.py", text)',
)
LIBRARY = REFERENCE.format(imports="from ast_grep_py import SgRoot", parse='SgRoot(text, "python")')
WORDS = ("the", "a", "request", "value", "of", "to", "is", "returns", "each", "field", "model")


def module(name, classes):
    method = '''
    def step_{0}_{1}(self, request, limit=10, *, strict=False):
        """Takes one step, and returns whatever the request has gathered so far."""
        values = [self.clean(item) for item in request.items if item is not None]
        if strict and len(values) > limit:
            raise ValueError("too many values in the request")
        return values[:limit]
'''
    bodies = (
        f"\n\nclass Thing_{name}_{n}:\n" + "".join(method.format(name, 8 * n + m) for m in range(8))
        for n in range(classes)
    )
    start = (
        f"import os\n\nLIMIT_{name} = 30\n\n\ndef load_{name}(path):\n    return os.stat(path)\n"
    )
    return start + "".join(bodies)


def page(number, chance):
    name = f"0_{number % 30}_0"
    entry = (
        f"Page {number}\n==========\n\n``LIMIT_{name}`` defaults to ``30``.\n\n"
        f"Call :func:`load_{name}`, then ``step_{name}_0()``.\n\n"
    )
    paragraphs = (
        "\n".join(" ".join(chance.choices(WORDS, k=15)) for _ in range(4)) + ".\n\n"
        for _ in range(35)
    )
    return (entry if number < 60 else "Other\n=====\n\n") + "".join(paragraphs)


def make_repository(folder, scale):
    chance = random.Random(1)
    files = {f"docs/topic_{n // 20}/page_{n}.rst": page(n, chance) for n in range(600)}
    for part in range(scale):
        for n in range(900):
            name = f"{part}_{n % 30}_{n // 30}"
            files[f"shop/part_{part}/area_{n % 30}/m{n // 30}.py"] = module(
                name, 8 if n < 30 else 2
            )
        files |= {
            f"shop/part_{part}/locale/l{n // 30}/t{n}.po": f"{part} {n}" for n in range(3_500)
        }
        files |= {f"tests/part_{part}/t{n // 30}/test_{n}.py": f"x = {n}\n" for n in range(2_000)}
    checkout = Checkout.create(folder)
    import_commit(checkout, files)
    return checkout


def change(checkout, count):
    paths = [f"shop/part_0/area_{n}/m0.py" for n in range(count)]
    edits = [("def load_", "def read_"), (" = 30", " = 60"), ("values[:limit]", "values[-limit:]")]
    checkout.write({p: checkout.read(p).replace(*edits[min(n, 2)], 1) for n, p in enumerate(paths)})
    checkout.git("add", *paths)
    return paths


def measure(checkout, *commands):
    """For each command, its milliseconds in each run."""
    samples = [[] for _ in commands]
    for _ in range(RUNS):
        for command, times in zip(commands, samples, strict=True):
            started = time.perf_counter()
            done = subprocess.run(command, cwd=checkout.path, stdout=subprocess.PIPE)
            times.append((time.perf_counter() - started) * 1_000)
            assert json.loads(done.stdout)["findings"] if done.stdout else not done.returncode
    return samples


def impact(*arguments):
    return [DOCSFAB, "impact", "--json", "--quiet", *arguments]


def references(*arguments):
    return ([sys.executable, "-c", script, *arguments] for script in (READERS, LIBRARY))


def main():
    with scratch() as folder:
        usual, large = (make_repository(folder / f"x{scale}", scale) for scale in (1, 10))
        paths = change(usual, 3)
        hook, readers, library = measure(usual, impact("--staged"), *references("HEAD", "", *paths))
        title = "impact --staged, three files"
        report(title, hook, readers, against="parse and grep", target=1.5)
        report(title, hook, library, against="the same with the bare parser library")

        usual.git("reset", "-q", "--hard")
        for checkout in (usual, large):
            paths = change(checkout, 10)
            checkout.git("commit", "-qm", "Change ten files")
        commits, working = impact("--base", "HEAD~", "--head", "HEAD"), impact("--base", "HEAD~")
        ours, live, readers, library = measure(
            usual, commits, working, *references("HEAD~", "HEAD", *paths)
        )
        title = "impact, ten files of 7,000"
        report(title, ours, readers, against="parse and grep", target=2)
        report(title, ours, library, against="the same with the bare parser library")
        report(f"{title}, working tree", live, readers, against="parse and grep", target=2)
        report(
            f"{title}, memory",
            peak_megabytes(commits, usual.path),
            MOST_MEGABYTES,
            unit="MB",
            against="the limit",
            target=1,
        )
        larger, larger_live = measure(large, commits, working)
        title = "impact, ten times the code"
        report(title, larger, ours, against="the usual size", target=1.3)
        report(f"{title}, working tree", larger_live, live, against="the usual size", target=1.3)


if __name__ == "__main__":
    main()
