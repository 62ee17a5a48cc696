"""The adapter for opencode."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.engine import Engine

if TYPE_CHECKING:
    from clikae.adapters.opencode.drive import OpencodeDrivers
    from clikae.adapters.opencode.fuel import OpencodeFuel
    from clikae.adapters.opencode.headless import OpencodeHeadless
    from clikae.adapters.opencode.launch import OpencodeLaunch
    from clikae.adapters.opencode.login import OpencodeLogin
    from clikae.adapters.opencode.sessions import OpencodeSessions
    from clikae.adapters.opencode.setup import OpencodeSetup
    from clikae.adapters.opencode.tools import OpencodeTools
    from clikae.adapters.opencode.writer import OpencodeWriter


class Opencode(Engine):
    """The abilities of opencode."""

    @property
    def login(self) -> OpencodeLogin:
        from clikae.adapters.opencode.login import OpencodeLogin

        return OpencodeLogin()

    @property
    def launch(self) -> OpencodeLaunch:
        from clikae.adapters.opencode.launch import OpencodeLaunch

        return OpencodeLaunch()

    @property
    def fuel(self) -> OpencodeFuel:
        from clikae.adapters.opencode.fuel import OpencodeFuel

        return OpencodeFuel()

    @property
    def sessions(self) -> OpencodeSessions:
        from clikae.adapters.opencode.sessions import OpencodeSessions

        return OpencodeSessions()

    @property
    def writer(self) -> OpencodeWriter:
        from clikae.adapters.opencode.writer import OpencodeWriter

        return OpencodeWriter()

    @property
    def headless(self) -> OpencodeHeadless:
        from clikae.adapters.opencode.headless import OpencodeHeadless

        return OpencodeHeadless()

    @property
    def setup(self) -> OpencodeSetup:
        from clikae.adapters.opencode.setup import OpencodeSetup

        return OpencodeSetup()

    @property
    def tools(self) -> OpencodeTools:
        from clikae.adapters.opencode.tools import OpencodeTools

        return OpencodeTools()

    @property
    def drivers(self) -> OpencodeDrivers:
        from clikae.adapters.opencode.drive import OpencodeDrivers

        return OpencodeDrivers()


ENGINE = Opencode(
    "opencode",
    "env-dir",
    "XDG_DATA_HOME",
    "auth login",
    logins=("OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT"),
    redirects=("OPENCODE_DB",),
    billed=("OPENCODE_API_KEY",),
    markers=("OPENCODE", "OPENCODE_PID"),
    is_ai=True,
    default_home=".local/share/opencode",
    sessions_folder="opencode",
    caveat=(
        "opencode finds its tank by XDG_DATA_HOME. Its shell commands get your own value back, but "
        "its MCP and language servers do not, and may keep data in the tank."
    ),
    tested="1.19.5",
    path_files=("opencode.json",),
    shares_variable=True,
    answers_when_signed_out=True,
    process_names=("opencode.exe", ".opencode"),
    is_new=True,
)
