"""Errors and notices about agents and their mail."""

WORDS: dict[str, str | tuple[str, str]] = {}
