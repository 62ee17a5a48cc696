"""Running an engine with no one watching."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from clikae.model.job import Command, ReplayTask, RunOutput, Task
from clikae.model.json_access import Record
from clikae.model.tank import Tank

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


class HeadlessRunner(ABC):
    """Builds the command of a headless run, and makes sense of what it prints."""

    has_read_only_mode = True  # whether it can be relied on to keep to `Task.read_only`
    can_replay = False
    # If nothing can keep it to a task's folders: the flag by which the user lets it write anywhere.
    flag_to_write: str | None = None
    variables: Mapping[str, str] = {}  # for every run, even one whose command the user wrote

    def may_write_with(self, args: Sequence[str]) -> bool:
        """Whether it may be given a task that writes, with these arguments from the user."""
        return self.flag_to_write is None or self.flag_to_write in args

    def why_too_long(self, prompt: str) -> str | None:
        """The engine's limit, if this prompt is past it."""
        return None

    @abstractmethod
    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        """The command of a headless run.

        It prints JSON lines, and writes only in the task's folders unless the user's flags differ.
        """

    @abstractmethod
    def parse_event(self, event: Record, run_output: RunOutput) -> None:
        """Take in one of the JSON lines."""

    def parse_error_line(self, line: bytes, run_output: RunOutput) -> bool:
        """Take in a line of stderr as it comes. Returns whether it is only the engine's log."""
        return False

    def conclude(self, run_output: RunOutput, plain_output: str, errors: str) -> None:
        """Add what the ends of stdout and stderr show, apart from the JSON lines."""

    def refuses_session(self, words: str) -> bool:
        """Whether an error says that the session is another account's."""
        return False

    def replay_command(self, tank: Tank, replay: ReplayTask, start: StartEngine) -> Command:
        """If `can_replay`: a replay's run, without the words that resume a session."""
        raise NotImplementedError
