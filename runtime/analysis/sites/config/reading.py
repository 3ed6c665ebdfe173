"""Reads YAML, TOML, JSON and JavaScript as settings. Each parser is imported on first use."""

from contextlib import suppress
from typing import TYPE_CHECKING

from docsfab.runtime.analysis.pages.inlines import Places
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.sites.config.setting import UNSET, ConfigError, Setting
from docsfab.runtime.analysis.sites.tree import FileTree

if TYPE_CHECKING:
    import yaml


def read_config(tree: FileTree, path: str) -> Setting:
    """Raises ConfigError. The settings are placed in the file that a link leads to."""
    page = config_page(tree, path)
    if path.endswith((".yml", ".yaml")):
        return _yaml(page.path, page.text)
    if path.endswith(".toml"):
        return _toml(page.path, page.text)
    from docsfab.runtime.analysis.sites.config.script import Script

    return Script(tree, page.path, page.text).settings()


def read_part(tree: FileTree, path: str) -> Setting:
    """For a file that the site can be checked without. If it is broken, the report says so."""
    try:
        return read_config(tree, path)
    except ConfigError as error:
        tree.note_unread_config(error.path, str(error))
        return Setting(is_computed=True)


def config_page(tree: FileTree, path: str) -> Page:
    if not (page := tree.page(target := tree.followed(path))):
        raise ConfigError(path, tree.why_unread(target))
    return page


def front_matter(page: Page) -> Setting:
    """In full, where `Page.front_matter` has only the plain values."""
    mark, _, text = page.front_matter_text.partition("\n")
    with suppress(ConfigError):
        return (_toml if mark.startswith("+") else _yaml)(page.path, f"\n{text}")
    return UNSET


def _yaml(path: str, text: str) -> Setting:
    from docsfab.runtime.system.text.yaml_documents import YamlError, compose_yaml

    try:
        documents = compose_yaml(text)
    except YamlError as error:
        raise ConfigError(path, str(error)) from None
    return _from_yaml(path, documents[0], {}) if documents else UNSET


def _from_yaml(path: str, node: "yaml.Node", known: dict[int, Setting]) -> Setting:
    if id(node) in known:
        return known[id(node)]
    tag = "" if node.tag.rpartition(":")[2] in _PLAIN_TAGS else node.tag
    line, column = node.start_mark.line + 1, node.start_mark.column
    if isinstance(node.value, str):
        column += getattr(node, "style", "") in ("'", '"')
        text = None if node.tag.endswith(":null") or tag else node.value
        setting = Setting(text, path, line, column, tag, is_computed=bool(tag))
    elif node.tag == "!ENV" and len(node.value) > 1:
        # MkDocs takes the last entry where the variables before it are not set.
        setting = _from_yaml(path, node.value[-1], known)
    elif node.value and isinstance(node.value[0], tuple):
        pairs = {
            key.value: _from_yaml(path, value, known)
            for key, value in node.value
            if isinstance(key.value, str)
        }
        merged = pairs.pop("<<", UNSET)
        for other in (merged, *merged.entries):
            pairs = other.pairs | pairs
        setting = Setting(pairs, path, line, column, tag)
    else:
        entries = [_from_yaml(path, one, known) for one in node.value]
        setting = Setting(entries, path, line, column, tag)
    known[id(node)] = setting
    return setting


_PLAIN_TAGS = ("str", "seq", "map", "bool", "int", "float", "null", "timestamp")


def _toml(path: str, text: str) -> Setting:
    import tomllib

    places, position = Places(text, 1), 0

    def placed(value: object) -> Setting:
        """The parser keeps the order of values but not their places, so each is searched for."""
        nonlocal position
        if isinstance(value, dict):
            return Setting({key: placed(one) for key, one in value.items()}, path)
        if isinstance(value, list):
            return Setting([placed(one) for one in value], path)
        if isinstance(value, str):
            starts = (text.find(f"{q}{value}{q}", at) for at in (position, 0) for q in "\"'")
            position = next((start + 1 for start in starts if start >= 0), position)
        return Setting(str(value), path, *places.at(position))

    try:
        return placed(tomllib.loads(text))
    except ValueError as error:
        raise ConfigError(path, f"it is not TOML: {error}") from None
    except RecursionError:
        raise ConfigError(path, "it nests too deeply") from None
