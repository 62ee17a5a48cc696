"""Errors and notices about headless jobs."""

WORDS: dict[str, str | tuple[str, str]] = {}
