"""Driving an engine's own interface from a script. All of it is called on one thread."""

from __future__ import annotations

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from clikae.model.agent import Decision, Permissions, RequestKind, TurnOutcome
from clikae.model.json_access import Record
from clikae.model.open_session import Activity
from clikae.model.session import Session
from clikae.model.tank import Tank


class AgentHost(Protocol):
    """What a driver is given."""

    name: str
    tank: Tank
    cwd: str
    folder: Path  # private, with a path short enough for sockets, and deleted afterwards
    hook: list[str]  # a command that passes its stdin to `Driver.on_hook`
    resumes: Session | None
    is_carried: bool
    permissions: Permissions
    args: Sequence[str]
    briefing: str  # who the agent is, and how it sends mail
    writable: list[Path]  # outside the project: the mail spool, and any shared memory

    def spawn(
        self, args: Sequence[str], *, piped: bool = False, **variables: str | None
    ) -> subprocess.Popen[bytes]:
        """Run the engine out of sight. If it ends, so does the agent."""

    def open_interface(self, args: Sequence[str], **variables: str) -> int:
        """Run the engine in tmux, and return the pane's process."""

    def paste(self, text: str, *, bracketed: bool) -> None: ...

    def cursor_and_lines(self) -> tuple[int, list[str]]:
        """For holding back a key, and for reading a slash command's panel.

        A model's reply never comes from here.
        """

    def post(self, call: Callable[[], object]) -> None:
        """Have something called on the one thread. Any thread may do this."""


class Listener(Protocol):
    """What a driver reports to."""

    def ready(self, session: str) -> None:
        """Also called when the interface goes to another session."""

    def began(self) -> None: ...

    def used(self, tool: str) -> None: ...

    def ended(self, outcome: TurnOutcome, reply: str, *, ours: bool) -> None:
        """`ours` is whether this is the turn that `send` began."""

    def asked(self, key: str, kind: RequestKind, tool: str | None, details: Any) -> None: ...

    def withdrawn(self, key: str) -> None: ...

    def take_mail(self) -> str | None: ...


class Driver(Protocol):
    """Sends prompts and decisions to one running session."""

    @property
    def activity(self) -> Activity: ...

    def poll(self) -> None: ...

    def send(self, text: str, *, command: bool) -> bool:
        """Called when it is idle.

        False if a dialog or another turn got there first, and nothing was sent.
        """

    def offer_mail(self) -> None:
        """Have it call `take_mail`, now or at its next safe point."""

    def decide(self, key: str, decision: Decision) -> None: ...

    def interrupt(self) -> None: ...

    def on_hook(self, payload: Record, respond: Callable[[int, str], None]) -> None:
        """A hook's input. `respond` takes its exit code and output, and may be called later."""

    def close(self) -> None: ...


class DriverFactory(ABC):
    """Starts an engine as an agent."""

    start_attempts = 1  # how often to try, if the engine ends before it is ready
    why_not_read_only: str | None = None  # if it cannot be kept from writing

    @abstractmethod
    def start(self, host: AgentHost, listener: Listener) -> Driver:
        """Start the engine's interface, and whatever it takes to drive it."""
