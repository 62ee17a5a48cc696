"""Errors and notices about particular engines."""

WORDS: dict[str, str | tuple[str, str]] = {
    "unknown_engine": ("There is no engine named '{word}'", "Run `clikae adapters` to list them.")
}
