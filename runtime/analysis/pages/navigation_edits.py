"""Tells an edit of a site's navigation from an edit of anything else in its configuration."""

import posixpath
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_YAML_NAVIGATION = {
    r"(^|/)mkdocs\.ya?ml$": ("nav",),
    r"(^|/)fern/(docs|(versions|products)/.+)\.ya?ml$": ("navigation", "tabs"),
    r"(^|/)_toc\.ya?ml$": ("root", "parts", "chapters", "sections", "subtrees", "entries"),
}
_SIDEBARS = r"(^|/)(sidebars\.([cm]?js|ts|json)|_category_\.json)$"
_LITERALS = ("string", "number", "true", "false", "null")


def is_site_config(path: str) -> bool:
    # It is asked of every file in a checkout, and the ending rules out most.
    is_alike = path.endswith(("ml", "js", "ts", "json"))
    return is_alike and any(re.search(one, path) for one in (*_YAML_NAVIGATION, _SIDEBARS))


def changes_only_navigation(path: str, before: str | None, after: str | None) -> bool:
    """A site config may also come or go whole, as long as it is plain and declarative."""
    if before is None or after is None:
        return _is_plain_mkdocs(path, before or after or "")
    for pattern, keys in _YAML_NAVIGATION.items():
        if re.search(pattern, path):
            (_, rest_before), (entries, rest_after) = _split(before, keys), _split(after, keys)
            return rest_before == rest_after and set(_load(entries) or {"": ""}) <= set(keys)
    return _code(path, before) == _code(path, after)


def _split(text: str, keys: tuple[str, ...]) -> tuple[str, str]:
    """The navigation's top-level blocks, and the rest."""
    block = re.compile(rf"(?m)^\ufeff?(?:{'|'.join(keys)}) *:.*\n?(?:(?:[ \t#].*|- .*|-?\r?)\n)*")
    text = text.rstrip() + "\n"
    return "".join(block.findall(text)).lstrip("\ufeff"), block.sub("", text).strip()


def _load(text: str) -> dict[str, Any] | None:
    """Safe loading rejects the tags with which YAML can run code."""
    from docsfab.runtime.system.text.yaml_documents import YamlError, load_yaml

    try:
        data = load_yaml(text)
    except YamlError:
        return None
    return data if isinstance(data, dict) else None


def _is_plain_mkdocs(path: str, text: str) -> bool:
    config = _load(text) or {}
    folder = str(config.get("docs_dir", "docs"))
    return (
        posixpath.basename(path) == "mkdocs.yml"
        and "site_name" in config
        and set(config) <= {"site_name", "site_description", "docs_dir", "nav"}
        and not posixpath.normpath(folder).startswith(("/", ".."))
    )


def _code(path: str, text: str) -> list[str]:
    """A script's tokens, without the plain data in its arrays and objects."""
    from ast_grep_py import SgRoot

    source = f"({text})" if path.endswith(".json") else text
    return _tokens(SgRoot(source.replace("\ufeff", ""), "typescript").root())


def _tokens(node: "SgNode") -> list[str]:
    if node.kind() == "comment":
        return []
    if node.is_leaf():
        return [node.text()]
    children = node.children()
    if node.kind() in ("array", "object"):
        children = [child for child in children if child.kind() != "," and not _is_data(child)]
    return [token for child in children for token in _tokens(child)]


def _is_data(node: "SgNode") -> bool:
    if node.kind() in ("array", "object", "pair"):
        return all(_is_data(child) for child in node.children() if child.is_named())
    return node.kind() in (*_LITERALS, "property_identifier", "comment")
