"""A page states a default or a constant's value that the code does not have."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from docsfab.runtime.analysis.changes.api_diff import Edit, NewValue
from docsfab.runtime.analysis.changes.uses import Uses
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.defaults import may_be_a_choice
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.values import Value, literal
from docsfab.runtime.analysis.code.vocabulary import name_parts, setting_prefixes, spellings_of
from docsfab.runtime.analysis.references.match import Match, spells
from docsfab.runtime.analysis.references.model import Name, StatedDefault
from docsfab.runtime.analysis.rules.evidence import both_sides, describe, source_of
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.analysis.rules.values import agrees, respelled

_MOST_USERS = 12
_FILLER_WORDS = ("default", "seconds", "secs", "ms", "bytes")
_DEPLOYMENT_FILE = (
    r"(?i)(?:^|[/._-])(?:compose|deploy(?:ments?)?|k8s|kubernetes|overlays|prod(?:uction)?|staging"
    r"|dev(?:elopment)?|local)[/._-]"
)


@rule(
    "default-changed",
    "error",
    "The {noun} of {what} changed from {before} to {after}.",
    "states the old default of a setting, or the old value of a constant",
)
def default_changed(context: RuleContext) -> Iterator[Violation]:
    for change in _with_dependents(context):
        old, new = change.edit
        if (after := _outcome(context, change)) is None:
            continue
        noun = (
            "value"
            if old.kind == "symbol" or (old.name.isupper() and old.kind == "member")
            else "default"
        )
        fields = {"noun": noun, "what": describe(old), "before": change.before, "after": after}
        words = old.name, *_settings_behind(old), *_plain_words(old)[-1:]
        # An object or an array may describe the setting, and hold its default further in.
        is_proved = change.after is not None or not change.stated.new.value
        for stated in context.references.defaults(*words, value=change.before):
            if agrees(stated.value, change.before) and _is_about(context, stated, change):
                sources = (
                    _with_comment(context.change.base, change.stated.old),
                    _with_comment(context.head, change.stated.new),
                )
                others = {name.name for name in stated.subjects} - {old.name, *new.related}
                is_shared = others and stated.subjects[1:]
                is_doubtful = (
                    is_shared or _is_deployed(old) or _is_used_differently(context, change)
                )
                replacement = None if is_doubtful else respelled(stated, change, *sources)
                evidence = both_sides(context, *change.stated, of_value=True)
                yield Violation(stated.place, evidence, fields, replacement, is_proved)


def _with_comment(code: Codebase, declaration: Declaration) -> str:
    file = code.file(declaration.path)
    return f"{file.comment_of(declaration)}\n{file.source_of(declaration)}"


def _is_deployed(key: Declaration) -> bool:
    """What one deployment sets need not be the product's default."""
    if key.kind != "key" or not key.path.endswith((".yml", ".yaml", ".json", ".toml")):
        return False
    return key.owner.endswith("environment") or bool(re.search(_DEPLOYMENT_FILE, key.path))


def _is_used_differently(context: RuleContext, change: NewValue) -> bool:
    """As when `sleep(delay)` became `sleep(delay / 1000)`."""
    old, new = change.stated
    before, after = (
        context.change.base.file(old.path),
        context.head.file(new.path),
    )
    return old.path == new.path and Uses({old.path: before}, {new.path: after}).conflict(old, new)


def _with_dependents(context: RuleContext) -> Iterator[NewValue]:
    """A changed constant is also the default of whatever names it, in files that did not change."""
    head, changed = context.head, set(context.change.paths)
    for change in context.change.diff.values:
        old, new = change.edit
        if old.name.startswith("__") or old.name.lower() == "version" or not change.before.text:
            continue
        yield change
        if old.kind == "key" and old.name.isupper():
            for prefix in setting_prefixes(head.file(new.path).text):
                named = (each._replace(name=prefix + each.name) for each in (old, new))
                yield change._replace(edit=Edit(*named))
        is_a_constant = old.kind == "symbol" or (old.kind == "member" and _is_a_default(old))
        is_stated = is_a_constant and context.references.holds(change.before.text)
        users = head.users(new.name, new.path) if is_stated else ()
        for file in head.files(
            islice((path for path in users if path not in changed), _MOST_USERS)
        ):
            if all("imported" in own.traits for own in file.by_name.get(new.name, ())):
                for user in (each for named in file.by_name.values() for each in named):
                    if re.split(r"\.|::", user.value or "")[-1] == new.name:
                        yield change._replace(edit=Edit(user, user))


def _outcome(context: RuleContext, change: NewValue) -> str | None:
    """The new default in words. None if the old one may now be filled in further on."""
    before, after, source = change.before, change.after, change.stated.new.value or ""
    if after:
        return str(after) if after.kind != "nothing" or before.kind == "text" else None
    if source.startswith(("new ", "[", "{")) and before.kind != "list":
        return f"`{source}`" if len(source) < 60 else "a computed one"
    new = change.edit.new
    is_required = "required" in new.traits or re.search(
        r"required ?[=:(] ?[Tt]rue", source_of(context.head, new)
    )
    return "none, so it must be given" if is_required and not source else None


def _is_about(context: RuleContext, stated: StatedDefault, change: NewValue) -> bool:
    old = change.edit.old
    # A site's own settings lie above its pages.
    is_above = "/" in old.path and stated.place.path.startswith(f"{posixpath.dirname(old.path)}/")
    if is_above and may_be_a_choice(context.head, change.edit.new):
        return False
    if names := [name for name in stated.subjects if name.name == old.name]:
        return any(_means(context, name, change) for name in names)
    behind = _settings_behind(old)
    if names := [name for name in stated.subjects if name.name in behind]:
        others = (each for name in names for each in context.resolver.namesakes(name, old.path))
        is_own = all(context.concerns(name, old.path) for name in names)
        return is_own and not any(_keeps(context, each, change.before) for each in others)
    words = set(_plain_words(old))
    allowed = {*name_parts(old.full_name), *context.packages.names_of(old.path)}
    if not words or not words <= stated.description <= allowed:
        return False
    is_sibling = context.packages.are_siblings(stated.place.path, old.path)
    namesakes = context.head.declarations(old.name, old.path)
    return not (is_sibling or any(_has(namesake, change.before) for namesake in namesakes))


def _means(context: RuleContext, name: Name, change: NewValue) -> bool:
    """Whether the name is this declaration's, and no other's that still has the old value."""
    old, resolver = change.edit.old, context.resolver
    match = resolver.matcher(context.change.base).match(name, old)
    if match < Match.POSSIBLE:
        return False
    namesakes = resolver.namesakes(name, old.path)
    return all(
        resolver.matcher(context.head).match(name, namesake) < match == Match.OWNED
        or (_is_placed_in(name, old) and not _is_placed_in(name, namesake))
        for namesake in namesakes
        if _keeps(context, namesake, change.before)
    )


def _is_placed_in(name: Name, declaration: Declaration) -> bool:
    owner = re.sub(r"(Options|Opts|Config|\.options|\.opts)$", "", declaration.owner)
    return spells(" ".join([*name.topics, name.place.path]), owner.rpartition(".")[2])


def _keeps(context: RuleContext, declaration: Declaration, value: Value) -> bool:
    return _has(declaration, value) and not may_be_a_choice(context.head, declaration)


def _is_a_default(constant: Declaration) -> bool:
    return constant.name[0].isupper() and "default" in name_parts(constant.name)


def _settings_behind(declaration: Declaration) -> list[str]:
    """`max_threads` and its other spellings, for `DEFAULT_MAX_THREADS` or `m_max_threads`."""
    parts = name_parts(declaration.name)
    is_a_field = declaration.kind == "member" and re.match(r"m?_|.*_$", declaration.name)
    own = [part for part in parts[parts[:1] == ["m"] :] if part != "default"]
    if not (own[1:] and (is_a_field or _is_a_default(declaration))):
        return []
    return sorted({*spellings_of("-".join(own)), "--" + "-".join(own)} - {declaration.name})


def _has(declaration: Declaration, value: Value) -> bool:
    own = literal(declaration.value)
    return own is not None and own.means(value)


def _plain_words(declaration: Declaration) -> list[str]:
    """Those that prose would use: `timeout` for `DEFAULT_TIMEOUT`."""
    parts = [part for part in name_parts(declaration.name) if part not in _FILLER_WORDS]
    return parts if declaration.kind != "parameter" and len("".join(parts)) > 2 else []
