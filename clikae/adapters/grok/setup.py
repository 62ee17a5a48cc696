"""Where grok keeps the parts of a set-up."""

from __future__ import annotations

from pathlib import Path

from clikae.adapters import servers
from clikae.adapters.abilities.setup import SetupFiles
from clikae.model.json_access import Record
from clikae.model.setup import Document, Server, Shareable, Table
from clikae.model.tank import Tank

_PLUGIN_KEYS = ("plugins", "marketplace")
_ITS_OWN = (
    "mcp_servers",
    "model",
    "endpoints",
    "grok_com_config",
)  # a model's entry can hold a key


class GrokSetup(SetupFiles):
    """Where grok keeps the parts of its set-up."""

    def shareables(self) -> dict[str, Shareable]:
        return {
            "instructions": Shareable(text="AGENTS.md", folders=("rules",)),
            **{name: Shareable(folders=(name,)) for name in ("skills", "commands", "agents")},
            "plugins": Shareable(
                folders=("plugins", "installed-plugins"),
                documents=(Document("config.toml", ("plugins",)),),
            ),
            "settings": Shareable(
                documents=(
                    Document(
                        "config.toml", never=(*_PLUGIN_KEYS, *_ITS_OWN), safeguards=("sandbox",)
                    ),
                )
            ),
        }

    def memory_note(self, tank: Tank) -> Path | None:
        return tank.path / "AGENTS.md"

    def memory_folders(self, tank: Tank, cwd: str | None) -> list[Path]:
        return [] if cwd else [tank.path / "memory"]

    def server_table(self, tank: Tank) -> Table:
        return Table(tank.path / "config.toml", "mcp_servers")

    def read_server(self, definition: Record) -> Server:
        return servers.read(definition, "url", "headers")

    def write_server(self, server: Server) -> Record:
        return servers.write(server, "url", "headers")
