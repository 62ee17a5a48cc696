"""Errors and notices about fuel, and choosing a tank."""

WORDS: dict[str, str | tuple[str, str]] = {}
