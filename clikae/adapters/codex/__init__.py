"""The adapter for codex, OpenAI's Codex CLI."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.engine import Engine

if TYPE_CHECKING:
    from clikae.adapters.codex.drive import CodexDrivers
    from clikae.adapters.codex.fuel import CodexFuel
    from clikae.adapters.codex.headless import CodexHeadless
    from clikae.adapters.codex.launch import CodexLaunch
    from clikae.adapters.codex.login import CodexLogin
    from clikae.adapters.codex.sessions import CodexSessions
    from clikae.adapters.codex.setup import CodexSetup
    from clikae.adapters.codex.tools import CodexTools
    from clikae.adapters.codex.writer import CodexWriter


class Codex(Engine):
    """The abilities of codex."""

    @property
    def login(self) -> CodexLogin:
        from clikae.adapters.codex.login import CodexLogin

        return CodexLogin()

    @property
    def launch(self) -> CodexLaunch:
        from clikae.adapters.codex.launch import CodexLaunch

        return CodexLaunch()

    @property
    def fuel(self) -> CodexFuel:
        from clikae.adapters.codex.fuel import CodexFuel

        return CodexFuel()

    @property
    def sessions(self) -> CodexSessions:
        from clikae.adapters.codex.sessions import CodexSessions

        return CodexSessions()

    @property
    def writer(self) -> CodexWriter:
        from clikae.adapters.codex.writer import CodexWriter

        return CodexWriter()

    @property
    def headless(self) -> CodexHeadless:
        from clikae.adapters.codex.headless import CodexHeadless

        return CodexHeadless()

    @property
    def setup(self) -> CodexSetup:
        from clikae.adapters.codex.setup import CodexSetup

        return CodexSetup()

    @property
    def tools(self) -> CodexTools:
        from clikae.adapters.codex.tools import CodexTools

        return CodexTools()

    @property
    def drivers(self) -> CodexDrivers:
        from clikae.adapters.codex.drive import CodexDrivers

        return CodexDrivers()


ENGINE = Codex(
    "codex",
    "env-dir",
    "CODEX_HOME",
    "login",
    logins=("CODEX_ACCESS_TOKEN", "CODEX_API_KEY"),
    redirects=(
        "CODEX_SQLITE_HOME",
        "OPENAI_FEDERATION_*",
        "OPENAI_IDENTITY_TOKEN_*",
        "OPENAI_WORKLOAD_IDENTITY_*",
    ),
    billed=("CODEX_API_KEY", "OPENAI_*"),
    endpoints=("OPENAI_BASE_URL",),
    markers=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
    session_variable="CODEX_THREAD_ID",
    is_ai=True,
    default_home=".codex",
    caveat=(
        "codex keeps its logins to MCP servers in the keychain, where all tanks share them. "
        'To keep this tank\'s apart, set mcp_oauth_credentials_store = "file" in its config.toml.'
    ),
    tested="0.177.3",
    path_files=("config.toml", "hooks.json"),
    daemons=("--managed-daemon", "daemon pid-update-loop"),
    stop_daemon="app-server daemon stop",
)
