"""How a stored run stands, also when it was killed or its record is damaged."""

from dataclasses import dataclass

from docsfab.runtime.state.runs.records import RUNNING, RunRecord
from docsfab.runtime.state.runs.store import RunStore
from docsfab.runtime.system.refusal import Refusal, as_refusal


@dataclass(frozen=True)
class StoredRun:
    id: str
    status: str
    record: RunRecord | None = None
    fault: str = ""


def read_stored(store: RunStore, run_id: str) -> StoredRun:
    try:
        record = store.read(run_id)
    except (Refusal, OSError) as error:
        return StoredRun(run_id, "damaged", fault=as_refusal(error).message)
    was_killed = record.status == RUNNING and not store.is_running(run_id)
    return StoredRun(run_id, "interrupted" if was_killed else record.status, record)
