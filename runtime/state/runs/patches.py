"""Turns a run's patch into changes of the checkout as it is now."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from docsfab.runtime.state.checkout.boundary import readable_path
from docsfab.runtime.state.checkout.changes import FileWrite
from docsfab.runtime.state.checkout.editing import rewrite
from docsfab.runtime.state.checkout.writing import WRITE_CONFLICT, changed_since_read, current_bytes
from docsfab.runtime.system.credentials.masking import MASK
from docsfab.runtime.system.git.repository import Repository, complaint, split_paths
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.text.encoding import to_bytes, to_text


def onto_checkout(repository: Repository, changes: Sequence[FileWrite]) -> list[FileWrite]:
    """Git may check a page out with other line ends. Any other difference is a conflict."""
    fitted = []
    for change in changes:
        if (now := current_bytes(repository, change.path)) == change.before:
            fitted.append(change)
        elif now is not None and _plain(now) == change.before:
            after = change.after and to_bytes(rewrite(to_text(now), to_text(change.after)))
            fitted.append(FileWrite(change.path, now, after))
        else:
            raise changed_since_read(change.path)
    return fitted


def changes_of_patch(repository: Repository, patch: bytes) -> list[FileWrite]:
    """Git applies it to copies, so a conflict touches nothing."""
    with tempfile.TemporaryDirectory(prefix="docsfab-") as name:
        copies = Repository(Path(name), Path(name, ".git"))
        copies.output("init", "-q", "--template=")
        apply = ("-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
        listing = split_paths(copies.output(*apply, "--numstat", "-z", stdin=patch))
        paths = [readable_path(repository, entry.split("\t", 2)[2]) for entry in listing]
        now = {path: current_bytes(repository, path) for path in paths}
        for before in (now, {path: data and _plain(data) for path, data in now.items()}):
            for path, data in before.items():
                if data is not None:
                    os.makedirs((copies.root / path).parent, exist_ok=True)
                    (copies.root / path).write_bytes(data)
            if not (applied := copies.run(*apply, stdin=patch)).returncode:
                changes = [FileWrite(p, before[p], current_bytes(copies, p)) for p in paths]
                return onto_checkout(repository, changes)
        if not copies.run(*apply, "--reverse", "--check", stdin=patch).returncode:
            message = "The checkout holds this patch already, so nothing was written."
            raise Refusal(WRITE_CONFLICT, message, "See `git diff` for what it changed.")
    if MASK.encode() in patch:
        raise Refusal(
            WRITE_CONFLICT,
            "The patch does not fit, because a credential is masked in one of its lines.",
            "Run the workflow again with --allow-write.",
        )
    raise Refusal(
        WRITE_CONFLICT,
        f"The patch no longer fits, so nothing was written: {complaint(applied.stderr)}.",
        "The patch is kept. Run the workflow again, or apply it by hand.",
    )


def _plain(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")
