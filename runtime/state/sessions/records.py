"""Typed, versioned kinds of host entry."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from docsfab.runtime.state.sessions.entries import Entry, HostEntry
from docsfab.runtime.system.validation import validator_of

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

D = TypeVar("D", bound="DataclassInstance")


class Journal(Protocol):
    async def append(self, *entries: Entry) -> None:
        """Returns once the entries are durable."""

    async def keep(self, kind: str, data: bytes) -> str:
        """Stores a copy durably beside the transcript, and returns its name."""

    async def fetch(self, kind: str, name: str) -> bytes | None:
        """None if the copy is gone or damaged."""


@dataclass(frozen=True)
class RecordKind(Generic[D]):
    name: str
    version: int
    shape: type[D]

    def entry(self, record: D) -> HostEntry:
        return HostEntry(self.name, self.version, dict(vars(record)))

    def read(self, entry: HostEntry) -> D | None:
        """None for an entry that is damaged or has another version."""
        try:
            known = entry.version == self.version
            return validator_of(self.shape).validate_python(entry.data) if known else None
        except ValueError:
            return None

    def all_in(self, entries: Iterable[Entry]) -> Sequence[D | None]:
        """Each record of this kind, in order, with None for one that cannot be validated."""
        return [self.read(e) for e in entries if isinstance(e, HostEntry) and e.kind == self.name]


@dataclass(frozen=True)
class Typed:
    """A message or command as the operator typed it."""

    text: str


TYPED = RecordKind("operator", 1, Typed)
