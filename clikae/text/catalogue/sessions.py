"""Errors and notices about listing, reading and cleaning sessions."""

WORDS: dict[str, str | tuple[str, str]] = {}
