"""A page gives a version that does not hold: a runtime's, a dependency's or the project's own."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.values import quoted_text
from docsfab.runtime.analysis.references.model import Name, StatedVersion
from docsfab.runtime.analysis.rules.evidence import both_sides, declaring_line
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.analysis.rules.supported_versions import (
    Rise,
    floor_of,
    is_below,
    rise_of,
    runtimes,
)
from docsfab.runtime.system.text.patterns import lazy_pattern

_OTHER_NAMES = {
    "Python": ("CPython", "cPython"),
    "Node.js": ("Node", "node", "NodeJS", "Nodejs", "nodejs"),
    "Go": ("Golang",),
    "Rust": ("rustc", "MSRV"),
    "Java": ("JDK",),
}
_THE_PROJECT = {"we", "it", "this", "the", "library", "package", "project", "crate", "gem", "tool"}
_VERSION_LABELS = ("version", "rev")
_ON_SETTING_UP = lazy_pattern(
    r"(?i)\b(?:readme|index)\.|install|requir|support|compatib|start|intro|tutorial|contribut"
    r"|develop|build|test|agents|claude|faq"
)


@rule(
    "version-unsupported",
    "error",
    "The lowest supported version of {what} {fact}.",
    "gives, runs or advises on a version of a runtime or dependency that is below the minimum",
    covers_notices=True,
)
def version_unsupported(context: RuleContext) -> Iterator[Violation]:
    for runtime, olds, news in runtimes(context):
        if rise := rise_of(olds, news):
            yield from _dropped(context, runtime, _stated(context, runtime), rise)
    for old, new in context.change.diff.edits:
        rise = Rise(old, new, floor_of(old), floor_of(new))
        if old.kind == "dependency" and rise.was and is_below(rise.was, rise.now):
            stated = [each for each in _stated(context, old.name) if _is_exact_for(each, rise)]
            yield from _dropped(context, f"`{old.name}`", stated, rise)
    yield from _false_minimums(context)


@rule(
    "version-outdated",
    "warning",
    "{fact}.",
    "pins the project's previous version, or lists runtimes without a new one",
)
def version_outdated(context: RuleContext) -> Iterator[Violation]:
    for runtime, olds, news in runtimes(context):
        old, new = (max(each, key=floor_of) for each in (olds or news, news))
        if old.owner and is_below(floor_of(old), floor_of(new)):
            fields = {"fact": f"{runtime} {new.name} is now supported too"}
            for stated in _stated(context, runtime):
                is_last = stated.role == "newest" and stated.version == floor_of(old)
                if is_last and _governs(context, old, stated.subject):
                    yield Violation(stated.place, both_sides(context, None, new), fields)
    for old, new in context.change.diff.edits:
        if old.kind == "package" or (old.name.strip("_").lower(), old.kind) == (
            "version",
            "symbol",
        ):
            yield from _own_version(context, old, new)


def _spellings(subject: str) -> list[str]:
    return sorted({subject, subject.lower(), subject.capitalize(), *_OTHER_NAMES.get(subject, ())})


def _stated(context: RuleContext, subject: str) -> list[StatedVersion]:
    return [each for name in _spellings(subject) for each in context.references.versions(name)]


def _governs(context: RuleContext, declaration: Declaration, subject: Name) -> bool:
    """A tool in a folder of its own has a manifest too, which says nothing about the project."""
    packages, path = context.packages, declaration.path
    folder = packages.folder_of(subject.place.path)
    is_overruled = folder != packages.folder_of(path) and any(
        each.kind == declaration.kind and each.value for each in packages.declarations_of(folder)
    )
    is_named = context.resolver.ownership.names_package(" ".join(subject.words), path)
    return context.concerns(subject, path) and (is_named or not is_overruled)


def _is_exact_for(stated: StatedVersion, rise: Rise) -> bool:
    """Advice on a dependency's version is dead only once its whole series is."""
    return stated.role not in ("below", "remark") and (
        stated.role != "case" or stated.version[0] < rise.now[0]
    )


def _dropped(
    context: RuleContext, what: str, statements: list[StatedVersion], rise: Rise
) -> Iterator[Violation]:
    was, now = (".".join(map(str, version)) for version in (rise.was, rise.now))
    is_first = rise.old is rise.new
    fields = {"what": what, "fact": f"is now {now}" if is_first else f"rose from {was} to {now}"}
    evidence = both_sides(context, None if is_first else rise.old, rise.new, of_value=True)
    proofs: dict[tuple[str, int], Violation] = {}
    for stated in statements:
        if _is_dropped(context, stated, rise):
            is_proved = _is_a_false_promise(context, stated, rise)
            earlier = proofs.get(stated.place[:2])
            if earlier is None or is_proved > earlier.is_proved:
                proofs[stated.place[:2]] = Violation(
                    stated.place, evidence, fields, None, is_proved
                )
    yield from proofs.values()


def _is_a_false_promise(context: RuleContext, stated: StatedVersion, rise: Rise) -> bool:
    """Whether it says what the project runs on. One feature's need, or a tool's, stays true."""
    subject, who = stated.subject, stated.requirer
    if stated.names_a_release:
        return False
    # All advice on a series that had an interface of its own is dead once the series is.
    has_series = rise.old.kind == "dependency" or "Python" in (rise.old.owner, rise.old.name)
    if has_series and stated.version[0] == rise.was[0] < rise.now[0]:
        return True
    if stated.role not in ("minimum", "supported", "newest"):
        return False
    names = context.packages.names_of(rise.old.path)
    if who is not None:
        return not names.isdisjoint(who) or _THE_PROJECT.issuperset(who[-1:])
    is_named = not names.isdisjoint(map(str.lower, subject.words))
    return is_named or bool(_ON_SETTING_UP.search(" ".join([subject.place.path, *subject.topics])))


def _is_dropped(context: RuleContext, stated: StatedVersion, rise: Rise) -> bool:
    version, subject = stated.version, stated.subject
    if not _governs(context, rise.old, subject):
        return False
    if stated.role == "below":
        return rise.was < version <= rise.now
    if not rise.drops(version):
        return False
    if stated.role == "remark":
        # Python 2 is another language. Any other dropped version may still be worth a remark.
        is_python = "Python" in (rise.old.owner, rise.old.name)
        return is_python and version[0] == rise.was[0] < rise.now[0]
    # A version above the old minimum was the need of some one feature.
    is_the_minimum = not is_below(rise.was[:2], version)
    is_ours = stated.requirer is not None or context.resolver.ownership.names_package(
        " ".join(subject.words), rise.old.path
    )
    return stated.role == "case" or is_the_minimum or is_ours


def _false_minimums(context: RuleContext) -> Iterator[Violation]:
    packages, references = context.packages, context.references
    for page in context.original_lines:
        declared = packages.declarations_of(packages.folder_of(page))
        for runtime in (d for d in declared if d.kind == "runtime" and not d.owner and floor_of(d)):
            for stated in references.versions_in(page, _spellings(runtime.name)):
                if context.is_checked(stated.place) and _is_false(context, stated, runtime):
                    floor = ".".join(map(str, floor_of(runtime)))
                    evidence = (declaring_line(context.head, runtime, of_value=True),)
                    yield Violation(
                        stated.place, evidence, {"what": runtime.name, "fact": f"is {floor}"}
                    )


def _is_false(context: RuleContext, stated: StatedVersion, runtime: Declaration) -> bool:
    floor, who = floor_of(runtime), stated.requirer
    if who is None or stated.names_a_release or stated.role not in ("minimum", "supported"):
        return False
    if who and context.packages.names_of(runtime.path).issuperset(who):
        is_too_high = stated.role == "minimum" and is_below(floor[:2], stated.version)
        return is_too_high or is_below(stated.version, floor)
    is_ours = _THE_PROJECT.issuperset(who) and _is_on_installing(stated)
    return is_ours and is_below(stated.version, floor)


def _is_on_installing(stated: StatedVersion) -> bool:
    """Elsewhere, an unnamed subject may be a feature, an example or a contributor's tools."""
    page, topics = stated.place.path, " ".join(stated.subject.topics[:2])
    is_for_users = re.search(r"(?i)^(?:docs?/)?(?:readme|index)\b|install|get\w*.started", page)
    is_of_a_part = re.search(r"(?i)contribut|develop|build|source|test", f"{page} {topics}")
    is_general = re.search(r"(?i)install|requir|support|compatib|start", topics)
    return bool(is_for_users and not is_of_a_part and (is_general or not stated.subject.topics[1:]))


def _own_version(context: RuleContext, old: Declaration, new: Declaration) -> Iterator[Violation]:
    was, now = (quoted_text(each.value or "") or each.value or "" for each in (old, new))
    if was == now or not (re.match(r"\d+\.\d+", was) and re.match(r"\d+\.\d+", now)):
        return
    labels = {*context.packages.names_of(old.path), *_VERSION_LABELS}
    pins = [
        (place, name) for place, name in context.references.pins(was) if name.name.lower() in labels
    ]
    if (major := was.partition(".")[0]) != now.partition(".")[0]:
        pins += (
            each for text in (f"v{major}", f"{major}.x") for each in context.references.pins(text)
        )
    fields = {"fact": f"The version is now {now}, and no longer {was}"}
    for place, name in pins:
        if _governs(context, old, name):
            # The last release stays the one to install while the next is being made.
            is_proved = re.fullmatch(r"[\d.]+", now) is not None
            evidence = both_sides(context, old, new, of_value=True)
            yield Violation(place, evidence, fields, is_proved=is_proved)
