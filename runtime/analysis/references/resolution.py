"""Resolves a name against the code: it is ours, another project's, ambiguous or absent."""

from enum import Enum, auto
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from docsfab.runtime.analysis.changes.api_diff import Loss
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.vocabulary import is_distinctive
from docsfab.runtime.analysis.references.former_owners import FormerOwner
from docsfab.runtime.analysis.references.match import Match
from docsfab.runtime.analysis.references.matching import Matcher
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.references.ownership import Ownership
from docsfab.runtime.analysis.references.surviving_uses import SurvivingUses, only_repeats

if TYPE_CHECKING:
    from docsfab.runtime.analysis.references.chains import ChainResolver

# Only one of these kinds can stand in for a lost name of the first.
_ALTERNATIVE_KINDS = {
    **{kind: (kind,) for kind in ("command", "extra", "script", "program")},
    "variable": ("variable", "key"),
}


class Status(Enum):
    OURS = auto()
    FOREIGN = auto()
    AMBIGUOUS = auto()
    ABSENT = auto()


class Resolution(NamedTuple):
    status: Status
    # If it is ours, all that it may mean. They match equally well.
    declarations: tuple[Declaration, ...] = ()
    match: Match = Match.NONE
    # If it is absent: the code itself rejects it, by an error, a closed schema or its visibility.
    is_refused: bool = False


class Resolver:
    def __init__(self, head: Codebase, ownership: Ownership) -> None:
        self.head, self.ownership = head, ownership
        self.matcher = cache(lambda code: Matcher(code, ownership))
        self._declared = cache(lambda name, near: list(head.declarations(name, near)))
        self._chains: dict[str, ChainResolver] = {}
        self._uses = SurvivingUses(head)

    def resolve(self, name: Name, near: str, least: Match = Match.NAMED) -> Resolution:
        """What the name means at the head. The search starts at the file `near`."""
        matcher = self.matcher(self.head)
        matches = {
            each: matcher.match(name, each) for each in self._candidates(name, name.name, near)
        }
        best = max(matches.values(), default=Match.NONE)
        if best >= least:
            return Resolution(Status.OURS, tuple(d for d in matches if matches[d] == best), best)
        return Resolution(Status.FOREIGN if best is Match.FOREIGN else Status.AMBIGUOUS)

    def chains(self, language: Language) -> "ChainResolver":
        from docsfab.runtime.analysis.references.chains import ChainResolver

        if language.name not in self._chains:
            self._chains[language.name] = ChainResolver(self.head, self.ownership, language)
        return self._chains[language.name]

    def namesakes(self, name: Name, near: str) -> list[Declaration]:
        """Every declaration at the head that nothing rules out."""
        match = self.matcher(self.head).match
        return [
            d for d in self._candidates(name, name.name, near) if match(name, d) >= Match.POSSIBLE
        ]

    def resolve_lost(self, name: Name, loss: Loss, base: Codebase) -> Resolution:
        """What became of a name that may have meant this declaration, which left the code."""
        old = loss.old
        match = self.matcher(base).match(name, old)
        if match < Match.NAMED:
            return Resolution(Status.FOREIGN if match is Match.FOREIGN else Status.AMBIGUOUS)
        is_plain = match is Match.NAMED and not (is_distinctive(old.name) or name.is_entry)
        if is_plain and old.kind == "symbol" and base.exposure(old) == "internal":
            return Resolution(Status.AMBIGUOUS)
        if "refused" in old.traits:
            return Resolution(Status.ABSENT, match=match, is_refused=True)
        owner = FormerOwner(old, base, self.head, self.ownership.packages)
        namesakes = self._candidates(name, old.name, old.path)
        is_closed = owner.is_a_closed_schema(name)
        if is_closed:
            alternatives = [
                d
                for d in namesakes
                if d.path == old.path and (match < Match.OWNED or d.owner == old.owner)
            ]
        else:
            alternatives = [
                each for each in namesakes if self._is_alternative(name, old, each, match)
            ]
        if alternatives:
            return Resolution(Status.OURS, tuple(alternatives), match)
        if owner.may_still_have(name, is_renamed=bool(loss.new)):
            return Resolution(Status.AMBIGUOUS, match=match)
        is_respecified = bool(loss.new) and name.is_entry and old.language.declares_interface
        same = (each for each in namesakes if each.identity == old.identity)
        is_hidden = "private" not in old.traits and any("private" in each.traits for each in same)
        is_refused = is_closed or is_respecified or is_hidden
        is_absent = (
            is_refused
            or (match is Match.OWNED and owner.lists_all_it_takes(name, is_renamed=bool(loss.new)))
            or not self._uses.accept(loss, partial(self._counts, name, old.path))
        )
        return Resolution(Status.ABSENT if is_absent else Status.AMBIGUOUS, (), match, is_refused)

    def _candidates(self, name: Name, declared_as: str, near: str) -> list[Declaration]:
        return [d for d in self._declared(declared_as, near) if self._counts(name, near, d.path)]

    def _counts(self, name: Name, origin: str, path: str) -> bool:
        """Whether what a file declares or uses can stand for what the file `origin` did."""
        is_itself = not only_repeats(path, origin)
        return is_itself and self.ownership.could_mean_either(name, origin, path)

    def _is_alternative(self, name: Name, old: Declaration, new: Declaration, match: Match) -> bool:
        """Whether a name that matched `old` so well can now mean `new` instead."""
        if "private" in new.traits and (
            new.identity == old.identity
            or name.use == "call"
            or (old.kind, new.kind) == ("key", "symbol")
        ):
            return False
        if old.kind in _ALTERNATIVE_KINDS:
            return new.kind in _ALTERNATIVE_KINDS[old.kind]
        if new.kind == "parameter" != old.kind and name.use not in ("key", "span", "word"):
            return False
        new_match = self.matcher(self.head).match(name, new)
        if match < Match.OWNED:
            is_an_import = "imported" in new.traits and new.language.module_name
            return new_match >= Match.POSSIBLE and not (is_an_import and not name.namespace)
        if old.kind == "symbol":
            return self._is_alternative_to_symbol(name, old, new, new_match)
        if new.kind == "symbol" and name.name[0].isupper() and not (name.qualifier or name.holders):
            # Headings alone tied it to its owner, and the page may as well mean the type itself.
            return "type" in new.traits and new_match >= Match.POSSIBLE
        if new.kind != old.kind and "parameter" in (new.kind, old.kind):
            return name.use == "key" and new_match is Match.OWNED
        # A flag that belongs to no subcommand is there for all of them.
        is_global = new.kind == old.kind == "flag" and not new.owner
        return is_global or new.identity == old.identity or new_match is Match.OWNED

    def _is_alternative_to_symbol(
        self, name: Name, old: Declaration, new: Declaration, new_match: Match
    ) -> bool:
        is_entry = self.ownership.packages.is_entry
        if not name.qualifier and name.use != "cross-reference":
            # Where the name lives on elsewhere, only the line that imports it is wrong.
            return new.kind == "symbol"
        if not old.owner and new.kind in ("member", "key"):
            # A script's export may be a member of the object that its module exports.
            return not is_entry(old.path)
        if "imported" in old.traits and is_entry(old.path) and old.path in self.head.snapshot.paths:
            return is_entry(new.path)
        return new.kind != "parameter" and new_match is Match.OWNED
