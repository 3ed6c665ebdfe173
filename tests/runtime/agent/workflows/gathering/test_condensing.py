import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsfab.runtime.agent.workflows.gathering.condensing import condensed
from docsfab.runtime.agent.workflows.gathering.diffs import ChangedFile
from docsfab.runtime.agent.workflows.gathering.excerpts import FileVersion

BODY = [f"    total += weigh(item_{number})" for number in range(12)]
LICENCE = ["/*", " * Copyright Somebody", " */", ""]


def changed(path, old, new):
    return ChangedFile(FileVersion(path, "base", old), FileVersion(path, "head", new))


def shown(*files):
    return ["\n".join(one.text for one in diff.pieces(20_000)) for diff in condensed(files)]


def test_moved_lines_are_shown_once_where_they_went():
    source, target = shown(changed("a.py", ["x = 1", *BODY], ["x = 1"]), changed("b.py", [], BODY))
    assert "[11 more lines moved to b.py]" in source and "item_5" not in source
    assert "item_5" in target


def test_a_second_copy_of_a_change_shows_only_what_differs():
    first, second, third = shown(
        changed("a.mjs", ["x"], ["x", *BODY]),
        changed("a.cjs", ["x"], ["x", *BODY]),
        changed("b.js", ["y"], ["y", *BODY, "own()"]),
    )
    assert "item_5" in first and second == "[1 hunk as in a.mjs]"
    assert third.endswith("[11 more lines added as in a.mjs]\n+own()")


def test_one_small_change_in_two_places_is_shown_twice():
    files = (changed(f"{n}.py", [f"class {n}:", " t = 1"], [f"class {n}:", " t = 2"]) for n in "AB")
    assert all("+ t = 2" in text for text in shown(*files))


@pytest.mark.parametrize(("path", "is_shown"), [("a.java", False), ("a.py", True), ("a.yml", True)])
def test_indentation_is_a_change_only_where_it_has_a_meaning(path, is_shown):
    (text,) = shown(changed(path, ["top", "  inner"], ["top", "inner"]))
    assert ("+inner" if is_shown else "only the indentation") in text


def test_a_licence_and_imports_are_left_out_unless_they_are_the_change():
    (text,) = shown(changed("A.java", [], [*LICENCE, "import a.B;", "class A {}"]))
    assert text.split("\n")[1:] == ["+", "+class A {}"]
    assert "+import a.C;" in shown(changed("A.java", ["import a.B;"], ["import a.C;"]))[0]
    assert (
        "+from a import b" in shown(changed("p/__init__.py", [], ["from a import b", "c = 1"]))[0]
    )


LINES = st.lists(st.sampled_from([*BODY[:7], ""]) | st.text("ab", min_size=1), max_size=30)


@given(st.lists(st.tuples(LINES, LINES.filter(any)), min_size=1, max_size=3))
def test_every_line_that_is_new_to_the_change_is_shown_somewhere(pairs):
    text = "\n".join(shown(*(changed(f"{at}.py", *pair) for at, pair in enumerate(pairs))))
    old, new = ({line for pair in pairs for line in pair[side]} for side in (0, 1))
    assert {f"+{line}" for line in new - old if line} <= set(text.split("\n"))
