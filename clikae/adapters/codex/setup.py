"""Where codex keeps the parts of a set-up.

It expands no `${NAME}`, but has keys that name a variable.
"""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from clikae.adapters import servers
from clikae.adapters.abilities.setup import SetupFiles
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.setup import Document, Server, Shareable, Table
from clikae.model.tank import Tank

_SAFEGUARDS = ("sandbox_mode", "approval_policy", "PreToolUse")
_PLUGIN_KEYS = ("plugins", "marketplaces")
_ITS_OWN = (
    "mcp_servers",
    "projects",
    "state",
    "sqlite_home",
    "log_dir",
    "forced_chatgpt_workspace_id",
)


class CodexSetup(SetupFiles):
    """Where codex keeps the parts of its set-up."""

    def shareables(self) -> dict[str, Shareable]:
        return {
            "instructions": Shareable(text="AGENTS.md"),
            "skills": Shareable(folders=("skills",)),
            "commands": Shareable(folders=("prompts",)),
            "agents": Shareable(folders=("agents",)),
            "plugins": Shareable(
                folders=("plugins/cache/*",), documents=(Document("config.toml", _PLUGIN_KEYS),)
            ),
            "settings": Shareable(
                documents=(
                    Document(
                        "config.toml", never=(*_PLUGIN_KEYS, *_ITS_OWN), safeguards=_SAFEGUARDS
                    ),
                )
            ),
        }

    def memory_note(self, tank: Tank) -> Path | None:
        override = tank.path / "AGENTS.override.md"
        return override if override.exists() else tank.path / "AGENTS.md"

    def memory_folders(self, tank: Tank, cwd: str | None) -> list[Path]:
        return [] if cwd else [tank.path / "memories"]

    def server_table(self, tank: Tank) -> Table:
        return Table(tank.path / "config.toml", "mcp_servers")

    def settings_for_a_slow_server(self) -> Record:
        # codex waits one second. Marking the server as required would make it wait too, but then
        # codex would not start at all if the server failed.
        return {"mcp_optional_startup_grace_ms": 4500}

    def read_server(self, definition: Record) -> Server:
        server = servers.read(
            definition,
            "url",
            "http_headers",
            ("env_vars", "env_http_headers", "bearer_token_env_var"),
        )
        passed = definition.get("env_vars")
        server.env |= {
            name: f"${{{name}}}"
            for name in (passed if isinstance(passed, list) else ())
            if type(name) is str
        }
        server.headers |= {
            header: f"${{{name}}}"
            for header, name in record_at(definition, "env_http_headers").items()
        }
        name = text_at(definition, "bearer_token_env_var")
        if name:
            server.headers["Authorization"] = f"Bearer ${{{name}}}"
        return server

    def write_server(self, server: Server) -> Record:
        headers = dict(server.headers)
        named = Record()
        for header, value in server.headers.items():
            found = re.fullmatch(r"\$\{(\w+)\}", value)
            if found:
                named.setdefault("env_http_headers", {})[header] = found[1]
            elif header.lower() == "authorization" and (
                found := re.fullmatch(r"Bearer \$\{(\w+)\}", value)
            ):
                named["bearer_token_env_var"] = found[1]
            if found:
                del headers[header]
        passed = [name for name, value in server.env.items() if value == f"${{{name}}}"]
        if passed:
            named["env_vars"] = passed
        plain = replace(
            server,
            headers=headers,
            env={name: value for name, value in server.env.items() if name not in passed},
        )
        servers.refuse_variables(plain)
        return servers.write(plain, "url", "http_headers", has_cwd=True) | named
