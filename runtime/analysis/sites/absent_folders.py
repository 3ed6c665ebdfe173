"""Finds a site whose configuration names a folder of pages that is not there.

Reading a site in full takes long, so that is done only where its file alone leaves a doubt.
"""

import posixpath
import re
from collections.abc import Collection

from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.analysis.pages.reading import read_pages
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.git.snapshots import Snapshot

_CONFIG_NAMES = (
    *("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "zensical.toml", "book.toml"),
    *("hugo.toml", "hugo.yaml", "hugo.yml", "hugo.json"),
    *(f".vitepress/config.{ending}" for ending in ("js", "ts", "mjs", "mts")),
)
_PAGES_FOLDER = r"""\b(?:docs_dir|src|srcDir|contentDir)["']?[ \t]*[:=][ \t]*["']?([^"'#,\n]+)"""


def absent_site_folders(
    snapshot: Snapshot, pages: Collection[str], scope: PageScope, ceiling: int
) -> list[Limitation]:
    paths = [path for path in snapshot.paths if path.endswith(_CONFIG_NAMES)]
    configs = read_pages(snapshot, paths, ceiling)[0].values() if paths else ()
    if all(_holds_pages(config.path, config.text, pages) for config in configs):
        return []
    from docsfab.runtime.analysis.sites.sites import unread_configs

    return unread_configs(snapshot, scope, ceiling)


def _holds_pages(config: str, text: str, pages: Collection[str]) -> bool:
    if not (named := re.search(_PAGES_FOLDER, text)):
        return True
    home = posixpath.dirname(config).removesuffix(".vitepress")
    folder = posixpath.normpath(posixpath.join(home, named[1].strip()))
    return folder == "." or any(path.startswith(f"{folder}/") for path in pages)
