"""A page names a file that was moved or removed, or includes lines that shifted."""

import posixpath
import re
from collections.abc import Iterator

from docsfab.runtime.analysis.changes.moves import Moves
from docsfab.runtime.analysis.code.roles import role_of
from docsfab.runtime.analysis.findings.model import Evidence
from docsfab.runtime.analysis.pages.blocks import word_set
from docsfab.runtime.analysis.references.model import StatedPath
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule

# Readers have files of these names too.
_USUAL_STEMS = word_set(
    "__init__ __main__ admin app apps asgi cli conf config forms index lib main mod models package "
    "pyproject requirements routes server settings setup tasks types urls utils views wsgi"
)


@rule("file-removed", "error", "`{path}` was removed.", "names or links to a file that is gone")
def file_removed(context: RuleContext) -> Iterator[Violation]:
    moves = Moves(context.change.paths, context.change.base, context.head)
    for stated, path, _ in _lost_paths(context, moves):
        if not moves.of(path):
            is_proved = _is_identified(context, stated, path)
            yield Violation(stated.place, moves.evidence(path), {"path": path}, is_proved=is_proved)


@rule("file-moved", "error", "`{path}` moved to `{new}`.", "names or links to a file's old path")
def file_moved(context: RuleContext) -> Iterator[Violation]:
    moves = Moves(context.change.paths, context.change.base, context.head)
    for stated, path, start in _lost_paths(context, moves):
        if (new := moves.of(path)) and (
            text := _rewritten(stated, new, start)
        ) != stated.place.text:
            replacement = text if re.fullmatch(r"[\w./@+~:-]+", text) else None
            fields = {"path": path, "new": new}
            is_proved = _is_identified(context, stated, path)
            yield Violation(stated.place, moves.evidence(path), fields, replacement, is_proved)


@rule(
    "include-shifted",
    "warning",
    "The lines of `{path}` have shifted, so this range shows other text.",
    "includes lines by number from a file whose lines moved",
)
def include_shifted(context: RuleContext) -> Iterator[Violation]:
    sides, changed = (context.change.base, context.head), set(context.change.paths)
    for place, path, first in context.references.line_ranges() if changed else ():
        # A range that the change wrote was chosen for the new lines.
        if path not in changed or context.is_checked(place) or not context.shares_checkout:
            continue
        before, after = (code.contents([path]).get(path, b"").splitlines() for code in sides)
        if after and before[first - 1 : first + 1] != after[first - 1 : first + 1]:
            evidence = tuple(
                Evidence(path, first, code.snapshot.revision, line.decode(errors="replace"))
                for code, lines in zip(sides, (before, after), strict=True)
                for line in lines[first - 1 : first]
            )
            yield Violation(place, evidence, {"path": path})


def _lost_paths(context: RuleContext, moves: Moves) -> Iterator[tuple[StatedPath, str, str]]:
    """Each with the file or folder that it meant, and the folder that it was written from."""
    folders = sorted({posixpath.dirname(path) for path in moves.removed} - {""})
    for path in (*moves.removed, *(each for each in folders if not context.head.under(each))):
        for stated in context.references.paths(posixpath.basename(path)):
            if (start := _starting_folder(context, stated, path, moves)) is not None:
                yield stated, path, start


def _is_identified(context: RuleContext, stated: StatedPath, path: str) -> bool:
    """A bare name may be a package's, a tag's, or that of a file in any other project."""
    if stated.is_link:
        return True
    # An absolute path is as likely to be one on a machine, or in a container.
    if "/" in stated.place.text:
        return not stated.place.text.startswith("/")
    if stated.place.text == path:
        return path[0] != "."
    is_placed = stated.owner == "project" or stated.folder == posixpath.dirname(path)
    return is_placed and path in context.change.base.snapshot.paths


def _starting_folder(
    context: RuleContext, stated: StatedPath, path: str, moves: Moves
) -> str | None:
    """None if the written path may mean another file."""
    written, page = stated.place.text, stated.place.path
    if stated.web_prefix:
        names = map(re.escape, context.packages.names_of(path))
        is_ours = any(
            re.search(rf"[/.-]{n}(?:[.-](?:js|py))?/", stated.web_prefix.lower()) for n in names
        )
        return "" if is_ours and written.removeprefix(stated.web_prefix) == path else None
    starts = [posixpath.dirname(page)] if context.shares_checkout else []
    if not stated.is_link or written.startswith("/"):
        starts += ["", context.packages.folder_of(page)]
    targets = [posixpath.normpath(posixpath.join(each, written.lstrip("/"))) for each in starts]
    if any(target in context.head.snapshot.paths for target in targets):
        return None
    if not stated.is_link and not _is_the_projects(stated, path, moves):
        return None
    if path in targets:
        return "" if not stated.is_link and written == path else starts[targets.index(path)]
    is_own = role_of(path) == "product" or (
        stated.folder and stated.folder == posixpath.dirname(path)
    )
    is_bare = stated.fills_its_span and "/" not in written and is_own
    is_unique = is_bare and not any(each.endswith(f"/{written}") for each in context.head.paths)
    return posixpath.dirname(path) if is_unique else None


def _is_the_projects(stated: StatedPath, path: str, moves: Moves) -> bool:
    if stated.owner == "project" or (stated.folder and stated.folder == posixpath.dirname(path)):
        return stated.owner != "reader"
    stem, _, ending = posixpath.basename(path).partition(".")
    is_usual = (stem in _USUAL_STEMS and ending != "sh") or path[0] == "."
    is_bare = "/" not in stated.place.text.removeprefix("./")
    return stated.owner == "unstated" and not is_usual and not (is_bare and not moves.of(path))


def _rewritten(stated: StatedPath, new: str, start: str) -> str:
    written = stated.place.text
    if stated.web_prefix:
        return stated.web_prefix + new
    relative = posixpath.relpath(f"/{new}", f"/{start}")
    if "/" not in written and "/" in relative and stated.fills_its_span:
        return new
    prefix = re.match(r"\./|/|", written)
    return (prefix[0] if prefix and relative[0] != "." else "") + relative
