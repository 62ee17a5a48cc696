"""Errors and notices about carrying a session."""

WORDS: dict[str, str | tuple[str, str]] = {
    "cannot_import": ("clikae cannot import a session into {engine}", "Leave out --full, to send a brief."),
    "unknown_target": ("There is no engine or {engine} tank named '{name}'", "Run `clikae tanks` to list them."),
}
