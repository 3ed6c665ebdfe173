"""Sorts a snapshot's pages into current, history and skipped, the same way for every command."""

from collections.abc import Collection, Iterable, Mapping

from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.analysis.pages.coverage import PageCoverage
from docsfab.runtime.analysis.pages.file_kinds import (
    DOCS_FOLDERS,
    has_unread_format,
    possible_pages,
)
from docsfab.runtime.analysis.pages.page_status import history_pages
from docsfab.runtime.analysis.pages.reading import Page
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.git.snapshots import NOT_A_FILE


class PageCensus:
    def __init__(self, paths: Collection[str], scope: PageScope) -> None:
        self._scope = scope
        possible = possible_pages(paths)
        reasons = {p: scope.skip_reason(p) for p in filter(scope.has_page_format, possible)}
        self.paths = sorted(path for path, reason in reasons.items() if not reason)
        self.history: Collection[str] = ()
        self.skipped: dict[str, str] = {path: reason for path, reason in reasons.items() if reason}
        for path in filter(has_unread_format, possible):
            if scope.is_under_a_root(path):
                self.skipped[path] = scope.skip_reason(path) or "format"
        # Git lists a link or a submodule like a file, and nothing of the manual behind it.
        self.skipped |= {folder: "link" for folder in DOCS_FOLDERS if folder in paths}

    def admit(self, pages: Mapping[str, Page], reported: Iterable[Limitation]) -> list[Limitation]:
        """Takes in what reading the pages gave, and returns what the report must say of it."""
        known, limitations = set(self.paths), []
        for one in reported:
            if one.code == "page-unread" and one.path in known:
                # What a link leads to is read where it lies, as when CLAUDE.md leads to AGENTS.md.
                is_link = NOT_A_FILE.reason in one.summary
                self.skipped[str(one.path)] = "link" if is_link else "unreadable"
                if is_link:
                    continue
            limitations.append(one)
        readable = [path for path in self.paths if path not in self.skipped]
        texts = {path: pages[path].text if path in pages else "" for path in readable}
        self.history = history_pages(texts, self._scope)
        for path, page in pages.items():
            page.is_declared_current = self._scope.configured_history(path) is False
        limitations += [
            Limitation("root-empty", f"No page was found under {root}; check its spelling.")
            for root in self._scope.roots_without(self.paths)
        ]
        limitations += [
            Limitation("glob-miscased", f"{glob} names no page; check its letter case.")
            for glob in self._scope.miscased_globs([*self.paths, *self.skipped])
        ]
        if not readable and "unreadable" not in self.skipped.values():
            summary = "No documentation page was found; --docs-dir names a further folder of pages."
            limitations.append(Limitation("no-pages", summary))
        return limitations

    def coverage(self) -> PageCoverage:
        left_out = {*self.history, *self.skipped}
        current = tuple(path for path in self.paths if path not in left_out)
        return PageCoverage(current, tuple(sorted(self.history)), self.skipped)
