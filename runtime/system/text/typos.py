"""Guesses which known word a mistyped one stands for."""

from collections.abc import Iterable


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A question to append to a message, or nothing if no word is near."""
    from difflib import get_close_matches

    return "".join(f" Did you mean `{one}`?" for one in get_close_matches(word, known, 1, 0.7))
