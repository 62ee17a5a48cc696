"""Where kimi keeps the parts of a set-up."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from clikae.adapters import servers
from clikae.adapters.abilities.setup import SetupFiles
from clikae.model.json_access import Record
from clikae.model.setup import Server, Shareable, Table
from clikae.model.tank import Tank


class KimiSetup(SetupFiles):
    """Where kimi keeps the parts of its set-up.

    Its settings are not shared, since `config.toml` holds the login's own provider and models.
    """

    def shareables(self) -> dict[str, Shareable]:
        return {
            "instructions": Shareable(text="AGENTS.md"),
            "skills": Shareable(folders=("skills",)),
        }

    def memory_note(self, tank: Tank) -> Path | None:
        return tank.path / "AGENTS.md"

    def server_table(self, tank: Tank) -> Table:
        return Table(tank.path / "mcp.json", "mcpServers")

    def read_server(self, definition: Record) -> Server:
        typed = {"type": definition.get("transport"), **definition}
        return servers.read(typed, "url", "headers", also=["transport"])

    def write_server(self, server: Server) -> Record:
        servers.refuse_variables(server)
        if server.transport == "sse":
            as_http = servers.write(replace(server, transport="http"), "url", "headers")
            return {"transport": "sse", **as_http}
        return servers.write(server, "url", "headers", has_cwd=True)
