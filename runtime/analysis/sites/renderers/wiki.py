"""A GitHub wiki, whose pages all lie at the top and go by their file's name."""

import re
from functools import cached_property

from docsfab.runtime.analysis.pages.links import Link, Syntax
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.pages.scope import markup_of
from docsfab.runtime.analysis.sites.outcomes import OFF_SITE, Found, Missing, Outcome, Unchecked
from docsfab.runtime.analysis.sites.renderers.github import GitHubSite
from docsfab.runtime.analysis.sites.site import Renderer, Site
from docsfab.runtime.analysis.sites.tree import FileTree
from docsfab.runtime.system.files.paths import folder_of, is_under, joined, name_of, stem_of

_OTHER_FORMATS = (".mediawiki", ".wiki", ".textile", ".creole", ".org", ".rdoc", ".pod")


def sites(tree: FileTree, home_page: str) -> list[Site]:
    root = folder_of(home_page)
    has_frame = tree.first(joined(root, name) for name in ("_Sidebar.md", "_Footer.md"))
    is_wiki = has_frame or "wiki" in name_of(root).lower() or not (root or tree.named("README.md"))
    return [Wiki(tree, home_page, root)] if is_wiki else []


class Wiki(GitHubSite):
    rules = Renderer(
        "GitHub wiki",
        slugs=GitHubSite.rules.slugs,
        generated_anchors=f"wiki-.*|{GitHubSite.rules.generated_anchors}",
        contents="_Sidebar.md",
        syntax=(
            # `[[Page]]` and `[[text|Page]]`, but `[[image.png|alt=text]]`.
            Syntax(
                "document",
                "[[",
                r"(?<![\w'\]])\[\[(?![ _])(?:[^\[\]|\n]++\|(?![a-z]+=))?"
                r"(?P<target>[^\[\]|\n]++)(?:\|[^\[\]\n]*+)?\]\](?![(\[])",
            ),
        ),
    )

    def holds(self, path: str) -> bool:
        return is_under(path, self.root) and markup_of(path) is not None

    def locate(self, link: Link, source: str) -> Outcome:
        address = link.address.strip()
        # Above a wiki lie the project's other pages on the forge.
        if address.startswith(("/", "../")) and not self.tree.has(self.path_from(source, address)):
            address = address.partition("/wiki/")[2]
            if not address:
                return OFF_SITE
        paths = [joined(self.root, address), self.path_from(source, address)]
        paths.append(joined(self.root, address.removeprefix("wiki/")))
        name = _key(name_of(address.rstrip("/")))
        if page := self._pages.get(name) or self._pages.get(_key(address.replace("/", "-"))):
            return Found(page)
        if found := next((path for path in paths if self.tree.has(path)), None):
            return Found(found)
        if name.startswith("_") or name == "toc" or re.fullmatch(r"[\da-f]{40}", name):
            return Unchecked()
        if link.kind == "image" or re.search(r"\.(md|png|jpe?g|gif|svg|pdf|zip)$", name):
            return self.file_or_missing(paths[0])
        return Missing(f"{paths[0]}.md", "names no page of the wiki")

    def needs_a_link(self, page: Page) -> bool:
        """The forge lists every page beside each one."""
        return False

    @cached_property
    def _pages(self) -> dict[str, str]:
        files = self.tree.under(self.root)
        pages = (path for path in files if markup_of(path) or path.endswith(_OTHER_FORMATS))
        return {_key(stem_of(name_of(path))): path for path in pages}


def _key(name: str) -> str:
    return re.sub(r"[ +]", "-", name).casefold()
