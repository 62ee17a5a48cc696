"""Errors and notices about the command line as a whole."""

WORDS: dict[str, str | tuple[str, str]] = {
    "unknown_command": ("There is no command named '{command}'", "Run `clikae help` to list them.")
}
