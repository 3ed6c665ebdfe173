"""A page presents as current a name that the change deprecated."""

import posixpath
import re
from collections.abc import Iterator

from docsfab.runtime.analysis.changes.moves import is_the_same_file
from docsfab.runtime.analysis.changes.renames import find_renames
from docsfab.runtime.analysis.code.deprecations import (
    deprecated_declarations,
    has_other_notices,
    is_deprecated,
)
from docsfab.runtime.analysis.code.languages.python import module_name
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.registry import language_of
from docsfab.runtime.analysis.code.vocabulary import is_distinctive
from docsfab.runtime.analysis.references.match import Match
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.rules.evidence import both_sides, describe
from docsfab.runtime.analysis.rules.rule import CodeChange, RuleContext, Violation, rule

_SETTINGS = ("key", "variable", "word")


@rule(
    "name-deprecated",
    "warning",
    "{what} is now deprecated{successor}, and the page does not say so.",
    "presents a newly deprecated module, function, parameter, flag or setting as current",
)
def name_deprecated(context: RuleContext) -> Iterator[Violation]:
    for before, after in context.change.pairs:
        for old, new in _newly_deprecated(context, before, after):
            meant = [
                name
                for name in context.references.names(_written(new))
                if _means(context, name, old, new)
            ]
            told = [name for name in meant if context.references.is_called_deprecated(name.place)]
            names = [name for name in meant if name not in told]
            successor = _successor(context.change, old) if names else None
            text = _written(successor) if successor else None
            fields = {"what": describe(old), "successor": f" in favour of `{text}`" if text else ""}
            for name in names:
                if text not in name.marked_words:
                    is_proved = _is_surely_meant(context, name, old) and not any(
                        each.is_entry and each.place.path == name.place.path for each in told
                    )
                    yield Violation(
                        name.place, both_sides(context, old, new), fields, text, is_proved
                    )


def _written(declaration: Declaration) -> str:
    return declaration.name.rpartition(".")[2] if declaration.kind == "module" else declaration.name


def _is_surely_meant(context: RuleContext, name: Name, old: Declaration) -> bool:
    """A bare call may be of the language's own function, and a plain title is a word like any."""
    if name.use == "word":
        return is_distinctive(name.name) or name.name.islower()
    language = language_of(old.path)
    if old.kind != "symbol" or name.imports or (language and language.module_name):
        return True
    is_bare = not (name.qualifier or name.is_entry)
    if is_bare and old.owner and old.parameters is not None:
        return False
    # An inner package's name may also be that of an object with such a method, as in templates.
    namesakes = context.resolver.namesakes(name, old.path)
    methods = (each for each in namesakes if each.kind == "member")
    is_another = (name.qualifier and not _is_deprecated(context, each) for each in methods)
    return "/" not in old.path or not any(is_another)


def _means(context: RuleContext, name: Name, old: Declaration, new: Declaration) -> bool:
    """Whatever else the name may mean is deprecated too."""
    resolver = context.resolver
    match = resolver.matcher(context.change.base).match(name, old)
    if match < Match.NAMED or (name.use in ("word", "output") and not name.is_entry):
        return False
    if match is Match.OWNED:
        return True
    return (
        is_distinctive(name.name)
        or name.is_entry
        or bool(name.noun or name.qualifier or name.command)
    ) and all(
        other.identity == new.identity or _is_deprecated(context, other)
        for other in resolver.namesakes(name, new.path)
        if other.kind == new.kind or {other.kind, new.kind} == {"symbol", "member"}
        if "imported" not in other.traits and other.is_public
        if not other.owner.rpartition(".")[2].startswith("_")
    )


def _is_deprecated(context: RuleContext, declaration: Declaration) -> bool:
    file = next(context.head.files([declaration.path]))
    if declaration.kind == "parameter":
        return declaration in deprecated_declarations(file)
    return is_deprecated(file, declaration)


def _newly_deprecated(
    context: RuleContext, before: SourceFile, after: SourceFile
) -> Iterator[tuple[Declaration, Declaration]]:
    """Each as it was declared, and as it is."""
    documented = {
        each.identity: each
        for each in (deprecated_declarations(after) if has_other_notices(before, after) else ())
        if each.is_public and context.references.holds(_written(each))
    }
    earlier = list(deprecated_declarations(before)) if documented else []
    for new in documented.values():
        if not any(
            old.identity == new.identity
            or (old.name == new.name and "word" in (old.kind, new.kind))
            for old in earlier
        ):
            olds = _declared_before(context.change, before, new)
            yield from ((old, new) for old in {old.identity: old for old in olds}.values())


def _declared_before(change: CodeChange, before: SourceFile, new: Declaration) -> list[Declaration]:
    """In its own file, or else in another that did not yet deprecate it."""
    namesakes = before.by_name.get(new.name, ())
    if same := [old for old in namesakes if old.identity == new.identity]:
        return same
    is_vague = new.kind == "word"
    if is_vague and (own := [old for old in namesakes if old.kind != "choice" and old.is_public]):
        return own
    files = [old for old, _ in change.pairs if new.name in old.text and new.kind != "parameter"]
    if any(each.name == new.name for file in files for each in deprecated_declarations(file)):
        return []
    olds = [old for file in files for old in file.by_name.get(new.name, ())]
    if is_vague:
        olds = [
            old for old in olds if old.kind in (*_SETTINGS, "flag") and is_distinctive(old.name)
        ]
    else:
        olds = [
            old
            for old in olds
            if old.kind == new.kind and (old.kind != "member" or old.owner == new.owner)
        ]
    spelled = (file for file in files if new.name in file.words)
    return (
        olds
        or [
            new._replace(
                path=file.path, line=file.line_at(file.text.find(new.name)), start=0, end=0
            )
            for file in spelled
        ][:1]
    )


def _successor(change: CodeChange, old: Declaration) -> Declaration | None:
    """The old declaration under a new name, where the old name stays behind to warn."""
    before, after = ({pair[side].path: pair[side] for pair in change.pairs} for side in (0, 1))
    gains = [new for new in change.diff.gains if new.identity[:2] == old.identity[:2]]
    if old.kind == "module":
        found = [
            Declaration("module", module_name(path), "", path, 1)
            for path, new in after.items()
            if not before[path].text
            and posixpath.dirname(path) == posixpath.dirname(old.path)
            and is_the_same_file(before[old.path].text.encode(), new.text.encode())
        ]
    elif old.kind in _SETTINGS:
        # The new setting falls back to the old one, which falls back to its default as before.
        fallback = rf"""(?s)[\w.]+\(\s*(?:\w+,\s*)?["']{re.escape(old.name)}["'],\s*(.*?),?\s*\)"""
        matches = ((new, re.fullmatch(fallback, new.value or "")) for new in gains)
        found = [new for new, match in matches if match and match[1] == old.value]
    elif old.end and (old.parameters is not None or "type" in old.traits):
        found = list(find_renames([old], gains, before, after).values())
    else:
        found = []
    return found[0] if len(found) == 1 else None
