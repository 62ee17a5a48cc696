"""Errors and notices about launching an engine."""

WORDS: dict[str, str | tuple[str, str]] = {}
