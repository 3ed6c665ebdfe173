"""Raw settings from the environment and the root's three files, strongest first."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docsfab.runtime.system.files.saved_text import read_saved_text
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.error_lines import line_of, quote_line, without_secrets
from docsfab.runtime.system.settings.limits import LIMITS
from docsfab.runtime.system.settings.root import Root

ENVIRONMENT = "environment"
CONFIG_VERSION = 1
MODEL_KEYS = {
    "id": "MODEL_ID",
    "provider": "MODEL_PROVIDER",
    "baseUrl": "MODEL_BASE_URL",
    "apiFormat": "MODEL_API_FORMAT",
    "contextWindow": "MODEL_CONTEXT_WINDOW",
    "maxOutputTokens": "MODEL_MAX_OUTPUT_TOKENS",
}
_CONFIG_KEYS = {
    "trustedHttpHosts": "DOCSFAB_TRUSTED_HTTP_HOSTS",
    **{f"model.{key}": variable for key, variable in MODEL_KEYS.items()},
    **{limit.name: limit.variable for limit in LIMITS.values()},
}


@dataclass
class _File:
    text: str = field(repr=False)
    values: dict[str, str] = field(default_factory=dict, repr=False)
    lines: dict[str, int] = field(default_factory=dict)

    def add(self, variable: str, value: str, line: int) -> None:
        self.values[variable], self.lines[variable] = value, line


@dataclass(frozen=True)
class SettingValue:
    variable: str
    value: str
    origin: str
    file: _File | None = field(default=None, repr=False, compare=False)

    def invalid(self, expected: str) -> Refusal:
        place = self.origin
        if self.file:
            place += f", {quote_line(self.file.text, self.file.lines[self.variable])}"
        value = without_secrets(self.value)
        return Refusal(
            "config-invalid",
            f"{self.variable} (from {place}) is {value!r}; it must be {expected}.",
            f"Correct or remove {self.variable} there.",
        )

    def number(self, low: float, high: float, *, whole: bool) -> float:
        kind = "a whole number" if whole else "a number"
        try:
            number = int(self.value) if whole else float(self.value)
            if low <= number <= high:
                return number
        except ValueError:
            pass
        raise self.invalid(f"{kind} from {low:,} to {high:,}")


@dataclass(frozen=True)
class Layers:
    by_origin: Mapping[str, Mapping[str, str]]
    files: Mapping[str, _File] = field(default_factory=dict)

    @classmethod
    def read(cls, root: Root, environment: Mapping[str, str]) -> "Layers":
        files = {
            root.secrets_file.name: _read_env_file(root.secrets_file),
            root.env_file.name: _read_env_file(root.env_file),
            root.config_file.name: _read_config_file(root.config_file),
        }
        stored = {name: file.values for name, file in files.items()}
        return cls({ENVIRONMENT: dict(environment), **stored}, files)

    def all(self, *variables: str) -> Iterator[SettingValue]:
        """Every value of these variables, strongest first. An empty value counts as unset."""
        for origin, values in self.by_origin.items():
            for variable in variables:
                if value := values.get(variable, "").strip():
                    yield SettingValue(variable, value, origin, self.files.get(origin))

    def get(self, *variables: str) -> SettingValue | None:
        return next(self.all(*variables), None)

    def value(self, variable: str) -> str:
        return setting.value if (setting := self.get(variable)) else ""

    def stored(self) -> "Layers":
        stored = {key: values for key, values in self.by_origin.items() if key != ENVIRONMENT}
        return Layers(stored, self.files)


def _read_env_file(path: Path) -> _File:
    file = _File(read_saved_text(path, "config-invalid") or "")
    if not file.text:
        return file
    from dotenv.parser import parse_stream

    for binding in parse_stream(io.StringIO(file.text)):
        source = binding.original.string
        line = binding.original.line + source[: -len(source.lstrip())].count("\n")
        if binding.error or (binding.key and binding.value is None):
            quoted = quote_line(file.text, line, may_hold_any_secret=True)
            raise Refusal(
                "config-invalid",
                f"{quoted[0].upper()}{quoted[1:]} of {path} is not of the form NAME=value.",
                "Correct that line, or start it with # to make it a comment.",
            )
        if binding.key and binding.value:
            file.add(binding.key.upper(), binding.value, line)
    return file


def _read_config_file(path: Path) -> _File:
    file = _File(read_saved_text(path, "config-invalid") or "")
    if not file.text:
        return file
    import tomllib

    def invalid(fault: str, line: int, next_action: str) -> Refusal:
        message = f"{path} {fault} at {quote_line(file.text, line)}."
        return Refusal("config-invalid", message, next_action)

    try:
        entries = dict(_flatten(tomllib.loads(file.text)))
    except RecursionError:
        raise Refusal("config-invalid", f"{path} is nested too deeply.", "Correct it.") from None
    except tomllib.TOMLDecodeError as error:
        # Before Python 3.14 the place is only in the message.
        reason, _, place = str(error).rpartition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(file.text)
        raise invalid(f"is not TOML ({reason})", line, "Correct it.") from None
    except ValueError:
        message = f"{path} holds a number that is too long."
        raise Refusal("config-invalid", message, "Correct it.") from None
    known = {fold_key(key): variable for key, variable in _CONFIG_KEYS.items()}
    for key, value in entries.items():
        line = line_of(file.text, key.split("."))
        if variable := known.get(fold_key(key)):
            file.add(variable, value, line)
        elif fold_key(key) != "version":
            advice = "Correct or remove it. Keys belong in secrets.env."
            raise invalid(f"has an unknown setting, {without_secrets(key)},", line, advice)
        elif value != str(CONFIG_VERSION):
            fault = f"has a format version other than {CONFIG_VERSION}"
            raise invalid(fault, line, "Upgrade docsfab, or correct the version.")
    return file


def fold_key(key: str) -> str:
    """`base_url`, `base-url` and `baseUrl` are one key."""
    return key.strip().lower().replace("_", "").replace("-", "")


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, ",".join(map(str, value)) if isinstance(value, list) else str(value)
