import pytest

from docsfab.runtime.agent.workflows.writing.locating import edited
from docsfab.runtime.system.refusal import Refusal

PAGE = "It waits for\n  30 seconds, and then\n  gives up.\n\n| a   | 30 |\n"


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        (
            "for 30 seconds, and then gives",
            "for 30 minutes, and then gives",
            ("seconds", "minutes"),
        ),
        ("then gives up.", "then gives up. Sorry.", ("up.", "up. Sorry.")),
        ("and then gives", "and gives", ("and then\n  gives", "and gives")),
        ("| a | 30 |", "| a | 60 |", ("| 30", "| 60")),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_text_that_is_spaced_otherwise_is_found_and_keeps_its_spacing(old, new, result, line_end):
    page, expected = (text.replace("\n", line_end) for text in (PAGE, PAGE.replace(*result)))
    assert edited(page, old, new, ()) == expected


@pytest.mark.parametrize("old", ["a b", "a c", "  "])
def test_no_place_is_guessed(old):
    with pytest.raises(Refusal):
        edited("a\nb and a\tb\n", old, "x", ())
