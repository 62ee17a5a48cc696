"""Where claude keeps the parts of a set-up."""

from __future__ import annotations

import os
import re
from contextlib import AbstractContextManager
from pathlib import Path

from clikae.adapters import servers, trust
from clikae.adapters.abilities.setup import SetupFiles
from clikae.adapters.claude import ENGINE
from clikae.adapters.claude.config_lock import config_lock
from clikae.adapters.claude.login import state_file
from clikae.adapters.claude.sessions import RETENTION_DAYS, RETENTION_KEY
from clikae.model.json_access import Record, record_at
from clikae.model.setup import Document, Retention, Server, Shareable, Table
from clikae.model.tank import Tank
from clikae.system import config_edit, files, paths

_PLUGIN_KEYS = ("enabledPlugins", "extraKnownMarketplaces")
_ITS_OWN = (
    "autoMemoryDirectory",
    "otelHeadersHelper",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_ORGANIZATION_ID",
    *ENGINE.logins,
    *ENGINE.redirects,
)


class ClaudeSetup(SetupFiles):
    """Where claude keeps the parts of its set-up."""

    project_instructions = "CLAUDE.md"

    def shareables(self) -> dict[str, Shareable]:
        # claude calls a plugin corrupt unless these two files name paths in its own folder.
        lists = (
            Document(f"plugins/{name}.json", names_own_folder=True)
            for name in ("installed_plugins", "known_marketplaces")
        )
        settings = Document(
            "settings.json",
            never=(*_PLUGIN_KEYS, *_ITS_OWN),
            retention=Retention(RETENTION_KEY, RETENTION_DAYS),
            safeguards=(
                "sandbox",
                "disableBypassPermissionsMode",
                "disableAutoMode",
                "disabledMcpjsonServers",
                "PreToolUse",
            ),
        )
        return {
            "instructions": Shareable(text="CLAUDE.md", folders=("rules",)),
            **{name: Shareable(folders=(name,)) for name in ("skills", "commands", "agents")},
            "plugins": Shareable(
                folders=("plugins/cache/*", "plugins/marketplaces"),
                documents=(*lists, Document("settings.json", _PLUGIN_KEYS)),
            ),
            "settings": Shareable(documents=(settings,)),
        }

    def memory_folders(self, tank: Tank, cwd: str | None) -> list[Path]:
        folders = (
            [form for folder in trust.covering(cwd) for form in (folder, paths.composed(folder))]
            if cwd
            else []
        )
        slugs = {re.sub(r"[^A-Za-z0-9]", "-", folder) for folder in folders} if cwd else None
        projects = sorted(entry.name for entry in files.entries(tank.path / "projects"))
        return [
            tank.path / "projects" / slug / "memory"
            for slug in projects
            if slugs is None or slug in slugs
        ]

    def server_table(self, tank: Tank) -> Table:
        return Table(state_file(tank), "mcpServers")

    def local_servers(self, tank: Tank, cwd: str) -> Record:
        """`claude mcp add` puts a server here unless it is told otherwise."""
        recorded = record_at(config_edit.load(state_file(tank)), "projects")
        projects = {paths.composed(folder): entry for folder, entry in recorded.items()}
        nearest_last = reversed(
            [paths.composed(folder) for folder in trust.covering(os.path.realpath(cwd))]
        )
        return {
            name: server
            for folder in nearest_last
            for name, server in record_at(projects, folder, "mcpServers").items()
        }

    def read_server(self, definition: Record) -> Server:
        return servers.read(definition, "url", "headers")

    def write_server(self, server: Server) -> Record:
        return {"type": server.transport} | servers.write(server, "url", "headers")

    def config_lock(self, path: Path) -> AbstractContextManager[None]:
        return config_lock(path)
