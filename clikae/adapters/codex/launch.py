"""codex's terminal interface would start a daemon that outlives it, and keeps the first launch's login."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.codex import arguments
from clikae.model.tank import Tank

_OTHER_COMMANDS = set(
    """a agents app app-server apply archive cloud completion debug delete doctor e exec exec-server execpolicy
    features help login logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control review
    sandbox unarchive update""".split()
)
_NO_INTERFACE = {"-h", "--help", "-V", "--version"}
_NO_DAEMON_ANYWAY = {"--no-daemon", "--remote", "--cloud"}


def prepare(tank: Tank, args: Sequence[str], cwd: str | None, tap: str | None) -> tuple[list[str], dict[str, str]]:
    starts_daemon = opens_interface(args) and _NO_DAEMON_ANYWAY.isdisjoint(word.partition("=")[0] for word in args)
    return ["--no-daemon"] * starts_daemon + list(args), {}


def opens_interface(args: Sequence[str]) -> bool:
    verbs, words = arguments.split(args[: args.index("--")] if "--" in args else args)
    return _NO_INTERFACE.isdisjoint(words.without()) and _OTHER_COMMANDS.isdisjoint((verbs or words.positionals)[:1])
