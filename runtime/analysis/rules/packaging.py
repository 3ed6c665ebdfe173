"""A page relies on something that the package no longer ships, or no longer depends on."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.changes.api_diff import Loss
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.reading import is_manifest
from docsfab.runtime.analysis.code.registry import ending_of, language_of, manifest_language
from docsfab.runtime.analysis.references.former_owners import is_gone_from_manifests
from docsfab.runtime.analysis.references.model import Name, PackageUse
from docsfab.runtime.analysis.rules.evidence import both_sides, line_of
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule

LOADS = ("required", "called", "default-import", "named-import")


def lost_packages(context: RuleContext) -> Iterator[tuple[Name, Loss]]:
    """Where a page gives the project a name, or a dependency, that it no longer has."""
    head = context.head
    for loss in context.change.diff.losses:
        old = loss.old
        if _is_required(old) and old.path in head.snapshot.paths:
            uses = list(uses_of(context, old.name, old.path, "needed"))
            if (
                uses
                and is_gone_from_manifests(old, head, context.packages)
                and not head.spells(old.name, old.path)
            ):
                yield from ((each.name, Loss(old)) for each in uses)
        if loss.old.kind == "package" and is_gone_from_manifests(loss.old, head, context.packages):
            uses = list(uses_of(context, old.name, old.path, "installed", *LOADS))
            yield from ((each.name, loss) for each in uses)


@rule(
    "dependency-required",
    "error",
    "`{library}` is now a required dependency.",
    "calls a dependency optional that no longer is",
)
def dependency_required(context: RuleContext) -> Iterator[Violation]:
    manifests = (old for old, _ in context.change.pairs if is_manifest(old.path))
    earlier = {
        each.name.lower() for old in manifests for each in old.declarations if _is_required(each)
    }
    for new in filter(_is_required, context.change.diff.gains) if earlier else ():
        language = manifest_language(new.path)
        if new.name.lower() not in earlier and language and language.has_optional_dependencies:
            for use in uses_of(context, new.name, new.path, "optional"):
                yield Violation(
                    use.name.place, both_sides(context, None, new), {"library": new.name}
                )


@rule(
    "dependency-dropped",
    "warning",
    "The code no longer imports `{library}`.",
    "says that the project uses or supports a library that it no longer imports",
    covers_notices=True,
)
def dependency_dropped(context: RuleContext) -> Iterator[Violation]:
    dropped: dict[str, tuple[str, int]] = {}
    for old, new in context.change.pairs:
        before = _imports(old)
        after = _imports(new) if before else {}
        dropped |= {
            name: (old.path, old.line_at(at)) for name, at in before.items() if name not in after
        }
    for library, (path, line) in sorted(dropped.items()):
        uses = list(uses_of(context, library, path, "needed", "optional"))
        if uses and not _is_still_there(context, library, path):
            evidence = (line_of(context.change.base, path, line),)
            yield from (Violation(use.name.place, evidence, {"library": library}) for use in uses)


def uses_of(context: RuleContext, package: str, path: str, *kinds: str) -> Iterator[PackageUse]:
    for spelled in sorted({package, package.capitalize()}):
        for each in context.references.package_uses(spelled):
            if each.use in kinds and context.concerns(each.name, path):
                yield each


def _is_required(declaration: Declaration) -> bool:
    return declaration.kind == "dependency" and not declaration.owner


def _imports(file: SourceFile) -> dict[str, int]:
    """Each library, and the offset of its name."""
    language = file.language
    if not (language and language.libraries) or is_manifest(file.path):
        return {}
    found = () if file.path.endswith(language.stubs) else re.finditer(language.libraries, file.text)
    return {each[1]: each.start(1) for each in found}


def _is_still_there(context: RuleContext, library: str, path: str) -> bool:
    """As part of the platform or the project, as a declared dependency, or in another file."""
    head, top, language = context.head, library.partition("/")[0], language_of(path)
    declared = {each.lower() for each in context.packages.named("dependency", path)}
    return bool(
        (language and library in language.standard_library)
        or {library.lower(), top.lower()} & (declared | context.packages.names_of(path))
        or context.change.base.under(top)
        or f"{top}.{ending_of(path)}" in context.change.base.snapshot.paths
        # The change may have copied the library into the project.
        or any(f"/{top}/" in f"/{each}".replace("/_", "/") for each in context.change.paths)
        or any(head.quoting(library, path))
        or any(library in _imports(file) for file in head.files(head.users(library, path)))
    )
