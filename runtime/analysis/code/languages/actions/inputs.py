"""The inputs that a workflow in an example gives to an action."""

import posixpath
from collections.abc import Iterator

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.data import read_documents
from docsfab.runtime.analysis.code.examples.model import Invocation, Word
from docsfab.runtime.analysis.code.languages.actions import LANGUAGE
from docsfab.runtime.analysis.code.model import Declaration, SourceFile

# The runner takes these for any action that runs in a container.
_RUNNER_INPUTS = ("args", "entrypoint")


def invocations(text: str) -> Iterator[Invocation]:
    pending = read_documents(SourceFile("example.yml", text))
    for entry in pending:
        pending += (*entry.entries, *entry.items)
        if target := entry["uses"].text.partition("@")[0]:
            given = (each for each in entry["with"].entries if each.key not in _RUNNER_INPUTS)
            keys = tuple(Word(each.key, text.find(each.key, each.start)) for each in given)
            inside = "".join(target.split("/", 2)[2:])
            yield Invocation(target, target if target[0] == "." else inside, keys)


def declared_inputs(code: Codebase, folder: str) -> list[Declaration]:
    files = code.files(posixpath.join(folder, name) for name in LANGUAGE.invoked_files)
    return [each for file in files for each in file.declarations if each.owner == "inputs"]
