"""The parts of an engine's set-up that tanks can share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from clikae.model.json_access import Record
from clikae.model.setup import Server, Shareable, Table
from clikae.model.tank import Tank


class SetupFiles(ABC):
    """Where an engine keeps its instructions, memory, settings and MCP servers."""

    project_instructions = "AGENTS.md"  # the file of instructions that it reads in a project

    def shareables(self) -> dict[str, Shareable]:
        """The files and folders of each item that `clikae share` takes."""
        return {}

    def memory_note(self, tank: Tank) -> Path | None:
        """The file whose note points at shared memory. None if a launch sees to that instead."""
        return None

    def memory_folders(self, tank: Tank, cwd: str | None) -> list[Path]:
        """Where its own memory is, or would be, as Markdown. With `cwd`, only that directory's."""
        return []

    @abstractmethod
    def server_table(self, tank: Tank) -> Table:
        """Where the tank's MCP servers are defined."""

    def settings_for_a_slow_server(self) -> Record:
        """What the file of servers needs, for a first turn to have one that takes a second."""
        return {}

    def local_servers(self, tank: Tank, cwd: str) -> Record:
        """Servers that the tank has for this directory only."""
        return {}

    @abstractmethod
    def read_server(self, definition: Record) -> Server:
        """A server, from the engine's own form."""

    @abstractmethod
    def write_server(self, server: Server) -> Record:
        """The engine's own form. It raises InexpressibleError rather than write a broken one."""

    def config_lock(self, path: Path) -> AbstractContextManager[None]:
        """The lock that the engine itself takes to rewrite one of its files, if it takes one."""
        return nullcontext()
