"""The words of the project's tests. They pass, so a name that they still use most likely works."""

from functools import cached_property
from itertools import islice

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.reading import is_source, source_text
from docsfab.runtime.analysis.code.roles import is_test
from docsfab.runtime.analysis.code.vocabulary import without_comments
from docsfab.runtime.system.text.word_search import WordIndex, has_word

_MOST_FILES = 2_000


class SuiteWords:
    """Nothing is read until a rule asks."""

    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._known: dict[str, bool] = {}

    def __contains__(self, text: str) -> bool:
        if text not in self._known:
            self._known[text] = any(
                has_word(without_comments(path, self._texts[path]), text)
                for path in self._index.holding(text)
            )
        return self._known[text]

    @cached_property
    def _texts(self) -> dict[str, str]:
        tests = filter(is_source, filter(is_test, self._code.paths))
        contents = self._code.contents(islice(tests, _MOST_FILES))
        return {path: source_text(data) for path, data in contents.items()}

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self._texts)
