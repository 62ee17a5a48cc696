"""Starting grok without the user's memory and instructions.

It always reads its home's AGENTS.md, so it gets a scratch home and the path of the tank's login.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import tomlkit

from clikae.model.setup import EphemeralLaunch
from clikae.model.tank import Tank
from clikae.system import config_edit, files
from clikae.text.message import Message

_KEPT = (
    "auth",
    "endpoints",
    "grok_com_config",
    "model",
    "models",
    "permission",
    "sandbox",
    "telemetry",
)
_BORROWED = {
    f"GROK_{vendor}_{part}_ENABLED": "false"
    for vendor in ("CLAUDE", "CURSOR")
    for part in ("AGENTS", "HOOKS", "MCPS", "RULES", "SKILLS")
}


def ephemeral_launch(tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
    config = config_edit.load(tank.path / "config.toml")
    kept = {key: config[key] for key in _KEPT if key in config}
    kept |= {
        "skills": {"ignore": [str(Path.home() / name) for name in (".agents", ".claude", ".grok")]}
    }
    files.write_text(
        scratch / "config.toml", tomlkit.dumps(kept | {"cli": {"use_leader": False}}), durable=False
    )
    for name in ("sandbox.toml", "trusted_folders.toml"):
        text = files.read_text(tank.path / name)
        if text:
            files.write_text(scratch / name, text, durable=False)
    variables = {
        "GROK_HOME": str(scratch),
        "GROK_AUTH_PATH": str(tank.path / "auth.json"),
        "GROK_MEMORY": "0",
    }
    description = Message("grok_ephemeral")
    return EphemeralLaunch(list(args), variables | _BORROWED, description)
