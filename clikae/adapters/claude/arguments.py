"""Reading claude's command line well enough to add to it safely."""

from __future__ import annotations

from collections.abc import Sequence

_COMMANDS = set(
    """accept-program agents attach auth auto-mode config doctor gateway import install
    kill logs mcp plugin plugins purge respawn rm setup-token stop ultrareview update
    upgrade""".split()
)
_NO_INTERFACE = {"-h", "--help", "-v", "--version", "--bg", "--background"}


def options(args: Sequence[str]) -> Sequence[str]:
    return args[: args.index("--")] if "--" in args else args


def command_in(args: Sequence[str], positionals: Sequence[str]) -> str | None:
    """The subcommand, which may follow flags. After `-p` or `--`, such a word is a prompt."""
    may_follow_flags = not is_headless(args) and "--" not in args
    first = [*args[:1], *(positionals[:1] if may_follow_flags else [])]
    return next((word for word in first if word in _COMMANDS), None)


def is_headless(args: Sequence[str]) -> bool:
    return any(word in ("-p", "--print", "-cp", "-pc") for word in options(args))


def starts_session(args: Sequence[str]) -> bool:
    return _COMMANDS.isdisjoint(args[:1]) and _NO_INTERFACE.isdisjoint(options(args))


def opens_interface(args: Sequence[str]) -> bool:
    return starts_session(args) and not is_headless(args)


def last_value(args: Sequence[str], flag: str) -> tuple[str | None, int]:
    """The value that counts for a flag, and the position just after it."""
    value = None
    end = 0
    words = options(args)
    for position, word in enumerate(words):
        if word == flag and position + 1 < len(words):
            value = words[position + 1]
            end = position + 2
        elif word.startswith(flag + "="):
            value = word.partition("=")[2]
            end = position + 1
    return value, end
