"""The model settings in effect, and the key that may go with them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.endpoints import authority, is_safe_transport
from docsfab.runtime.system.settings.layers import ENVIRONMENT, Layers, SettingValue

RESPONSES = "openai-responses"
CHAT_COMPLETIONS = "openai-chat-completions"
MESSAGES = "anthropic-messages"
API_FORMATS = (RESPONSES, CHAT_COMPLETIONS, MESSAGES)
MODEL_REQUIRED = "model-required"


class Provider(NamedTuple):
    api_format: str
    key_variable: str
    base_url: str = ""


PROVIDERS = {
    "openai": Provider(RESPONSES, "OPENAI_API_KEY", "https://api.openai.com/v1"),
    "openai-compatible": Provider(CHAT_COMPLETIONS, "COMPATIBLE_API_KEY"),
    "anthropic": Provider(MESSAGES, "ANTHROPIC_API_KEY", "https://api.anthropic.com"),
    "anthropic-compatible": Provider(MESSAGES, "COMPATIBLE_ANTHROPIC_API_KEY"),
}
KEY_VARIABLES = ("MODEL_API_KEY", *(provider.key_variable for provider in PROVIDERS.values()))


@dataclass(frozen=True)
class ModelSettings:
    provider: str
    model_id: str
    base_url: str
    api_format: str
    context_window: int = 128_000
    max_output_tokens: int | None = None
    key: SettingValue | None = field(default=None, repr=False)
    # Why a stored key is not being sent, if one is not.
    withheld_key: str = ""

    @property
    def reply_tokens(self) -> int:
        """The share of the window that is kept free for the reply."""
        return self.max_output_tokens or min(8_192, self.context_window // 4)


def resolve_model(layers: Layers) -> ModelSettings:
    """Refuses with `model-required` when settings are missing, `config-invalid` when wrong."""
    name = _choice(layers.get("MODEL_PROVIDER"), PROVIDERS)
    api_format = _choice(layers.get("MODEL_API_FORMAT"), API_FORMATS)
    if not (model_id := layers.value("MODEL_ID")):
        raise _incomplete("No model is configured.")
    provider = PROVIDERS[name := name or "openai-compatible"]
    endpoint = layers.get("MODEL_BASE_URL")
    if not (base_url := checked_endpoint(endpoint, layers) if endpoint else provider.base_url):
        raise _incomplete(f"The model {model_id} has no endpoint.")
    key, withheld_key = _key(layers, provider, authority(base_url))
    if not key and base_url == provider.base_url:
        raise _incomplete(withheld_key or f"{provider.key_variable} is not set.")
    window = _tokens(layers.get("MODEL_CONTEXT_WINDOW"), 1_024, 10**8)
    window = window or ModelSettings.context_window
    return ModelSettings(
        provider=name,
        model_id=model_id,
        base_url=base_url,
        api_format=api_format or provider.api_format,
        context_window=window,
        max_output_tokens=_tokens(layers.get("MODEL_MAX_OUTPUT_TOKENS"), 1, window - 1),
        key=key,
        withheld_key=withheld_key,
    )


def checked_endpoint(endpoint: SettingValue, layers: Layers) -> str:
    try:
        host = authority(endpoint.value)
    except ValueError:
        raise endpoint.invalid("a whole address that starts with https:// or http://") from None
    if "@" in urlsplit(endpoint.value).netloc:
        raise Refusal(
            "config-invalid",
            f"{endpoint.variable} (from {endpoint.origin}) holds a user name or password.",
            "Take it out of the address, and give the key as MODEL_API_KEY.",
        )
    if not is_safe_transport(endpoint.value, layers):
        raise Refusal(
            "model-endpoint-insecure",
            f"Plain HTTP to {host} would expose your key and your repository's text.",
            f"Use https://, or set DOCSFAB_TRUSTED_HTTP_HOSTS={host} if you trust that network.",
        )
    return endpoint.value.rstrip("/")


def stored_host(key: SettingValue, layers: Layers) -> str:
    """The host that a stored key was stored for; empty if the stored settings name none."""
    stored = layers.stored()
    if recorded := stored.value(f"{key.variable}_HOST"):
        return recorded.lower()
    stored_provider = PROVIDERS.get(stored.value("MODEL_PROVIDER").lower())
    owner = next((p for p in PROVIDERS.values() if p.key_variable == key.variable), stored_provider)
    url = stored.value("MODEL_BASE_URL")
    if owner and owner.base_url and (owner != stored_provider or not url):
        url = owner.base_url
    try:
        return authority(url)
    except ValueError:
        return url


def _key(layers: Layers, provider: Provider, host: str) -> tuple[SettingValue | None, str]:
    withheld = ""
    for key in layers.all("MODEL_API_KEY", provider.key_variable):
        home = "" if key.origin == ENVIRONMENT else stored_host(key, layers)
        if home in ("", host):
            return checked_key(key), ""
        withheld = f"The stored {key.variable} is for {home}, so it is not sent to {host}."
    return None, withheld


def checked_key(key: SettingValue) -> SettingValue:
    if not (key.value.isascii() and key.value.isprintable()) or " " in key.value:
        raise Refusal(
            "config-invalid",
            f"{key.variable} (from {key.origin}) holds a space or a character that no key has.",
            "Copy the key again.",
        )
    return key


def _choice(setting: SettingValue | None, choices: Collection[str]) -> str:
    if setting and setting.value.lower() not in choices:
        raise setting.invalid("one of " + ", ".join(choices))
    return setting.value.lower() if setting else ""


def _tokens(setting: SettingValue | None, low: int, high: int) -> int | None:
    return int(setting.number(low, high, whole=True)) if setting else None


def _incomplete(cause: str) -> Refusal:
    return Refusal(
        MODEL_REQUIRED, cause, "Run `docsfab setup`, or set MODEL_ID and MODEL_BASE_URL."
    )
