"""The lines of a transcript."""

import json
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal

from docsfab.runtime.state.sessions.messages import Message, ModelReply, ToolResult
from docsfab.runtime.system.credentials.masking import (
    mask_configured,
    mask_data,
    may_hold_credential,
)

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True)
class HostEntry:
    """State that the host keeps for itself. It is never sent to a model."""

    kind: str
    version: int
    data: dict[str, Any]
    type: Literal["host"] = "host"


Entry = Message | HostEntry


def encode(entry: Entry) -> bytes:
    fields = {"type": entry.type, **vars(entry)}
    if isinstance(entry, ToolResult) and entry.stored_as:
        fields["text"] = ""
    line = _to_json(fields)
    if may_hold_credential(line):
        fields = mask_data(json.loads(line))
        if isinstance(entry, ModelReply):
            # A signature can have the shape of a token by chance, and must go back untouched.
            fields["provider_state"] = mask_configured(entry.provider_state)
        line = _to_json(fields)
    return line.encode(errors="replace") + b"\n"


def _to_json(fields: dict[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"), default=vars)


def decode(line: bytes) -> Entry:
    """Raises ValueError for a line that is not a whole entry."""
    return _adapter().validate_json(line)


@cache
def _adapter() -> "TypeAdapter[Entry]":
    from pydantic import Discriminator, TypeAdapter

    return TypeAdapter(Annotated[Entry, Discriminator("type")])
