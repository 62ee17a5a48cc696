"""The adapter for grok, xAI's Grok Build."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.engine import Engine

if TYPE_CHECKING:
    from clikae.adapters.grok.drive import GrokDrivers
    from clikae.adapters.grok.fuel import GrokFuel
    from clikae.adapters.grok.headless import GrokHeadless
    from clikae.adapters.grok.launch import GrokLaunch
    from clikae.adapters.grok.login import GrokLogin
    from clikae.adapters.grok.sessions import GrokSessions
    from clikae.adapters.grok.setup import GrokSetup
    from clikae.adapters.grok.tools import GrokTools
    from clikae.adapters.grok.writer import GrokWriter


class Grok(Engine):
    """The abilities of grok."""

    @property
    def login(self) -> GrokLogin:
        from clikae.adapters.grok.login import GrokLogin

        return GrokLogin()

    @property
    def launch(self) -> GrokLaunch:
        from clikae.adapters.grok.launch import GrokLaunch

        return GrokLaunch()

    @property
    def fuel(self) -> GrokFuel:
        from clikae.adapters.grok.fuel import GrokFuel

        return GrokFuel()

    @property
    def sessions(self) -> GrokSessions:
        from clikae.adapters.grok.sessions import GrokSessions

        return GrokSessions()

    @property
    def writer(self) -> GrokWriter:
        from clikae.adapters.grok.writer import GrokWriter

        return GrokWriter()

    @property
    def headless(self) -> GrokHeadless:
        from clikae.adapters.grok.headless import GrokHeadless

        return GrokHeadless()

    @property
    def setup(self) -> GrokSetup:
        from clikae.adapters.grok.setup import GrokSetup

        return GrokSetup()

    @property
    def tools(self) -> GrokTools:
        from clikae.adapters.grok.tools import GrokTools

        return GrokTools()

    @property
    def drivers(self) -> GrokDrivers:
        from clikae.adapters.grok.drive import GrokDrivers

        return GrokDrivers()


ENGINE = Grok(
    "grok",
    "env-dir",
    "GROK_HOME",
    "login",
    logins=("GROK_AUTH", "GROK_CODE_XAI_API_KEY", "XAI_API_KEY"),
    redirects=(
        "GROK_AUTH_PATH",
        "GROK_AUTH_PROVIDER_*",
        "GROK_LOCAL_AUTH",
        "GROK_OAUTH2_*",
        "GROK_OIDC_*",
    ),
    billed=("GROK_CODE_XAI_API_KEY", "XAI_API_KEY"),
    endpoints=("GROK_CLI_CHAT_PROXY_BASE_URL", "GROK_MODELS_BASE_URL", "GROK_XAI_API_BASE_URL"),
    markers=("GROK_AGENT", "GROK_LEADER_SOCKET", "GROK_SESSION_ID"),
    session_variable="GROK_SESSION_ID",
    is_ai=True,
    default_home=".grok",
    refuses_linked_home=True,  # under --sandbox
    tested="1.0.41",
    path_files=("config.toml",),
    daemons=("agent leader",),
    stop_daemon="leader kill",
)
