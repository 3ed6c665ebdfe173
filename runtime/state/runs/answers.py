"""Reads the file of answers with which a run or task is resumed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from docsfab.runtime.state.runs.given_json import read_json_object
from docsfab.runtime.state.runs.records import Question
from docsfab.runtime.system.credentials.masking import holds_credential
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.text.inert import one_line

_CODE = "answers-invalid"


def read_answers(
    path: Path,
    questions: Sequence[Question],
    most_bytes: int,
    earlier: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """An answer to each of the questions, by its id. Case and stray spaces in an id don't count.

    The file may repeat `earlier` answers, as one does that a script keeps adding to.
    """
    form = ", ".join(f'"{question.id}": "<answer>"' for question in questions)
    advice = f"Save it as {{{form}}}."
    given = read_json_object(path, most_bytes, _CODE, advice)
    try:
        return _matched(given, questions, earlier or {})
    except ValueError as error:
        raise Refusal(_CODE, f"{path} {error}.", advice) from None


def _matched(
    given: Mapping[str, object], questions: Sequence[Question], earlier: Mapping[str, str]
) -> dict[str, str]:
    stored = {name.lower(): text for name, text in earlier.items()}
    ids = {question.id.lower(): question.id for question in questions}
    answers = {}
    for name, answer in given.items():
        if name not in ids and name not in stored:
            raise ValueError(f"answers {one_line(name, 60)}, which was not asked")
        # A version such as 3.10 keeps its digits, since numbers are read as text.
        text = str(answer).lower() if isinstance(answer, bool) else answer
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"has no text as the answer to {name}")
        if holds_credential(text):
            raise ValueError(f"holds a credential in the answer to {name}")
        if name in ids:
            answers[ids[name]] = text.strip()
        elif text.strip() != stored[name]:
            raise ValueError(f"changes the stored answer to {name}")
    if unanswered := [question.id for question in questions if question.id not in answers]:
        raise ValueError(f"has no answer to {', '.join(unanswered)}")
    return answers
