"""What a language says of itself. Its readers are imported only when a file needs them."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

# Patterns for a language's comments and strings. A comment starts with `#` or `/`.
QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
TRIPLE_QUOTED = r"""(?s:\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))"""
SLASH_COMMENT = r"/(?:/.*|(?s:\*.*?(?:\*/|\Z)))"
HASH_STYLE = rf"{TRIPLE_QUOTED}|{QUOTED}|#.*"
SLASH_STYLE = rf"{QUOTED}|`(?:[^`\\]|\\.)*+`|{SLASH_COMMENT}"


class Examples(NamedTuple):
    """Which code blocks of a page the language's `examples` module reads."""

    # The empty label takes plain code that shows no sign of any language.
    labels: tuple[str, ...]
    # The file ending that selects the grammar.
    ending: str
    # A pattern that tells the language in code whose label does not.
    looks_like: str = ""
    # A pattern for the words that introduce a function or a class.
    defines: str = "class"
    # Words of which an import has one.
    import_words: tuple[str, ...] = ("import",)


class Language(NamedTuple):
    """The `LANGUAGE` of a package in `languages`. Patterns are regular expressions."""

    name: str
    # The package, whose `reader` module has `read(file)`, and `manifests` has `read(file)`.
    package: str
    # For each file ending, ast-grep's grammar, or "" if the reader needs none.
    endings: Mapping[str, str]
    comments: str = SLASH_STYLE
    has_reader: bool = True
    # Whether its files hold settings and no code.
    is_data: bool = False
    # Whether such a file may as well hold plain records, such as translations, as settings.
    may_hold_records: bool = False
    # For a format written in another, such as OpenAPI in YAML: whether a path and text are of it.
    recognises: Callable[[str, str], bool] | None = None
    examples: Examples | None = None
    # For what examples use with named inputs, which its `inputs` module reads: the text that such
    # a use has, and the files that show a folder to hold one.
    invoked_by: str = ""
    invoked_files: tuple[str, ...] = ()
    # What a script's `#!` line names.
    interpreters: tuple[str, ...] = ()
    # File names, or endings such as `.gemspec`, that mark a package's folder.
    manifests: tuple[str, ...] = ()
    # Files of code that mark a package's folder too.
    package_markers: tuple[str, ...] = ()
    # Patterns for the whole name of a test file, and of a developer tool's settings file.
    tests: str = ""
    tooling: str = ""
    # A pattern for paths whose public names are still not meant for users.
    internal: str = ""
    # A pattern for the files, within a package, whose names are its stated interface. Without
    # one, the language's own `public` says so.
    entry_points: str = ""
    # The name that a file is imported by. Such a language's `names` module has `Names`.
    module_name: Callable[[str], str] | None = None
    # The files that such a module may be, with `{}` for its path. The last is that of a package.
    module_files: tuple[str, ...] = ()
    # What its reader calls a type's constructor.
    constructor: str = "constructor"
    # How usual it is to pass an ordinary parameter by name.
    keywords: Literal["never", "seldom", "often"] = "never"
    # Whether an `async` function's result is useless until it is awaited.
    needs_await: bool = False
    # The names that every program has, and the methods of the language's own values.
    builtin_names: frozenset[str] = frozenset()
    builtin_methods: frozenset[str] = frozenset()
    # Bases from elsewhere that a type seldom overrides, with those of their members that it may.
    small_bases: Mapping[str, tuple[str, ...]] = {}
    # Whether what its files declare is all that users can set, whatever else spells a name.
    declares_interface: bool = False
    # The folder, beside a file of keys, that has the templates which read them.
    templates: str = ""
    # A pattern whose group is the name of a library that a file imports.
    libraries: str = ""
    standard_library: frozenset[str] = frozenset()
    # File endings of type declarations, which hold no code that runs.
    stubs: tuple[str, ...] = ()
    # Whether its manifests tell a required dependency from an optional one.
    has_optional_dependencies: bool = False
    # Whether a number that nobody sets is zero, so that zero often means "not set".
    has_zero_values: bool = False
    # A pattern for the source of a flag or a field that is false unless something sets it.
    switches: str = ""
    # Whether documentation stands in a string inside a declaration, not in a comment above it.
    has_docstrings: bool = False
    # A pattern for code that shows its comments or docstrings to users, as help.
    shows_comments: str = ""
    # A pattern for text, far beyond real use, on which the grammar would abort the process.
    beyond_grammar: str = ""
    # The words that introduce a type or a function.
    defining_words: tuple[str, ...] = ()
    # Comments that change the program.
    directives: tuple[str, ...] = ("#!",)
    # A pattern for a type's source that shows it to have members that it does not list.
    dynamic_members: str = ""
    # Base types that add no member of interest.
    plain_bases: tuple[str, ...] = ()
    # A pattern whose last group is a name that the code owns without declaring it.
    undeclared_names: str = ""

    @property
    def grammar(self) -> str:
        return next(iter(self.endings.values()))

    def files_of_module(self, stem: str) -> list[str]:
        return [form.format(stem) for form in self.module_files]

    def stem_of_module(self, path: str) -> str:
        """The path of the module that a file is, without the ending or a package's own file."""
        endings = (form.format("") for form in reversed(self.module_files))
        return next((path.removesuffix(end) for end in endings if path.endswith(end)), path)


NO_LANGUAGE = Language("", "", {"": ""}, has_reader=False)
