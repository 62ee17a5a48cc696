"""codex's terminal interface would start a daemon that outlives it, and keeps the first launch's login."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.codex import arguments
from clikae.model.json_access import value_at
from clikae.model.tank import Tank
from clikae.text.errors import UnreadableError

_OTHER_COMMANDS = set(
    """a agents app app-server apply archive cloud completion debug delete doctor e exec exec-server execpolicy
    features help login logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control review
    sandbox unarchive update""".split()
)
_NO_INTERFACE = {"-h", "--help", "-V", "--version"}
_NO_DAEMON_ANYWAY = {"--no-daemon", "--remote", "--cloud"}


def prepare(
    tank: Tank, args: Sequence[str], cwd: str | None, tap: str | None, memory: Path | None
) -> tuple[list[str], dict[str, str]]:
    starts_daemon = opens_interface(args) and _NO_DAEMON_ANYWAY.isdisjoint(word.partition("=")[0] for word in args)
    if (
        memory
        and "--remote" not in args
        and (opens_interface(args) or arguments.split(args)[0][:1] in (["exec"], ["e"]))
    ):
        args = _with_writable(tank, args, memory)
    return ["--no-daemon"] * starts_daemon + list(args), {}


def _with_writable(tank: Tank, args: Sequence[str], folder: Path) -> list[str]:
    """The setting replaces the user's own, so it repeats theirs. `--add-dir` is an error under a read-only sandbox."""
    import tomllib

    from clikae.adapters.codex.login import config
    from clikae.adapters.codex.sandbox import ROOTS_SETTING, writable_roots

    at = next((n for n in reversed(range(len(args))) if args[n].startswith(f"{ROOTS_SETTING}=")), None)
    try:
        roots = value_at(config(tank) if at is None else tomllib.loads(args[at]), *ROOTS_SETTING.split(".")) or []
        setting = f"{ROOTS_SETTING}={json.dumps(writable_roots([*roots, folder]), ensure_ascii=False)}"
    except (ValueError, TypeError, UnreadableError):  # codex will say what is wrong
        return list(args)
    return ["-c", setting, *args] if at is None else [*args[:at], setting, *args[at + 1 :]]


def opens_interface(args: Sequence[str]) -> bool:
    verbs, words = arguments.split(args[: args.index("--")] if "--" in args else args)
    return _NO_INTERFACE.isdisjoint(words.without()) and _OTHER_COMMANDS.isdisjoint((verbs or words.positionals)[:1])
