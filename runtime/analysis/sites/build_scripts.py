"""Tells an absent page that a script copies or generates, before the site's builder runs."""

import re
from functools import cached_property

from docsfab.runtime.analysis.sites.tree import FileTree
from docsfab.runtime.system.files.paths import folders_above, stem_of
from docsfab.runtime.system.text.patterns import lazy_pattern

_SCRIPT = lazy_pattern(
    r"(?:^|/)(?:\.github/workflows|\.?ci|scripts?|hack|tools|bin)/(?!.*\.(?:mdx?|rst)$)"
    r"|(?i:(?:^|/)(?:makefile|justfile|rakefile|taskfile\.ya?ml|noxfile\.py|tox\.ini|package\.json"
    r"|\.readthedocs\.ya?ml|\.gitlab-ci\.yml))$|\.(?:sh|gradle|gradle\.kts)$"
)
_MOST_SCRIPTS = 300


class BuildScripts:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def may_write(self, path: str) -> bool:
        """Whether one names the absent file, or the outermost absent folder that holds it."""
        absent = [path, *(folder for folder in folders_above(path) if not self._tree.has(folder))]
        ending = stem_of(min(absent, key=len)).split("/")[-2:]
        if len(ending) < 2:
            return False
        return re.search(rf"\b{re.escape('/'.join(ending))}(?![\w-])", self._text) is not None

    @cached_property
    def _text(self) -> str:
        paths = sorted(filter(_SCRIPT.search, self._tree.files), key=len)[:_MOST_SCRIPTS]
        contents = self._tree.snapshot.read(paths, self._tree.ceiling).values()
        texts = (data.decode(errors="replace") for data in contents if isinstance(data, bytes))
        # An address of the published site only reads the page.
        return re.sub(r"https?://\S+", "", "\n".join(texts))
