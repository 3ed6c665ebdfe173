"""Moves the checkout to a task branch without touching the index or a file."""

import os
import time
from typing import NamedTuple

from docsfab.runtime.system.git.repository import TASK_BRANCH_PREFIX, Repository, complaint
from docsfab.runtime.system.refusal import Refusal

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "BISECT_START": "bisect",
    "sequencer": "cherry-pick or revert",
}
# With reftable these are refs, not files.
_UNDER_WAY_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class Placement(NamedTuple):
    """Where a write goes, and what it takes to get there."""

    branch: str
    leaving: str | None
    default_branch: str | None
    # HEAD, which a repository without commits lacks.
    commit: str | None
    is_new: bool = False

    @property
    def moves(self) -> bool:
        return self.branch != self.leaving


def place(repository: Repository, earlier: str | None) -> Placement:
    """`earlier` is the session's task branch, which is reused if going there changes no file."""
    current, default = repository.current_branch(), repository.default_branch()
    if current and current not in ("main", default):
        return Placement(current, current, default, repository.find_commit("HEAD"))
    if operation := _operation_under_way(repository):
        raise _unavailable(f"a git {operation} is under way", f"Finish or abort the {operation}")
    commit = repository.resolve("HEAD")
    if earlier and repository.find_commit(f"refs/heads/{earlier}") == commit:
        in_use = repository.text(
            "for-each-ref", "--format=%(worktreepath)", f"refs/heads/{earlier}"
        )
        if not in_use:
            return Placement(earlier, current, default, commit)
    name = f"{TASK_BRANCH_PREFIX}{time.strftime('%Y%m%d-%H%M')}-{os.urandom(3).hex()}"
    return Placement(name, current, default, commit, is_new=True)


def enter(repository: Repository, placement: Placement) -> None:
    """`git checkout -b` would run hooks and discard the state of a merge, so only refs are set."""
    if not (placement.moves and (commit := placement.commit)):
        return
    reference = f"refs/heads/{placement.branch}"
    # Worded as git words it, so that `git switch -` leads back.
    reason = f"checkout: moving from {placement.leaving or commit} to {placement.branch}"
    if placement.is_new:
        _set_ref(repository, "update-ref", "-m", "branch: Created from HEAD", reference, commit, "")
    _set_ref(repository, "symbolic-ref", "-m", reason, "HEAD", reference)


def leave(repository: Repository, placement: Placement) -> None:
    """Takes back as much of `enter` as was done, unless that would change a file or a commit."""
    if not (placement.moves and (commit := placement.commit)):
        return
    if repository.current_branch() == placement.branch and repository.find_commit("HEAD") == commit:
        if not placement.leaving:
            repository.run("update-ref", "--no-deref", "HEAD", commit)
        elif repository.find_commit(earlier := f"refs/heads/{placement.leaving}") == commit:
            repository.run("symbolic-ref", "HEAD", earlier)
    if placement.is_new and repository.current_branch() != placement.branch:
        repository.run("update-ref", "-d", f"refs/heads/{placement.branch}", commit)


def _operation_under_way(repository: Repository) -> str | None:
    by_file = (name for file, name in _UNDER_WAY.items() if (repository.git_dir / file).exists())
    by_ref = (name for ref, name in _UNDER_WAY_REFS.items() if repository.find_commit(ref))
    return next(by_ref, None) or next(by_file, None)


def _set_ref(repository: Repository, *arguments: str) -> None:
    if (finished := repository.run(*arguments)).returncode:
        raise _unavailable(complaint(finished.stderr), "Fix what git names")


def _unavailable(cause: str, remedy: str) -> Refusal:
    return Refusal(
        "task-branch-unavailable",
        f"A task branch cannot be made, so nothing was written: {cause}.",
        f"{remedy}, then try again.",
    )
