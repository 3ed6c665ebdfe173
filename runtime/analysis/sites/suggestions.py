"""Guesses what a broken name was meant to be."""

import difflib
from collections.abc import Collection

# Comparing every broken name with every good one is quadratic, so the effort is bounded.
_COMPARISONS = 400_000


class SpellingSuggester:
    def __init__(self) -> None:
        self._left = _COMPARISONS

    def nearest(self, name: str, known: Collection[str], *, only_typos: bool = False) -> str | None:
        """With `only_typos`, only one so alike that the difference is likely a mistake."""
        self._left -= len(known)
        if self._left < 0 or len(name) > 200:
            return None
        alike = [one for one in known if one[:2] == name[:2] or one[-2:] == name[-2:]]
        return next(
            iter(difflib.get_close_matches(name, alike, 1, 0.88 if only_typos else 0.75)), None
        )
