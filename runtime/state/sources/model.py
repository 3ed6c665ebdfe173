"""A source, and what a check found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from docsfab.runtime.forge.forges.model import ChangeRef

VerdictName = Literal["fresh", "stale", "missing", "unreadable", "identity-changed", "unreachable"]
Basis = Literal["recorded-digest", "first-observation", "recorded-project-identity", "not-compared"]

CHANGE_FORMAT = "merged-change"


@dataclass(frozen=True)
class Source:
    """A file has a `path`; a merged change has a `change` and a `project_id`."""

    label: str
    format: str
    path: str = ""
    change: ChangeRef | None = None
    project_id: int = 0
    # The admitted version: a file's git object id, or the commit on which a change landed.
    version: str = ""
    # The name of the stored copy of that version's text.
    copy: str = ""
    limitations: tuple[str, ...] = ()
    drifted: bool = False
    purged: bool = False


@dataclass(frozen=True)
class SourceVerdict:
    name: VerdictName
    basis: Basis
    at: float
    detail: str = ""

    def is_expired(self, now: float, window: float) -> bool:
        return now - self.at > window


@dataclass(frozen=True)
class Content:
    """A source's masked text; None when it is no evidence, and then a limitation says why."""

    format: str
    text: str | None
    limitations: tuple[str, ...] = ()
    copy: str = ""
    # For a change, the commits on either side of it.
    commits: tuple[str, str] | None = None


class Reading(NamedTuple):
    """One source as it was found. A tuple, since a revalidation makes thousands."""

    source: Source
    verdict: SourceVerdict
    version: str = ""
    content: Content | None = None
