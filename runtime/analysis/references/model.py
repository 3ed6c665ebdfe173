"""The typed references that a page gives. Rules see these, and never the page's text."""

from typing import Literal, NamedTuple

from docsfab.runtime.analysis.code.values import Value

Version = tuple[int, ...]
Use = Literal[
    "word",  # running text
    "span",  # a whole code span
    "code",  # one token of an example, or of a longer span
    "call",
    "key",  # `name: value` or `name=value`
    "string",  # quoted, in code
    "cross-reference",  # in a role or directive that the docs build resolves
    "import",
    "module",  # the module of an import statement
    "override",  # a method that an example's class defines
    "output",  # printed by an interactive session
]
# What the page calls a name, as in "the `x` option".
Noun = Literal["", "type", "option", "command", "variable", "event", "extra", "route"]
Tense = Literal[
    "present",
    "announced",  # in a notice that it still works but will go
    "past",
    "unshown",  # in a comment or the front matter
]


class TextPosition(NamedTuple):
    """`text` stands at this line, from 1, and column, from 0."""

    path: str
    line: int
    column: int
    text: str


class Name(NamedTuple):
    """A name of any kind: a function, a member, a flag, a key, a variable or a route."""

    name: str
    place: TextPosition
    # With the `a.b.` or the `from a.b import` before it.
    qualified_place: TextPosition
    use: Use
    noun: Noun
    in_example: bool
    # That example is of a data format, such as YAML.
    in_data: bool
    # It opens a heading, item, row, term or directive, which is then about it.
    is_entry: bool
    # The `a.b` of `a.b.name` and of `from a.b import name`.
    qualifier: str
    # The qualifier with the page's imports filled in, or the module that Sphinx takes as current.
    namespace: str
    # Where the page imports the start of its chain from, or whatever made that start.
    imports: tuple[str, ...]
    # The first name of its chain, and what made that: `shop` in `shop.open().add()`.
    roots: tuple[str, ...]
    # What made the variable that it is called on, with the page's imports filled in.
    maker: str
    # What the code around it says that it belongs to: a variable, its type, a class, a parent key.
    holders: tuple[str, ...]
    # The function in whose parentheses it stands.
    callee: "Name | None"
    # The words before it in its command line, from the program on.
    command: tuple[str, ...]
    starts_command: bool
    # What the headings and entries above it are about, from the nearest outwards.
    topics: tuple[str, ...]
    # The other entries of its list, or keys of its object.
    siblings: frozenset[str]
    # The words of its sentence, and those of them that are marked as code.
    words: frozenset[str]
    marked_words: frozenset[str]


class DocumentedCall(NamedTuple):
    """A call in an example, or the signature that an entry gives."""

    function: Name
    # The source of each argument that is given by position.
    positional: tuple[str, ...]
    keywords: tuple[TextPosition, ...]
    # False if it leaves arguments out, or passes them in bulk.
    is_complete: bool
    # A whole statement or the right side of one, with no `await`.
    is_plain_statement: bool = False


class StatedDefault(NamedTuple):
    """A value that the page gives as a default, or as that of a constant."""

    place: TextPosition
    value: Value
    # The names that it may be about. With none, `description` has the words that stand for one.
    subjects: tuple[Name, ...]
    description: frozenset[str] = frozenset()
    # The wording leaves no doubt that this is the subjects' whole default.
    is_explicit: bool = False
    # The value can be replaced, as nothing else in the sentence rests on it.
    stands_alone: bool = False
    # In a code span or quotation marks, and in the latter.
    is_marked: bool = False
    is_quoted: bool = False
    # The other values of its paragraph or row, in lower case.
    other_values: frozenset[str] = frozenset()


class StatedVersion(NamedTuple):
    """A version that the page gives for a runtime, a framework or a dependency."""

    place: TextPosition
    version: Version
    role: Literal[
        "minimum",  # "requires Python 3.9 or later"
        "supported",  # one of a list
        "newest",  # the last of a list that does not end in "or later"
        "case",  # "on Python 3.9, do this", or a command that runs it
        "below",  # "on Python < 3.9, do this"
        "remark",  # any other statement about a whole series
    ]
    # Who requires or supports it: the words before the verb, or none under "Requirements".
    # None where the sentence has another shape.
    requirer: tuple[str, ...] | None
    subject: Name
    # Its sentence says which of some package's releases it holds for.
    names_a_release: bool = False


class StatedType(NamedTuple):
    """The type of value that a page gives an option, in words or by an example's value."""

    place: TextPosition
    type: str
    option: Name


class StatedPath(NamedTuple):
    place: TextPosition
    # The address up to the branch, for a link to a file on a forge.
    web_prefix: str
    is_link: bool
    fills_its_span: bool
    # The folder that its sentence puts it in.
    folder: str
    # Whether it is used in the project's checkout, or may be a file of the reader's.
    owner: Literal["project", "reader", "unstated"]


class LineRange(NamedTuple):
    """An include that picks lines of a file by number."""

    place: TextPosition
    file: str
    first: int


class PackageUse(NamedTuple):
    name: Name
    use: Literal[
        "installed",
        "required",  # by CommonJS
        "called",  # required, and then called as a function
        "default-import",
        "named-import",
        "needed",  # the prose says that the project uses it
        "optional",  # the prose says that the project can do without it
    ]
    # What follows the package's name in an import path.
    subpath: str = ""
