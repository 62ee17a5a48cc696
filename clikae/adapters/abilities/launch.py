"""An engine's command line: how to start it, resume a session, and give it a first prompt."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.model.intent import Intent
from clikae.model.tank import Tank
from clikae.system import files, log
from clikae.text.errors import UnreadableError

if TYPE_CHECKING:
    from clikae.adapters.abilities.interface import Interface
    from clikae.model.session import Session
    from clikae.model.setup import EphemeralLaunch
    from clikae.system.stdio_rpc import StartEngine

# For an engine that takes no first prompt, or not always: clikae's own argument that holds one.
FIRST_PROMPT = "--first-prompt"


class LaunchRules(ABC):
    """Builds an AI engine's arguments. Every launch loads this, so it must import little."""

    can_be_ephemeral = False
    needs_call_before_resume = False

    @abstractmethod
    def opens_interface(self, args: Sequence[str]) -> bool:
        """Whether these arguments start the interactive interface, not a subcommand or a job."""

    def intent_of(self, args: Sequence[str]) -> Intent:
        """What these arguments ask for. By default, new work in this directory."""
        return Intent()

    def prepare(
        self,
        tank: Tank,
        args: Sequence[str],
        cwd: str | None,
        recorder: str | None,
        memory: Path | None,
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and extra variables of a launch.

        `recorder` is a shell command that records a status line's input, or None with no terminal.
        `memory` is the folder of the tank's memory group, which the engine must be able to write.
        """
        return list(args), {}

    def variables(
        self,
        tank: Tank,
        args: Sequence[str],
        inherited: Mapping[str, str],
        memory: Path | None,
        *,
        is_sent_by_clikae: bool,
    ) -> dict[str, str]:
        """The extra variables of a launch that depend on the caller's own.

        `is_sent_by_clikae` is for a job or a carry: the user has not chosen its model by hand.
        """
        return {}

    @abstractmethod
    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]:
        """The arguments that resume a session. `carried` says that it came from another tank."""

    @abstractmethod
    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        """These arguments, with a first prompt, and permission to read a folder that it names."""

    @abstractmethod
    def can_resume_with(self, args: Sequence[str]) -> bool:
        """Whether these arguments mean the same for a resumed session as for a new one."""

    @abstractmethod
    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        """A launch's arguments, without its prompt and its choice of session."""

    def before_launch(
        self, tank: Tank, args: Sequence[str], cwd: str | None, environment: Mapping[str, str]
    ) -> list[str]:
        """Make the tank ready for these arguments. Returns what the user should be told."""
        return []

    def late_prompt(self, args: Sequence[str]) -> str | None:
        """The first prompt in these arguments, if the interface must be up before it gets it."""
        return None

    def offer_prompt(self, interface: Interface, prompt: str) -> bool:
        """Try to hand over the `late_prompt`. It is tried again until this returns True."""
        raise NotImplementedError

    def may_have_recorded_since(self, tank: Tank, moment: float) -> bool:
        """A quick test of whether any session changed. False lets a short run end at once."""
        return True

    def before_resume(self, session: Session, prompt: str | None, start: StartEngine) -> None:
        """If `needs_call_before_resume`: tell the engine of the session, and queue the prompt."""

    def ephemeral(self, tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
        """If `can_be_ephemeral`: a launch without the user's memory, instructions and servers.

        It may fill `scratch`, an empty folder, and make that the engine's home. The login is never
        copied.
        """
        raise NotImplementedError


def any_transcript_changed(folder: Path, moment: float) -> bool:
    """`may_have_recorded_since`, for an engine that keeps JSON Lines files under one folder."""
    try:
        found = files.find(folder, ".jsonl", depth=3)
        return any(status.st_mtime > moment for _, status in found)
    except UnreadableError as error:
        # `find` raises only after yielding every readable file, so none of those has changed. The
        # engine cannot have written in the unreadable folder either.
        log.swallowed(error)
        return False
