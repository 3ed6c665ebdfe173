"""A page uses a name that a module lacks, or that an earlier commit removed."""

from collections.abc import Iterator

from docsfab.runtime.analysis.changes.api_diff import Loss
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Absent, Declaration
from docsfab.runtime.analysis.code.vocabulary import is_distinctive
from docsfab.runtime.analysis.findings.model import Evidence
from docsfab.runtime.analysis.references.model import Name, TextPosition
from docsfab.runtime.analysis.rules.evidence import declaring_line
from docsfab.runtime.analysis.rules.lost_names import lost_uses
from docsfab.runtime.analysis.rules.placeholders import PLACEHOLDER
from docsfab.runtime.analysis.rules.rule import RuleContext, Violation, rule
from docsfab.runtime.analysis.rules.unknown_members import invented_members


@rule(
    "lost-name",
    "warning",
    "{fact}.",
    "uses a name that the code once had, or that its module or class lacks",
)
def lost_name(context: RuleContext) -> Iterator[Violation]:
    references, head = context.references, context.head
    languages = context.resolver.ownership.languages if context.lines else ()
    has_modules = any(each.module_name for each in languages)
    for path in context.lines if has_modules else ():
        for name in references.imports_and_cross_references_in(path, context.lines[path]):
            found = head.lookup(f"{name.namespace}.{name.name}")
            if isinstance(found, Absent) and not (
                (name.use == "cross-reference" and name.name in references.described_objects)
                or _is_made_up(context, found.name, path)
            ):
                evidence = Evidence(found.path, found.line, head.snapshot.revision)
                fields = {"fact": f"`{found.owner}` has no `{found.name}`"}
                yield Violation(_as_written(name), (evidence,), fields)
    yield from invented_members(context)
    references.expect(len(removals := context.history()))
    for code, old in removals:
        fields = {"fact": f"`{old.name}` is no longer in the code; {old.path} had it"}
        for name, _, is_proved in lost_uses(context, Loss(old), code):
            is_made_up = old.kind in ("symbol", "member") and _is_made_up(
                context, old.name, name.place.path
            )
            if context.is_checked(name.place) and not is_made_up and _stands_out(name, old, code):
                # A whole file often leaves for a project of its own.
                is_proved &= old.path in head.snapshot.paths
                is_proved = is_proved and old.name not in context.suite_words
                evidence = declaring_line(code, old)
                yield Violation(_as_written(name), (evidence,), fields, is_proved=is_proved)


def _as_written(name: Name) -> TextPosition:
    return name.place if name.use == "import" else name.qualified_place


def _is_made_up(context: RuleContext, name: str, path: str) -> bool:
    """A placeholder, or something that a tutorial has its reader write."""
    return bool(PLACEHOLDER.search(name)) or context.references.defines(path, name)


def _stands_out(name: Name, old: Declaration, code: Codebase) -> bool:
    """Long after a removal, only a marked name that is hardly anyone else's counts."""
    is_tied = name.qualifier or name.callee
    is_public = code.exposure(old) != "internal" and (old.kind != "parameter" or name.callee)
    return bool(name.use != "word" and is_public and (is_tied or is_distinctive(name.name)))
