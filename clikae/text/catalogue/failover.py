"""Errors and notices about what happens at a limit."""

WORDS: dict[str, str | tuple[str, str]] = {}
