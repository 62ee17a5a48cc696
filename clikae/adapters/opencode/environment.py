"""The variables of an opencode launch, besides the one that names its tank."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from clikae.adapters.opencode import config, layout
from clikae.model.json_access import record_at
from clikae.model.tank import Tank
from clikae.system import platforms
from clikae.system.jsonl import parse
from clikae.system.programs import find_program

_WRAPPERS = Path(__file__).with_name("shells")


def for_launch(
    tank: Tank, inherited: Mapping[str, str], memory: Path | None, *, is_sent_by_clikae: bool
) -> dict[str, str]:
    variables = _wrapped_shell(inherited)
    if (tank.path / layout.CONFIG).exists() and not inherited.get("OPENCODE_CONFIG"):
        variables["OPENCODE_CONFIG"] = str(tank.path / layout.CONFIG)
    settings = parse(inherited.get(config.CONTENT, "").encode(errors="replace") or b"{}")
    if settings is None and not is_sent_by_clikae:  # the user's own has comments, so it stays
        return variables
    settings = settings or {}
    if memory:
        settings["permission"] = config.permission_for([memory]) | record_at(settings, "permission")
    return variables | config.as_variable(tank, settings, is_sent_by_clikae=is_sent_by_clikae)


def _wrapped_shell(inherited: Mapping[str, str]) -> dict[str, str]:
    """Have opencode run its commands through a script that puts the user's variables back.

    opencode goes by a shell's name, so there is a script for each. It runs no commands in fish or
    nu, and takes the system's usual shell instead.
    """
    shell: str | None = inherited.get("SHELL", "")
    name = os.path.basename(shell or "")
    if name not in ("bash", "zsh"):
        name = "zsh" if platforms.is_macos() else "bash"
        shell = find_program(name, inherited.get("PATH"))
    return {"SHELL": str(_WRAPPERS / name), "CLIKAE_SHELL": shell} if shell else {}
