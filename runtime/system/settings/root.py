"""The folder that holds a user's settings and stored state."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class Root(NamedTuple):
    path: Path

    @classmethod
    def locate(cls, environment: Mapping[str, str]) -> "Root":
        if chosen := environment.get("DOCSFAB_CONFIG_ROOT", "").strip():
            return cls(Path(os.path.abspath(os.path.expanduser(chosen))))
        xdg = environment.get("XDG_CONFIG_HOME", "")
        if os.path.isabs(xdg) and os.path.normpath(xdg) == xdg.removesuffix("/"):
            return cls(Path(xdg, "docsfab"))
        return cls(Path(environment.get("HOME") or Path.home(), ".config", "docsfab"))

    @property
    def secrets_file(self) -> Path:
        return self.path / "secrets.env"

    @property
    def env_file(self) -> Path:
        return self.path / ".env"

    @property
    def config_file(self) -> Path:
        return self.path / "config.toml"

    @property
    def state(self) -> Path:
        return self.path / ".docsfab"

    @property
    def sessions(self) -> Path:
        return self.state / "live-agent" / "sessions"

    @property
    def runs(self) -> Path:
        return self.state / "runs"
