"""`/compact`, `/clear` and `/model`: what the model sees, and which model that is."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from docsfab.actors.conversation import Conversation
from docsfab.actors.terminal_input import SlashCommand
from docsfab.cli.wiring.live_core import LiveCore
from docsfab.runtime.agent.loop.turn import Agent
from docsfab.runtime.system.credentials.masking import holds_credential
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.endpoints import authority
from docsfab.runtime.system.text.amounts import size

_KEPT = "The transcript keeps everything."


@dataclass(frozen=True)
class ContextCommands:
    core: LiveCore
    agent: Agent
    conversation: Conversation
    on_clear: Callable[[], None]

    @property
    def commands(self) -> list[SlashCommand]:
        return [
            SlashCommand(
                "/compact [focus]", "Shorten the conversation to a summary", self._compact
            ),
            SlashCommand("/clear", "Start afresh, keeping the edits and sources", self._clear),
            SlashCommand("/model [name]", "Show the model, or use another for now", self._model),
        ]

    async def _compact(self, focus: str) -> None:
        async def compact() -> None:
            before = self.agent.context_bytes
            async with self.core.screen.busy("Summarizing"):
                await self.agent.compact(focus.strip())
            self.core.workspace.seen.clear()
            sizes = f"{size(before)} to {size(self.agent.context_bytes)}"
            await self.core.screen.show([f"Compacted the conversation from {sizes}. {_KEPT}"])

        await self.conversation.between_turns(compact)

    async def _clear(self, _: str) -> None:
        async def clear() -> None:
            await self.agent.clear()
            self.core.workspace.seen.clear()
            self.on_clear()
            await self.core.screen.show([f"The model starts afresh. {_KEPT}"])

        await self.conversation.between_turns(clear)

    async def _model(self, argument: str) -> None:
        core, name = self.core, argument.strip()
        is_own = core.options.may_change_model

        async def switch() -> None:
            await core.model.switch_to(name)
            await core.screen.show([f"Model: {name}, until you leave. `docsfab setup` saves one."])

        if not name:
            settings = core.model.settings
            place = f" at {authority(settings.base_url)}" if is_own else ""
            await core.screen.show([f"Model: {settings.model_id}{place}"])
        elif not is_own:
            raise Refusal(
                "model-change-not-granted",
                "The server chooses the model of a hosted session.",
                "Ask whoever runs it.",
            )
        elif holds_credential(name) or not re.fullmatch(r"[!-~]{1,200}", name):
            raise Refusal(
                "command-usage",
                "/model takes one model name, at the configured endpoint.",
                "For another endpoint or key, run `docsfab setup`.",
            )
        else:
            await self.conversation.between_turns(switch)
