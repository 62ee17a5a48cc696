"""opencode's settings: the user's own, which all tanks share, and those that clikae adds."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from clikae.adapters import trust
from clikae.adapters.opencode import layout, login
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.tank import Tank
from clikae.system import config_edit, files, log, platforms
from clikae.text.errors import UnreadableError

CONTENT = "OPENCODE_CONFIG_CONTENT"  # settings as JSON, which go over all the others
READING_PERMISSIONS = {
    "*": "deny",
    **dict.fromkeys(("external_directory", "glob", "grep", "list", "todowrite"), "allow"),
    # opencode's own rules ask before these are read, and nobody is there to say yes.
    "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
}


def users_own(*folders: Path) -> Iterator[Record]:
    """The user's files of settings, and then those in these folders. Later ones count for more."""
    for folder in (platforms.config_home() / "opencode", *folders):
        for name in ("opencode.json", "opencode.jsonc"):
            with log.ignoring(UnreadableError):  # opencode itself reports it
                yield config_edit.load(folder / name, allows_comments=True)


def as_variable(tank: Tank, settings: Record, *, is_sent_by_clikae: bool) -> dict[str, str]:
    """The variable that gives opencode these settings, and the tank's instructions.

    opencode falls back on a free public model when it has no other. For work that clikae sends,
    those models are taken away.
    """
    settings = dict(settings)
    instructions = tank.path / layout.INSTRUCTIONS
    if files.exists(instructions):
        settings["instructions"] = [*settings.get("instructions", []), str(instructions)]
    if is_sent_by_clikae and not _has_own_key(tank):
        no_models = {layout.FREE_PROVIDER: {"whitelist": ["none"]}}
        settings["provider"] = record_at(settings, "provider") | no_models
    return {CONTENT: json.dumps(settings)} if settings else {}


def permission_for(folders: Sequence[Path]) -> Record:
    """The permission to work in these folders, unless it would replace the user's own."""
    if any(text_at(settings, "permission", "external_directory") for settings in users_own()):
        return {}
    return {"external_directory": {f"{folder}/*": "allow" for folder in folders}}


def for_own_agent(agent: str, permission: Record) -> Record:
    """The settings for an agent that has only these permissions, and starts no other program."""
    own = {agent: {"mode": "primary", "permission": permission}}
    return {"agent": own, "default_agent": agent, "formatter": False, "lsp": False}


def without_servers(tank: Tank) -> Record:
    """The settings that turn off every MCP server of the user's and the tank's."""
    names = (name for settings in users_own(tank.path) for name in record_at(settings, "mcp"))
    return {"mcp": {name: {"enabled": False} for name in names}}


def enforcing(tank: Tank, cwd: Path, settings: Record) -> dict[str, str]:
    """Like `as_variable`, for settings that restrict the model.

    A project's own settings could undo them, or name a program to run, so those are left out. Its
    rules for the model go with them, and are named here again.
    """
    instructions = [*map(str, _project_rules(cwd)), *settings.get("instructions", [])]
    variables = as_variable(tank, settings | {"instructions": instructions}, is_sent_by_clikae=True)
    return variables | {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}


def _project_rules(cwd: Path) -> list[Path]:
    folders = [Path(folder) for folder in trust.covering(str(cwd))]
    if not (folders[-1] / ".git").exists():
        folders = [cwd]
    for name in ("AGENTS.md", "CLAUDE.md"):
        found = [folder / name for folder in folders if (folder / name).is_file()]
        if found:
            return found
    return []


def _has_own_key(tank: Tank) -> bool:
    with log.ignoring(UnreadableError):  # opencode then has no login either
        return layout.FREE_PROVIDER in login.logins(tank)
    return False
