"""Which versions of a runtime or a dependency the manifests admit, before a change and after it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.reading import is_manifest
from docsfab.runtime.analysis.references.model import Version
from docsfab.runtime.analysis.references.versions import version_of
from docsfab.runtime.analysis.rules.rule import RuleContext

# The floor of a package that named none.
_UNSTATED = (0,)


class Rise(NamedTuple):
    """A lowest supported version that went up, and the declarations that say so."""

    old: Declaration
    new: Declaration
    was: Version
    now: Version

    def drops(self, version: Version) -> bool:
        return is_below(version, self.now) and not is_below(version, self.was)


def floor_of(declaration: Declaration) -> Version:
    """The lowest version that a constraint or a classifier admits."""
    if declaration.owner and declaration.kind == "runtime":
        return version_of(declaration.name)
    bounds = re.findall(r"(!=|<=?|)\s{0,9}v?(\d[\d.]*)", declaration.value or "")
    return min((version_of(number) for operator, number in bounds if not operator), default=())


def is_below(version: Version, floor: Version) -> bool:
    """Python 3 is not below 3.9: it may mean any of that series."""
    shared = min(len(version), len(floor))
    return version[:shared] < floor[:shared]


def runtimes(context: RuleContext) -> Iterator[tuple[str, list[Declaration], list[Declaration]]]:
    """For each package and runtime, what the manifests said of its versions at both revisions."""
    sides: dict[tuple[str, str], tuple[list[Declaration], list[Declaration]]] = {}
    for pair in context.change.pairs:
        for side, file in enumerate(pair):
            for declaration in file.declarations:
                if declaration.kind == "runtime" and floor_of(declaration):
                    key = (
                        context.packages.folder_of(declaration.path),
                        declaration.owner or declaration.name,
                    )
                    sides.setdefault(key, ([], []))[side].append(declaration)
    for (folder, name), (olds, news) in sides.items():
        if news and (olds or _was_silent(context, folder, news[0])):
            yield name, olds, news


def _was_silent(context: RuleContext, folder: str, new: Declaration) -> bool:
    """The manifest was there, and neither it nor another of the package named a runtime."""
    base = context.change.base
    manifests = list(base.files(filter(is_manifest, base.package_files.get(folder, ()))))
    return any(each.path == new.path and not each.error_line for each in manifests) and not any(
        declaration.kind == "runtime" and floor_of(declaration)
        for each in manifests
        for declaration in each.declarations
    )


def rise_of(olds: list[Declaration], news: list[Declaration]) -> Rise | None:
    """By the constraints, else the classifiers, else the newer of two series that both stay."""
    old, new = (
        min(each, key=lambda d: (bool(d.owner), floor_of(d))) for each in (olds or news, news)
    )
    if not olds:
        # Go's own tools add the line, with whatever version happens to run them.
        is_chosen = not new.owner and new.name != "Go"
        return Rise(new, new, _UNSTATED, floor_of(new)) if is_chosen else None
    rises = [Rise(old, new, floor_of(old), floor_of(new))]
    listed = [[declaration for declaration in each if declaration.owner] for each in (olds, news)]
    if all(listed):
        first, second = (min(each, key=floor_of) for each in listed)
        rises.append(Rise(first, second, floor_of(first), floor_of(second)))
    series = floor_of(new)[0] + 1
    before, after = (_lowest_in(series, each) for each in (olds, news))
    if before and after:
        rises.append(Rise(before[1], after[1], before[0], after[0]))
    return next((rise for rise in rises if is_below(rise.was, rise.now)), None)


def _lowest_in(series: int, declarations: list[Declaration]) -> tuple[Version, Declaration] | None:
    """What `>=2.7, !=3.0.*, !=3.1.*` leaves of the series 3, or its first classifier."""
    for declaration in declarations:
        if barred := re.findall(rf"!= ?{series}\.(\d{{1,3}})\.\*", declaration.value or ""):
            return (series, min(set(range(len(barred) + 1)) - set(map(int, barred)))), declaration
    listed = ((floor_of(d), d) for d in declarations if d.owner and floor_of(d)[0] == series)
    return min(listed, key=lambda pair: pair[0], default=None)
