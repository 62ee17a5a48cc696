"""Just enough of agy's command line."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.model.tank import Tank

_NO_SESSION = {"-h", "--help", "--version"}
_HEADLESS = {"-p", "--print", "--prompt"}


def _starts_session(args: Sequence[str]) -> bool:
    return all(word.startswith("-") for word in args[:1]) and _NO_SESSION.isdisjoint(args)


def opens_interface(args: Sequence[str]) -> bool:
    return _starts_session(args) and _HEADLESS.isdisjoint(word.partition("=")[0] for word in args)


def prepare(
    tank: Tank, args: Sequence[str], cwd: str | None, tap: str | None, memory: Path | None
) -> tuple[list[str], dict[str, str]]:
    # The hooks that the bash clikae put in a tank are stricter with a headless run.
    variables = {"CLIKAE_DISPATCH": "1"} if _starts_session(args) and not opens_interface(args) else {}
    return [*(["--add-dir", str(memory.resolve())] if memory and _starts_session(args) else []), *args], variables
