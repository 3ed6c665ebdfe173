"""`/sources` and its actions."""

import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from docsfab.actors.screen import Screen
from docsfab.actors.terminal_input import SlashCommand
from docsfab.cli.slash.completion import tracked_paths
from docsfab.cli.slash.session import help_lines
from docsfab.runtime.state.sources import listing
from docsfab.runtime.state.sources.model import Reading, VerdictName
from docsfab.runtime.state.sources.naming import credential_refusal
from docsfab.runtime.state.sources.search import matching_changes, matching_files
from docsfab.runtime.state.sources.service import SourceService, by_verdict, chosen
from docsfab.runtime.system.credentials.masking import holds_credential
from docsfab.runtime.system.processes.offload import in_thread
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.text.styles import Line

_ACTIONS = {
    "list": "List the attached sources",
    "add <path or change>": "Attach a tracked file or a merged change",
    "show <label>": "Show its details and a preview",
    "refresh [label]": "Adopt the current version",
    "revalidate [label]": "Check it and record a verdict; adopt nothing",
    "remove <label>": "Detach it; delete nothing",
    "search <text>": "Find files and merged changes to attach",
    "purge <session>": "Delete the stored copies of source text",
}
_NONE: Line = ["No sources are attached. Attach one with /sources add <path or change>."]


@dataclass(frozen=True)
class SourceCommands:
    service: SourceService
    screen: Screen
    purge: Callable[[str], Awaitable[None]]

    @property
    def command(self) -> SlashCommand:
        summary = "Attach and check evidence; /sources help lists how"
        return SlashCommand("/sources [action]", summary, self._run, self._complete)

    async def _run(self, rest: str) -> None:
        if holds_credential(rest):
            raise credential_refusal()
        if "\0" in rest:
            raise _usage("The line holds a NUL character.")
        action, argument = [*re.split("[ \t]", rest.lstrip(), maxsplit=1), ""][:2]
        actions: dict[str, Callable[[str], Awaitable[None]]] = {
            "": self._list,
            "list": self._list,
            "help": self._help,
            "add": self._add,
            "show": self._show,
            "refresh": self._refresh,
            "revalidate": self._revalidate,
            "remove": self._remove,
            "search": self._search,
            "purge": self.purge,
        }
        if not (run := actions.get(action.lower())):
            raise _usage(f"/sources has no action {action}.")
        if action.lower() in ("add", "show", "remove", "search") and not argument.strip():
            raise _usage(f"/sources {action} needs an argument.")
        await run(argument if argument.strip() else "")

    async def _complete(self, typed: str) -> Sequence[str]:
        action, space, start = typed.partition(" ")
        if not space:
            return [name for usage in _ACTIONS if (name := usage.split()[0]).startswith(action)]
        if action == "add":
            found = await tracked_paths(self.service.forges.repository, start)
        else:
            labels = (await self.service.registry.look()).sources
            found = [label for label in labels if label.startswith(start)]
        return [f"{action} {text}" for text in found]

    async def _help(self, _: str) -> None:
        await self.screen.show(*help_lines({f"/sources {k}": v for k, v in _ACTIONS.items()}))

    async def _list(self, _: str) -> None:
        selection, now = await self.service.registry.look(), time.time()

        def lines() -> list[Line]:
            sources = selection.sources.values()
            return [listing.source_line(s, selection, now, self._window) for s in sources]

        await self.screen.show(*await in_thread(lines) or [_NONE])

    async def _add(self, argument: str) -> None:
        async with self.screen.busy("Attaching"):
            new, known = await self.service.attach([argument])
        for source in new:
            await self.screen.show([("good", "Attached "), f"{source.label} ({source.format})."])
        for source in known:
            await self.screen.show([f"{source.label} is attached already."])

    async def _show(self, label: str) -> None:
        selection = await self.service.registry.look()
        source = chosen(selection, label)
        await self.screen.show(*listing.detail_lines(source, selection, time.time(), self._window))
        async with self.screen.busy("Reading"):
            content = await self.service.content_of(source)
        forges = self.service.forges
        bound = forges.settings.limits.preview_bytes
        await self.screen.show(*listing.preview_lines(content, bound, forges.repository.root))

    async def _remove(self, label: str) -> None:
        await self.service.remove(label)
        await self.screen.show([f"Removed {label} from the sources. Nothing was deleted."])

    async def _refresh(self, label: str) -> None:
        refreshed = 0

        async def report(readings: Sequence[Reading]) -> None:
            nonlocal refreshed
            refreshed += len(readings)
            await self.screen.show(*map(listing.refresh_line, readings))

        async with self.screen.busy("Refreshing"):
            await self.service.refresh(label or None, report)
        if not refreshed:
            await self.screen.show(_NONE)

    async def _revalidate(self, label: str) -> None:
        counts: Counter[VerdictName] = Counter()

        async def report(readings: Sequence[Reading]) -> None:
            groups = by_verdict(readings)
            earlier = {}
            if any(verdict.name == "unreachable" for verdict in groups):
                earlier = (await self.service.registry.look()).earlier_verdicts
            for verdict, labels in groups.items():
                counts[verdict.name] += len(labels)
            await self.screen.show(*listing.verdict_lines(groups, earlier, time.time()))

        async with self.screen.busy("Revalidating"):
            await self.service.revalidate(label or None, report)
        await self.screen.show(*listing.revalidation_summary(counts) if counts else [_NONE])

    async def _search(self, text: str) -> None:
        forges = self.service.forges
        async with self.screen.busy("Searching"):
            commit = await self.service.commit_now()
            await self.screen.show(
                *await in_thread(matching_files, forges.repository, commit, text)
            )
            await self.screen.show(*await matching_changes(forges, text))

    @property
    def _window(self) -> float:
        return self.service.forges.settings.limits.revalidation_window_seconds


def _usage(fault: str) -> Refusal:
    return Refusal("command-usage", fault, "Type /sources help for the actions.")
