"""Keeping the registry logins of docker and helm tanks apart.

Given a config with no logins in it, both pick the system's credential helper, which files a login under the
registry's name alone. Every tank would then have the last login made. One placeholder entry stops that.
"""

from __future__ import annotations

import json
from pathlib import Path

from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.system import files
from clikae.text.errors import ClikaeError

_CONFIG_FILES = {"docker": "config.json", "helm": "registry/config.json"}
_PLACEHOLDER = "clikae.invalid"


def first_files(tank: Tank) -> dict[Path, str]:
    """The files that a new tank starts with, and their text."""
    if tank.engine not in _CONFIG_FILES:
        return {}
    config: Record = {"auths": {_PLACEHOLDER: {}}}
    if tank.engine == "docker":
        config |= _daemon_and_plugins()
    return {tank.path / _CONFIG_FILES[tank.engine]: json.dumps(config, indent=2) + "\n"}


def _daemon_and_plugins() -> Record:
    """The user's own docker settings that say where the daemon and the plugins are. They hold no login."""
    home = Path.home() / ".docker"
    own = files.read_json_or_empty(home / "config.json")  # docker itself reports one that it cannot read
    wanted = ["cliPluginsExtraDirs", "currentContext"] if (home / "contexts").is_dir() else ["cliPluginsExtraDirs"]
    return {key: own[key] for key in wanted if key in own}


def shared_logins(tank: Tank) -> ClikaeError | None:
    """What to tell the user, if this tank's logins would go to a credential helper."""
    if tank.engine not in _CONFIG_FILES or tank.is_default:
        return None
    path = tank.path / _CONFIG_FILES[tank.engine]
    config = files.read_json(path)
    if not config.get("credsStore") and (config.get("auths") or config.get("credHelpers")):
        return None
    return ClikaeError(
        "a credential helper would share its logins with your other tanks",
        f'In {path}, remove "credsStore" and add "{_PLACEHOLDER}": {{}} to "auths". Then sign in again.',
    )
