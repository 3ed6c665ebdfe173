"""A scripted writer and verifier."""

import json
import re

from docsfab.runtime.agent.workflows.prompts.instructions import VERIFIER, WRITER
from support.model_server import call, say


def edit(path, old, new):
    return call("edit", path=path, old_text=old, new_text=new)


def done(*calls, **arguments):
    """One reply that makes these calls and finishes."""
    return say(*calls, call("done", **arguments))


def clears(prompt):
    """Finds nothing, and cites the first changed line, or line of evidence, for the first page."""
    evidence = prompt.partition("<page ")[0]
    line = re.search(r"(?ms)^<diff .*?^\+([^\n]*\w[^\n]*)", evidence)
    line = line or re.search(r"(?ms)^<diff .*?^-([^\n]*\w[^\n]*)", evidence)
    line = line or re.search(
        r"(?ms)^<(?:diff|file) [^\n]*\n(?:^[@\[][^\n]*\n)*?.*?^([^@\[\n]*\w[^\n]*)", prompt
    )
    page = re.search(r"(?m)^<page (.*)>", prompt)
    checked = {"page": page and page[1], "evidence": line[1] if line else prompt.split("\n")[1]}
    return {"problems": [], "checked": [checked]}


def objects(kind, page, quote, evidence="", why="It is not so."):
    problem = {"kind": kind, "page": page, "quote": quote, "evidence": evidence, "why": why}
    return {"problems": [problem], "checked": []}


class Roles:
    """Each role's answer is a reply, data, a function of the brief, or a list of those in turn."""

    def __init__(self):
        self.writer, self.verifier, self.chat = done(), clears, "Done."
        self.asked = []

    def __call__(self, request):
        prompt = next(text for role, text in request.turns if role == "user")
        cues = {"writer": WRITER, "verifier": VERIFIER}
        role = next((role for role, cue in cues.items() if cue in request.text), "chat")
        self.asked.append((role, prompt))
        if isinstance(answer := getattr(self, role), list):
            answer = answer.pop(0) if answer[1:] else answer[0]
        answer = answer(prompt) if callable(answer) else answer
        return json.dumps(answer) if isinstance(answer, dict) else answer

    @property
    def order(self):
        return [role for role, _ in self.asked]

    def prompts(self, role):
        return [prompt for asked, prompt in self.asked if asked == role]
