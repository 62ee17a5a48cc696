"""Where opencode keeps the parts of a set-up.

Its own settings, skills and commands are in one folder for all tanks. What is for one tank alone
goes in files that a launch names to it.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from clikae.adapters import servers
from clikae.adapters.abilities.setup import SetupFiles
from clikae.adapters.opencode import config, layout
from clikae.model.json_access import Record, record_at
from clikae.model.setup import InexpressibleError, Server, Shareable, Table
from clikae.model.tank import Tank
from clikae.text.message import Message


class OpencodeSetup(SetupFiles):
    """Where opencode keeps the parts of a tank's set-up."""

    def shareables(self) -> dict[str, Shareable]:
        return {"instructions": Shareable(text=layout.INSTRUCTIONS)}

    def memory_note(self, tank: Tank) -> Path | None:
        return tank.path / layout.INSTRUCTIONS

    def server_table(self, tank: Tank) -> Table:
        return Table(tank.path / layout.CONFIG, "mcp", allows_comments=True)

    def local_servers(self, tank: Tank, cwd: str) -> Record:
        found: Record = {}
        for settings in config.users_own(Path(cwd)):
            found |= record_at(settings, "mcp")
        return found

    def read_server(self, definition: Record) -> Server:
        common = _respelt(definition, r"\{env:(\w+)\}", r"${\1}")
        words = common.pop("command", None)
        if words and isinstance(words, list):
            common |= {"command": words[0], "args": words[1:]}
        common["env"] = common.pop("environment", {})
        return servers.read(common, "url", "headers")

    def write_server(self, server: Server) -> Record:
        if server.cwd:
            raise InexpressibleError(Message("server_directory"))
        own: Record = {"type": "remote", "url": server.target, "headers": server.headers}
        if server.transport == "stdio":
            command = [server.target, *server.args]
            own = {"type": "local", "command": command, "environment": server.env}
        given = {key: value for key, value in own.items() if value}
        definition: Record = _respelt(given, r"\$\{(\w+)\}", r"{env:\1}")
        if "${" in str(definition):  # such as one with a default
            raise InexpressibleError(Message("server_variable"))
        return definition


def _respelt(value: Any, variable: str, spelling: str) -> Any:
    """A copy in which each text names its variables in another way."""
    if isinstance(value, dict):
        return {key: _respelt(item, variable, spelling) for key, item in value.items()}
    if isinstance(value, list):
        return [_respelt(item, variable, spelling) for item in value]
    return re.sub(variable, spelling, value) if isinstance(value, str) else value
