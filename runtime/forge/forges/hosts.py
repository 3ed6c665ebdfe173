"""Which forge an address belongs to, and which host each token variable is tied to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from docsfab.runtime.forge.forges.model import ForgeHost, ForgeKind
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.endpoints import authority, is_loopback
from docsfab.runtime.system.settings.layers import ENVIRONMENT, Layers, SettingValue

HOST_VARIABLES: dict[ForgeKind, str] = {
    "gitlab": "GITLAB_HOST",
    "github": "GH_HOST",
    "gitea": "GITEA_HOST",
}
TOKEN_VARIABLES: dict[ForgeKind, tuple[str, ...]] = {
    "gitlab": ("GITLAB_TOKEN",),
    "github": ("GH_TOKEN", "GITHUB_TOKEN"),
    "gitea": ("GITEA_TOKEN",),
}
_DEFAULT_HOSTS = {"gitlab": "https://gitlab.com", "github": "https://github.com"}
_PUBLIC_KINDS: dict[str, ForgeKind] = {
    "gitlab.com": "gitlab",
    "github.com": "github",
    "gitea.com": "gitea",
    "codeberg.org": "gitea",
}


@dataclass(frozen=True)
class Login:
    host: ForgeHost
    # The variable or program that supplied the token.
    origin: str
    token: str = field(repr=False)


def web_url(address: str) -> str:
    """A host or URL in one spelling, without credentials. Raises ValueError."""
    if "://" not in address:
        # A forge on this machine rarely has a certificate.
        address = f"{'http' if is_loopback(f'//{address}') else 'https'}://{address}"
    parts, hostname = urlsplit(address), authority(address)
    if not re.fullmatch(r"[\w.:\[\]-]+", hostname):
        raise ValueError(hostname)
    return f"{parts.scheme}://{hostname}{parts.path.rstrip('/')}"


def public_kind(url: str) -> ForgeKind | None:
    hostname = authority(url)
    return "github" if hostname.endswith(".ghe.com") else _PUBLIC_KINDS.get(hostname)


def named_hosts(layers: Layers) -> list[ForgeHost]:
    """The hosts that host variables and a CI runner name."""
    hosts = [
        _named_host(setting, kind)
        for kind, variable in HOST_VARIABLES.items()
        for setting in layers.all(variable)
    ]
    return [*hosts, *filter(None, [runner_host(layers)])]


def runner_host(layers: Layers) -> ForgeHost | None:
    if server := layers.get("CI_SERVER_URL"):
        return _named_host(server, "gitlab")
    if server := layers.get("GITHUB_SERVER_URL"):
        # Gitea's and Forgejo's runners set GitHub's variables too.
        is_gitea = layers.get("GITEA_ACTIONS", "FORGEJO_ACTIONS", "FORGEJO_SERVER_URL")
        return _named_host(server, "gitea" if is_gitea else "github")
    return None


def variable_logins(layers: Layers) -> Iterator[Login]:
    """Each token variable with the one host that it may go to, strongest first."""
    enterprise = layers.get("GH_ENTERPRISE_TOKEN")
    if enterprise:
        yield from _tied(enterprise, "github", layers, default=None)
    for kind, variables in TOKEN_VARIABLES.items():
        for token in layers.all(*variables):
            if kind == "github" and enterprise:
                # As in gh: beside an enterprise token, this one is the public host's.
                yield Login(ForgeHost(_DEFAULT_HOSTS[kind], kind), token.variable, token.value)
            else:
                yield from _tied(token, kind, layers, _default_host(token, kind, layers))


def _default_host(token: SettingValue, kind: ForgeKind, layers: Layers) -> ForgeHost | None:
    runner = runner_host(layers) if token.origin == ENVIRONMENT else None
    is_actions_token = token.variable == "GITHUB_TOKEN"
    if runner and (runner.kind == kind or (runner.kind == "gitea" and is_actions_token)):
        return runner
    return ForgeHost(_DEFAULT_HOSTS[kind], kind) if kind in _DEFAULT_HOSTS else None


def _tied(
    token: SettingValue, kind: ForgeKind, layers: Layers, default: ForgeHost | None
) -> Iterator[Login]:
    variable = HOST_VARIABLES[kind]
    # An exported host never redirects a stored token.
    named = (layers if token.origin == ENVIRONMENT else layers.stored()).get(variable)
    if named:
        yield Login(_named_host(named, kind), token.variable, token.value)
    elif default and all(_named_host(other, kind) == default for other in layers.all(variable)):
        yield Login(default, token.variable, token.value)


def _named_host(setting: SettingValue, kind: ForgeKind) -> ForgeHost:
    try:
        return ForgeHost(web_url(setting.value), kind)
    except ValueError:
        # The value is not quoted: a URL may hold a password.
        raise Refusal(
            "config-invalid",
            f"{setting.variable} (from {setting.origin}) is not a host name or an http(s) URL.",
            f"Correct or remove {setting.variable} there.",
        ) from None


def host_holding(url: str, hosts: Sequence[ForgeHost]) -> ForgeHost | None:
    """The host under whose address this URL lies, whatever the scheme."""
    place = url.partition("://")[2].lower()
    holding = (host for host in hosts if place.startswith(f"{host.name.lower()}/"))
    return max(holding, key=lambda host: len(host.name), default=None)
