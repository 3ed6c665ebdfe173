"""Whether a reference points into the project's own packages and programs, or into another's."""

import re
from functools import cache, cached_property

from docsfab.runtime.analysis.changes.packages import Packages
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.registry import LANGUAGES
from docsfab.runtime.analysis.code.roles import role_of
from docsfab.runtime.analysis.references.command_lines import (
    CHECKOUT_PROGRAM,
    COMMON_TOOLS,
    tools_in,
)
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.system.text.word_search import has_word

_MOST_PACKAGES = 100


class Ownership:
    def __init__(self, head: Codebase, packages: Packages, *, shares_checkout: bool) -> None:
        self._head, self.packages = head, packages
        # False when the pages come from one checkout and the code from another.
        self._shares_checkout = shares_checkout
        self._programs = cache(self._find_programs)

    @cached_property
    def languages(self) -> list[Language]:
        """Those of the product's code that examples may be written in."""
        wanted = {end: each for each in LANGUAGES if each.examples for end in each.endings}
        found = []
        for path in self._head.snapshot.paths:
            language = wanted.get(path.rpartition(".")[2])
            if language and role_of(path) == "product":
                found.append(language)
                wanted = {end: each for end, each in wanted.items() if each is not language}
        return found

    @cached_property
    def manifest_declarations(self) -> list[Declaration]:
        """Those of the packages nearest the top."""
        own = (
            each
            for each, files in self._head.package_files.items()
            if role_of(files[0]) == "product"
        )
        folders = sorted(own, key=lambda folder: folder.count("/"))[:_MOST_PACKAGES]
        return [each for folder in folders for each in self.packages.declarations_of(folder)]

    def is_ours(self, dotted: str, path: str) -> bool:
        """Whether a dotted name or an import path starts in the package that holds this file."""
        written = re.sub(r"[./\\]", "/", dotted.lower()) + "/"
        names = self.packages.names_of(path)
        forms = (form for name in names for form in (name.replace(".", "/"), name.replace("-", "")))
        return any(written.startswith(f"{form}/") for form in forms)

    def is_imported_from_elsewhere(self, name: Name, declaration: Declaration) -> bool:
        path, module = declaration.path, declaration.owner.partition(".")[0]
        if name.imports and declaration.kind != "symbol":
            # A namespace need not be called as its package is.
            symbols = (each for file in self._head.files([path]) for each in file.declarations)
            module = next(
                (d.owner.partition(".")[0] for d in symbols if d.kind == "symbol"), module
            )
        # With no manifest to give the package's name, an import of it looks like any other.
        is_knowable = declaration.language.module_name or self.packages.named("package", path)
        return bool(name.imports and is_knowable) and not any(
            each[0] == "." or self.is_ours(each, path) or each.partition(".")[0] == module
            for each in name.imports
        )

    def starts_with_ours(self, name: Name, path: str) -> bool:
        """Whether its chain of calls starts at the package, or at something that it made."""
        return any(self.is_ours(root, path) for root in (*name.imports, *name.roots))

    def runs_ours(self, name: Name, declaration: Declaration, code: Codebase) -> bool | None:
        """Whether its command line runs the program of this declaration; None if nothing tells."""
        path = declaration.path
        declared = self._programs(code, path)
        file = path.rpartition("/")[2]
        own = {*self.packages.names_of(path), *declared, file, file.partition(".")[0]}
        if not name.command:
            is_about_a_tool = not name.is_entry and tools_in(name.words) - own
            return False if is_about_a_tool else None
        words = [word.rpartition("/")[2].strip("\"'") for word in name.command]
        if words[0] in (*own, CHECKOUT_PROGRAM) or words[0].partition(".")[0] in own:
            return True
        if words[0] in COMMON_TOOLS:
            # `docker run IMAGE --flag` hands the flag on; `pip install NAME --flag` does not.
            return "run" in words and any(word.partition(":")[0] in own for word in words[2:])
        is_a_program = re.fullmatch(r"[a-z][\w-]+", name.command[0]) and name.use != "word"
        return (
            False if is_a_program and (declared or self.packages.named("package", path)) else None
        )

    def concerns(self, name: Name, path: str) -> bool:
        """A package's page speaks of a sibling package's code only where it names that package."""
        if not self._shares_checkout or not self.packages.are_siblings(name.place.path, path):
            return True
        return self.names_package(" ".join([*name.words, *name.imports]), path)

    def could_mean_either(self, name: Name, path: str, other: str) -> bool:
        """Whether a page that spoke of a name in one file could as well mean that in another."""
        packages, page = self.packages, name.place.path
        if not packages.are_siblings(path, other):
            return True
        return not (
            self.names_package(" ".join([*name.words, *name.topics]), path)
            or packages.folder_of(page) == packages.folder_of(path)
            or packages.are_siblings(page, other)
        )

    def names_package(self, text: str, path: str) -> bool:
        return any(has_word(text.lower(), name) for name in self.packages.names_of(path))

    def _find_programs(self, code: Codebase, path: str) -> set[str]:
        programs = self.packages.named("program", path)
        for file in code.files([path]):
            programs |= {each.name for each in file.declarations if each.kind == "program"}
            # pytest's plugins add their flags to its own command line.
            programs |= {"pytest"} if "pytest_addoption" in file.by_name else set()
        return programs
