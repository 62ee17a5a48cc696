"""Errors and notices about the board."""

WORDS: dict[str, str | tuple[str, str]] = {}
