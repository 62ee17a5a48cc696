"""Keeping the registry logins of docker and helm tanks apart.

Given a config with no logins in it, both pick the system's credential helper, which files a login
under the registry's name alone. Every tank would then have the last login made. One placeholder
entry stops that.
"""

from __future__ import annotations

import json
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError

_PLACEHOLDER = "clikae.invalid"


class Docker(Engine):
    """docker, whose tanks start with a config that keeps their logins in a file."""

    def first_files(self, tank: Tank) -> dict[Path, str]:
        return {tank.path / "config.json": _first_config(_daemon_and_plugins())}

    def why_logins_are_shared(self, tank: Tank) -> ClikaeError | None:
        return _check_config(tank, tank.path / "config.json")


class Helm(Engine):
    """helm, which keeps its registry logins as docker does."""

    def first_files(self, tank: Tank) -> dict[Path, str]:
        return {tank.path / "registry/config.json": _first_config({})}

    def why_logins_are_shared(self, tank: Tank) -> ClikaeError | None:
        return _check_config(tank, tank.path / "registry/config.json")


def _first_config(settings: Record) -> str:
    return json.dumps({"auths": {_PLACEHOLDER: {}}, **settings}, indent=2) + "\n"


def _daemon_and_plugins() -> Record:
    """The user's own docker settings that say where the daemon and the plugins are.

    They hold no login.
    """
    home = Path.home() / ".docker"
    # Docker itself reports one that it cannot read.
    own = files.read_json_or_empty(home / "config.json")
    wanted = (
        ["cliPluginsExtraDirs", "currentContext"]
        if (home / "contexts").is_dir()
        else ["cliPluginsExtraDirs"]
    )
    return {key: own[key] for key in wanted if key in own}


def _check_config(tank: Tank, path: Path) -> ClikaeError | None:
    if tank.is_default:
        return None
    config = files.read_json(path)
    if not config.get("credsStore") and (config.get("auths") or config.get("credHelpers")):
        return None
    return CodedError("credential_helper", path=path, placeholder=_PLACEHOLDER)
