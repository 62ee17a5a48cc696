"""Where agy keeps the parts of a set-up, as far as that is known."""

from __future__ import annotations

from pathlib import Path

from clikae.adapters import servers
from clikae.model.json_access import Record
from clikae.model.setup import Document, Server, Shareable, Table
from clikae.model.tank import Tank

_ITS_OWN = ("trustedWorkspaces", "modelProvider")


def shareables() -> dict[str, Shareable]:
    return {
        "instructions": Shareable(text="GEMINI.md"),
        "plugins": Shareable(folders=("config/plugins",)),
        "settings": Shareable(documents=(Document("antigravity-cli/settings.json", never=_ITS_OWN),)),
    }


def memory_note(tank: Tank) -> Path | None:
    return tank.path / "GEMINI.md"


def memory_folders(tank: Tank, cwd: str | None) -> list[Path]:
    return []  # its own is opaque


def server_table(tank: Tank) -> Table:
    return Table(tank.path / "config/mcp_config.json", "mcpServers", allows_comments=True)


def local_servers(tank: Tank, cwd: str) -> Record:
    return {}


def read_server(definition: Record) -> Server:
    return servers.read(definition, "serverUrl", "headers")


def write_server(server: Server) -> Record:
    servers.refuse_variables(server)
    return servers.write(server, "serverUrl", "headers")
