"""The record that each delivery leaves."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

import anyio.to_thread

from docsfab.runtime.system.credentials.masking import mask_data
from docsfab.runtime.system.files.durable import write_private

RECEIPT_VERSION = 1


class Receipt:
    """Written again after each step, so that it tells how far a broken delivery came."""

    def __init__(self, folder: Path, kind: str) -> None:
        now = datetime.now(UTC)
        self.path = folder.absolute() / f"{now:%Y%m%dT%H%M%SZ}_{kind}_{os.urandom(4).hex()}.json"
        self._facts: dict[str, object] = {
            "schemaVersion": RECEIPT_VERSION,
            "kind": f"docsfab-{kind}-receipt",
            "createdAt": now.isoformat(timespec="seconds"),
        }

    async def record(self, **facts: object) -> None:
        self._facts |= facts
        text = json.dumps(mask_data(self._facts), indent=2)
        await anyio.to_thread.run_sync(write_private, self.path, f"{text}\n".encode())
