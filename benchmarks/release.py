"""This docsfab beside an earlier one, whose command is OLD.

    python -m benchmarks.release OLD [CLONE...] [--files N] [--only manual large tools]

`manual` is the repository of `impact_speed`, with 7,000 files and 6 MB of pages. `large` and
`tools` use that of `width`, with 100,000 files and 2,000 pages. The model is instant. Each CLONE is
a real repository, which is only read: its tip is audited, and its last five commits are compared.
The two commands take turns, and medians are compared. A cold run starts with no cache.
"""

import argparse
import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.commits.cases import borrow
from benchmarks.impact_speed import MOST_MEGABYTES, change, make_repository
from benchmarks.large_checkout import build, writing_calls
from benchmarks.measuring import Session, peak_megabytes, report, run_command, scratch
from support.checkout import Checkout
from support.command import DOCSFAB
from support.model_server import ModelServer
from support.workflow_model import Roles

COMMITS = "--base HEAD~ --head HEAD"


class Comparison:
    def __init__(self, release):
        self.programs = DOCSFAB, release

    def command(self, title, checkout, command, runs, *, cold=None, warm=None):
        """`cold` and `warm` are the targets. The earlier docsfab has no cache."""
        ours, theirs = {"cold": [], "warm": []}, []
        for _ in range(runs):
            shutil.rmtree(Path(os.environ["DOCSFAB_CONFIG_ROOT"], "cache"), ignore_errors=True)
            for times in ours.values():
                times.append(run_command(checkout, command)[0])
            theirs.append(run_command(checkout, command, program=self.programs[1])[0])
        for (state, times), target in zip(ours.items(), (cold, warm), strict=True):
            report(f"{title}, {state}", times, theirs, against="the release", target=target)

    def manual(self, folder):
        checkout = make_repository(folder, 1)
        change(checkout, 10)
        checkout.git("commit", "-qm", "Change ten files")
        subprocess.run("sync")
        title, command = "impact, ten files of 7,000", f"impact --json {COMMITS}"
        self.command(title, checkout, command, 7, cold=3, warm=1)
        shutil.rmtree(Path(os.environ["DOCSFAB_CONFIG_ROOT"], "cache"))
        peak = peak_megabytes([DOCSFAB, *command.split()], checkout.path)
        title += ", cold, largest process"
        report(title, peak, MOST_MEGABYTES, unit="MB", against="the limit", target=1)
        checkout.git("reset", "-q", "--hard", "HEAD~")
        change(checkout, 3)
        self.command(
            "impact --staged, three files", checkout, "impact --json --staged", 7, warm=0.5
        )

    def large(self, checkout, size):
        files = f"{size:,} files"
        self.command(f"audit, {files}", checkout, "audit", 1, cold=1, warm=1 / 3)
        for workflow in ("update", "review"):
            command = f"run {workflow}-documentation"
            self.command(f"run {workflow}, {files}", checkout, command, 1, warm=1 / 3)
        self.command(f"impact, {files}", checkout, "impact", 3)
        self.command(f"impact --staged, nothing staged, {files}", checkout, "impact --staged", 3)
        checkout.write({"tool/api.py": "def new_name(size, unit=1):\n    return size * unit\n"})
        checkout.git("add", "tool/api.py")
        self.command(f"impact --staged, one file, {files}", checkout, "impact --staged", 3)
        checkout.git("reset", "-q", "--hard")

    def tools(self, checkout, size, model):
        times = {title: [] for title in writing_calls()}
        for program in self.programs:
            with Session(checkout, "--new", program=program) as live:
                live.run("hello", "Done")
                for title, one in writing_calls().items():
                    times[title].append(live.use_tool(model, one))
            checkout.git("switch", "--discard-changes", "main")
        for title, (ours, theirs) in times.items():
            report(f"Tool {title}, {size:,} files", ours, theirs, against="the release")

    def real(self, source, folder):
        checkout = Checkout(borrow(source, folder))
        checkout.git("reset", "-q", "--hard", Checkout(source).git("rev-parse", "HEAD"))
        for command in ("impact --base HEAD~5", "audit"):
            self.command(f"{command}, {source}", checkout, command, 3)


def main():
    parts = ("manual", "large", "tools")
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("release", metavar="OLD", type=os.path.abspath)
    parser.add_argument(
        "clones", metavar="CLONE", nargs="*", type=lambda name: Path(name).resolve()
    )
    parser.add_argument("--files", type=int, default=100_000, help="in the large repository")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    arguments = parser.parse_args()
    compare, size = Comparison(arguments.release), arguments.files
    with scratch() as folder, ModelServer() as model:
        os.environ.update(model.env())
        model.default = Roles()
        if "manual" in arguments.only:
            compare.manual(folder / "manual")
        if {"large", "tools"}.intersection(arguments.only):
            checkout = build(folder / "large", size)
            subprocess.run("sync")
            if "large" in arguments.only:
                compare.large(checkout, size)
            if "tools" in arguments.only:
                compare.tools(checkout, size, model)
        for number, source in enumerate(arguments.clones):
            compare.real(source, folder / f"real{number}")


if __name__ == "__main__":
    main()
