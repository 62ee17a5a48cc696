"""Errors and notices about launching an engine."""

WORDS: dict[str, str | tuple[str, str]] = {
    "cannot_be_ephemeral": ("clikae cannot make an ephemeral run of {engine}", "Launch it as usual, or use {able}.")
}
