"""Runs one turn of the writer or the verifier through the turn loop, unseen and unrecorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import anyio

from docsfab.runtime.agent.loop.toolbox import Toolbox
from docsfab.runtime.agent.loop.turn import Agent, AgentSetup
from docsfab.runtime.agent.model.client import Listener
from docsfab.runtime.agent.model.failures import PromptTooLong, TransientError
from docsfab.runtime.agent.model.metering import Model
from docsfab.runtime.agent.tools.tool import Tool
from docsfab.runtime.agent.workflows.loose_calls import with_plain_calls
from docsfab.runtime.state.sessions.entries import Entry
from docsfab.runtime.state.sessions.messages import ModelReply, Prompt, ToolResult, Usage
from docsfab.runtime.system.credentials.masking import mask
from docsfab.runtime.system.refusal import Refusal, as_refusal
from docsfab.runtime.system.settings.limits import Limits
from docsfab.runtime.system.settings.model import ModelSettings
from docsfab.runtime.system.text.styles import Line

_FAILURES_IN_A_ROW = 3
_MOST_CALLS = 30
_REPAIRS = 2
# These concern one request. Any other refusal, such as a wrong key or a spent budget, ends the run.
_OF_ONE_TOPIC = (
    *("model-timeout", "model-reply-invalid", "model-reply-too-long", "model-request-refused"),
    *("model-stuck", "turn-limit"),
)
_UNFINISHED = {"length": "its reply was cut short", "refused": "its provider declined to reply"}


class TopicFailed(Exception):
    """No usable reply came. The message tells people why."""


class RunModel:
    """The model as one run uses it: a few calls at a time, and each of them counted."""

    def __init__(self, model: Model, concurrency: int) -> None:
        self.usage = Usage()
        self._model = model
        self._slots = anyio.Semaphore(concurrency)
        self._failures: list[Refusal] = []

    @property
    def settings(self) -> ModelSettings:
        return self._model.settings

    def require_an_answer(self) -> None:
        """A model that never answered is a failure of the run, and not work that is left."""
        if self._failures and not self.usage.calls:
            raise self._failures[-1]

    async def reply(self, prompt: Prompt, listener: Listener | None = None) -> ModelReply:
        async with self._slots:
            # A server that has never answered is not waited for once for every topic.
            if len(self._failures) >= _FAILURES_IN_A_ROW:
                self.require_an_answer()
            try:
                reply = await self._model.reply(prompt, listener)
            except Refusal as failure:
                self._failures.append(failure)
                raise
        self.usage += reply.usage
        return reply


@dataclass
class _Calling:
    """Takes calls in a loose form too, and asks again if words come where a call is due.

    A call is not forced from the start, since that keeps some models from reasoning first.
    """

    model: Model
    # The tools of which one has to be called before the turn may end.
    due: Collection[str]

    @property
    def settings(self) -> ModelSettings:
        return self.model.settings

    async def reply(self, prompt: Prompt, listener: Listener | None = None) -> ModelReply:
        reply = with_plain_calls(await self.model.reply(prompt, listener), prompt.tools)
        if self.due and not reply.calls and reply.text.strip() and reply.stop == "end":
            self.due = ()
            return await self.reply(replace(prompt, must_call=True), listener)
        if any(call.name in self.due for call in reply.calls):
            self.due = ()
        return reply


@dataclass
class _Unrecorded:
    """The journal and the observer of a turn, of which only the last step matters."""

    reply: ModelReply = field(default_factory=ModelReply)
    has_failed_call: bool = False

    async def append(self, *entries: Entry) -> None:
        for entry in entries:
            if isinstance(entry, ModelReply):
                self.reply, self.has_failed_call = entry, False
            elif isinstance(entry, ToolResult):
                self.has_failed_call |= entry.failed

    async def keep(self, kind: str, data: bytes) -> str:
        return ""

    async def fetch(self, kind: str, name: str) -> bytes | None:
        return None

    async def show(self, *lines: Line) -> None: ...

    async def stream(self, text: str) -> None: ...

    async def end_reply(self) -> None: ...

    async def status(self, activity: str, text: str) -> None: ...


async def take_turn(
    model: Model, limits: Limits, system: str, text: str, tools: Sequence[Tool[Any]]
) -> ModelReply:
    """The last reply. Raises TopicFailed."""
    record = _Unrecorded()
    setup = AgentSetup(
        mask(system),
        _Calling(model, [tool.name for tool in tools if not tool.read_only]),
        Toolbox(tools, record, limits.tool_output_bytes),
        record,
        record,
        min(limits.turn_model_calls, _MOST_CALLS),
        asks_again_for_edits=False,
    )
    agent = Agent(setup)
    try:
        await agent.turn(text)
        # A model says that it is done before it has seen how the calls of that reply went.
        for _ in range(_REPAIRS):
            if record.has_failed_call and record.reply.stop == "end":
                await agent.drive()
    except (Refusal, ExceptionGroup) as error:
        raise _of_topic_or_run(error) from None
    if record.has_failed_call and record.reply.stop == "end":
        raise TopicFailed("its calls kept failing")
    return _finished(record.reply)


async def ask_once(model: Model, prompt: Prompt) -> ModelReply:
    """Raises TopicFailed."""
    try:
        return _finished(await model.reply(prompt))
    except Refusal as error:
        raise _of_topic_or_run(error) from None


def _finished(reply: ModelReply) -> ModelReply:
    if reply.stop != "end":
        raise TopicFailed(_UNFINISHED.get(reply.stop, "its reply was interrupted"))
    return reply


def _of_topic_or_run(error: Exception) -> Exception:
    refusal = as_refusal(error)
    if isinstance(refusal, TransientError | PromptTooLong) or refusal.code in _OF_ONE_TOPIC:
        return TopicFailed(refusal.message.rstrip("."))
    return refusal
