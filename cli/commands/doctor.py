"""`docsfab doctor`."""

import argparse
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from docsfab.cli.arguments import add_checkout_options, add_output_options, repository_of
from docsfab.cli.output import Exit, progress, show, show_json
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.state.sessions.listing import storage_summary
from docsfab.runtime.system.processes import children
from docsfab.runtime.system.refusal import Refusal, as_refusal
from docsfab.runtime.system.settings.model import MODEL_REQUIRED
from docsfab.runtime.system.settings.user import Settings
from docsfab.runtime.system.text.amounts import counted
from docsfab.runtime.system.text.styles import Style

_CheckStatus = Literal["ok", "warning", "failed"]

_OLDEST_GIT = (2, 30)
_STYLES: dict[_CheckStatus, Style] = {"ok": "good", "warning": "warning", "failed": "error"}
# Much of docsfab works without these.
_ONLY_WARNINGS = (MODEL_REQUIRED, "not-a-repository")


@dataclass(frozen=True)
class _Check:
    name: str
    status: _CheckStatus
    detail: str
    code: str | None = None
    next_action: str | None = None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--live", action="store_true", help="also make one real call to the model")
    add_checkout_options(parser)
    add_output_options(parser)


def run(arguments: argparse.Namespace) -> Exit:
    settings = Settings.load()
    probes: dict[str, Callable[[], str]] = {
        "git": _git,
        "repository": partial(_repository, arguments),
        "permissions": partial(_permissions, settings),
        "model": partial(_model, settings),
        "forge": partial(_forge, arguments, settings),
        "sessions": partial(storage_summary, settings.root.sessions),
    }
    if arguments.live:
        probes["live call"] = partial(_live_call, settings)
    with progress("Checking", quiet=arguments.quiet):
        checks = [_check(name, probe) for name, probe in probes.items()]
    # Outside a checkout, the repository's row has said why no forge is known.
    checks = [one for one in checks if (one.name, one.code) != ("forge", "not-a-repository")]
    failed = any(check.status == "failed" for check in checks)
    if arguments.json:
        rows = [
            {"name": c.name, "status": c.status, "detail": c.detail, "code": c.code}
            | {"nextAction": c.next_action}
            for c in checks
        ]
        show_json("docsfab-doctor-report", {"ok": not failed, "checks": rows})
    else:
        for check in checks:
            status = (_STYLES[check.status], f"{check.status:<8}")
            code = f" [{check.code}]" if check.code else ""
            show(status, ("bold", f"{check.name:<12}"), check.detail, ("dim", code))
            if check.next_action:
                show(" " * 20, ("dim", "Next: "), check.next_action)
    return Exit.FAILED if failed else Exit.DONE


def _check(name: str, probe: Callable[[], str]) -> _Check:
    try:
        return _Check(name, "ok", probe())
    except (Refusal, OSError) as error:
        refusal = as_refusal(error)
        is_warning = refusal.code in _ONLY_WARNINGS and name != "live call"
        status: _CheckStatus = "warning" if is_warning else "failed"
        return _Check(name, status, refusal.message, refusal.code, refusal.next_action)


def _git() -> str:
    version = children.run(["git", "--version"]).stdout.decode().strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        oldest = ".".join(map(str, _OLDEST_GIT))
        raise Refusal("git-too-old", f"This is {version}.", f"Install git {oldest} or later.")
    return version


def _repository(arguments: argparse.Namespace) -> str:
    repository = repository_of(arguments)
    scope = PageScope.of(repository.root, arguments.docs_dir)
    pages = sum(map(scope.is_page, repository.working_paths()))
    branch = repository.current_branch() or "a detached HEAD"
    return f"{repository.root}, on {branch}, with {counted(pages, 'page')}"


def _permissions(settings: Settings) -> str:
    root = settings.root
    for path in (root.secrets_file, root.env_file, root.state):
        if path.exists() and (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            raise Refusal(
                "state-not-private",
                f"Others can access {path} (mode {mode:o}).",
                f"Run `chmod go-rwx {path}`.",
            )
    return f"keys and state in {root.path} are private"


def _model(settings: Settings) -> str:
    model = settings.model()
    key = f"key {model.key.variable} from {model.key.origin}" if model.key else "no key"
    return f"{model.model_id} at {model.base_url} ({model.api_format}, {key}) {model.withheld_key}"


def _forge(arguments: argparse.Namespace, settings: Settings) -> str:
    import anyio

    from docsfab.runtime.forge.forges.access import Forges
    from docsfab.runtime.forge.forges.health import describe_forge

    return anyio.run(describe_forge, Forges(repository_of(arguments), settings))


def _live_call(settings: Settings) -> str:
    import time
    from contextlib import aclosing

    import anyio

    from docsfab.runtime.agent.model.metering import MeteredModel
    from docsfab.runtime.state.sessions.messages import Prompt, UserMessage

    async def call() -> str:
        async with aclosing(MeteredModel(settings)) as model:
            started = time.monotonic()
            prompt = Prompt(
                "Answer in one word.", [UserMessage("Say ready.")], max_output_tokens=64
            )
            tokens = counted((await model.reply(prompt)).usage.tokens, "token")
            return f"the model answered in {time.monotonic() - started:.1f} s, using {tokens}"

    return anyio.run(call)
