"""The adapter for agy, Google's Antigravity CLI.

It is written from public reports, and has not been run against the program.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.engine import Engine

if TYPE_CHECKING:
    from clikae.adapters.agy.fuel import AgyFuel
    from clikae.adapters.agy.headless import AgyHeadless
    from clikae.adapters.agy.launch import AgyLaunch
    from clikae.adapters.agy.login import AgyLogin
    from clikae.adapters.agy.sessions import AgySessions
    from clikae.adapters.agy.setup import AgySetup
    from clikae.adapters.agy.tools import AgyTools
    from clikae.adapters.agy.writer import AgyWriter


class Agy(Engine):
    """The abilities of agy."""

    @property
    def login(self) -> AgyLogin:
        from clikae.adapters.agy.login import AgyLogin

        return AgyLogin()

    @property
    def launch(self) -> AgyLaunch:
        from clikae.adapters.agy.launch import AgyLaunch

        return AgyLaunch()

    @property
    def fuel(self) -> AgyFuel:
        from clikae.adapters.agy.fuel import AgyFuel

        return AgyFuel()

    @property
    def sessions(self) -> AgySessions:
        from clikae.adapters.agy.sessions import AgySessions

        return AgySessions()

    @property
    def writer(self) -> AgyWriter:
        from clikae.adapters.agy.writer import AgyWriter

        return AgyWriter()

    @property
    def headless(self) -> AgyHeadless:
        from clikae.adapters.agy.headless import AgyHeadless

        return AgyHeadless()

    @property
    def setup(self) -> AgySetup:
        from clikae.adapters.agy.setup import AgySetup

        return AgySetup()

    @property
    def tools(self) -> AgyTools:
        from clikae.adapters.agy.tools import AgyTools

        return AgyTools()


ENGINE = Agy(
    "agy",
    "subcommand",
    None,
    "",
    logins=("AGY_ADC_AUTH", "AGY_LLM_GATEWAY_*"),
    is_ai=True,
    default_home=".gemini",
    store_name="antigravity",
    answers_into_artifact=True,
    path_files=("config/hooks.json", "config/mcp_config.json", "antigravity-cli/settings.json"),
    daemons=("remote-control",),
    stop_daemon="remote-control stop",
)
