"""The adapter for kimi, Moonshot's Kimi Code CLI."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.engine import Engine

if TYPE_CHECKING:
    from pathlib import Path

    from clikae.adapters.kimi.drive import KimiDrivers
    from clikae.adapters.kimi.fuel import KimiFuel
    from clikae.adapters.kimi.headless import KimiHeadless
    from clikae.adapters.kimi.launch import KimiLaunch
    from clikae.adapters.kimi.login import KimiLogin
    from clikae.adapters.kimi.sessions import KimiSessions
    from clikae.adapters.kimi.setup import KimiSetup
    from clikae.adapters.kimi.tools import KimiTools
    from clikae.adapters.kimi.writer import KimiWriter
    from clikae.model.tank import Tank


class Kimi(Engine):
    """The abilities of kimi."""

    @property
    def login(self) -> KimiLogin:
        from clikae.adapters.kimi.login import KimiLogin

        return KimiLogin()

    @property
    def launch(self) -> KimiLaunch:
        from clikae.adapters.kimi.launch import KimiLaunch

        return KimiLaunch()

    @property
    def fuel(self) -> KimiFuel:
        from clikae.adapters.kimi.fuel import KimiFuel

        return KimiFuel()

    @property
    def sessions(self) -> KimiSessions:
        from clikae.adapters.kimi.sessions import KimiSessions

        return KimiSessions()

    @property
    def writer(self) -> KimiWriter:
        from clikae.adapters.kimi.writer import KimiWriter

        return KimiWriter()

    @property
    def headless(self) -> KimiHeadless:
        from clikae.adapters.kimi.headless import KimiHeadless

        return KimiHeadless()

    @property
    def setup(self) -> KimiSetup:
        from clikae.adapters.kimi.setup import KimiSetup

        return KimiSetup()

    @property
    def tools(self) -> KimiTools:
        from clikae.adapters.kimi.tools import KimiTools

        return KimiTools()

    @property
    def drivers(self) -> KimiDrivers:
        from clikae.adapters.kimi.drive import KimiDrivers

        return KimiDrivers()

    def first_files(self, tank: Tank) -> dict[Path, str]:
        # Without this, each new tank offers to import the data of the older kimi-cli.
        return {tank.path / ".skip-migration-from-kimi-cli": ""}


ENGINE = Kimi(
    "kimi",
    "env-dir",
    "KIMI_CODE_HOME",
    "login",
    logins=("KIMI_MODEL_API_KEY",),
    redirects=("KIMI_MODEL_BASE_URL", "KIMI_MODEL_NAME", "KIMI_MODEL_PROVIDER_TYPE"),
    billed=("KIMI_MODEL_API_KEY",),
    endpoints=("KIMI_CODE_BASE_URL", "KIMI_CODE_OAUTH_HOST"),
    markers=("CLIKAE_KIMI_SESSION",),
    is_ai=True,
    default_home=".kimi-code",
    caveat=(
        "A new kimi tank signs in to kimi.com. For an account on kimi.ai, add `-- --region global` "
        "to `clikae login`."
    ),
    tested="2.1.0",
    path_files=("config.toml", "mcp.json"),
    process_names=("kimi-code",),
    is_new=True,
)
