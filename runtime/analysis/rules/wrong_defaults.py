"""A page states a default that the code refutes, whatever changed."""

import posixpath
from collections.abc import Iterator, Sequence

from docsfab.runtime.analysis.code.defaults import Default, SettingDefaults
from docsfab.runtime.analysis.code.idioms.flags import has_parser_default
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.reading import has_reader
from docsfab.runtime.analysis.code.roles import role_of
from docsfab.runtime.analysis.code.values import literal
from docsfab.runtime.analysis.code.vocabulary import is_distinctive, kebab, spellings_of
from docsfab.runtime.analysis.references.entries import holds_options
from docsfab.runtime.analysis.references.match import Match, is_code_entry
from docsfab.runtime.analysis.references.model import Name, StatedDefault
from docsfab.runtime.analysis.references.resolution import Status
from docsfab.runtime.analysis.rules.evidence import declaring_line, describe
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.analysis.rules.values import agrees, may_agree

_FEWEST_SIBLINGS_KNOWN = 2


@rule(
    "default-wrong",
    "error",
    "The default of {what} is {value}, and not {stated}.",
    "states a default that differs from the one in the code",
)
def default_wrong(context: RuleContext) -> Iterator[Violation]:
    references = context.references
    checked = (
        each for page in context.original_lines.items() for each in references.defaults_in(*page)
    )
    statements = [each for each in checked if context.is_checked(each.place)]
    # A default that the code used to work out may have become a literal.
    for old, new in context.change.diff.edits:
        was = literal(old.value)
        if old.value and (was is None or was.kind == "nothing") and literal(new.value):
            named = references.defaults(new.name)
            statements += (each for each in named if any(n.name == new.name for n in each.subjects))
    for stated in statements:
        if (
            stated.is_explicit
            and stated.subjects
            and (refuting := _refuting(context, stated, stated.subjects[0]))
        ):
            fields = {
                "what": describe(refuting.declaration),
                "value": refuting.value,
                "stated": stated.value,
            }
            evidence = declaring_line(context.head, refuting.origin, of_value=True)
            is_elsewhere = _describes_another_folder(context, stated.place.path, refuting)
            is_proved = not (is_elsewhere or _is_overruled(context, refuting.declaration))
            yield Violation(stated.place, (evidence,), fields, is_proved=is_proved)


def _refuting(context: RuleContext, stated: StatedDefault, name: Name) -> Default | None:
    """The default of what the name means, if all that it may mean have one other default."""
    resolution = context.resolver.resolve(name, name.place.path)
    if resolution.status is Status.FOREIGN:
        return None
    setting = SettingDefaults(context.head, name.name, name.place.path)
    written = setting.written_defaults(resolution.declarations)
    # A table may hold a setting's type or its validator, and no default.
    meant = [each for each in written if each.value or each.declaration.kind != "key"]
    if meant and not _one_other(stated, meant):
        return None
    # Each subcommand may have a flag of that name, with a default of its own.
    flags = [each for each in resolution.declarations if each.kind == "flag"]
    if any(each.value for each in flags) and not all(each.value for each in flags):
        return None
    # The name `justify` does not tell the function `justify` as the owner of that parameter.
    is_circular = any(each.declaration.owner.rpartition(".")[2] == name.name for each in meant)
    is_owned = resolution.match is Match.OWNED and not is_circular
    is_plain = bool(meant) and meant == written and not meant[0].is_zero
    is_plain = is_plain and not all(map(setting.is_from_a_comment, meant))
    if is_plain and is_owned:
        return meant[0]
    # Any weaker proof rests on the stated value's absence from the code around the name.
    is_plain = is_plain and is_distinctive(name.name) and not setting.is_common
    if not is_plain and setting.is_written_near(stated.value):
        return None
    # A default may also be filled in further on, under the same name.
    related = [each for each in setting.declarations if context.concerns(name, each.path)]
    if any(d.value and agrees(stated.value, d.value) for d in setting.written_defaults(related)):
        return None
    settings = list(filter(_is_a_setting, related))
    if not (is_owned or (meant and _is_coined(name)) or _is_ours(context, name, settings)):
        return None
    if _is_coined(name) and not name.name.startswith("-"):
        settings = related
    # A field that starts out empty is filled from another, which holds the default.
    filled = [each for each in setting.written_defaults(settings) if not each.is_unset]
    found = _one_other(stated, meant or filled or setting.implied_defaults(settings))
    return None if found and found.is_zero and setting.may_replace_zero(found) else found


def _describes_another_folder(context: RuleContext, page: str, default: Default) -> bool:
    """A page that lies beside code is about that code, and not about a namesake elsewhere."""
    folder = posixpath.dirname(page)
    if not folder or default.declaration.path.startswith(f"{folder}/"):
        return False
    beside = (path for path in context.head.under(folder) if posixpath.dirname(path) == folder)
    return any(has_reader(path) and role_of(path) == "product" for path in beside)


def _is_overruled(context: RuleContext, setting: Declaration) -> bool:
    file = context.head.file(setting.path)
    return setting.kind == "flag" and has_parser_default(file, setting.name)


def _one_other(stated: StatedDefault, defaults: Sequence[Default]) -> Default | None:
    first = defaults[0].value if defaults else None
    if first is None or not all(each.value and first.means(each.value) for each in defaults):
        return None
    return None if may_agree(stated, first) else defaults[0]


def _is_coined(name: Name) -> bool:
    return is_distinctive(name.name) or (name.use != "word" and "-" in name.name)


def _is_a_setting(declaration: Declaration) -> bool:
    is_a_field = declaration.kind in ("member", "parameter") and holds_options(declaration.owner)
    is_a_constant = declaration.kind == "symbol" and "default" in declaration.name.lower()
    return is_a_field or is_a_constant or declaration.kind in ("flag", "key", "variable")


def _is_ours(context: RuleContext, name: Name, settings: Sequence[Declaration]) -> bool:
    """A plain word must head its page, or stand among the names that the same file declares."""
    if not settings or _is_coined(name):
        return bool(settings)
    stem = posixpath.splitext(posixpath.basename(name.place.path))[0]
    if is_code_entry(name) and kebab(stem) == kebab(name.name):
        return True
    enough = max(_FEWEST_SIBLINGS_KNOWN, len(name.siblings) / 2)
    return name.is_entry and any(
        sum(not file.words.isdisjoint(spellings_of(each)) for each in name.siblings) >= enough
        for file in context.head.files({each.path for each in settings})
    )
