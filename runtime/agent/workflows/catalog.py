"""The workflows, and the choice of one for a request. No model is involved."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.text.inert import one_line

CREATE = "create-documentation"
UPDATE = "update-documentation"
REVIEW = "review-documentation"
RESTRUCTURE = "restructure-documentation"


@dataclass(frozen=True)
class Step:
    name: str
    by: str
    what: str


class Workflow(NamedTuple):
    name: str
    summary: str
    # What it does when no model is configured; None if it then refuses.
    without_model: str | None
    steps: tuple[Step, ...]
    # The words of a request that ask for it.
    cue: str

    @property
    def writes(self) -> bool:
        return self.name != REVIEW


# Neither "the move command" nor `--merge` asks for a move.
_NOT_A_NAME = r"(?<!\bthe (?!new|stale|out))(?<!--)(?<!`)"
_CHECK = Step("check", "host", "Refuse what is provably wrong: links, tables, names, credentials")
_VERIFY = Step("verify", "model", "Read the finished sections afresh; one revision")
_CLOSE = Step("close", "host", "Save the patch and report; with a grant, write the checkout")

WORKFLOWS = {
    workflow.name: workflow
    for workflow in (
        Workflow(
            CREATE,
            "Write new pages from the code and the attached sources",
            None,
            (
                Step("gather", "host", "Brief: the sources, the code and a sibling page"),
                Step("write", "model", "Write the pages on a staged copy, and list them"),
                _CHECK,
                _VERIFY,
                _CLOSE,
            ),
            r"create|write|draft|author|generate|bootstrap|^document(?!.* in \S+\.\w+)"
            r"|(add an?( new)?|new) (page|guide|tutorial|doc)",
        ),
        Workflow(
            UPDATE,
            "Bring pages up to date with a code change, a source or an instruction",
            "makes the certain fixes and lists the rest",
            (
                Step("gather", "host", "Brief: the change, its findings and the best sections"),
                Step("write", "model", "Edit a staged copy; certain fixes need no model"),
                _CHECK,
                _VERIFY,
                _CLOSE,
            ),
            r"update|fix|correct|refresh|sync|revise|mend|amend|edit|^change|add|mention|remove"
            r"|replace|rewrite|reword|bring|reflect|^document|stale|outdated|out of date"
            r"|up[ -]to[ -]date|updating|improve|delete|insert|explain|describe|clarify"
            r"|change(?= .* to )|rename(?! \S+\.(md|mdx|rst))",
        ),
        Workflow(
            REVIEW,
            "Report what is wrong in the pages, or what a change made wrong",
            "gives the audit",
            (
                Step("gather", "host", "Audit the pages, or find what the change brought"),
                Step("verify", "model", "Judge the sections against the code"),
                Step("close", "host", "Save the report"),
            ),
            r"review|audit|check|verify|proofread|assess|inspect|validate"
            r"|^(is|are|which|what|find)",
        ),
        Workflow(
            RESTRUCTURE,
            "Move, split and merge pages, keeping all content and every link",
            None,
            (
                Step("gather", "host", "Brief: every heading of the pages"),
                Step("write", "model", "Name the moves; the host moves the text and mends links"),
                _CHECK,
                _VERIFY,
                _CLOSE,
            ),
            r"restructure|re-?organi[sz]e|organi[sz]e|rearrange|regroup|move|split"
            r"|merge(?! request)|consolidate|rename \S+\.(md|mdx|rst)",
        ),
    )
}


def find_workflow(name: str) -> Workflow:
    """`update` is short for `update-documentation`."""
    given = name.strip().lower()
    if workflow := WORKFLOWS.get(given) or WORKFLOWS.get(f"{given}-documentation"):
        return workflow
    raise Refusal(
        "workflow-unknown",
        f"There is no workflow named {one_line(name, 60)}.",
        f"Name one of: {', '.join(WORKFLOWS)}.",
    )


def route(request: str) -> Workflow:
    """The earliest cue wins, since a request leads with its verb. A negated one does not count."""
    words = re.sub(
        r"\b(do not|don['\u2019]t|never|without) [^,;.]*", "", " ".join(request.lower().split())
    )
    words = re.sub(r"^((please|can you|could you),? )+", "", words)
    places = {
        found.start(): workflow
        for workflow in reversed(WORKFLOWS.values())
        if (found := re.search(rf"{_NOT_A_NAME}\b({workflow.cue})\b", words))
    }
    if not places:
        raise Refusal(
            "workflow-unrouted",
            "The request does not say whether to create, update, review or restructure pages.",
            "Start it with one of those words, or use `docsfab run <workflow>`.",
        )
    chosen = places[min(places)]
    # A review never writes, so it could not do the second half of "check and fix".
    also_mends = re.search(
        r"(\b(and|then)|[;.]) (fix|update|mend|correct (it|them|the|any|what))\b", words
    )
    return WORKFLOWS[UPDATE] if chosen.name == REVIEW and also_mends else chosen
