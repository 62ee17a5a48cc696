"""The parts of a set-up that tanks can share, in terms of no engine."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

ITEMS = ("instructions", "skills", "commands", "agents", "plugins", "settings")


class Retention(NamedTuple):
    """The setting that says after how many days an engine deletes a session."""

    key: str
    default_days: float


class Document(NamedTuple):
    """A JSON or TOML file in a tank, whose values are copied one by one."""

    file: str
    only: tuple[str, ...] = ()  # top-level keys; none means all
    never: tuple[str, ...] = ()  # keys, at any depth; `PREFIX*` stands for every key that starts so
    names_own_folder: bool = False  # whether paths in it must lead into the tank that has it
    retention: Retention | None = None
    # Keys that restrict the engine, besides those whose names say "deny" or the like.
    safeguards: tuple[str, ...] = ()


class Shareable(NamedTuple):
    """The files and folders that make up one item of an engine's set-up."""

    text: str | None = None  # a file whose words are copied into a block
    folders: tuple[str, ...] = ()  # their entries are linked; a pattern may end in /*
    documents: tuple[Document, ...] = ()


class Table(NamedTuple):
    """Where a tank's MCP servers are defined: a file, and a key in it."""

    path: Path
    key: str
    allows_comments: bool = False  # in JSON, with trailing commas too


@dataclass
class Server:
    """An MCP server. In any of its texts, `${NAME}` stands for a variable."""

    transport: Literal["stdio", "http", "sse"]
    target: str  # the command, or the URL
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    cwd: str | None = None
    own_keys: list[str] = field(default_factory=list)  # settings that only its own engine knows


class InexpressibleError(Exception):
    """Raised for something that an engine has no way to write. Its text names that thing."""


class EphemeralLaunch(NamedTuple):
    """What starts an engine without the user's memory, instructions and MCP servers."""

    args: list[str]
    variables: dict[str, str]
    description: str  # of what is dropped and what remains, in sentences
