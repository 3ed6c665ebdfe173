"""Stands in for a model in `demo`, with replies that were prepared for its sample."""

import json

from docsfab.runtime.agent.model.client import Listener
from docsfab.runtime.agent.workflows.prompts.instructions import WRITER
from docsfab.runtime.state.sessions.messages import ModelReply, Prompt, ToolCall
from docsfab.runtime.system.settings.model import ModelSettings

_PAGE = "docs/guide.md"
_LAST_ROW_END = "(default: 30). |"
_EDIT = {
    "why": "The option is new.",
    "path": _PAGE,
    "old_text": _LAST_ROW_END,
    "new_text": f"{_LAST_ROW_END}\n| `--output FILE` | Saves the page in FILE. |",
}
_DONE = {"summary": "A prepared reply, and no model, added `--output` to the table of options."}
_CHECKED = {"page": _PAGE, "quote": "Saves the page", "evidence": "options.output.write_text(page)"}


class PreparedReplies:
    settings = ModelSettings(provider="", model_id="prepared-replies", base_url="", api_format="")

    async def reply(self, prompt: Prompt, listener: Listener | None = None) -> ModelReply:
        if not prompt.system.startswith(WRITER):
            return ModelReply(json.dumps({"problems": [], "checked": [_CHECKED]}))
        calls = {"edit": _EDIT, "done": _DONE}
        return ModelReply(
            calls=tuple(ToolCall(name, name, json.dumps(given)) for name, given in calls.items())
        )
