"""codex's terminal interface would start a daemon that outlives it, and keeps the first launch's login."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.model.tank import Tank

_OTHER_COMMANDS = {
    *("a", "agents", "app", "app-server", "apply", "archive", "cloud", "completion", "debug", "delete"),
    *("doctor", "e", "exec", "exec-server", "execpolicy", "features", "help", "login", "logout", "mcp"),
    *("mcp-server", "migrate-nfs-db", "migrate-rollouts", "plugin", "queue", "remote-control", "review"),
    *("sandbox", "unarchive", "update"),
}
_TAKES_VALUE = {
    *("-a", "--ask-for-approval", "--add-dir", "-c", "--config", "-C", "--cd", "--disable", "--enable"),
    *("--env", "-i", "--image", "--local-provider", "-m", "--model", "-p", "--profile", "--remote"),
    *("--remote-auth-token-env", "-s", "--sandbox"),
}
_NO_INTERFACE = {"-h", "--help", "-V", "--version"}
_NO_DAEMON_ANYWAY = {"--no-daemon", "--remote", "--cloud"}


def prepare(
    tank: Tank, args: Sequence[str], cwd: str | None, tap: str | None
) -> tuple[list[str], dict[str, str]]:
    starts_daemon = opens_interface(args) and _NO_DAEMON_ANYWAY.isdisjoint(
        word.partition("=")[0] for word in args
    )
    return ["--no-daemon"] * starts_daemon + list(args), {}


def opens_interface(args: Sequence[str]) -> bool:
    words = args[: args.index("--")] if "--" in args else args
    if not _NO_INTERFACE.isdisjoint(words):
        return False
    bare = (word for before, word in zip(["", *words], words, strict=False) if before not in _TAKES_VALUE)
    return next((word for word in bare if not word.startswith("-")), None) not in _OTHER_COMMANDS
