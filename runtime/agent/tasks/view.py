"""The checkout as a task sees it: its commit and its own edits, and no one else's changes.

A file that someone else has changed is read from the commit. All others come from the working
tree, where they have the line ends and filters that an edit must keep.
"""

import os
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from docsfab.runtime.agent.tools.workspace import Matches, Workspace
from docsfab.runtime.agent.tools.writing import PageWriter
from docsfab.runtime.state.checkout.changes import FileWrite
from docsfab.runtime.state.checkout.edit_log import digest_or_none
from docsfab.runtime.state.checkout.task_branch import Placement
from docsfab.runtime.state.checkout.writing import WRITE_CONFLICT, current_bytes
from docsfab.runtime.state.sessions.copies import digest_of
from docsfab.runtime.system.git.repository import split_paths
from docsfab.runtime.system.git.snapshots import CommitSnapshot, Unread
from docsfab.runtime.system.processes.offload import in_thread
from docsfab.runtime.system.refusal import Refusal

_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
# How many fields precede the path in each kind of status line.
_FIELDS = {"1": 8, "u": 10, "?": 1}
_HEAD_LINE = "# branch.oid "
_MOST_PATHSPECS = 200


@dataclass(frozen=True, kw_only=True)
class CommittedView(Workspace):
    commit: str
    # The digest that each file had after the latest edit of ours; None for one that we deleted.
    own: dict[str, str | None] = field(default_factory=dict)

    def own_edits(self, changes: Sequence[FileWrite]) -> None:
        self.own.update((change.path, digest_or_none(change.after)) for change in changes)

    def own_digests(self) -> frozenset[tuple[str, str | None]]:
        return frozenset(self.own.items())

    def unseen_changes(self, under: str = ".") -> Collection[str]:
        head, changed = self._status(under)
        if head != self.commit:
            raise head_moved(self.commit, head)
        return {path for path in changed if not self._is_own(path)}

    def listing(self, folder: str) -> list[str]:
        unseen = self.unseen_changes(folder)
        shown = (path for path in super().listing(folder) if path not in unseen)
        return sorted([*shown, *self._committed_among(unseen)])

    def content(self, path: str) -> bytes | None:
        root = self.repository.root
        target = Path(os.path.realpath(root / path)).relative_to(root).as_posix()
        for name in dict.fromkeys((path, target)):
            if name in self.unseen_changes(name):
                return self._committed(name)
        return super().content(path)

    def search(self, options: Sequence[str], folder: str) -> Matches:
        unseen = self.unseen_changes(folder)
        with closing(super().search(options, folder)) as found:
            yield from (match for match in found if match[0] not in unseen)
        if paths := self._committed_among(unseen):
            among = paths if len(paths) <= _MOST_PATHSPECS else [folder]
            with closing(self.git_grep(*options, self.commit, "--", *among)) as found:
                for name, number, line in found:
                    if (path := name.removeprefix(f"{self.commit}:")) in unseen:
                        yield path, number, line

    def fingerprint(self) -> str:
        """Changes whenever HEAD or a file that git does not ignore does."""
        head, changed = self._status(".")
        facts: list[object] = [head, *changed]
        for path in changed:
            with suppress(OSError):
                found = os.lstat(self.repository.root / path)
                facts.append((found.st_size, found.st_mtime_ns))
        return digest_of(ascii(facts).encode())

    def _status(self, under: str) -> tuple[str, list[str]]:
        """HEAD, and the paths that are staged, altered or untracked."""
        lines = split_paths(self.repository.output(*_STATUS, "-uall", "--", under))
        head = next(line for line in lines if line.startswith(_HEAD_LINE))
        paths = [line.split(" ", _FIELDS[line[0]])[-1] for line in lines if line[0] in _FIELDS]
        return head.removeprefix(_HEAD_LINE), paths

    def _is_own(self, path: str) -> bool:
        return path in self.own and self.own[path] == digest_or_none(
            current_bytes(self.repository, path)
        )

    def _committed_among(self, paths: Collection[str]) -> list[str]:
        return sorted(path for path in paths if path in self._snapshot.paths)

    def _committed(self, path: str) -> bytes:
        data = self._snapshot.read([path], self.limits.file_bytes).get(path)
        if data is None:
            raise _conflict(f"{path} is someone else's uncommitted file")
        if isinstance(data, Unread):
            message = f"{path} cannot be read as committed: {data.reason}."
            raise Refusal("file-unreadable", message, "Use another file.")
        return data

    @cached_property
    def _snapshot(self) -> CommitSnapshot:
        return CommitSnapshot(self.repository, self.commit)


@dataclass
class ViewWriter:
    """Writes only pages that no one else has changed, and tells the view which edits are ours."""

    view: CommittedView
    writer: PageWriter
    branch: str | None = None

    async def write(self, changes: Sequence[FileWrite]) -> Placement:
        unseen = await in_thread(self.view.unseen_changes)
        if taken := [change.path for change in changes if change.path in unseen]:
            raise _conflict(f"{taken[0]} has someone else's uncommitted changes")
        placement = await self.writer.write(changes)
        self.view.own_edits(changes)
        self.branch = placement.branch
        return placement


def head_moved(commit: str, head: str) -> Refusal:
    return Refusal(
        "task-head-moved",
        f"The task works on commit {commit[:12]}, and HEAD has moved to {head[:12]}.",
        "Check that commit out again and resume, or delegate a new task.",
    )


def _conflict(cause: str) -> Refusal:
    return Refusal(
        WRITE_CONFLICT,
        f"{cause}, which a task neither reads nor writes.",
        "Leave that file as it is, and say so in your answer.",
    )
