"""Follows an example's chain of names through the project's types, as far as that is certain."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.examples.model import Step
from docsfab.runtime.analysis.code.examples.reading import Example, syntax_of, words_of
from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.model import Absent, Declaration
from docsfab.runtime.analysis.code.registry import language_of
from docsfab.runtime.analysis.code.vocabulary import is_distinctive, name_parts
from docsfab.runtime.analysis.references.expressions import Traced
from docsfab.runtime.analysis.references.match import ends_with, spells
from docsfab.runtime.analysis.references.meanings import Meaning, MissingMember
from docsfab.runtime.analysis.references.ownership import Ownership

_MOST_IMPORTERS = 50
_OWN_TYPE = ("Self", "self", "this", "static")
_PLAIN_TYPE = re.compile(r"""[*&"'\\]*+([\w.:\\]+)(?:<>)?["'?]?""")


class ChainResolver:
    """For the examples of one language."""

    def __init__(self, code: Codebase, ownership: Ownership, language: Language) -> None:
        self._code, self._ownership, self._language = code, ownership, language
        self.syntax = syntax_of(language)
        self.namesakes = cache(self._find_namesakes)
        self._imports_of = cache(self._read_imports)

    def resolve(
        self, chain: Traced, namespaces: Sequence[str], near: str
    ) -> Meaning | MissingMember | None:
        """What its last name means. None if that is not surely one of the project's."""
        steps = chain.steps
        position, found = self._start(chain, namespaces, near)
        for previous, step in zip(steps[position:], steps[position + 1 :], strict=False):
            holder = self.result_of(found, previous) if isinstance(found, Meaning) else None
            found = self.member(holder, step.name) if holder else None
        return found._replace(is_exact=found.is_exact and chain.is_certain) if found else None

    def member(self, holder: Meaning, name: str) -> Meaning | MissingMember | None:
        types = holder.declarations
        if name and name == self.syntax.constructor:
            is_redefined = any(self._code.members_of(each).nearest(name) for each in types)
            return None if is_redefined else holder
        listed = (each for one in types for each in self._code.members(one) if each.name == name)
        if found := tuple(listed):
            return Meaning(found, holder.is_exact, types)
        if not name:
            return None
        # Go's methods, extensions and reopened classes may stand in any file.
        owners = {each.name for each in types}
        is_near = any(self._code.mention_both(name, each, types[0].path) for each in owners)
        elsewhere = (
            each
            for each in (self.namesakes(name, types[0].path) if is_near else ())
            if each.kind == "member" and each.owner in owners
        )
        if found := tuple(elsewhere):
            return Meaning(found, holder.is_exact, types)
        is_universal = name in words_of(self.syntax.universal_members) or name.startswith("__")
        if is_universal or not all(map(self._is_closed, types)):
            return None
        return MissingMember(
            Absent(types[0].name, name, types[0].path, types[0].line), holder.is_exact, types
        )

    def result_of(self, meaning: Meaning, step: Step) -> Meaning | None:
        """The types whose members the next step may name."""
        if meaning.is_type:
            return meaning
        is_called = step.arguments is not None
        if any((each.parameters is not None) != is_called for each in meaning.declarations):
            return None
        results = {self._stated_type(each, step) for each in meaning.declarations}
        if len(results) != 1:
            return None
        written, first = results.pop(), meaning.declarations[0]
        owners = meaning.holders
        if owners and written in _OWN_TYPE:
            return Meaning(owners, meaning.is_exact)
        return self.type_named(written, first.path)

    def type_named(self, written: str, path: str) -> Meaning | None:
        """One of the project's types, as the file at `path` writes it."""
        written = re.sub(r"^: |\s*\| (?:None|null|undefined)$", "", written)
        written = re.sub(rf"^(?=\w)(?:{self.syntax.transparent})[<\[](.*)[>\]]$", r"\1", written)
        plain = _PLAIN_TYPE.fullmatch(_without_arguments(written, self.syntax.brackets))
        if not plain:
            return None
        first, *rest = re.findall(r"\w+", plain[1]) or [""]
        source = self._imports_of(path).get(first, "")
        qualifier, _, name = ".".join([source or first, *rest]).rpartition(".")
        types = [each for each in self._definitions(name, path) if "type" in each.traits]
        if source.startswith(("crate.", "super.", ".")):
            qualifier = ""
        elif qualifier or source:
            types = self._qualified(types, qualifier or source)
        elif name in words_of(self.syntax.platform_types):
            types = [each for each in types if each.path == path]
        folder = posixpath.dirname(path)
        beside = [each for each in types if posixpath.dirname(each.path) == folder]
        types = types if qualifier or source else beside or types
        return Meaning(tuple(types), False) if types else None

    def is_own(self, qualifier: str, path: str) -> bool:
        """Whether a dotted name starts with that of the package which holds this file."""
        names = {"".join(name_parts(each)) for each in self._ownership.packages.names_of(path)}
        root = "".join(name_parts(qualifier.partition(".")[0]))
        return root in names or self._ownership.is_ours(qualifier, path)

    def is_foreign(self, namespace: str, declaration: Declaration) -> bool:
        """Whether it belongs to neither the project nor the platform."""
        root = namespace.partition(".")[0]
        known = {*words_of(self.syntax.platform_types), *re.split("[./]", declaration.path)}
        known.add(declaration.owner.partition(".")[0])
        return root not in known and not self.is_own(namespace, declaration.path)

    def is_also_foreign(self, name: str, near: str) -> bool:
        """Whether the project's own code imports a type of this name from elsewhere."""
        users = (p for p in self._code.users(name, near) if language_of(p) is self._language)
        return any(
            name in self._imports_of(path) and not self.type_named(name, path)
            for path in islice(users, _MOST_IMPORTERS)
        )

    def _start(
        self, chain: Traced, namespaces: Sequence[str], near: str
    ) -> tuple[int, Meaning | MissingMember | None]:
        """The last of the leading names that is a symbol. Those before it are its namespace."""
        steps = chain.steps
        called = next((at for at, step in enumerate(steps) if step.arguments), len(steps) - 1)
        parts = [chain.source or steps[0].name, *(step.name for step in steps[1 : called + 1])]
        if not all(parts) or parts[0].startswith("."):
            return 0, None
        for position in reversed(range(len(parts))):
            qualifier, _, name = ".".join(parts[: position + 1]).rpartition(".")
            if qualifier:
                found = self._symbol(qualifier, name, near)
            elif chain.source:
                # A default import, which pages call as the code calls it.
                found = self._symbol(chain.source, steps[0].name, near)
                found = found if isinstance(found, Meaning) else None
            else:
                found = self._unqualified(name, namespaces, near)
            if found:
                return position, found
        return 0, None

    def _symbol(self, qualifier: str, name: str, near: str) -> Meaning | MissingMember | None:
        exact = self._code.lookup(f"{qualifier}.{name}") if self._language.module_name else None
        if isinstance(exact, Absent):
            is_of_a_module = exact.name == name and not qualifier.rpartition(".")[2][:1].isupper()
            return MissingMember(exact, True) if is_of_a_module else None
        if exact:
            is_defined = exact.kind == "symbol" and "imported" not in exact.traits
            return Meaning(tuple(self._code.overloads(exact)), True) if is_defined else None
        found = self._qualified(self._symbols(name, near), qualifier)
        is_placed = all(_lies_in(each, qualifier) or not each.owner for each in found)
        # A capitalised qualifier that is no owner of it names a type, whose member it then is.
        is_a_member = "." in qualifier and qualifier.rpartition(".")[2][:1].isupper()
        if not found or (is_a_member and not all(_lies_in(each, qualifier) for each in found)):
            return None
        return Meaning(tuple(found), is_placed and not self._language.module_name)

    def _qualified(self, symbols: Sequence[Declaration], qualifier: str) -> list[Declaration]:
        def is_meant(symbol: Declaration) -> bool:
            if self.is_own(qualifier, symbol.path):
                return True
            is_unnamed = not self._ownership.packages.named("package", symbol.path)
            if self.syntax.reopens_types:
                is_specific = is_unnamed and spells(symbol.path, qualifier)
            else:
                is_specific = is_unnamed or "." in qualifier or qualifier[0].isupper()
            return is_specific and qualifier == symbol.owner

        if qualifier in words_of(self.syntax.platform_types):
            return []
        own = list(filter(is_meant, symbols))
        return [each for each in own if _lies_in(each, qualifier)] or own

    def _unqualified(self, name: str, namespaces: Sequence[str], near: str) -> Meaning | None:
        if name in words_of(self.syntax.platform_types):
            return None
        found = self._symbols(name, near)
        if self.syntax.reopens_types:
            found = [each for each in found if not each.owner]
            if not any(spells(each.path, name) or self.is_own(name, each.path) for each in found):
                return None
        if not found:
            return None
        is_imported = any(self._qualified(found, each) for each in namespaces)
        is_contested = any(self.is_foreign(each, found[0]) for each in namespaces)
        is_offered = any(self._code.exposure(each) != "internal" for each in found)
        is_one_of_many = len({each.path for each in found if "type" not in each.traits}) > 2
        is_sure = is_offered and (is_distinctive(name) or not (is_contested or is_one_of_many))
        return Meaning(tuple(found), is_imported and not is_contested) if is_sure else None

    def _symbols(self, name: str, near: str) -> list[Declaration]:
        """None where the name is also passed on from another project, or from another name."""
        symbols = [each for each in self._definitions(name, near) if each.kind == "symbol"]
        for each in symbols:
            if "imported" in each.traits and each.related[1:]:
                origin = each.related[0].strip("\"'")
                is_ours = origin[:1] in ("", ".") or self.is_own(origin, each.path)
                if each.related[1] not in (name, "default") or not is_ours:
                    return []
        own = [each for each in symbols if "imported" not in each.traits]
        return own if any(each.is_public for each in own) else []

    def _definitions(self, name: str, near: str) -> list[Declaration]:
        declared = self._code.definitions(name, near)
        return [each for each in declared if language_of(each.path) is self._language]

    def _find_namesakes(self, name: str, near: str) -> list[Declaration]:
        declared = self._code.declarations(name, near) if name else ()
        return [each for each in declared if language_of(each.path) is self._language]

    def _read_imports(self, path: str) -> dict[str, str]:
        imports = Example(self._language, self._code.file(path).text, 0).imports
        return {each.name: each.source for each in imports}

    def _stated_type(self, declaration: Declaration, step: Step) -> str:
        written = declaration.type.lstrip(": ")
        if declaration.parameters is None and not written:
            made = re.match(r"(?:new )?([A-Z]\w*)\([^()]*\)$", declaration.value or "")
            return made[1] if made else ""
        wrapped = re.fullmatch(
            rf"(?:\w+::)*(?=\w)(?:{self.syntax.wrappers})<([^,]+)(?:,.*)?>", written
        )
        return (wrapped[1] if step.is_unwrapped else "") if wrapped else written

    def _is_closed(self, type_: Declaration) -> bool:
        members = self._code.members_of(type_)
        if self.syntax.is_closed:
            return not members.foreign and self.syntax.is_closed(self._code, type_)
        return not members.is_open


def _lies_in(symbol: Declaration, qualifier: str) -> bool:
    return ends_with(qualifier, symbol.owner) or ends_with(symbol.owner, qualifier)


def _without_arguments(written: str, brackets: str) -> str:
    """`Box<>` for `Box<A, List<B>>`, so that an array or a union of such types can be told."""
    depth, kept = 0, []
    for character in written:
        if depth == 0:
            kept.append("<>" if character == brackets[0] else character)
        depth += (character == brackets[0]) - (character == brackets[1])
    return "".join(kept) if depth == 0 else ""
