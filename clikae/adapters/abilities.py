"""What an engine may be able to do.

An ability is a module of a fixed name in the engine's package, holding the functions of one protocol.
It is imported on first use. Code above the adapters asks for an ability, never for an engine.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar, cast

from clikae.adapters.registry import ENGINES
from clikae.text.errors import ClikaeError

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from pathlib import Path

    from clikae.adapters.copies import Relation
    from clikae.adapters.driving import AgentHost, Driver, Listener
    from clikae.model.branch_point import BranchPoint
    from clikae.model.conversation import Conversation, IndexEntry
    from clikae.model.fuel import Observation
    from clikae.model.imported import Import
    from clikae.model.job import Command, ReplayTask, RunOutput, Task
    from clikae.model.json_access import Record
    from clikae.model.keychain import KeychainItem
    from clikae.model.open_session import OpenSession
    from clikae.model.sample import Sample
    from clikae.model.session import Session, SessionRef
    from clikae.model.setup import EphemeralLaunch, Server, Shareable, Table
    from clikae.model.tank import Login, Tank
    from clikae.system.processes import Process
    from clikae.system.stdio_rpc import Dialogue

P = TypeVar("P")


class Ability(Generic[P]):
    def __init__(self, module: str, purpose: str) -> None:
        self.module = module
        self.purpose = purpose
        self._loaded: dict[str, P | None] = {}

    def of(self, engine: str) -> P | None:
        if engine not in self._loaded:
            name = f"clikae.adapters.{engine}.{self.module}"
            try:
                __import__(name)
            except ModuleNotFoundError as error:
                if not name.startswith(error.name or "?"):
                    raise
            self._loaded[engine] = cast("P | None", sys.modules.get(name))
        return self._loaded[engine]

    def require(self, engine: str, next_step: str | None = None) -> P:
        if (found := self.of(engine)) is None:
            *others, last = filter(self.of, ENGINES)
            able = f"{', '.join(others)} or {last}" if others else last
            raise ClikaeError(f"clikae cannot {self.purpose} {engine}", next_step or f"Use {able}.")
        return found


class Launches(Protocol):
    def opens_interface(self, args: Sequence[str]) -> bool:
        """Whether these arguments start the interactive interface, not a subcommand or a headless run."""

    def prepare(
        self, tank: Tank, args: Sequence[str], cwd: str | None, tap: str | None, memory: Path | None
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and extra variables of a launch.

        `tap` is a shell command that records a status line's input. It is None without a terminal.
        `memory` is the folder of the tank's memory group, which the engine must be able to write.
        """


class HasLogin(Protocol):
    def read_login(self, tank: Tank) -> Login: ...


class UsesKeychain(Protocol):
    def login_items(self, tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
        """Where the tank's login would be if its folder had that path, which resolves to `real`.

        A login that is in no item is in the folder, and moves with it.
        """


class Switches(Protocol):
    def live_item(self) -> KeychainItem:
        """The one keychain item that the engine reads, whichever tank is active."""

    def login_file(self, home: Path) -> Path:
        """Where the login is when there is no keychain."""

    def email_in(self, login: bytes) -> str | None:
        """Whose login this is, if it says."""

    def other_program(self, process: Process) -> str | None:
        """If the process is another program that uses the same login, that program's name."""


class Moves(Protocol):
    def follow(self, folder: Path, old: str, new: str) -> None:
        """Correct the paths in a folder's databases, now that it has moved from `old` to `new`."""


class ReadsFuel(Protocol):
    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        """The files in which the engine records replies, limits and usage."""

    def observe(self, log: SessionRef, lines: Iterable[bytes], memo: Record) -> Iterator[Observation]:
        """What these lines show. `memo` is kept, as JSON, for the lines that are appended later."""

    def reconcile(self, tank: Tank, logged: list[Observation]) -> list[Observation]:
        """The logs' observations, with what the engine's small state files add or rule out."""


class HasStatusLine(Protocol):
    def observe(self, payload: Record, now: float) -> list[Observation]: ...

    def progress(self, payload: Record) -> tuple[str, float]:
        """The session's id, and a figure that grows whenever it calls the model."""


class Refreshes(Protocol):
    def ask(self, tank: Tank, start: Callable[[Sequence[str]], Dialogue]) -> list[Observation]:
        """Ask the engine for its figures, with no model call. `start` runs it with some arguments."""


class KeepsSessions(Protocol):
    def session_files(self, tank: Tank) -> Iterator[SessionRef]: ...

    def id_of(self, path: str) -> str:
        """A session's id, as its file's name gives it."""

    def extend(self, entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
        """Add newly appended lines to what is known of a session."""

    def read(self, path: Path, conversation: Conversation) -> None: ...


class Resumes(Protocol):
    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]: ...


class ShowsPresence(Protocol):
    def open_sessions(self, tank: Tank) -> Iterator[OpenSession]: ...


class Expires(Protocol):
    def lifetime(self, tank: Tank) -> float:
        """How many seconds after its last write the engine deletes a session."""

    def remedy(self, tank: Tank) -> str: ...


class KeepsHouse(Protocol):
    def belongings(self, tank: Tank, paths: Sequence[str]) -> Iterator[list[str]]:
        """For each session's main file, all that goes with it. Nothing, if another session needs it."""

    def title_mark(self) -> bytes | None:
        """Bytes that every record of a title holds. None if titles are kept outside the main file."""

    def leftovers(self, tank: Tank) -> Iterable[Path]:
        """Side folders, named by a session's id, whose session is gone."""


class Carries(Protocol):
    def relation(self, session: Session, target: Tank) -> Relation:
        """What the target's copy of the session is, compared with this one."""

    def inherited_files(self, session: Session) -> list[Path]:
        """Other sessions' files that this one continues."""

    def set_aside(self, session: Session, target: Tank) -> str:
        """Duplicate the target's copy as a session of its own, and return its id."""

    def copy(self, session: Session, target: Tank, replace: bool) -> Path:
        """Bring the session's files, the main one last, and return where that is."""

    def pass_on_trust(self, source: Tank, target: Tank, cwd: str) -> None: ...


class KnowsCopies(Protocol):
    def compare(self, this: Path, other: Path) -> Relation:
        """What the other main file of a session is, compared with this one."""

    def folder_for(self, tank: Tank, cwd: str) -> Path:
        """The folder under which the engine keeps the sessions of that directory."""

    def recorded_user(self, path: Path, tanks: Sequence[Tank]) -> tuple[list[Tank], float]:
        """Of tanks that share this very file, those that it last names as its user, and the time of that record."""


class Imports(Protocol):
    def write(self, tank: Tank, imported: Import) -> Path:
        """Write a new native session, and return its main file."""


class Welcomes(Protocol):
    def welcome(self, session: Session, prompt: str | None, start: Callable[[Sequence[str]], Dialogue]) -> None:
        """Have the engine take note of a session that it is about to resume, and queue a prompt for it."""


class RunsHandsFree(Protocol):
    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        """These arguments, with a first prompt, and leave to read a folder that it names."""

    def can_resume_with(self, args: Sequence[str]) -> bool:
        """Whether these arguments mean the same for a resumed session as for a new one."""

    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        """A launch's arguments, less its prompt and its choice of session."""

    def record_of(self, tank: Tank, path: Path) -> tuple[Path, bytes]:
        """The log that holds a session's replies and limits, and bytes that mark its lines there."""

    def continues_by_itself(self, path: Path) -> bool:
        """Whether the engine has said that it will go on when the limit resets."""

    def rejected_reasoning(self, path: Path) -> bool:
        """Whether the last turn failed on encrypted reasoning that the service would not take."""


class RunsHeadless(Protocol):
    def objection(self, prompt: str) -> str | None:
        """The engine's limit, if this prompt is past it."""

    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        """It prints JSON lines, and is held to the task's folders unless the user's own flags set permissions."""

    def parse_event(self, event: Record, run_output: RunOutput) -> None: ...

    def conclude(self, run_output: RunOutput, plain_output: str, errors: str) -> None:
        """Add what the ends of stdout and stderr show, apart from the JSON lines."""

    def refuses_session(self, words: str) -> bool:
        """Whether an error says that the session is another account's."""


class SharesSetUp(Protocol):
    def shareables(self) -> dict[str, Shareable]: ...

    def memory_note(self, tank: Tank) -> Path | None:
        """The file in which a note must point at shared memory. None if a launch makes that the engine's own."""

    def memory_folders(self, tank: Tank, cwd: str | None) -> list[Path]:
        """Where its own memory is, or would be, as Markdown. With `cwd`, only that directory's."""

    def server_table(self, tank: Tank) -> Table: ...

    def local_servers(self, tank: Tank, cwd: str) -> Record:
        """Servers that the tank has for this directory only."""

    def read_server(self, definition: Record) -> Server: ...

    def write_server(self, server: Server) -> Record:
        """Raises InexpressibleError rather than write one that would not work."""


class Forgets(Protocol):
    def disguise(self, tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
        """It may fill `scratch`, an empty folder, and make that the engine's home. The login is never copied."""


class Drives(Protocol):
    def start(self, host: AgentHost, listener: Listener) -> Driver:
        """Start the engine's interface, and whatever it takes to drive it."""


class Branches(Protocol):
    def write(self, source: Path, tank: Tank, cut: BranchPoint) -> Path:
        """Write the source's own records, up to the cut, as a new session. Returns its main file."""


class Replays(Protocol):
    def command(self, tank: Tank, replay: ReplayTask, start: Callable[[Sequence[str]], Dialogue]) -> Command:
        """A headless run, less the words that resume a session. `start` runs the engine with some arguments."""


class WritesSamples(Protocol):
    def write(self, home: Path, sample: Sample) -> None:
        """Fill a folder with the files that the engine would have written, for the demo."""


LAUNCH: Ability[Launches] = Ability("launch", "adjust a launch of")
LOGIN: Ability[HasLogin] = Ability("login", "read the login of")
KEYCHAIN: Ability[UsesKeychain] = Ability("keychain", "find the keychain items of")
SWITCH: Ability[Switches] = Ability("switch", "switch the one login of")
MOVE: Ability[Moves] = Ability("moving", "repair a moved folder of")
FUEL: Ability[ReadsFuel] = Ability("fuel", "read the fuel of")
STATUS_LINE: Ability[HasStatusLine] = Ability("statusline", "read the status line of")
REFRESH: Ability[Refreshes] = Ability("refresh", "ask for the fuel of")
SESSIONS: Ability[KeepsSessions] = Ability("sessions", "read sessions of")
RESUME: Ability[Resumes] = Ability("resume", "resume a session of")
PRESENCE: Ability[ShowsPresence] = Ability("presence", "see the open sessions of")
RETENTION: Ability[Expires] = Ability("retention", "tell the retention of")
HOUSEKEEPING: Ability[KeepsHouse] = Ability("housekeeping", "clean the sessions of")
CARRY: Ability[Carries] = Ability("carry", "carry a session between tanks of")
COPIES: Ability[KnowsCopies] = Ability("copies", "compare the copies of a session of")
IMPORT: Ability[Imports] = Ability("importer", "import a session into")
WELCOME: Ability[Welcomes] = Ability("welcome", "announce a session to")
HANDS_FREE: Ability[RunsHandsFree] = Ability("handsfree", "give a prompt to")
HEADLESS: Ability[RunsHeadless] = Ability("headless", "run a prompt on")
SETUP: Ability[SharesSetUp] = Ability("setup", "share the set-up of")
EPHEMERAL: Ability[Forgets] = Ability("ephemeral", "make an ephemeral run of")
DRIVE: Ability[Drives] = Ability("drive", "drive a session of")
BRANCH: Ability[Branches] = Ability("branch", "branch a session on")
REPLAY: Ability[Replays] = Ability("replay", "replay a session on")
SAMPLE: Ability[WritesSamples] = Ability("sample", "make up a tank of")
