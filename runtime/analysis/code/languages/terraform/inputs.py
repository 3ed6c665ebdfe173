"""The variables that an example gives to a module."""

import posixpath
from collections.abc import Iterator

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.examples.model import Invocation, Word
from docsfab.runtime.analysis.code.examples.syntax import start_of
from docsfab.runtime.analysis.code.languages.terraform.reader import attributes_of
from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.syntax import child_text, parse
from docsfab.runtime.analysis.code.values import quoted_text

_META_ARGUMENTS = ("source", "version", "count", "for_each", "providers", "depends_on")


def invocations(text: str) -> Iterator[Invocation]:
    for block in parse(SourceFile("example.tf", text), text).find_all(kind="block"):
        given = attributes_of(block)
        source = quoted_text(given["source"].text()) if "source" in given else None
        if source and child_text(block, "identifier") == "module":
            names = (name for name in given if name not in _META_ARGUMENTS)
            keys = tuple(Word(name, start_of(given[name].parent() or block)) for name in names)
            # A folder within a package follows a double slash.
            inside = source.partition("?")[0].replace("://", "").partition("//")[2]
            yield Invocation(source, source if source[0] == "." else inside, keys)


def declared_inputs(code: Codebase, folder: str) -> list[Declaration]:
    paths = (path for path in code.under(folder) if posixpath.dirname(path) == folder)
    files = list(code.files(path for path in paths if path.endswith((".tf", ".tofu"))))
    declared = (each for file in files for each in file.declarations)
    variables = [each for each in declared if each.kind == "key" and not each.owner]
    return [] if any(file.error_line for file in files) else variables
