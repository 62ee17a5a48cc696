"""Errors and notices about `doctor`."""

WORDS: dict[str, str | tuple[str, str]] = {}
