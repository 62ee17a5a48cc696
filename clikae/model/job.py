"""A headless run: what is asked of an engine, and what it is heard to say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from clikae.model.cut import Move
from clikae.model.fuel import Observation


class Task(NamedTuple):
    prompt: str
    folders: Sequence[Path]  # where it may write; or, if it is read-only, what it is about
    cwd: Path  # the caller's
    read_only: bool = False
    extra: Sequence[str] = ()  # the user's own arguments
    timeout: float | None = None

    def has_flag(self, *names: str) -> bool:
        return any(word.partition("=")[0] in names for word in self.extra)


class Take(NamedTuple):
    """A replay's run."""

    task: Task
    follows_a_call: bool  # then the prompt only says to go on, and an engine that can do without it may
    model: str | None
    hook: str | None  # the shell command that must pass each tool call. None lets the tools really run
    scratch: Path  # an empty folder, outside the project's copy
    move: Move  # from the project to its copy


class Command(NamedTuple):
    args: list[str]
    cwd: Path
    stdin: str = ""
    caveat: str | None = None  # how this falls short of the task's limits
    own_log: Path | None = None  # where the engine was told to log this run alone
    variables: Mapping[str, str] = {}


@dataclass
class Heard:
    session_id: str | None = None
    last_tool: str | None = None
    answer: str = ""
    ended_well: bool = False  # the engine said that the turn came to its end
    error: str | None = None
    declined: str | None = None  # why the answer does not count, though nothing failed
    observations: list[Observation] = field(default_factory=list)
