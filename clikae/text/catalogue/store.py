"""Errors and notices about the store, its settings and its boundaries."""

WORDS: dict[str, str | tuple[str, str]] = {
    "make_this_tank": "Make it with `clikae init {engine} {name}`.",
    "unknown_tank": ("There is no {engine} tank named '{name}'", "Run `clikae tanks` to list them."),
    "unknown_tank_name": ("There is no tank named '{word}'", "Run `clikae tanks` to list them."),
    "unknown_word": ("There is no command, engine or tank named '{word}'", "Run `clikae help`."),
}
