"""A site's redirects, from its own configuration and from its host's."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.sites.config.reading import read_part
from docsfab.runtime.analysis.sites.tree import FileTree
from docsfab.runtime.system.files.paths import joined

# `:name`, `:name*` and `:name(pattern)`, Astro's `[...name]`, and a bare `*` or `(.*)`.
_PARAMETER = re.compile(
    r"/?:([A-Za-z]\w*+)(\([^()]*+\))?([*+?])?|/?\[(\.\.\.)?(\w++)\]|/?\*++|/?\(\.[*+]\)"
)
# Each one that may span folders multiplies the time that a match can take.
_MOST_WILDCARDS = 3


class UrlPattern:
    """A URL with parameters, in any of the notations that hosts and renderers use."""

    def __init__(self, pattern: str) -> None:
        self._names: list[str] = []
        pattern = "/" + pattern.strip("/")
        pieces, position, wildcards = [], 0, 0
        for found in _PARAMETER.finditer(pattern):
            name = found[1] or found[5]
            spans_folders = not name or found[2] or found[3] or found[4]
            slash = "/" * found[0].startswith("/")
            group = f"(?:{slash}(.*?))?" if spans_folders else f"{slash}([^/]+?)"
            pieces += [re.escape(pattern[position : found.start()]), group]
            self._names.append(name or "splat")
            wildcards += bool(spans_folders or (found.start() and not slash))
            position = found.end()
        is_cheap = wildcards <= _MOST_WILDCARDS
        pieces = [*pieces, re.escape(pattern[position:])] if is_cheap else [pieces[0], ".*"]
        self._regex = re.compile("".join(pieces))

    def match(self, url: str) -> dict[str, str] | None:
        found = self._regex.fullmatch("/" + url.strip("/")[:300])
        return dict(zip(self._names, found.groups(""), strict=False)) if found else None

    def rewrite(self, url: str, template: str) -> str | None:
        """The template with this URL's parameters, or None if the URL does not match."""
        if (values := self.match(url)) is None:
            return None

        def filled(found: re.Match[str]) -> str:
            value = values.get(found[1] or found[5] or "splat", "")
            return "/" * bool(value and found[0].startswith("/")) + value

        return _PARAMETER.sub(filled, template.replace("$1", ":splat"))


def has_parameters(url: str) -> bool:
    return bool(_PARAMETER.search(url))


class Redirects:
    def __init__(self) -> None:
        self._plain: dict[str, str] = {}
        self._patterns: list[tuple[UrlPattern, str]] = []

    def add(self, source: str, destination: str = "") -> None:
        """Without a destination, the URL is only known to lead somewhere."""
        if has_parameters(source):
            self._patterns.append((UrlPattern(source), destination))
        elif source:
            self._plain.setdefault(_key(source), destination)

    def destination(self, url: str) -> str | None:
        if _key(url) in self._plain:
            return self._plain[_key(url)]
        rewritten = (pattern.rewrite(url, template) for pattern, template in self._patterns)
        return next((one for one in rewritten if one is not None), None)


def host_redirects(tree: FileTree, folders: list[str]) -> Iterator[tuple[str, str]]:
    """What Netlify, Cloudflare Pages and Vercel are told by files in these folders."""
    for folder in dict.fromkeys(folders):
        rules = [line.split() for line in tree.text(joined(folder, "_redirects")).split("\n")]
        if (path := joined(folder, "netlify.toml")) in tree.files:
            entries = read_part(tree, path)["redirects"].entries
            rules += [[one[key].text for key in ("from", "to", "status")] for one in entries]
        if (path := joined(folder, "vercel.json")) in tree.files:
            listed = read_part(tree, path)
            entries = listed["redirects"].entries + listed["rewrites"].entries
            rules += [[one["source"].text, one["destination"].text] for one in entries]
        for source, destination, *rest in (rule for rule in rules if len(rule) > 1):
            # A rule for every URL serves the error page, or belongs to another domain.
            is_for_all = _PARAMETER.fullmatch(source)
            if source.startswith("/") and not is_for_all and "404" not in "".join(rest):
                yield source, destination


def _key(url: str) -> str:
    return url.removesuffix(".html").removesuffix("/index").strip("/")
