"""What the type, function, module or manifest that lost a name says of it now."""

import posixpath
import re

from docsfab.runtime.analysis.changes.packages import Packages
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import ANY_NAME, Declaration
from docsfab.runtime.analysis.code.vocabulary import is_distinctive
from docsfab.runtime.analysis.references.match import called_as, is_passed_by_name
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.references.surviving_uses import only_repeats
from docsfab.runtime.system.text.patterns import lazy_pattern

_MAKES_NEGATIONS = lazy_pattern(r"""\bno-(?:[$#]?\{|%s|["'`])|\ballowNegative\b""")


class FormerOwner:
    """Of one lost declaration."""

    def __init__(
        self, old: Declaration, base: Codebase, head: Codebase, packages: Packages
    ) -> None:
        self._old, self._base, self._head, self._packages = old, base, head, packages

    def may_still_have(self, name: Name, *, is_renamed: bool) -> bool:
        """By inheritance, a wholesale import, a module of that name, or a manifest's other part."""
        old, head = self._old, self._head
        match old.kind:
            case "member":
                return any(map(self._may_inherit, self._types()))
            case "parameter" if not (is_passed_by_name(old) or is_renamed):
                # Callers never write such a name, so it may change freely while its place stays.
                now, was = map(self._most_parameters, (head, self._base))
                return not (0 <= now < was and (name.is_entry or name.callee))
            case "symbol":
                stem = posixpath.join(posixpath.dirname(old.path), old.name)
                is_a_module = name.namespace and any(head.files(old.language.files_of_module(stem)))
                # `Shop.Extras` is still a package when its class `Extras` has gone.
                is_a_package = f"{name.qualifier}.{name.name}" in old.path.split("/")
                return bool(is_a_module) or is_a_package or self._imports_wholesale()
            case "flag":
                return self._makes_negation()
            case "module":
                return self._has_module(name.name)
            case "extra" | "script" | "program":
                return not is_gone_from_manifests(old, head, self._packages)
            case "variable":
                manifests = head.package_files.get(self._packages.folder_of(old.path), ())
                return any(old.name in file.words for file in head.files(manifests))
            case _:
                return False

    def lists_all_it_takes(self, name: Name, *, is_renamed: bool) -> bool:
        """Then other uses of the word prove nothing, for a name that the page gives to it."""
        old = self._old
        if old.kind == "member":
            types = self._types()
            # Type declarations may have passed a part to another library, or to the script.
            if old.path.endswith(old.language.stubs):
                return any("type" in each.traits for each in types)
            # A variable's name alone does not show that it is of a type that has gone altogether.
            return bool(types) or not name.qualifier.islower()
        if old.kind == "parameter":
            return (
                is_renamed
                or not self._takes_any_name()
                or (name.is_entry and self._left_its_file())
            )
        return old.kind in ("symbol", "module", "flag") or (old.kind == "key" and is_renamed)

    def is_a_closed_schema(self, name: Name) -> bool:
        """A schema that allows no other keys says what users may set, whatever the code reads."""
        is_set = name.use == "key" and name.holders
        is_an_option = name.is_entry or is_set or (name.noun == "option" and not name.in_example)
        files = (
            self._head.files([self._old.path]) if self._old.kind == "key" and is_an_option else ()
        )
        return any('"additionalProperties": false' in file.text for file in files)

    def _types(self) -> list[Declaration]:
        """What bears the name of a lost member's type now: in its own file, or else anywhere."""
        short, path = self._old.owner.rpartition(".")[2], self._old.path
        named = [each for file in self._head.files([path]) for each in file.by_name.get(short, ())]
        if not any("type" in each.traits for each in named):
            named = list(self._head.declarations(short, path))
        return [d for d in named if d.kind in ("symbol", "member") and "imported" not in d.traits]

    def _may_inherit(self, type_: Declaration) -> bool:
        """From one of the project's types, from another project's, or by making it as it runs."""
        old, base, members = self._old, self._base, self._head.members_of(type_)
        same_named = (each for each in members.listed if each.name == old.name and each.is_public)
        if any(not only_repeats(each.path, old.path) for each in same_named):
            return True
        if not members.is_open:
            return False
        earlier = (d for file in base.files([old.path]) for d in file.by_name.get(type_.name, ()))
        new_bases = members.foreign.difference(*(base.members_of(d).foreign for d in earlier))
        small = old.language.small_bases
        return bool(
            new_bases - small.keys()
            # A plain name such as `close` may have overridden one of a base that it always had.
            or (members.foreign - small.keys() and not is_distinctive(old.name))
            or (members.foreign and any(old.name in names for names in small.values()))
            or type_.path in self._head.quoting(old.name, old.path)
        )

    def _imports_wholesale(self) -> bool:
        """Among scripts, what `export *` takes from the project's own files is found by name."""
        old, head = self._old, self._head
        homes = head.files(
            {old.path, *old.language.files_of_module(old.language.stem_of_module(old.path))}
        )
        stars = (file.source_of(each) for file in homes for each in file.by_name.get(ANY_NAME, ()))
        return any("./" not in star for star in stars) and any(head.users(old.name, old.path))

    def _makes_negation(self) -> bool:
        """A parser may make `--no-color` from `color` as it runs."""
        old, head = self._old, self._head
        bare = old.name.removeprefix("--no-")
        spellings = (bare, f"--{bare}") if bare != old.name else ()
        paths = {path for each in spellings for path in head.quoting(each, old.path)}
        return any(_MAKES_NEGATIONS.search(file.text) for file in head.files(paths))

    def _has_module(self, name: str) -> bool:
        head, language = self._head, self._old.language
        stem = language.stem_of_module(self._old.path)
        package = head.files(language.files_of_module(posixpath.dirname(stem))[-1:])
        return (
            any(path in head.snapshot.paths for path in language.files_of_module(stem))
            or (stem != self._old.path and bool(head.under(stem)))
            or any(name in file.by_name for file in package)
        )

    def _takes_any_name(self) -> bool:
        """By `**kwargs`, or in an object of options."""
        old, head = self._old, self._head
        if "keyword" in old.traits and old.language.keywords != "often":
            return True
        functions = list(head.declarations(old.owner.rpartition(".")[2], old.path))
        types = [each for each in functions if "type" in each.traits]
        functions += (m for each in types for m in head.members(each) if m.is_constructor)
        return any("open" in part.traits for each in functions for part in each.parameters or ())

    def _left_its_file(self) -> bool:
        files = self._head.files([self._old.path])
        is_function_there = self._most_parameters(self._head) >= 0
        return is_function_there and all(self._old.name not in file.words for file in files)

    def _most_parameters(self, code: Codebase) -> int:
        """Of the function's overloads in its file; -1 if it is not there."""
        declared = (each for file in code.files([self._old.path]) for each in file.declarations)
        overloads = (each.parameters for each in declared if called_as(each) == self._old.owner)
        return max((len(each) for each in overloads if each is not None), default=-1)


def is_gone_from_manifests(old: Declaration, head: Codebase, packages: Packages) -> bool:
    """Metadata that moved where no reader follows has not been lost."""
    # A package whose manifest is gone has moved, or was a tool or a second way to ship.
    if packages.folder_of(old.path) != posixpath.dirname(old.path):
        return False
    if left := packages.named(old.kind, old.path):
        return old.name.lower() not in {name.lower() for name in left}
    manifest = next(head.files([old.path]), None)
    if manifest is None or old.kind == "package":
        return False
    return not re.search(r"dynamic|file:|open\(|read_text", manifest.text)
