"""What Hugo's configuration says, from one file or from a folder of them."""

from typing import NamedTuple

from docsfab.runtime.analysis.sites.config.reading import read_config
from docsfab.runtime.analysis.sites.config.setting import UNSET, Setting
from docsfab.runtime.analysis.sites.tree import FileTree
from docsfab.runtime.system.files.paths import joined, name_of, stem_of

FORMATS = (".toml", ".yaml", ".yml", ".json")
_SECTIONS = ("languages", "module", "permalinks", "taxonomies", "markup", "menu", "menus")


class Mount(NamedTuple):
    """A folder or file of the checkout, and its place among the content or the static files."""

    source: str
    target: str
    language: str = ""


class HugoConfig:
    """Hugo takes a key in any letter case, so ask for it in lower case."""

    def __init__(self, tree: FileTree, home: str, main: str) -> None:
        self._home = home
        self._values = lowered(read_config(tree, main))
        self.menus = [self["menu"], self["menus"]]
        for path in tree.under(joined(home, "config/_default")):
            section = name_of(path).partition(".")[0].lower()
            if (
                path != main
                and path.endswith(FORMATS)
                and section in ("hugo", "config", *_SECTIONS)
            ):
                part = read_config(tree, path)
                if section.startswith("menu"):
                    self.menus.append(part)
                elif stem_of(name_of(path)).lower() == section:
                    self._values |= {section: part} if section in _SECTIONS else lowered(part)
        self.default_language = self["defaultcontentlanguage"].text.lower() or "en"
        self.languages = {name: lowered(one) for name, one in lowered(self["languages"]).items()}

    def __getitem__(self, key: str) -> Setting:
        return self._values.get(key, UNSET)

    @property
    def generated_urls(self) -> list[str]:
        """Patterns for the lists of each taxonomy, and for pages put out as Markdown too."""
        names = [one.text for one in self["taxonomies"].pairs.values()] or ["tags", "categories"]
        lists = [f"{top}/{name}/*" for name in names for top in ("", *self.languages)]
        has_markdown = any(one.text.lower() in ("markdown", "md") for one in self["outputs"].walk())
        return [*lists, "*/index.md"] if has_markdown else lists

    def mounts(self, kind: str) -> list[Mount]:
        """`kind` is `content` or `static`."""
        mounts = [
            Mount(
                joined(self._home, one["source"].text),
                one["target"].text[len(kind) :].strip("/"),
                _language_of(one),
            )
            for one in self["module"]["mounts"].entries
            if one["target"].text.partition("/")[0] == kind
        ]
        own = [
            Mount(joined(self._home, folder), "", name)
            for name, language in self.languages.items()
            for folder in language.get(f"{kind}dir", UNSET).texts
        ]
        shared = [Mount(joined(self._home, one), "") for one in self[f"{kind}dir"].texts or [kind]]
        has_default = (
            any(one.language == self.default_language for one in own) and kind == "content"
        )
        return [*mounts, *own] if mounts or has_default else [*own, *shared]


def lowered(setting: Setting) -> dict[str, Setting]:
    return {key.lower(): value for key, value in setting.pairs.items()}


def _language_of(mount: Setting) -> str:
    listed = mount["sites"]["matrix"]["languages"].texts
    return mount["lang"].text or (listed[0] if len(listed) == 1 else "")
