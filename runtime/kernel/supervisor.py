"""Runs actors in one task group, restarts them within a bound and stops them in order."""

import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import anyio
from anyio.abc import TaskGroup

from docsfab.runtime.kernel.mailbox import Mailbox, current_actor

M = TypeVar("M")

_ranks = itertools.count()


class Policy(NamedTuple):
    """How often an actor may be restarted, and whether its end is the end of all."""

    restarts: int = 0
    within_seconds: float = 60
    vital: bool = False


RESTART = Policy(restarts=5)
VITAL = Policy(vital=True)


@dataclass
class _Child:
    mailbox: Mailbox[Any]
    # Shielded, so that a cancellation from outside becomes an ordered shutdown.
    scope: anyio.CancelScope = field(default_factory=lambda: anyio.CancelScope(shield=True))
    stopped: anyio.Event = field(default_factory=anyio.Event)


class Supervisor:
    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._children: list[_Child] = []
        self._body = anyio.CancelScope()
        self._failure: Exception | None = None

    def spawn(
        self,
        name: str,
        behaviour: Callable[[Mailbox[M]], Awaitable[None]],
        policy: Policy,
        capacity: int = 64,
    ) -> Mailbox[M]:
        """Starts an actor. It may send only to actors that were started before it."""
        mailbox: Mailbox[M] = Mailbox(name, next(_ranks), capacity)
        self._children.append(child := _Child(mailbox))
        self._tasks.start_soon(self._keep, child, behaviour, policy, name=name)
        return mailbox

    async def _keep(
        self, child: _Child, behaviour: Callable[[Mailbox[Any]], Awaitable[None]], policy: Policy
    ) -> None:
        current_actor.set(child.mailbox)
        failure = None
        try:
            with child.scope:
                failure = await _run_with_restarts(child.mailbox, behaviour, policy)
        finally:
            child.mailbox.fail_all(failure)
            child.stopped.set()
            if policy.vital:
                self._failure = self._failure or failure
                self._body.cancel()

    async def _stop(self, grace: float) -> None:
        """Last started, first stopped: each actor drains while those it sends to still run."""
        for child in reversed(self._children):
            child.mailbox.close()
            child.scope.deadline = anyio.current_time() + grace
            await child.stopped.wait()


async def _run_with_restarts(
    mailbox: Mailbox[M], behaviour: Callable[[Mailbox[M]], Awaitable[None]], policy: Policy
) -> Exception | None:
    crashes: list[float] = []
    while True:
        try:
            await behaviour(mailbox)
            return None
        except Exception as error:
            now = anyio.current_time()
            crashes = [*(when for when in crashes if now - when < policy.within_seconds), now]
            if len(crashes) > policy.restarts:
                return error
            mailbox.fail_taken(error)


@asynccontextmanager
async def supervise(grace: float = 5) -> AsyncIterator[Supervisor]:
    """The block ends early when a vital actor does, with that actor's error if it had one."""
    async with anyio.create_task_group() as tasks:
        supervisor = Supervisor(tasks)
        try:
            with supervisor._body:
                yield supervisor
        except Exception as error:
            # Raised below, where the task group cannot wrap it in a group.
            supervisor._failure = supervisor._failure or error
        finally:
            with anyio.CancelScope(shield=True):
                await supervisor._stop(grace)
    if supervisor._failure:
        raise supervisor._failure
