"""The facts that every engine states, and the way to its abilities."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from clikae.adapters.plain_commands import PLAIN_COMMANDS
from clikae.model.name_lists import is_listed
from clikae.model.tank import Tank
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.adapters.abilities.driver import DriverFactory
    from clikae.adapters.abilities.fuel import FuelSource
    from clikae.adapters.abilities.headless import HeadlessRunner
    from clikae.adapters.abilities.launch import LaunchRules
    from clikae.adapters.abilities.login import LoginStore
    from clikae.adapters.abilities.sessions import SessionStore
    from clikae.adapters.abilities.setup import SetupFiles
    from clikae.adapters.abilities.tools import ToolVocabulary
    from clikae.adapters.abilities.writer import SessionWriter
    from clikae.system.processes import Process


class Engine(NamedTuple):
    """A CLI that clikae manages.

    A tool engine is just these facts. An AI engine subclasses this, and overrides the abilities.
    Each of those imports its module on first use, so that a launch loads only what it needs.
    """

    name: str  # also the name of its program
    strategy: Literal["env-dir", "env-file", "env-var", "flag", "subcommand"]
    selector: str | None  # the variable or flag that points it at a tank
    sign_in: str  # the arguments that sign in
    file: str = ""  # for env-file: the file in the tank that the variable names
    # In `logins` and `redirects`, `PREFIX*` stands for every name that starts so, and `!NAME` is an
    # exception.
    logins: tuple[str, ...] = ()  # inherited variables that would replace a tank's login
    redirects: tuple[str, ...] = ()  # ones that hold no key, but point it at another login or state
    billed: tuple[str, ...] = ()  # those of either kind that mean paying by the token
    headers: str | None = None  # a variable of extra request headers, which may hold a key
    endpoints: tuple[str, ...] = ()  # variables that say where the login is sent
    markers: tuple[str, ...] = ()  # variables that tell it that it runs inside another session
    session_variable: str | None = None  # the one by which it tells its tools the session's id
    is_ai: bool = False
    # Under the user's home; for "subcommand", the machine-wide link.
    default_home: str | None = None
    sessions_folder: str = "sessions"
    # A folder that has a folder for each project, with its `memory`.
    project_memories: str | None = None
    # Folders that a new tank shares with the default home.
    linked_from_default: tuple[str, ...] = ()
    store_name: str | None = None  # its name in the store, where that differs
    trusts_dry_marker: bool = True  # whether to believe the bash clikae's dry/ file for a tank
    answers_into_artifact: bool = False  # headless it may not write, so a burn saves its answer
    tested: str | None = None  # the version that the tests run
    path_files: tuple[str, ...] = ()  # files in a tank that may spell out the tank's own path
    # Words in the command line of a process that outlives its sessions.
    daemons: tuple[str, ...] = ()
    stop_daemon: str = ""  # the arguments that end it
    refuses_linked_home: bool = False  # it will not always start when its variable names a link
    # A glob for the folders of results that the model knows by full path.
    stored_results: str | None = None
    # Where its tanks do not keep logins apart as one would expect; said when a tank is made.
    caveat: str = ""
    # What to do, if its own sign-in would replace the user's login and not the tank's.
    sign_in_by_hand: str = ""
    # Where else than `default_home` it keeps a login in the home.
    logins_in_home: tuple[str, ...] = ()
    oldest_safe: str | None = None  # older versions mix up the tanks' logins
    # Other programs read its variable too. It keeps its files in a subfolder of that place, and
    # `default_home` is that subfolder.
    shares_variable: bool = False
    # Signed out, it does not fail, but sends the prompt to a public model.
    answers_when_signed_out: bool = False
    process_names: tuple[str, ...] = ()  # its process's other names, besides `name`
    is_new: bool = False  # it came after the first release, so a tank may have its name

    @property
    def folder(self) -> str:
        return self.store_name or self.name

    @property
    def variable(self) -> str | None:
        return self.selector if self.strategy.startswith("env-") else None

    @property
    def machine_wide(self) -> bool:
        """Whether it has one login for all shells."""
        return self.strategy == "subcommand"

    @property
    def has_plain_command(self) -> bool:
        """Whether the shell integration sends its own command through clikae."""
        return self.name in PLAIN_COMMANDS

    @property
    def default_pin(self) -> str:
        """The variable that pins a shell to the default login, which leaves `variable` unset."""
        return f"CLIKAE_{self.name.upper()}_DEFAULT"

    @property
    def own_variable(self) -> str | None:
        """Its variable, unless other programs read that too."""
        return None if self.shares_variable else self.variable

    def default_folder(self, environment: Mapping[str, str]) -> Path:
        """Where its own login is, for a user with that environment."""
        folder = Path.home() / (self.default_home or "")
        parent = environment.get(self.variable or "") if self.shares_variable else None
        return Path(parent, folder.name) if parent else folder

    def is_run_by(self, process: "Process") -> bool:
        return any(process.runs(name) for name in (self.name, *self.process_names))

    def is_daemon(self, argv: Sequence[str]) -> bool:
        # By whole arguments, because a prompt may hold the same words.
        line = "\0".join(["", *argv, ""])
        return any("\0".join(["", *marker.split(), ""]) in line for marker in self.daemons)

    def is_billed_by(self, variable: str) -> bool:
        return is_listed(variable, self.billed) and is_listed(
            variable, self.logins + self.redirects
        )

    def sign_in_command(self, tank: Tank) -> str:
        if self.has_plain_command:
            return f"clikae login {self.name} {tank.name}"
        return f"clikae {self.name} {tank.name}" + (f" -- {self.sign_in}" if self.sign_in else "")

    def how_to_sign_in(self, tank: Tank) -> str:
        if self.sign_in_by_hand:
            return self.sign_in_by_hand.format(file=tank.path / self.file)
        return Message("how_to_sign_in", command=self.sign_in_command(tank))

    def check_arguments(self, tank: Tank, args: Sequence[str]) -> None:
        """Refuse a sign-in that would go to the user's own login."""
        command = next((word for word in args if not word.startswith("-")), None)
        if (
            self.sign_in_by_hand
            and command == self.sign_in
            and not {"-h", "-help", "--help"} & set(args)
        ):
            raise CodedError(
                "sign_in_would_replace",
                name=self.name,
                sign_in=self.sign_in,
                tank=tank.key,
                next_step=self.how_to_sign_in(tank),
            )

    def variables_for(self, tank: Tank) -> dict[str, str]:
        # A tool's usual folder varies by system and by XDG_CONFIG_HOME, so it is always named.
        if not self.variable or (tank.is_default and self.is_ai):
            return {}
        if self.strategy == "env-var":
            return {self.variable: tank.name}
        return {self.variable: str(tank.path / self.file) if self.file else tank.spelling}

    def pin_for(self, tank: Tank) -> dict[str, str | None]:
        """The variables that pin a shell to a tank. None is for one to unset."""
        pin: dict[str, str | None] = dict(self.variables_for(tank))
        if tank.is_default and self.variable and self.has_plain_command:
            # Setting the variable to the default home is not the same as leaving it unset.
            pin |= {self.variable: None, self.default_pin: "1"}
        return pin

    def arguments_for(self, tank: Tank) -> list[str]:
        return [self.selector, str(tank.path)] if self.strategy == "flag" and self.selector else []

    def first_files(self, tank: Tank) -> dict[Path, str]:
        """The files that a new tank starts with, and their text."""
        return {tank.path / self.file: ""} if self.file else {}

    def why_logins_are_shared(self, tank: Tank) -> ClikaeError | None:
        """What to tell the user, if this tank's own settings would share its logins with others."""
        return None

    def require_ai(self) -> None:
        if not self.is_ai:
            raise self._not_ai()

    def _not_ai(self) -> ClikaeError:
        return CodedError("not_an_ai_engine", engine=self.name)

    # The abilities.

    @property
    def login(self) -> "LoginStore":
        from clikae.adapters.abilities.login import LoginStore

        return LoginStore()

    @property
    def launch(self) -> "LaunchRules":
        raise self._not_ai()

    @property
    def fuel(self) -> "FuelSource":
        raise self._not_ai()

    @property
    def sessions(self) -> "SessionStore":
        raise self._not_ai()

    @property
    def writer(self) -> "SessionWriter":
        raise self._not_ai()

    @property
    def headless(self) -> "HeadlessRunner":
        self.require_ai()
        raise CodedError("cannot_run_headless", engine=self.name)

    @property
    def setup(self) -> "SetupFiles":
        raise self._not_ai()

    @property
    def tools(self) -> "ToolVocabulary":
        raise self._not_ai()

    @property
    def drivers(self) -> "DriverFactory | None":
        """None if it cannot run as an agent."""
        return None
