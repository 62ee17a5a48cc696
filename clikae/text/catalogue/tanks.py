"""Errors and notices about making, moving and removing tanks."""

WORDS: dict[str, str | tuple[str, str]] = {
    "terminal_is_for_macos": ("--terminal is for macOS: here the desktop chooses the terminal", "Leave it out."),
    "alias_left_alone": "{where} is left as it is: {why}.",
    "release_not_active": ("Only the active tank is released, and {tank} is not it", "Switch to it first."),
    "solo_has_no_order": ("A solo tank is not in the burn order", "Let it rejoin first."),
    "leftovers_removed": "Removed what {tank} left behind.",
    "shortcuts_removed": "Removed the alias and launcher of {tank}.",
    "only_shortcuts_go": "Its alias and launcher go. The tank stays.",
    "hides_default_login": "It hides your default login in {path}, which is untouched.",
    "takeover": (
        "{engine} has one login for the whole machine, so clikae has to take over {home}. It is "
        "backed up and becomes a tank, with its login. A link to the active tank takes its "
        "place. A switch then changes every shell, and any other program that uses {home}. "
        "`clikae {engine} --release` gives it back"
    ),
    "tank_adopted": "Adopted {path}, in place, as {tank}.",
    "tank_made": "Made {tank} at {path}.",
    "tank_already_there": "{tank} is already there.",
    "ask_give_server": "Give {tank} the MCP server '{server}', which has {secret}?",
    "ask_join_memory": "Let {tank} read and write the shared memory '{group}'?",
    "alias_added": "Added the alias {alias} to {path}, for new shells.",
    "ask_plainly": "Go ahead?",
    "old_folder_gone": ("{old} no longer exists. A script or an .envrc that names it must now name {new}."),
    "tank_renamed": "Renamed {tank} to {new}. Shells that are open still have the old aliases.",
    "ask_rename": "Rename {tank} to {engine}/{new}?",
    "launcher_made": "Made {path}.",
    "app_usage": ("app needs either an engine and a tank, or --board", "See `clikae help app`."),
    "alias_written": "The alias {name} is in {path}, for new shells.",
    "ask_remove": "Remove {tank}? {consequence}",
    "ask_remove_leftovers": "{tank} is gone. Remove what it left behind?",
    "nothing_to_remove": "There is no {engine} tank named '{name}', so there is nothing to remove.",
    "migrated": "Made {tanks}. Open a new shell: those that are open still have the old aliases.",
    "ask_migrate": "Make {tanks}?",
    "nothing_to_migrate": ("No hand-made {engine} account to migrate. `clikae init --from` adopts any folder."),
}
