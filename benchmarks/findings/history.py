"""Lists the findings and fixes over a repository's last commits, and those of its audit.

    python -m benchmarks.findings.history CLONE... [--commits 200] [--no-audit] [--links]

A clone is a checkout or a bare git directory, and is only read. Each commit is checked against its
first parent, with the pages that it has itself, so that a finding is one that its author would have
seen. Nothing here knows which findings are right: read them. The audit's link findings are left
out unless you ask for them, as benchmarks.audit measures those.
"""

import argparse
import atexit
import shutil
import time
from collections import Counter
from pathlib import Path
from tempfile import mkdtemp

from docsfab.runtime.analysis.audit.auditing import audit_snapshot
from docsfab.runtime.analysis.impact.changed_files import read_changed_files
from docsfab.runtime.analysis.impact.findings import check_range, checker_for
from docsfab.runtime.analysis.impact.page_set import read_page_set
from docsfab.runtime.analysis.impact.ranges import Range
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.analysis.rules.registry import RULES
from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.git.snapshots import CommitSnapshot
from docsfab.runtime.system.settings.limits import Limits

LIMITS = Limits()
CODES = {rule.code for rule in RULES}


def open_clone(path):
    """The repository, and which of its files are pages."""
    is_bare = (path / "objects").is_dir()
    repository = Repository.discover(_checkout_of(path.absolute()) if is_bare else path)
    return repository, PageScope.of(repository.root)


def _checkout_of(git_dir):
    """A temporary one that borrows the objects, and has the files that say what a build makes."""
    bare, root = Repository(git_dir, git_dir), Path(mkdtemp())
    atexit.register(shutil.rmtree, root)
    tip = CommitSnapshot(bare, bare.resolve("HEAD"))
    bare.output("init", "--quiet", str(root))
    (root / ".git/objects/info/alternates").write_text(f"{git_dir / 'objects'}\n")
    (root / ".git/HEAD").write_text(f"{tip.revision}\n")
    if (git_dir / "shallow").exists():
        shutil.copy(git_dir / "shallow", root / ".git")
    wanted = (path for path in tip.paths if path.rpartition("/")[2] == ".gitignore")
    for path, data in tip.read(wanted, LIMITS.file_bytes).items():
        if isinstance(data, bytes):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
    return root


def check_commit(repository, scope, commit):
    """Its findings, and whether it changed code and no page."""
    base, head = (CommitSnapshot(repository, each) for each in (f"{commit}^", commit))
    compared = Range(base, head, commit)
    changed = read_changed_files(compared, scope, LIMITS.parse_bytes)
    pages = read_page_set(head, scope, LIMITS.file_bytes)
    checker = checker_for(compared, changed, LIMITS)
    result = check_range(checker, compared, head, pages, scope, LIMITS, checkout=head)
    return result.findings, changed.changes_code and not any(map(scope.is_page, changed.paths))


def audit_tip(repository, scope):
    tip = CommitSnapshot(repository, repository.resolve("HEAD"))
    return audit_snapshot(tip, scope, LIMITS, (), repository).findings


def show(label, finding):
    proof = " ".join(f"{line.path}:{line.line}" for line in finding.evidence[:1])
    print(f"{label} {finding.path}:{finding.line} [{finding.code}] {finding.summary} {proof}")
    print(f"    | {finding.passage.strip()[:160]}")
    if finding.fix:
        print(f"    fix: {finding.fix.old} -> {finding.fix.new}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200, help="how many of the latest")
    parser.add_argument("--no-audit", action="store_true")
    parser.add_argument("--links", action="store_true", help="also the audit's link findings")
    arguments = parser.parse_args()
    counts = Counter()
    for clone in arguments.clones:
        repository, scope = open_clone(clone)
        print(f"== {clone}", flush=True)
        request = ("--first-parent", "--min-parents=1", f"--max-count={arguments.commits}", "HEAD")
        for commit in repository.text("rev-list", *request).split():
            findings, is_code_only = check_commit(repository, scope, commit)
            counts.update(commits=1, findings=len(findings), code_only=is_code_only)
            counts.update(flagged=is_code_only and bool(findings))
            counts.update(fixes=sum(bool(finding.fix) for finding in findings))
            for finding in findings:
                show(commit[:10], finding)
        for finding in () if arguments.no_audit else audit_tip(repository, scope):
            if arguments.links or finding.code in CODES:
                counts.update(audited=1)
                show("audit", finding)
    print(
        f"\n{counts['commits']} commits gave {counts['findings']} findings and {counts['fixes']} "
        f"fixes; {counts['flagged']} of {counts['code_only']} code-only commits have a finding. "
        f"The audits gave {counts['audited']}. CPU time: {time.process_time():.0f} s."
    )


if __name__ == "__main__":
    main()
