"""Errors and notices about carrying a session."""

WORDS: dict[str, str | tuple[str, str]] = {
    "unknown_target": ("There is no engine or {engine} tank named '{name}'", "Run `clikae tanks` to list them.")
}
