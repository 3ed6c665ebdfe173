"""The keywords that a Python callable takes: through bases, generated constructors and `**`."""

import re
from collections.abc import Iterator

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.examples.keywords import Keywords, union
from docsfab.runtime.analysis.code.languages.python import module_name
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.syntax import Node, parse, text_of

_PLAIN_DECORATORS = frozenset(
    (
        *("staticmethod", "classmethod", "abstractmethod", "overload", "override", "final"),
        *("contextmanager", "asynccontextmanager", "cache", "lru_cache", "deprecated"),
    )
)
# Their subclasses take their fields, unless they say that they take more.
_RECORD_BASES = frozenset(("NamedTuple", "TypedDict", "BaseModel", "Struct"))
_TAKES_MORE = re.compile(
    r"(?i)extra\W+(?:\w+\.)?allow|(?:model|root)_validator\((?:mode=.(?:before|wrap)|pre=True)|"
    r"alias_generator|metaclass|def __new__"
)
_MOST_CALLS = 8


def accepted_keywords(code: Codebase, callee: Declaration, depth: int = 0) -> Keywords | None:
    if depth > _MOST_CALLS:
        return None
    if "type" in callee.traits:
        return _of_class(code, callee, depth)
    if callee.parameters is None:
        return None
    file = code.file(callee.path)
    # A decorator may take arguments of its own. Only the project's own can be searched for them.
    header = file.code[callee.start : callee.end].partition("def ")[0]
    wrappers = set(re.findall(r"(?m)^\s*@(?:\w+\.)*(\w+)", header)) - _PLAIN_DECORATORS
    if not all(code.defining(name, callee.path) for name in wrappers):
        return None
    own = Keywords(frozenset(each.name for each in callee.parameters), not wrappers)
    if rest := next((each for each in callee.parameters if "open" in each.traits), None):
        if _is_covered(code, file, callee):
            return own._replace(is_complete=False)
        further = union(_passed_on(code, file, callee, rest, depth + 1))
        return union([own._replace(is_complete=False), further])
    return own


def _is_covered(code: Codebase, file: SourceFile, function: Declaration) -> bool:
    """Whether other overloads tell what its `**` takes: the body, or signatures that list all."""
    stubs = [d for d in code.overloads(function) if re.match(r"@[\w.]*overload", file.source_of(d))]
    if function in stubs:
        return len(stubs) < len(code.overloads(function))
    parameters = (part for each in stubs for part in each.parameters or ())
    return bool(stubs) and not any("open" in part.traits for part in parameters)


def _of_class(code: Codebase, type_: Declaration, depth: int) -> Keywords | None:
    members = code.members_of(type_)
    sources = [file.source_of(each) for each in members.types for file in code.files([each.path])]
    if any(map(_TAKES_MORE.search, sources)):
        return None
    # An attrs class takes `_name` as `name`.
    fields = (each.name for each in members.listed if each.parameters is None)
    generated = Keywords(frozenset(n for name in fields for n in (name, name.lstrip("_"))), False)
    if constructors := members.nearest("__init__"):
        written = union(accepted_keywords(code, each, depth) for each in constructors)
        is_decorated = any(source.startswith("@") for source in sources)
        return union([written, generated]) if is_decorated else written
    has_another = any(each.name == "__init__" for each in members.listed)
    is_known = members.foreign <= _RECORD_BASES and not (members.is_dynamic or has_another)
    return generated if is_known else None


def _passed_on(
    code: Codebase, file: SourceFile, function: Declaration, rest: Declaration, depth: int
) -> Iterator[Keywords | None]:
    """What each receiver of `**rest` takes, and None for any other use of the whole of it."""
    module = module_name(file.path)
    if typed := re.search(r"Unpack\[\W?(\w+)", rest.type):
        named = _named(code, file, module, typed[1])
        yield union(accepted_keywords(code, each, depth) for each in named)
        return
    body = parse(file, file.source_of(function)).find(kind="block")
    for use in body.find_all(kind="identifier", regex=f"^{rest.name}$") if body else ():
        above, *outer = use.ancestors()
        if above.kind() == "dictionary_splat" and outer[0].kind() == "argument_list":
            callees = _callees(code, file, module, function, text_of(outer[1], "function"))
            yield union(accepted_keywords(code, each, depth) for each in callees)
        elif not _reads_one_key(above, outer[0]):
            yield None


def _reads_one_key(use: Node, around: Node) -> bool:
    """The code then spells that key."""
    by_method = re.match(r"""\w+\.(?:get|pop|setdefault)\(\s*["']""", around.text())
    by_operator = re.match(r"""\w+\[["']|["']\w+["'] (?:not )?in \w+$""", use.text())
    return bool(by_operator or (by_method and use.kind() == "attribute"))


def _callees(
    code: Codebase, file: SourceFile, module: str, caller: Declaration, written: str
) -> list[Declaration]:
    receiver, _, name = written.rpartition(".")
    owners = [each for each in file.by_name.get(caller.owner, ()) if "type" in each.traits]
    if caller.kind != "member" or len(owners) != 1:
        return _named(code, file, module, written)
    members = code.members_of(owners[0])
    if written == "cls":
        return owners
    if receiver in ("self", "cls"):
        return members.nearest(name)
    if re.fullmatch(r"super\(.*\)", receiver):
        return members.nearest(name, is_inherited=True)
    return _named(code, file, module, written)


def _named(code: Codebase, file: SourceFile, module: str, written: str) -> list[Declaration]:
    """What a name means at the top of a module, with its overloads."""
    own = [each for each in file.by_name.get(written, ()) if each.kind == "symbol"]
    if own and not any("imported" in each.traits for each in own):
        return own
    found = code.lookup(f"{module}.{written}")
    return code.overloads(found) if isinstance(found, Declaration) else []
