"""A page uses a name that the code removed, renamed or moved."""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from docsfab.runtime.analysis.changes.api_diff import Loss
from docsfab.runtime.analysis.changes.moves import Moves
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.languages.python import module_name
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.vocabulary import without_comments
from docsfab.runtime.analysis.references.model import Name, TextPosition
from docsfab.runtime.analysis.references.resolution import Status
from docsfab.runtime.analysis.rules import build_targets, json_schema
from docsfab.runtime.analysis.rules.evidence import both_sides, describe, source_of
from docsfab.runtime.analysis.rules.loss_proof import LossProof
from docsfab.runtime.analysis.rules.packaging import lost_packages
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.system.text.word_search import has_word


class LostUse(NamedTuple):
    name: Name
    loss: Loss
    is_proved: bool = True


# Three rules share one search, which lasts as long as its context.
_SEARCHES = WeakKeyDictionary[RuleContext, list[LostUse]]()


@rule(
    "name-removed",
    "error",
    "{what} was removed.",
    "uses a name that the code has lost, has hidden or now rejects",
    covers_notices=True,
)
def name_removed(context: RuleContext) -> Iterator[Violation]:
    for name, (old, new), is_proved in _absent(context):
        if new is None:
            place = name.qualified_place if old.kind == "module" else name.place
            fields = {"what": describe(old)}
            yield Violation(place, both_sides(context, old), fields, is_proved=is_proved)
    for name, key in json_schema.refused_options(context):
        yield Violation(name.place, both_sides(context, None, key), {"what": describe(key)})


@rule(
    "name-renamed",
    "error",
    "{what} was renamed to `{new}`.",
    "uses a name that the code replaced with another of the same meaning",
    covers_notices=True,
)
def name_renamed(context: RuleContext) -> Iterator[Violation]:
    for name, loss, is_proved in _absent(context):
        old, new = loss
        if new is None or loss.is_move or old.kind == "module":
            continue
        # A sentence with both names explains the change.
        if new.name in name.marked_words and not name.in_example:
            continue
        # `run.sync` becomes `runSync`, where the new name has taken in the old qualifier.
        has_merged = name.qualifier and new.name.lower() == (name.qualifier + name.name).lower()
        place = name.qualified_place if has_merged else name.place
        spelled = new.name.replace("_", "\\_") if "\\_" in place.text else new.name
        fields = {"what": describe(old), "new": new.name}
        # An unmarked `WikiLinks` may be a title.
        is_a_title = (
            name.use == "word" and not name.noun and name.name[0].isupper() and "_" not in name.name
        )
        evidence = both_sides(context, old, new)
        yield Violation(place, evidence, fields, None if is_a_title else spelled, is_proved)


@rule(
    "name-moved",
    "error",
    "{what} moved to `{new}`.",
    "gives the old module of a name, or a module's old name",
    covers_notices=True,
)
def name_moved(context: RuleContext) -> Iterator[Violation]:
    for name, loss, is_proved in _absent(context):
        old, new = loss
        if new and old.kind == "module":
            place, home = name.qualified_place, new.name
            replacement = _respelled_path(place.text, old.name, new.name)
        elif new and loss.is_move:
            home, (place, replacement) = new.owner, _in_new_module(context, name, old, new)
        else:
            continue
        fields = {"what": describe(old), "new": home}
        yield Violation(place, both_sides(context, old, new), fields, replacement, is_proved)


def lost_uses(context: RuleContext, loss: Loss, base: Codebase) -> Iterator[LostUse]:
    """The references that seem to have meant what was lost, and now mean nothing."""
    old = loss.old
    written = old.name.rpartition(".")[2] if old.kind == "module" else old.name
    if _could_be_documented(old) and context.references.holds(written):
        for name in context.references.names(written):
            if _is_internal(old) and not name.is_entry:
                continue
            resolution = context.resolver.resolve_lost(name, loss, base)
            if resolution.status is Status.ABSENT:
                proof = LossProof(context, loss, base)
                yield LostUse(name, loss, proof.holds_for(name, resolution))


def _absent(context: RuleContext) -> list[LostUse]:
    if context not in _SEARCHES:
        _SEARCHES[context] = _search(context)
    return _SEARCHES[context]


def _search(context: RuleContext) -> list[LostUse]:
    change = context.change
    moves = Moves(change.paths, change.base, context.head)
    losses = [*change.diff.losses, *_empty_packages(context, moves)]
    found = [use for loss in losses for use in lost_uses(context, loss, change.base)]
    # The page of a module that is gone goes with it.
    found += [
        LostUse(entry, loss)
        for name, loss, _ in found
        if loss.old.kind == "module" and name.is_entry and name.use == "cross-reference"
        for entry in context.references.contents_entries(name.place.path)
        if entry.name == name.name and not moves.of(loss.old.path)
    ]
    others = *lost_packages(context), *build_targets.lost_targets(context)
    return [
        *(LostUse(*each) for each in _printed_aliases(context)),
        *(use._replace(loss=_with_new_module(use.loss, moves)) for use in found),
        *(LostUse(*each) for each in others),
    ]


def _printed_aliases(context: RuleContext) -> Iterator[tuple[Name, Loss]]:
    """A class that keeps its old name as an alias still works, but prints its new name."""
    for old, alias in context.change.diff.edits:
        if "type" not in old.traits or "type" in alias.traits:
            continue
        printed = [name for name in context.references.names(old.name) if name.use == "output"]
        aliases = context.head.declarations(old.name, alias.path) if printed else ()
        for each in (each for each in aliases if each.value):
            for new in context.head.file(each.path).by_name.get(each.value or "", ()):
                source = without_comments(new.path, source_of(context.head, new))
                if "type" in new.traits and not has_word(source, old.name):
                    yield from ((name, Loss(old, new)) for name in printed)


def _could_be_documented(old: Declaration) -> bool:
    is_hidden = "private" in old.traits and not old.name.isupper()
    is_anyones = "inherited" in old.traits or hasattr(object, old.name) or old.name == "default"
    return any(map(str.isalnum, old.name)) and not (is_hidden or is_anyones)


def _is_internal(old: Declaration) -> bool:
    is_special = old.name.startswith("__") and old.name.endswith("__")
    return old.kind == "member" and "_" in (old.name[0], old.owner[:1]) and not is_special


def _empty_packages(context: RuleContext, moves: Moves) -> Iterator[Loss]:
    """An empty `__init__.py` declares nothing that could differ."""
    removed = set(moves.removed)
    kept = {module_name(path) for path in context.change.paths if path not in removed}
    for old, _ in context.change.pairs:
        is_lost = old.path in removed and old.path.endswith("/__init__.py") and not old.text
        if is_lost and module_name(old.path) not in kept:
            yield Loss(Declaration("module", module_name(old.path), "", old.path, 1))


def _with_new_module(loss: Loss, moves: Moves) -> Loss:
    old = loss.old
    path = moves.of(old.path) if old.kind == "module" and old.path.endswith(".py") else None
    if path is None or not path.endswith(".py"):
        return loss
    return Loss(old, old._replace(name=module_name(path), path=path))


def _respelled_path(written: str, old: str, new: str) -> str | None:
    """A page may leave out the start of a dotted path, which must then be the same in both."""
    lead = old.removesuffix(written)
    rest = new.removeprefix(lead)
    # A single name may be one that a statement imports from the package.
    is_misplaced = lead and "." in rest and "." not in written
    return rest if new.startswith(lead) and not is_misplaced else None


def _in_new_module(
    context: RuleContext, name: Name, old: Declaration, new: Declaration
) -> tuple[TextPosition, str | None]:
    """The new module in place of the old, where that is written for this name alone."""
    place, qualifier = name.qualified_place, name.qualifier
    # A short qualifier may be a name that the example imported.
    is_written = place != name.place and "." in qualifier and old.owner.endswith(qualifier)
    home = _respelled_path(qualifier, old.owner, new.owner) if is_written else None
    if home is None or "._" in f".{home}":
        return name.place, None
    if source_of(context.change.base, old) != source_of(context.head, new):
        return name.place, None
    return place, home + place.text.removeprefix(qualifier)
