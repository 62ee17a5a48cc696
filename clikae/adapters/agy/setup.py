"""Where agy keeps the parts of a set-up, as far as that is known."""

from __future__ import annotations

from pathlib import Path

from clikae.adapters import servers
from clikae.adapters.abilities.setup import SetupFiles
from clikae.model.json_access import Record
from clikae.model.setup import Document, Server, Shareable, Table
from clikae.model.tank import Tank

_ITS_OWN = ("trustedWorkspaces", "modelProvider")


class AgySetup(SetupFiles):
    """Where agy keeps the parts of its set-up."""

    def shareables(self) -> dict[str, Shareable]:
        return {
            "instructions": Shareable(text="GEMINI.md"),
            "plugins": Shareable(folders=("config/plugins",)),
            "settings": Shareable(
                documents=(Document("antigravity-cli/settings.json", never=_ITS_OWN),)
            ),
        }

    def memory_note(self, tank: Tank) -> Path | None:
        return tank.path / "GEMINI.md"

    def server_table(self, tank: Tank) -> Table:
        return Table(tank.path / "config/mcp_config.json", "mcpServers", allows_comments=True)

    def read_server(self, definition: Record) -> Server:
        return servers.read(definition, "serverUrl", "headers")

    def write_server(self, server: Server) -> Record:
        servers.refuse_variables(server)
        return servers.write(server, "serverUrl", "headers")
