"""What proves that a page uses a lost name: it surely meant our declaration, which surely left.

A reader sees only some of the ways to declare a name. Code that is reorganised, generated or handed
to a library loses its declarations too, and its pages stay true.
"""

from docsfab.runtime.analysis.changes.api_diff import Loss
from docsfab.runtime.analysis.changes.name_meanings import letters_of
from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.vocabulary import WORD, is_distinctive
from docsfab.runtime.analysis.references.command_lines import COMMON_TOOLS
from docsfab.runtime.analysis.references.match import Match, is_passed_by_name
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.references.paths import FOR_CONTRIBUTORS
from docsfab.runtime.analysis.references.resolution import Resolution
from docsfab.runtime.analysis.rules.rule import RuleContext
from docsfab.runtime.system.credentials.names import is_credential_file
from docsfab.runtime.system.files.paths import folder_of, joined
from docsfab.runtime.system.text.patterns import lazy_pattern

# A script that is served to browsers is often a copy of another project's.
_SERVED_SCRIPT = lazy_pattern(r"(?:^|/)(?:assets|static|public|wwwroot)/.*\.js$")
# When their whole file goes, a library or a generator has often taken these over.
_DELEGATED_KINDS = ("flag", "command", "variable", "word")


class LossProof:
    """Of one lost declaration. `base` is the code that had it."""

    def __init__(self, context: RuleContext, loss: Loss, base: Codebase) -> None:
        self._context, self._loss, self._base = context, loss, base
        self._old = loss.old
        self._before, self._after = (
            next(code.files([loss.old.path]), SourceFile(loss.old.path, ""))
            for code in (base, context.head)
        )

    def holds_for(self, name: Name, resolution: Resolution) -> bool:
        return resolution.is_refused or (
            self._was_meant(name, resolution.match) and self._has_left(name, resolution.match)
        )

    def _was_meant(self, name: Name, match: Match) -> bool:
        old = self._old
        # A title such as "Output" opens an entry too, and names nothing.
        is_a_title = name.use == "word" and name.name.istitle() and name.name.isalpha()
        is_told = bool(name.noun) or (name.is_entry and not is_a_title)
        if match is not Match.OWNED and self._needs_its_owner(name):
            return False
        match old.kind:
            case "extra" | "program":
                return True
            case "script":
                # Elsewhere, `npm run build` is run in the reader's project or in an example's.
                page = name.place.path
                is_beside = folder_of(page) == folder_of(old.path)
                return is_beside or FOR_CONTRIBUTORS.search(page) is not None
            case "parameter" if not is_passed_by_name(old):
                # A page may call a positional parameter what it likes.
                return not self._loss.new
            case "parameter" if match is not Match.OWNED:
                return self._is_given_to_ours(name) or (is_told and not self._is_tested())
            case "key" if self._is_only_an_instance() and not self._loss.new:
                return False
            case "variable" if not (self._loss.new or self._bears_our_name()):
                # Libraries read `KUBECONFIG` too, so the file must have taken up nothing new.
                if not is_distinctive(old.name) or self._after.words - self._before.words:
                    return False
            case "flag" if not old.end:
                is_ours = name.is_entry or self._runs_ours(name)
                return is_ours and not self._is_passed_to_a_tool()
            case "word":
                # An example's keys are often another tool's, and a dotted path may be looked up.
                is_ours = name.use != "key" or not name.in_example or self._is_given_to_ours(name)
                return (is_ours or is_told) and (bool(self._loss.new) or "." not in old.name[1:])
            case "member" if match is not Match.OWNED and name.use == "word" and not is_told:
                return False
            case "symbol" if match is not Match.OWNED and not name.is_entry:
                # A key or another module's name is no use of a function or a type.
                if name.use == "key" or name.in_data or self._has_foreign_qualifier(name):
                    return False
        is_run = old.kind in ("flag", "command") and self._runs_ours(name)
        is_tied = match is Match.OWNED or is_told or is_run or self._is_given_to_ours(name)
        # A plain word in a piece of code may be anything of that code's own.
        is_plain = name.use in ("code", "key", "word") and not self._loss.new
        return is_tied or is_distinctive(old.name) or not is_plain

    def _needs_its_owner(self, name: Name) -> bool:
        # A plain word in a line that the change itself wrote is meant for something that remains.
        old, context = self._old, self._context
        is_new = self._base is context.change.base and context.is_checked(name.place)
        return (is_new and not is_distinctive(old.name)) or bool(_SERVED_SCRIPT.search(old.path))

    def _has_left(self, name: Name, match: Match) -> bool:
        old, after = self._old, self._after
        if old.kind in ("module", "parameter", "extra", "script", "program"):
            return True
        if old.kind == "key" and self._may_be_read_by_a_withheld_file():
            return False
        # Where the language ties a name to one file, the resolver has looked there.
        is_imported = old.kind == "symbol" and (self._follows_imports() or name.use == "import")
        is_looked_up = is_imported or name.use == "cross-reference"
        if self._loss.new and (is_looked_up or not self._loss.is_move):
            return True
        if is_looked_up and match is Match.OWNED and after.text:
            return True
        # A macro or a table may now declare what a reader saw before.
        is_opaque = old.kind == "command" or (old.kind == "symbol" and not self._follows_imports())
        if is_opaque and old.name in after.words:
            return False
        if not after.text and self._may_have_gone_elsewhere(name):
            return False
        if self._is_missing_from_its_list():
            return not (self._may_have_moved() and self._is_tested())
        return not (self._has_arrived() or self._is_tested())

    def _may_be_read_by_a_withheld_file(self) -> bool:
        """No readable file used it, and a template such as `secret.yaml` stays as it was."""
        old, language, context = self._old, self._before.language, self._context
        if not (language and language.templates):
            return False
        templates = context.head.under(joined(folder_of(old.path), language.templates))
        unchanged = set(filter(is_credential_file, templates)).difference(context.change.paths)
        return bool(unchanged) and set(self._base.users(old.name, old.path)) <= {old.path}

    def _may_have_gone_elsewhere(self, name: Name) -> bool:
        """Its file is gone: a library may have taken it over, or its folder become a project."""
        old = self._old
        if old.kind in _DELEGATED_KINDS or (old.kind == "key" and not name.is_entry):
            return True
        return not (self._follows_imports() or self._context.head.under(folder_of(old.path)))

    def _may_have_moved(self) -> bool:
        """To a base, a mixin or a table, where the resolver could not follow."""
        old, context = self._old, self._context
        if old.name in self._after.words:
            return True
        if self._follows_imports():
            return False
        if old.kind == "symbol" or is_distinctive(old.name):
            return any(context.head.users(old.name, old.path))
        gains = context.change.diff.gains
        return any((each.kind, each.name) == (old.kind, old.name) for each in gains)

    def _is_missing_from_its_list(self) -> bool:
        """The reader still sees its neighbours where they were, in a type with no new base."""
        old, before, after = self._old, self._before, self._after
        # Any list of strings looks like one of choices.
        is_read = old.end and (old.kind != "choice" or old.owner.startswith("-"))
        if not (
            is_read and after.text and _heading_words(after, old) <= _heading_words(before, old)
        ):
            return False
        was, now = (
            {each.name for each in file.declarations if each.identity[:2] == old.identity[:2]}
            for file in (before, after)
        )
        return was <= {old.name, *old.related} or not was.isdisjoint(now)

    def _follows_imports(self) -> bool:
        return bool(self._before.language and self._before.language.module_name)

    def _has_arrived(self) -> bool:
        """Whether the change wrote the word into a file that lacked it."""
        name = self._old.name
        return any(
            name in new.text and name in new.words and name not in old.words
            for old, new in self._context.change.pairs
        )

    def _is_tested(self) -> bool:
        return self._old.name in self._context.suite_words

    def _is_only_an_instance(self) -> bool:
        """A data file that holds somebody's settings does not say which ones there are."""
        language = self._before.language
        return bool(language and language.is_data) and self._base.exposure(self._old) != "interface"

    def _is_passed_to_a_tool(self) -> bool:
        """As in a script's line `cargo build --release`."""
        return not COMMON_TOOLS.isdisjoint(self._before.lines[self._old.line - 1].split()[:1])

    def _bears_our_name(self) -> bool:
        path, packages = self._old.path, self._context.packages
        programs = (each.name for each in self._before.declarations if each.kind == "program")
        own = {*packages.names_of(path), *packages.named("program", path), *programs}
        letters = letters_of(self._old.name)
        return any(letters.startswith(letters_of(name)) for name in own)

    def _runs_ours(self, name: Name) -> bool:
        return bool(self._context.resolver.ownership.runs_ours(name, self._old, self._base))

    def _is_given_to_ours(self, name: Name) -> bool:
        ownership = self._context.resolver.ownership
        return name.callee is not None and ownership.starts_with_ours(name.callee, self._old.path)

    def _has_foreign_qualifier(self, name: Name) -> bool:
        ownership = self._context.resolver.ownership
        is_ours = ownership.starts_with_ours(name, self._old.path) or name.imports
        is_known = is_ours or name.qualifier.partition(".")[0] in self._before.code
        return bool(name.qualifier and not is_known)


def _heading_words(file: SourceFile, member: Declaration) -> set[str]:
    """Those of the first line of a member's type, which gives its bases."""
    owner = member.owner.rpartition(".")[2] if member.kind == "member" else ""
    types = (each for each in file.by_name.get(owner, ()) if "type" in each.traits)
    return {word for each in types for word in WORD.findall(file.lines[each.line - 1])}
