"""Just enough of grok's command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from clikae.model.tank import Tank

_COMMANDS = set(
    """agent clone completions cursor-worker doctor du export help inspect leader login logout mcp memory models
    plugin sessions setup trace update usage v version worktree wrap""".split()
)
_NO_INTERFACE = {"-p", "--single", "--prompt-file", "--prompt-json", "-h", "--help", "-v", "--version"}


def opens_interface(args: Sequence[str]) -> bool:
    return _COMMANDS.isdisjoint(args[:1]) and _NO_INTERFACE.isdisjoint(word.partition("=")[0] for word in args)


def prepare(
    tank: Tank, args: Sequence[str], cwd: str | None, tap: str | None, memory: Path | None
) -> tuple[list[str], dict[str, str]]:
    return [*(may_edit(memory) if memory and _COMMANDS.isdisjoint(args[:1]) else []), *args], {}


def may_edit(folder: Path) -> list[str]:
    """A rule holds only for the spelling that the tool is given."""
    spellings = sorted({str(folder), str(folder.resolve())})
    rules = (f"Edit({literal(spelling.rstrip('/'))}/**)" for spelling in spellings)
    return [word for rule in rules for word in ("--allow", rule)]


def literal(path: str) -> str:
    """As a rule's glob. grok splits rules at any comma, so that is spelt as "none of the other characters"."""
    return re.sub(r"([*?[{}\\])", r"[\1]", path).replace(",", "[!.-~ -+-]")
