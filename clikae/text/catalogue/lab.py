"""Errors and notices about branches, replays, experiments and exports."""

WORDS: dict[str, str | tuple[str, str]] = {
    "cannot_branch": ("clikae cannot branch a session on {engine}", "Use {able}."),
    "known_keys": "Its keys are {keys}.",
}
