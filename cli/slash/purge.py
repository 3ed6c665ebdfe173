"""`/sources purge`, for this session or a closed one of the same repository."""

import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path

import anyio.to_thread

from docsfab.actors.conversation import Conversation
from docsfab.cli.wiring.live_core import LiveCore
from docsfab.runtime.agent.loop.turn import Agent
from docsfab.runtime.kernel.completion import to_completion
from docsfab.runtime.state.sessions import layout
from docsfab.runtime.state.sessions.entries import encode
from docsfab.runtime.state.sessions.opening import open_transcript
from docsfab.runtime.state.sessions.storage import FileStorage
from docsfab.runtime.state.sources import purging
from docsfab.runtime.state.sources.quotations import Quotation, find_quotations
from docsfab.runtime.state.sources.selection import UPDATE, Purged, Selection, Update
from docsfab.runtime.system.deletion.plan import DeletionPlan
from docsfab.runtime.system.deletion.removal import Removal
from docsfab.runtime.system.deletion.wording import deletion_lines
from docsfab.runtime.system.git.snapshots import CommitSnapshot, WorkingSnapshot
from docsfab.runtime.system.processes.offload import in_thread
from docsfab.runtime.system.refusal import Refusal

_RecordPurge = Callable[[Purged], Awaitable[None]]

_ARGUMENTS = re.compile(r"\s*(?P<session>[^\s-]\S*)(?:\s+--confirm[\s=]+(?P<token>\S+))?\s*")


@dataclass(frozen=True)
class Purge:
    core: LiveCore
    agent: Agent
    conversation: Conversation

    async def __call__(self, argument: str) -> None:
        core, state = self.core, self.core.options.state
        if not (given := _ARGUMENTS.fullmatch(argument)):
            raise Refusal(
                "command-usage",
                "/sources purge takes a session's id, and then --confirm with a token.",
                f"For this session, type /sources purge {core.transcript.id}",
            )
        path = core.transcript.path
        if given["session"].lower() != "current":
            digest = layout.repository_digest(core.options.repository.root)
            path = await in_thread(purging.find_session, state, digest, given["session"])
        session_id = layout.session_id(path)
        holding = self._this_session() if path == core.transcript.path else _closed_session(path)
        async with holding as (selection, record):
            plan = await in_thread(purging.plan_purge, state, path)
            quotations = await in_thread(self._quotations, path)
            if not (plan.files or quotations):
                nothing = f"Nothing is left to purge: session {session_id} stores no source text."
                await core.screen.show([nothing])
            elif not given["token"]:
                preview = purging.preview_lines(plan, len(quotations), session_id, selection)
                await core.screen.show(*preview)
            else:
                removal = await to_completion(
                    self._carry_out(path, plan, quotations, given["token"], record)
                )
                erased = purging.quotation_lines("Erased", len(quotations))
                after = "Purged. The sources stay attached, and their text is gone until a refresh."
                await core.screen.show(*deletion_lines(removal), *erased, [after])

    def _quotations(self, transcript: Path) -> list[Quotation]:
        options = self.core.options
        repository = options.repository
        commit = repository.find_commit(options.revision) or "HEAD"
        snapshots = WorkingSnapshot(repository), CommitSnapshot(repository, commit)
        return find_quotations(transcript, snapshots, options.settings.limits.file_bytes)

    async def _carry_out(
        self,
        path: Path,
        plan: DeletionPlan,
        quotations: list[Quotation],
        token: str,
        record: _RecordPurge,
    ) -> Removal:
        removal = await anyio.to_thread.run_sync(purging.purge, path, plan, quotations, token)
        if path == self.core.transcript.path:
            self.agent.forget_source_text({text for one in quotations for text in one.texts})
        await record(Purged(time.time(), len(removal.files)))
        return removal

    @asynccontextmanager
    async def _this_session(self) -> AsyncIterator[tuple[Selection, _RecordPurge]]:
        registry = self.core.sources.registry

        if await self.conversation.is_busy():
            raise Refusal(
                "purge-session-busy",
                "A turn is running in this session, and may be using the stored text.",
                "Wait for it, or stop it with Ctrl-C.",
            )
        yield await registry.look(), registry.commit


@asynccontextmanager
async def _closed_session(path: Path) -> AsyncIterator[tuple[Selection, _RecordPurge]]:
    if not (transcript := await anyio.to_thread.run_sync(open_transcript, path)):
        raise Refusal(
            "purge-session-open",
            f"Session {layout.session_id(path)} is open in another process.",
            "Purge it from there, or close it first.",
        )
    with closing(FileStorage(transcript)) as storage:

        async def record(purged: Purged) -> None:
            await storage.append(encode(UPDATE.entry(Update(purged))), sync=True)

        yield await in_thread(Selection.recorded_in, transcript.entries), record
