"""Errors and notices about the store, its settings and its boundaries."""

WORDS: dict[str, str | tuple[str, str]] = {
    "directory_deleted": ("This directory has been deleted", "Go to another."),
    "tank_changed": (
        "{tank} was renamed or removed meanwhile, so nothing was done",
        "See `clikae tanks`, and try again.",
    ),
    "make_this_tank": "Make it with `clikae init {engine} {name}`.",
    "unknown_tank": ("There is no {engine} tank named '{name}'", "Run `clikae tanks` to list them."),
    "unknown_tank_name": ("There is no tank named '{word}'", "Run `clikae tanks` to list them."),
    "unknown_word": ("There is no command, engine or tank named '{word}'", "Run `clikae help`."),
    "waiting_for_lock_of": ("Waiting for the store's lock, {lock}, which is in use by process {pids}."),
    "waiting_for_lock": "Waiting for the store's lock, {lock}, which another program holds.",
    "operation_finished": "Finished `{title}`, which was cut short.",
    "operation_undone": "Undid `{title}`, which was cut short.",
}
