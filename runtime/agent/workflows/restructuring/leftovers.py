"""What still points at moved text after a restructure, where docsfab could not rewrite it."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from docsfab.runtime.agent.workflows.pinning import Pinned
from docsfab.runtime.agent.workflows.restructuring.relocating import Relocation
from docsfab.runtime.agent.workflows.result import Deferred
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.files.paths import folder_of, joined, stem_of
from docsfab.runtime.system.git.repository import split_paths

_ADDRESS = re.compile(r"([\w./%@+-]++)(?:#([\w%-]+))?")


def leftovers(pinned: Pinned, moved: Relocation, texts: Mapping[str, str | None]) -> list[Deferred]:
    """`texts` has the files as they will be."""
    left = [
        Deferred(path, f"Its old address on the site needs a redirect to {moved.pages[path]}.")
        for path in moved.unpublished
    ]
    names = {stem_of(path).rpartition("/")[2] for path in moved.sources}
    patterns = [part for name in sorted(names) for part in ("-e", name)]
    found = pinned.repository.output("grep", "-zIlF", *patterns, pinned.commit, "--", ok=(0, 1))
    holders = [hit.removeprefix(f"{pinned.commit}:") for hit in split_paths(found)]
    for path, text in sorted({**pinned.texts(holders), **texts}.items()):
        for number, line in enumerate((text or "").split("\n"), 1):
            if any(name in line for name in names):
                reasons = dict.fromkeys(_outdated(pinned, moved, path, line))
                left += [Deferred(path, reason, number) for reason in reasons]
    return left


def _outdated(pinned: Pinned, moved: Relocation, holder: str, line: str) -> Iterator[str]:
    scope = pinned.scope
    for written, anchor in _ADDRESS.findall(line):
        address = unquote(written).rstrip(".")
        places = (joined(folder_of(holder), address), address)
        meant = next((path for path in places if path in pinned.snapshot.paths), None)
        for old in moved.sources:
            new = moved.anchors.get((old, unquote(anchor))) or moved.pages.get(old)
            is_refilled = old in moved.pages and moved.texts[old] is not None
            if not new or is_refilled or meant not in (None, old):
                continue
            if _names(scope, holder, address, old) > _names(scope, holder, address, new):
                what = old if old in moved.pages else f"{old}#{anchor}"
                yield f"It names {what}, now {'' if old in moved.pages else 'in '}{new}."


def _names(scope: PageScope, holder: str, address: str, page: str) -> int:
    """How much of the page's path the address gives: as a path, or as the end of a site's URL."""
    if joined(folder_of(holder), address) == page:
        return len(address) + len(page)
    if f"/{address}".endswith(f"/{page}"):
        return len(page)
    route = address.removesuffix(".html").rstrip("/")
    is_route = route.startswith("/") and f"/{stem_of(page)}".endswith(route)
    # Elsewhere, `/api` is more likely one of the product's own routes.
    is_of_docs = scope.is_under_a_root(holder) or ".config." in holder
    return len(route) if is_route and is_of_docs else 0
