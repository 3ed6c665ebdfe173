"""How well a name on a page matches one declaration of that name."""

import re
from collections.abc import Callable

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Declaration, Kind
from docsfab.runtime.analysis.code.registry import LANGUAGES
from docsfab.runtime.analysis.code.vocabulary import is_distinctive, name_parts
from docsfab.runtime.analysis.references.entries import holds_options
from docsfab.runtime.analysis.references.match import (
    Match,
    ends_with,
    graded,
    is_code_entry,
    is_passed_by_name,
    is_under,
    names_type,
    spells,
)
from docsfab.runtime.analysis.references.model import Name
from docsfab.runtime.analysis.references.ownership import Ownership
from docsfab.runtime.system.text.word_search import has_word

_PLATFORM_NAMES = frozenset(("--help", "-h")).union(*(each.builtin_names for each in LANGUAGES))
# What a package returns may be one of the language's own values.
_PLATFORM_METHODS = frozenset[str]().union(*(each.builtin_methods for each in LANGUAGES))
# Fewer names in common could be an accident.
_FEWEST_SIBLINGS = 3
_LEAST_SHARE_OF_SIBLINGS = 0.6


class Matcher:
    """For the declarations of one revision."""

    def __init__(self, code: Codebase, ownership: Ownership) -> None:
        self.code, self._ownership = code, ownership
        self._by_kind: dict[Kind, Callable[[Name, Declaration], Match]] = {
            "module": self._module,
            "symbol": self._symbol,
            "member": self._member,
            "parameter": self._parameter,
            "key": self._key,
            "flag": self._flag,
            "command": self._command,
            "choice": self._choice,
            "variable": _variable,
            "route": _route,
            "word": self._word,
            "extra": self._extra,
            "program": self._program,
            "script": _script,
        }

    def match(self, name: Name, declaration: Declaration) -> Match:
        if declaration.kind not in self._by_kind:
            return Match.NONE
        if not self._ownership.concerns(name, declaration.path):
            return Match.FOREIGN
        is_an_argument = name.use == "key" and name.callee and declaration.kind != "variable"
        subject = name.callee if is_an_argument and name.callee else name
        # Our options may be nested in a call of the tool that hosts the package.
        is_decisive = subject is name or declaration.kind == "parameter"
        if is_decisive and self._ownership.is_imported_from_elsewhere(subject, declaration):
            return Match.FOREIGN
        match = self._by_kind[declaration.kind](name, declaration)
        # Every module and class may have a `__name__`, and every language a `Promise`.
        is_anyones = name.name in _PLATFORM_NAMES or name.name.startswith("__")
        is_anyones = is_anyones and not (name.is_entry and declaration.kind == "key")
        return min(match, Match.POSSIBLE) if is_anyones and match is Match.NAMED else match

    def _module(self, name: Name, module: Declaration) -> Match:
        written = f"{name.qualifier}.{name.name}".lstrip(".")
        is_the_package = written != module.name and self._ownership.is_ours(name.name, module.path)
        is_imported = not is_the_package and (
            name.use == "module" or (name.use == "cross-reference" and written == module.name)
        )
        is_dotted = name.qualifier and name.use != "string"
        return graded(
            owned=ends_with(module.name, written) and (is_dotted or is_imported), possible=False
        )

    def _symbol(self, name: Name, symbol: Declaration) -> Match:
        is_defined_here = "imported" not in symbol.traits
        if name.use == "module":
            return Match.NONE
        if namespace := name.namespace:
            if ends_with(symbol.owner, namespace) or ends_with(namespace, symbol.owner):
                # A plain word that some earlier example imported may by now mean something else.
                is_sure = name.qualifier or name.use == "cross-reference"
                return graded(owned=is_sure or is_distinctive(name.name), named=True)
            if symbol.language.module_name:
                # A package usually passes on its modules' names; `_pkg` may stand behind `pkg`.
                is_above = f".{namespace}." in f".{symbol.owner}.".replace("._", ".")
                return graded(named=is_above and is_defined_here, possible=is_above)
            packages = self._ownership.packages
            is_ours = self._ownership.is_ours(namespace, symbol.path)
            is_unnamed = name.imports and not packages.named("package", symbol.path)
            return graded(
                owned=is_ours and (name.qualifier or is_distinctive(name.name)),
                # `std::any_cast` is not `shop::any_cast`, but a script's module may go by any name.
                named=is_ours or is_unnamed or (is_distinctive(name.name) and not symbol.owner),
            )
        is_type = "type" in symbol.traits and (name.noun == "type" or name.use in ("code", "key"))
        is_shown = name.use in ("span", "call", "cross-reference") or is_code_entry(name)
        # In running text, a class that is called as its module is names the feature.
        is_a_term = name.use == "word" and name.name.lower() in symbol.path
        is_named = (
            (is_distinctive(name.name) and (name.is_entry or not is_a_term)) or is_shown or is_type
        )
        return graded(named=is_named and (is_defined_here or not symbol.owner))

    def _member(self, name: Name, member: Declaration) -> Match:
        owner, is_method = member.owner, member.parameters is not None
        is_in_package = self._ownership.is_ours(name.qualifier, member.path) and name.qualifier
        is_a_module_path = is_in_package and owner.rpartition(".")[2] not in name.holders[:1]
        if name.use == "module" or (is_a_module_path and member.language.module_name):
            return Match.NONE
        is_shown = name.use != "word" or is_distinctive(name.name)
        if is_method and name.use in ("key", "string"):
            return Match.POSSIBLE
        is_argument = name.use in ("key", "output") and name.callee and not is_method
        owned = (
            any(names_type(holder, owner) for holder in name.holders)
            or (is_argument and name.callee and name.callee.name == owner.rpartition(".")[2])
            or (name.is_entry and is_shown and not name.qualifier and is_under(name, owner))
            or (name.use == "call" and not name.qualifier and owner in name.marked_words)
            or self._is_among_siblings(name, member)
        )
        is_ours = (
            name.use == "call"
            and name.name not in _PLATFORM_METHODS
            and self._ownership.starts_with_ours(name, member.path)
        )
        is_option = holds_options(owner) and (name.is_entry or is_argument or name.use == "span")
        is_shown_alone = not (name.qualifier or name.holders or name.in_example) and (
            name.use == "call" or is_code_entry(name)
        )
        is_named = (
            is_ours or is_option or is_shown_alone or (name.noun == "option" and not is_method)
        )
        return graded(owned=owned, named=is_named or is_distinctive(name.name))

    def _parameter(self, name: Name, parameter: Declaration) -> Match:
        owner = parameter.owner
        function, by_name = owner.rpartition(".")[2], is_passed_by_name(parameter)
        callee = name.callee
        if name.use in ("call", "module", "import", "override") or function.startswith("_"):
            return Match.NONE
        may_be_named = by_name or parameter.language.keywords == "seldom"
        is_passed = not name.in_example or (name.use == "key" and may_be_named)
        if callee and is_passed and self.calls(callee, owner, parameter.path):
            return Match.OWNED
        is_marked = name.use in ("span", "key") or name.noun == "option"
        # The heading "Request" is about a class, and not about the function `request`.
        is_listed = any(has_word(topic, function) for topic in name.topics[:2])
        if name.is_entry and (name.use != "word" or name.noun) and is_listed:
            return Match.OWNED
        is_in_prose = is_marked and not (name.in_example or callee or name.qualifier)
        if is_in_prose and (function in name.marked_words or is_under(name, owner, 1)):
            return Match.OWNED
        if name.is_entry and _is_in_the_signature_above(name):
            return Match.POSSIBLE
        is_given = name.use == "key" and self._is_given_to_ours(name, parameter)
        is_named = name.noun == "option" or is_given or self._is_among_siblings(name, parameter)
        return graded(named=by_name and (is_named or (is_marked and is_distinctive(name.name))))

    def calls(self, callee: Name, function: str, path: str) -> bool:
        """Whether the callee is this function, `Type.method` or constructor."""
        owner, _, short = function.rpartition(".")
        if short not in (callee.name, *callee.roots[1:]):
            return not owner and self._inherits_constructor(callee, short, path)
        if not owner or len(name_parts(short)) > 1 or not (callee.qualifier or callee.in_example):
            return True
        if any(names_type(holder, owner) for holder in callee.holders):
            return True
        if not callee.qualifier and is_under(callee, owner):
            return True
        # Called on something that the package made, when just one of its types has the method.
        return self._ownership.starts_with_ours(callee, path) and all(
            each.owner == owner for each in self.code.declarations(short, path)
        )

    def _inherits_constructor(self, callee: Name, type_name: str, path: str) -> bool:
        if not (callee.name[0].isupper() and type_name[:1].isupper()):
            return False
        types = [
            each for each in self.code.declarations(callee.name, path) if "type" in each.traits
        ]
        members = self.code.members(types[0]) if len(types) == 1 else ()
        return next((each.owner for each in members if each.is_constructor), "") == type_name

    def _key(self, name: Name, key: Declaration) -> Match:
        parent = key.owner.rpartition(".")[2]
        if name.use in ("module", "import", "override"):
            return Match.NONE
        is_listed = holds_options(key.owner) or (
            "-" in name.name and key.language.declares_interface
        )
        is_entry = is_code_entry(name) or (name.is_entry and is_listed)
        is_marked = name.use == "span" or is_entry or name.noun == "option"
        is_marked = is_marked or is_distinctive(name.name) or self._is_given_to_ours(name, key)
        holder = "".join(name.holders[:1])
        is_marked = is_marked or (name.use == "key" and holds_options(holder))
        # `cache.ttl` names the table `cache`.
        inner = key._replace(owner=key.full_name)
        is_marked = is_marked or (
            name.use == "code"
            and not name.in_example
            and self._count_siblings(name.marked_words, inner) > 0
        )
        is_owned = parent and (
            (holder == parent and name.use != "word")
            or (is_marked and not holder and parent != name.name and is_under(name, parent, 1))
            or self._is_among_siblings(name, key)
        )
        # `proxy.timeout` is not `server.timeout`.
        if holder and not (is_owned or holds_options(holder) or is_distinctive(name.name)):
            return Match.POSSIBLE
        is_constant = name.use != "word" and name.name.isupper()
        return graded(owned=is_owned, named=is_marked or is_constant)

    def _flag(self, name: Name, flag: Declaration) -> Match:
        is_ours = self._ownership.runs_ours(name, flag, self.code)
        if is_ours is False:
            return Match.FOREIGN
        command = flag.owner.rpartition(" ")[2]
        is_described = not name.command and (
            command in name.marked_words or is_under(name, command, 1)
        )
        is_owned = command and (command in name.command[1:] or is_described)
        # A flag that no reader saw declared may be one that the code passed to another program.
        is_seen = flag.end or is_ours or name.is_entry
        is_marked = is_ours or name.is_entry or is_distinctive(name.name)
        return graded(owned=is_owned, named=is_seen and (is_marked or name.use == "span"))

    def _command(self, name: Name, command: Declaration) -> Match:
        is_ours = self._ownership.runs_ours(name, command, self.code)
        words = [word for word in name.command if not word.startswith("-")]
        is_run = 0 < len(words) < 4 if is_ours else len(words) == 1 and name.use == "code"
        return Match.FOREIGN if is_ours is False else graded(named=is_run or name.noun == "command")

    def _choice(self, name: Name, choice: Declaration) -> Match:
        owner = choice.owner
        beside = self._count_siblings(name.marked_words - {name.name}, choice)
        is_marked = name.use in ("span", "string") or name.command[-1:] == (owner,)
        is_tied = owner in name.words or spells(" ".join(name.topics[:1]), owner)
        is_listed = beside or self._count_siblings(name.siblings, choice)
        return graded(
            owned=is_marked and is_tied,
            named=is_marked and (is_listed or is_distinctive(name.name)),
        )

    def _word(self, name: Name, word: Declaration) -> Match:
        """A name that the code spells, where no reader saw what it stands for."""
        if name.name.startswith("/"):
            return _route(name, word)
        if name.use in ("module", "import"):
            return Match.NONE
        if not name.name.replace("$", "_").isidentifier():
            # `same-origin` is more often the platform's word than the project's.
            is_coined = re.fullmatch(r"X-.*|\.\w+|.*\.[\w-]{5,}", name.name)
            is_shown = is_coined and name.use in ("span", "string", "code") and not name.qualifier
            return graded(named=is_code_entry(name) or is_shown)
        is_set = name.noun in ("option", "event") or self._is_given_to_ours(name, word)
        if not is_distinctive(name.name):
            is_refused = "refused" in word.traits and name.use == "key"
            is_passed = not name.callee or self._ownership.starts_with_ours(name.callee, word.path)
            return graded(named=is_set or is_code_entry(name) or (is_refused and is_passed))
        is_shown = name.is_entry or name.use in ("span", "key") or name.name.isupper()
        return graded(named=is_set or is_shown or "refused" in word.traits or name.qualifier)

    def _extra(self, name: Name, extra: Declaration) -> Match:
        holder = "".join(name.holders[:1])
        is_ours = holder == "." or self._ownership.is_ours(holder, extra.path)
        return graded(
            named=(is_ours and not name.qualifier) or name.noun == "extra", possible=False
        )

    def _program(self, name: Name, program: Declaration) -> Match:
        is_the_package = self._ownership.is_ours(name.name, program.path)
        is_shown = name.starts_command or (name.use == "span" and not is_the_package)
        return graded(named=is_shown, possible=False)

    def _is_given_to_ours(self, name: Name, declaration: Declaration) -> bool:
        """A named argument or an option in a call that starts with the package's own name."""
        callee = name.callee if name.use == "key" and not name.holders else None
        return callee is not None and self._ownership.starts_with_ours(callee, declaration.path)

    def _is_among_siblings(self, name: Name, declaration: Declaration) -> bool:
        """Whether the other names of its list are mostly those of the declaration's owner."""
        listed = len(name.siblings)
        enough = max(_FEWEST_SIBLINGS - name.in_example, _LEAST_SHARE_OF_SIBLINGS * listed)
        return listed >= enough and self._count_siblings(name.siblings, declaration) >= enough

    def _count_siblings(self, names: frozenset[str], declaration: Declaration) -> int:
        return sum(
            any(each.owner == declaration.owner for each in file.by_name.get(name, ()))
            for file in self.code.files([declaration.path])
            for name in names
        )


def _is_in_the_signature_above(name: Name) -> bool:
    """Then it is that function's parameter, whichever others have one of its name."""
    signatures = (re.search(r"\w\((.*)", topic) for topic in name.topics[:2])
    return any(found and has_word(found[1], name.name) for found in signatures)


def _variable(name: Name, _: Declaration) -> Match:
    is_shown = name.noun == "variable" or name.use in ("span", "key", "string") or name.is_entry
    return graded(named=is_shown or is_distinctive(name.name))


def _route(name: Name, _: Declaration) -> Match:
    return graded(named=name.noun == "route" or name.use == "span" or name.is_entry)


def _script(name: Name, _: Declaration) -> Match:
    runner = "npm(?: run)?" if name.name in ("start", "test") else "npm run"
    is_run = re.fullmatch(rf"{runner}|(?:pnpm|yarn)(?: run)?", " ".join(name.command))
    return graded(named=is_run, possible=False)
