"""The URLs that a site serves, as a static host would answer for them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from docsfab.runtime.analysis.sites.suggestions import SpellingSuggester
from docsfab.runtime.system.files.paths import folder_of, folders_above, name_of


class Routes:
    def __init__(self, routes: Iterable[tuple[str, str]]) -> None:
        """Each URL comes with its file, which may be empty. The first one at a URL wins."""
        self._files: dict[str, str] = {}
        for url, path in routes:
            self._files.setdefault(url.lstrip("/"), path)
        self._suggester = SpellingSuggester()

    def file_at(self, url: str) -> str | None:
        route = self._route_at(url)
        return None if route is None else self._files[route]

    def nearest(self, url: str) -> str | None:
        """The one page of that name in another folder, or one in its own that differs by a typo."""
        namesakes = self.by_name.get(name_of(url), [])
        known = namesakes or self.by_folder.get(folder_of(url), [])
        near = (
            known[0]
            if len(namesakes) == 1
            else self._suggester.nearest(url, known, only_typos=True)
        )
        return near and (self._route_at(near) or near)

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        """For each folder that has any URL below it, the bare URLs that lie right in it."""
        folders = defaultdict[str, list[str]](list)
        for url in self._bare_urls:
            for above in folders_above(url):
                folders[above] += [url] if above == folder_of(url) else []
        return dict(folders)

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for url in self._bare_urls:
            names[name_of(url)].append(url)
        return dict(names)

    @cached_property
    def _bare_urls(self) -> list[str]:
        return list(dict.fromkeys(map(bare_url, self._files)))

    def _route_at(self, url: str) -> str | None:
        """A route with no ending is served with a last slash too, as that is up to the host."""
        spellings: tuple[str, ...]
        if url.endswith("/") or not url:
            spellings = url, url.rstrip("/")
        elif name_of(url) in ("index", "index.html"):
            spellings = url, f"{folder_of(url)}/".lstrip("/"), folder_of(url)
        else:
            spellings = url, f"{url}/", f"{url}.html"
        return next((one for one in spellings if one in self._files), None)


def bare_url(url: str) -> str:
    return re.sub(r"\.(html|mdx?)$|/$", "", url)


def base_of(address: str) -> str:
    """The path of a site's address, without slashes around it."""
    return re.sub(r"^(\w+:)?//[^/]*", "", address.strip()).strip("/")
