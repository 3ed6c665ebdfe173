"""Whether a run may bind the sources, by their verdicts."""

import math
from collections.abc import Mapping

from docsfab.runtime.state.sources.listing import in_words
from docsfab.runtime.state.sources.model import SourceVerdict
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.limits import how_to_raise
from docsfab.runtime.system.text.amounts import age

PURGED = "Its text is unavailable: the stored copy was purged. A refresh reads it again."

_NEXT_ACTIONS = {
    "stale": "Adopt the new version with `/sources refresh {}`, or remove the source.",
    "missing": "Commit the file again and revalidate, or `/sources remove {}`.",
    "unreadable": "Fix the cause and revalidate, or `/sources remove {}`.",
    "identity-changed": "`/sources remove {}`, and attach it again if that project is right.",
    "unreachable": "Try `/sources revalidate {}` again, or remove the source.",
    "expired": "Check it again with `/sources revalidate {}`, or "
    f"{how_to_raise('revalidation_window_seconds')}.",
}


def check_verdicts(
    verdicts: Mapping[str, SourceVerdict], now: float = 0, window: float = math.inf
) -> None:
    """A source with no verdict passes. A bad verdict is named before a merely expired one."""
    faults = [(label, v.name, in_words(v)) for label, v in verdicts.items() if v.name != "fresh"]
    expired = [
        (label, "expired", f"unproven: its fresh verdict is {age(now - v.at)} old and has expired")
        for label, v in verdicts.items()
        if v.name == "fresh" and v.is_expired(now, window)
    ]
    if blocking := [*faults, *expired]:
        label, kind, words = blocking[0]
        others = f" {len(blocking) - 1:,} more cannot be bound either." if blocking[1:] else ""
        raise Refusal(
            f"bind-{kind}", f"{label} is {words}.{others}", _NEXT_ACTIONS[kind].format(label)
        )
