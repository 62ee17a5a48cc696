"""The data of a headless run: what an engine is asked, and what it prints."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.model.branch_point import PathRewrite
from clikae.model.fuel import Observation
from clikae.model.plain_text import one_line, shorten

_MAX_SUBJECT_LENGTH = 200

Ending = Literal[
    "done",
    "produced",
    "captured",
    "check_failed",
    "no_artifact",
    "no_answer",
    "dry",
    "all_dry",
    "busy",
    "signed_out",
    "timed_out",
    "failed",
    "refused",
    "interrupted",
]
SUCCESSES = ("done", "produced", "captured")


class Task(NamedTuple):
    """What a headless run is asked to do, and where it may write."""

    prompt: str
    folders: Sequence[Path]  # where it may write; or, if it is read-only, what it is about
    cwd: Path  # the caller's
    read_only: bool = False
    extra: Sequence[str] = ()  # the user's own arguments
    timeout: float | None = None
    without_servers: bool = False  # no MCP server starts, since one would run outside the sandbox
    resumes: bool = False  # the words that resume a session will be added to its command

    def has_flag(self, *names: str) -> bool:
        return any(word.partition("=")[0] in names for word in self.extra)


class ReplayTask(NamedTuple):
    """What a replay's headless run is asked to do."""

    task: Task
    # Whether the branch ends on a tool call. The prompt then only says to go on, so an engine that
    # can resume with no prompt may leave it out.
    follows_a_call: bool
    model: str | None
    # The shell command that must pass each tool call. None lets the tools really run.
    hook: str | None
    scratch: Path  # a folder for all of the replay's turns, outside the project's copy
    move: PathRewrite  # from the project to its copy


class Command(NamedTuple):
    """The arguments, input and variables of a headless run."""

    args: list[str]
    cwd: Path
    stdin: str = ""
    caveat: str | None = None  # how this falls short of the task's limits
    own_log: Path | None = None  # where the engine was told to log this run alone
    variables: Mapping[str, str] = {}
    session_id: str | None = None  # if it is known before the engine says it


@dataclass
class RunOutput:
    """What an engine has said in one run."""

    session_id: str | None = None
    last_tool: str | None = None
    answer: str = ""
    ended_well: bool = False  # the engine said that the turn came to its end
    error: str | None = None
    declined: str | None = None  # why the answer does not count, though nothing failed
    observations: list[Observation] = field(default_factory=list)
    timed_out: bool = False  # the engine cut the turn short at its own time limit
    is_stuck: bool = False  # the engine cannot go on, and would wait instead of ending
    # Each tool with a call that a rule or sandbox stopped.
    denied_tools: list[str] = field(default_factory=list)
    # The tool of each call, by the call's id.
    tool_calls: dict[str | None, str | None] = field(default_factory=dict)
    # For what the engine's output leaves out: when the run began, and a way to find its session's
    # file.
    started: float = 0
    session_location: Callable[[], str | None] = lambda: None
    # Is given each thing that the engine says or does, as it happens.
    tell: Callable[[str], None] = lambda text: None

    def note_call(self, tool: str | None, subject: str | None) -> None:
        """`subject` is the call's command or file."""
        self.last_tool = tool or self.last_tool
        self.tell(
            f"▸ {tool or '?'} {shorten(one_line(subject or ''), _MAX_SUBJECT_LENGTH)}".rstrip()
        )

    def note_denied(self, tool: str | None) -> None:
        name = tool or "unknown"
        if name not in self.denied_tools:
            self.denied_tools.append(name)


@dataclass
class Progress:
    """How far a headless job has come. The queue stores it, so a field is never renamed."""

    sessions: list[tuple[str, str]] = field(default_factory=list)  # each tank's key, and the id
    attempts: int = 0  # how often the engine was started
    run_id: str | None = None  # of the latest run or check
    log: str | None = None
    reply: str | None = None
    denied_tools: list[str] = field(default_factory=list)
    was_limited: bool = False  # whether a limit ended the latest run
    awaits_check: bool = False
    check_passed: bool | None = None
    check_output: str | None = None
    failed_checks: int = 0
    has_succeeded: bool = False  # neither the engine nor the check has anything left to do


class FileChange(NamedTuple):
    """One file that a job changed. The counts of lines are None where they are not known."""

    path: str
    added: int | None = None
    removed: int | None = None


@dataclass
class Spending:
    """A job's tokens, and their estimated price in dollars."""

    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float | None

    @property
    def tokens(self) -> dict[str, int]:
        return {
            "input": self.input,
            "output": self.output,
            "cache_read": self.cache_read,
            "cache_write": self.cache_write,
        }
