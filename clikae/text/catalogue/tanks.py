"""Errors and notices about making, moving and removing tanks."""

WORDS: dict[str, str | tuple[str, str]] = {}
