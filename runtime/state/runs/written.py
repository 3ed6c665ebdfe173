"""Which pages of a checkout hold what a run wrote there.

A run in a session journals its writes in that session's transcript, which other commands do not
read. So its record keeps their digests too.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from docsfab.runtime.state.checkout.changes import FileWrite
from docsfab.runtime.state.checkout.edit_log import digest_or_none
from docsfab.runtime.state.runs.store import OpenRun, RunStore
from docsfab.runtime.system.refusal import Refusal

# Edits that are older than this many runs have long been committed.
_RECENT_RUNS = 30


def note_written(run: OpenRun, changes: Sequence[FileWrite]) -> None:
    written = {change.path: digest_or_none(change.after) for change in changes}
    run.save(details={**run.record.details, "written": written})


def written_by_runs(store: RunStore, checkout: Path) -> set[tuple[str, str | None]]:
    """Each path with the digest of what was written, or None for a deletion."""
    written: set[tuple[str, str | None]] = set()
    for run_id in store.ids()[:_RECENT_RUNS]:
        with suppress(Refusal, OSError):
            if (record := store.read(run_id)).repository == str(checkout):
                written.update(record.details.get("written", {}).items())
    return written
