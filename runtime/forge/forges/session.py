"""One command's requests to forges. It looks each project up once, however many ask."""

from contextlib import AsyncExitStack

import anyio

from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.forge.forges.api import NOT_FOUND
from docsfab.runtime.forge.forges.connections import connect, open_client
from docsfab.runtime.forge.forges.diffs import diff_from_git
from docsfab.runtime.forge.forges.interface import Forge
from docsfab.runtime.forge.forges.logins import Logins
from docsfab.runtime.forge.forges.model import (
    ChangeDiff,
    ChangeRef,
    ForgeHost,
    MergeRequest,
    ProjectAddress,
    ProjectFacts,
    ProjectIdentity,
    SearchHit,
    SearchResult,
)
from docsfab.runtime.forge.forges.once import Once
from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.processes.offload import in_thread
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.limits import Limits


class ForgeSession:
    """Any number of tasks may call it at once."""

    def __init__(
        self, repository: Repository, logins: Logins, limits: Limits, clients: AsyncExitStack
    ) -> None:
        self._repository = repository
        self._logins = logins
        self._limits = limits
        self._clients = clients
        self._forges: Once[Forge] = Once()
        self._projects: Once[ProjectFacts] = Once()

    async def forge(self, host: ForgeHost) -> Forge:
        async def open_host() -> Forge:
            # The first https client builds the TLS context, which would stall the loop.
            client = await in_thread(open_client, host, self._limits)
            self._clients.push_async_callback(client.aclose)
            return await connect(client, host, self._logins, self._limits)

        return await self._forges.get(host.url, open_host)

    async def user(self, host: ForgeHost) -> str | None:
        """None for a token that may not ask who it is, as a CI job's may not."""
        try:
            return await (await self.forge(host)).user()
        except Refusal as refusal:
            if refusal.code in ("forge-forbidden", NOT_FOUND):
                return None
            raise

    async def project(self, address: ProjectAddress) -> ProjectFacts:
        async def look_up() -> ProjectFacts:
            try:
                return await (await self.forge(address.host)).project(address.path)
            except Refusal as refusal:
                raise _about(address.label, "project-not-found", refusal) from None

        return await self._projects.get(address.label.lower(), look_up)

    async def check_identity(self, address: ProjectAddress, recorded_id: int) -> ProjectIdentity:
        """Never raises a refusal: whatever keeps the forge from answering is `unreachable`."""
        try:
            project = await self.project(address)
        except Refusal as refusal:
            return ProjectIdentity("unreachable", refusal.message)
        if project.id != recorded_id:
            detail = f"{address.label} is now project {project.id}; it was {recorded_id}."
            return ProjectIdentity("changed", detail)
        moved = "" if _same_path(project, address) else f", now named {project.path}"
        return ProjectIdentity("same", f"{address.label} is still project {project.id}{moved}.")

    async def change(self, ref: ChangeRef) -> MergeRequest:
        """In any state, and following a rename."""
        forge, project = await self.forge(ref.project.host), await self.project(ref.project)
        try:
            change = await forge.change(project, ref.number)
        except Refusal as refusal:
            raise _about(ref.label, "change-not-found", refusal) from None
        if (change.project_id, change.number) != (project.id, ref.number):
            raise Refusal(
                "change-project-mismatch",
                f"Asked for {ref.label} (project {project.id}), the forge gave change "
                f"{change.number} of project {change.project_id}.",
                "Check the link, then try again.",
            )
        return change

    async def merged_change(self, ref: ChangeRef, recorded_id: int | None = None) -> MergeRequest:
        """The project must be the one that the link names or, given its id, the recorded one."""
        project = await self.project(ref.project)
        if recorded_id is None and not _same_path(project, ref.project):
            raise Refusal(
                "change-project-moved",
                f"{ref.project.label} now leads to {project.path}, which the link does not name.",
                "Update the remote or relatedProjects to the new name, and use that.",
            )
        if recorded_id is not None:
            await self._require_identity(ref.project, recorded_id)
        change = await self.change(ref)
        if change.state != "merged":
            state = "still open" if change.state == "open" else "closed without a merge"
            raise Refusal(
                "change-not-merged",
                f"{ref.label} is {state}, and only a merged change is evidence.",
                "Attach it once it is merged.",
            )
        if not change.landed_commit:
            forge = await self.forge(ref.project.host)
            raise forge.api.invalid(f"it names no commit for {ref.label}")
        return change

    async def diff(self, ref: ChangeRef, change: MergeRequest) -> ChangeDiff:
        bound = self._limits.forge_reply_bytes
        if local := await in_thread(diff_from_git, self._repository, change, bound):
            return local
        forge, project = await self.forge(ref.project.host), await self.project(ref.project)
        await self._require_identity(ref.project, change.project_id)
        return await forge.diff(project, change)

    async def _require_identity(self, address: ProjectAddress, recorded_id: int) -> None:
        identity = await self.check_identity(address, recorded_id)
        if identity.verdict != "same":
            raise Refusal(
                "change-identity-changed",
                identity.detail,
                "Remove the source. Attach it again if the new project is the one you mean.",
            )

    async def search(self, addresses: list[ProjectAddress], text: str) -> SearchResult:
        """A project that cannot be searched is a limitation, and holds up no other."""
        hits: dict[ProjectAddress, list[SearchHit]] = {address: [] for address in addresses}
        limitations = []

        async def search_one(address: ProjectAddress) -> None:
            try:
                forge, project = await self.forge(address.host), await self.project(address)
                titles, has_more = await forge.search(project, text)
            except Refusal as refusal:
                summary = f"{address.label} was not searched. {refusal.message}"
                limitations.append(Limitation(refusal.code, summary))
                return
            hits[address] = [SearchHit(ChangeRef(address, n), title) for n, title in titles.items()]
            if has_more:
                summary = f"More changes of {address.label} may match; use a narrower text."
                limitations.append(Limitation("search-truncated", summary))

        async with anyio.create_task_group() as group:
            for address in addresses:
                group.start_soon(search_one, address)
        found = tuple(hit for listed in hits.values() for hit in listed)
        return SearchResult(found, tuple(sorted(limitations, key=lambda entry: entry.summary)))


def _same_path(project: ProjectFacts, address: ProjectAddress) -> bool:
    return project.path.lower() == address.path.lower()


def _about(label: str, code: str, refusal: Refusal) -> Refusal:
    if refusal.code != NOT_FOUND:
        return refusal
    return Refusal(code, f"{label} was not found. {refusal.message}", refusal.next_action)
