"""Errors and notices about branches, replays, experiments and exports."""

WORDS: dict[str, str | tuple[str, str]] = {"known_keys": "Its keys are {keys}."}
