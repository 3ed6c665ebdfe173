"""Finds the token for a host: a variable tied to it, else what glab or gh has stored for it.

Both programs hand back a token from the environment for any host that is named. Children get no
credential-named variable, so here they can answer only from their own stores.
"""

import json
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import anyio

from docsfab.runtime.forge.forges.hosts import (
    HOST_VARIABLES,
    TOKEN_VARIABLES,
    Login,
    variable_logins,
)
from docsfab.runtime.forge.forges.model import ForgeHost, ForgeKind
from docsfab.runtime.system.credentials.masking import guard
from docsfab.runtime.system.processes import children
from docsfab.runtime.system.processes.offload import in_thread
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.endpoints import authority, is_loopback
from docsfab.runtime.system.settings.user import Settings

_NO_CALLS_HOME = {
    "GLAB_CHECK_UPDATE": "false",
    "GLAB_SEND_TELEMETRY": "false",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_TELEMETRY": "false",
}


class Logins:
    def __init__(self, settings: Settings, *, enabled: bool) -> None:
        self._settings = settings
        self._enabled = enabled
        self._stored: dict[tuple[str, str], str] = {}
        # A refresh by glab voids the old token and rewrites its store, so calls never overlap.
        self._turns = {program: anyio.Lock() for program, _ in _PROGRAMS.values()}

    async def find(self, host: ForgeHost) -> Login | None:
        """The login's own host says which kind of forge it is for."""
        if not self._enabled or not _is_private_channel(host):
            return None
        for login in variable_logins(self._settings.layers):
            if login.host.name == host.name and host.kind in (None, login.host.kind):
                return _checked(login)
        for kind, (program, ask) in _PROGRAMS.items():
            if host.kind in (None, kind) and (token := await self._ask(program, ask, host)):
                return _checked(Login(ForgeHost(host.url, kind), program, token))
        return None

    async def require(self, host: ForgeHost) -> Login:
        if login := await self.find(host):
            return login
        message = f"There is no login for {host.name}."
        raise Refusal("forge-login-required", message, self.advice(host))

    def forget(self, host: ForgeHost) -> None:
        """After a rejection: the next command asks again, and so finds a renewed login."""
        for program in self._turns:
            self._stored.pop((program, authority(host.url)), None)

    def advice(self, host: ForgeHost) -> str:
        """How to log in to this host."""
        if not self._enabled:
            return "This session has no forge login, so it can read public projects only."
        if not _is_private_channel(host):
            return "No token is sent over plain HTTP to another machine; use an https remote."
        kinds = [host.kind] if host.kind else list(HOST_VARIABLES)
        ways = " or ".join(
            f"{TOKEN_VARIABLES[kind][0]} with {HOST_VARIABLES[kind]}" for kind in kinds
        )
        advice = f"Set {ways}={host.url}, both exported or both in secrets.env"
        if host.kind in _PROGRAMS:
            program = _PROGRAMS[host.kind][0]
            advice += f", or run `{program} auth login --hostname {authority(host.url)}`"
        return f"{advice}."

    async def _ask(self, program: str, ask: Callable[[str, float], str], host: ForgeHost) -> str:
        hostname, timeout = authority(host.url), self._settings.limits.forge_timeout_seconds
        async with self._turns[program]:
            if (program, hostname) not in self._stored:
                self._stored[program, hostname] = await in_thread(ask, hostname, timeout)
            return self._stored[program, hostname]


def _is_private_channel(host: ForgeHost) -> bool:
    return host.url.startswith("https://") or is_loopback(host.url)


def _checked(login: Login) -> Login:
    guard(login.token)
    if not re.fullmatch(r"[!-~]+", login.token):
        raise Refusal(
            "forge-token-invalid",
            f"The token from {login.origin} holds a space or a character that no token has.",
            "Copy the token again.",
        )
    return login


def _ask_gh(hostname: str, timeout: float) -> str:
    return _output(["gh", "auth", "token", "--hostname", hostname], {}, timeout)


def _ask_glab(hostname: str, timeout: float) -> str:
    def config(*words: str) -> str:
        return _output(["glab", "config", "get", *words], {}, timeout)

    token = config("token", "--host", hostname)
    # glab answers for every host with a token that was stored for none.
    if not token or token == config("token", "--host", "unknown.invalid"):
        return ""
    if config("is_oauth2", "--host", hostname) != "true":
        return token
    # That one may have expired. The helper renews it, and exits 0 even when it fails.
    guard(token)
    reply = _output(["glab", "auth", "credential-helper"], {"GITLAB_HOST": hostname}, timeout)
    with suppress(ValueError, KeyError, TypeError):
        renewed = json.loads(reply)
        if authority(renewed["instance_url"]) == hostname:
            return str(renewed["token"]["token"])
    return token


def _output(argv: list[str], env: dict[str, str], timeout: float) -> str:
    """Empty if the program is absent, fails or hangs: each means that it has no login to give."""
    try:
        # Inside a checkout, glab would choose its host from the remotes.
        done = children.run(argv, cwd=Path("/"), env=_NO_CALLS_HOME | env, timeout=timeout)
    except (Refusal, OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()


_PROGRAMS: dict[ForgeKind, tuple[str, Callable[[str, float], str]]] = {
    "github": ("gh", _ask_gh),
    "gitlab": ("glab", _ask_glab),
}
