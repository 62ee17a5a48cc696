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
    "outside_binding": "{directory} is bound to {tanks}, not to {target}",
    "solo_source": ("{source} is solo, so its work never moves by itself", "Name the tank to carry to."),
    "solo_target": (
        "{target} is solo, so nothing is carried to it",
        "To let it rejoin, run `clikae solo {engine} {name} --off`.",
    ),
    "unknown_format": "its format is not one that this clikae knows",
    "unknown_agent": ("There is no agent named '{name}'", "Start one with `clikae agent start`."),
    "there_are": "There are: {names}.",
    "consent_needed": ("{reasons}", "If you agree, pass allow=[{kinds}]."),
    "no_fuel": ("No tank has fuel ({states})", "See `clikae fuel`."),
    "no_tank_to_pick": ("There is no tank to pick", "See `clikae tanks`. A solo tank is never picked."),
    "no_bound_tank": ("This directory is bound to {bound}, and none of those will do", "See `clikae bind`."),
    "which_tank": ("Which {engine} tank is not clear", "Name one: {names}."),
    "no_tank_yet": ("There is no {engine} tank yet", "Make one with `clikae init {engine} work`."),
    "cannot_write_there": ("Cannot write to {path}", "Name a file in a folder that exists."),
}
