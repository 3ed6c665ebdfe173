"""Turns what the operator typed into a source. The text is literal, for git as well."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from docsfab.runtime.forge.forges.references import looks_like_change
from docsfab.runtime.state.extraction.formats import format_of
from docsfab.runtime.state.sources.model import Source
from docsfab.runtime.system.credentials.masking import holds_credential
from docsfab.runtime.system.credentials.names import is_credential_file
from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.git.snapshots import CommitSnapshot
from docsfab.runtime.system.refusal import Refusal

_TreeEntry = tuple[str, str]

_ADVICE = "Name a committed file by its path from the top of the checkout, or a merged change."
_NEVER = {
    "source-path-absolute": (r"/", "is an absolute path"),
    "source-path-home": (r"~(/|$)", "is a path in a home folder"),
    "source-path-traversal": (r"(.*/)?\.\.(/|$)", "goes up through `..`"),
}
# A tracked file may have such a name, so these explain only why something else is refused.
_UNLESS_TRACKED = {
    "source-url-unsupported": (r"(?i)[a-z][a-z0-9+.-]+://|file:", "is a URL, but of no change"),
    "source-path-local": (
        r"\s*([A-Za-z]:|[\\/~]|\.\.[\\/]|\$\{?\w+|%\w+%|[\w.-]+@[\w.-]+:)",
        "looks like a place on this machine or another",
    ),
}


def file_sources(repository: Repository, commit: str, typed: Sequence[str]) -> list[Source | None]:
    """For each text its file, or None where it names a change and no tracked file."""
    for text in typed:
        if holds_credential(text):
            raise credential_refusal()
        if not text.strip() or "\0" in text:
            raise Refusal("source-not-named", "No source is named.", _ADVICE)
        _refuse_if(text, _NEVER)
    tidied = (form for form in map(_tidied, typed) if not re.match("/|$|(.*/)?[.][.]", form))
    paths = list(map(posixpath.normpath, [*typed, *tidied]))
    entries = CommitSnapshot(repository, commit).entries(paths)
    return [_file_source(text, entries, commit) for text in typed]


def credential_refusal() -> Refusal:
    return Refusal(
        "source-holds-credential",
        "That text holds a credential, so it is neither repeated nor kept.",
        "Leave it out. Forge login comes from glab, gh or a token variable.",
    )


def _file_source(text: str, entries: Mapping[str, _TreeEntry], commit: str) -> Source | None:
    path = posixpath.normpath(text)
    if entry := entries.get(path):
        if not entry[0].startswith("100"):
            raise Refusal("source-not-a-file", f"{text} is a link or a submodule.", _ADVICE)
        if is_credential_file(path):
            raise Refusal("source-credential-file", f"{text} is a credential file.", _ADVICE)
        return Source(text, format_of(path), path)
    if looks_like_change(text):
        return None
    _refuse_if(text, _UNLESS_TRACKED)
    if path == "." or any(name.startswith(f"{path}/") for name in entries):
        raise Refusal("source-not-a-file", f"{text} is a folder.", _ADVICE)
    advice = _ADVICE
    if _tidied(text) in entries:
        advice = f"Spaces, quotes and backslashes count as part of a name: type {_tidied(text)}"
    raise Refusal("source-untracked", f'"{text}" is not tracked at {commit[:12]}.', advice)


def _tidied(text: str) -> str:
    return text.strip().strip("\"'`").replace("\\", "/")


def _refuse_if(text: str, faults: Mapping[str, tuple[str, str]]) -> None:
    for code, (pattern, fault) in faults.items():
        if re.match(pattern, text):
            raise Refusal(code, f"{text} {fault}.", _ADVICE)
