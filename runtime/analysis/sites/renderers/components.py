"""What the renderers with components in their pages have in common."""

import re
from collections.abc import Iterable

from docsfab.runtime.analysis.pages.links import Syntax
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.sites.tree import FileTree
from docsfab.runtime.system.files.paths import folder_of, name_of

IMPORT = Syntax(
    "include",
    "import ",
    r"""\bfrom\s++["'](?:!!raw-loader!)?(?P<target>(?:\.\.?|@site|~|)/[^"'?\n]*\.(?![jt]sx?["'])\w+)["'?]""",
    "script",
)
# The actions of a hero, and the links to the previous and the next page.
FRONT_MATTER_LINK = Syntax(
    "link",
    " link:",
    r"""^[ -]++link:[ \t]++["']?(?P<target>[^\s"']++)""",
    "front-matter",
    is_html=True,
)
# The attribute that a component makes its id of.
COMPONENT_TITLE = r"""<[A-Z]\w*\s(?:[^<>]{0,300}?\s)?(?:title|label|path|name)=["']([^"'\n]++)"""
_OWN_IMPORT = re.compile(
    r"""(?m)^import\s++([^"';]{1,300}?)\sfrom\s++["']((?:@site|@components|@|~|\.\.?|)/[^"']*+)"""
)
_SECTION = re.compile(r"<[hH][1-6]\b|Heading|\bid=\{|:id=|Markdown|\.mdx?\b")
_COMPONENT_FILES = (".astro", ".vue", ".tsx", ".jsx", ".js", ".svelte")


def has_own_sections(tree: FileTree, pages: Iterable[Page]) -> bool:
    """Whether the pages use a component of the project's own that may add headings or ids."""
    return any(
        adds_sections(tree, name, name_of(module))
        for page in pages
        for names, module in _OWN_IMPORT.findall(page.text)
        for name in re.findall(r"\b[A-Z]\w*", names)
        if not module.endswith((".md", ".mdx")) and re.search(rf"(?m)^[ \t]*+<{name}\b", page.text)
    )


def adds_sections(tree: FileTree, *names: str) -> bool:
    """By the source of the component that has one of these names. One that is not there may."""
    files = [
        path for name in names for one in ("", *_COMPONENT_FILES) for path in tree.named(name + one)
    ]
    indexes = (path for one in _COMPONENT_FILES for path in tree.named(f"index{one}"))
    files += [path for path in indexes if name_of(folder_of(path)) in names]
    return not files or any(_SECTION.search(page.text) for page in tree.pages(files))
