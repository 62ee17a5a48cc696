"""Errors and notices about the store, its settings and its boundaries."""

WORDS: dict[str, str | tuple[str, str]] = {
    "directory_deleted": ("This directory has been deleted", "Go to another."),
    "tank_changed": (
        "{tank} was renamed or removed meanwhile, so nothing was done",
        "See `clikae tanks`, and try again.",
    ),
    "make_this_tank": "Make it with `clikae init {engine} {name}`.",
    "unknown_tank": (
        "There is no {engine} tank named '{name}'",
        "Run `clikae tanks` to list them.",
    ),
    "unknown_tank_name": ("There is no tank named '{word}'", "Run `clikae tanks` to list them."),
    "unknown_word": ("There is no command, engine or tank named '{word}'", "Run `clikae help`."),
    "waiting_for_lock_of": (
        "Waiting for the store's lock, {lock}, which is in use by process {pids}."
    ),
    "waiting_for_lock": "Waiting for the store's lock, {lock}, which another program holds.",
    "operation_finished": "Finished `{title}`, which was cut short.",
    "operation_undone": "Undid `{title}`, which was cut short.",
    "outside_binding": "{directory} is bound to {tanks}, not to {target}",
    "solo_source": (
        "{source} is solo, so its work never moves by itself",
        "Name the tank to carry to.",
    ),
    "solo_target": (
        "{target} is solo, so nothing is carried to it",
        "To let it rejoin, run `clikae solo {engine} {name} --off`.",
    ),
    "unknown_format": "its format is not one that this clikae knows",
    "unknown_agent": ("There is no agent named '{name}'", "Start one with `clikae agent start`."),
    "there_are": "There are: {names}.",
    "consent_needed": ("{reasons}", "If you agree, pass allow=[{kinds}]."),
    "no_fuel": ("No tank has fuel ({states})", "See `clikae fuel`."),
    "no_tank_to_pick": (
        "There is no tank to pick",
        "See `clikae tanks`. A solo tank is never picked.",
    ),
    "no_bound_tank": (
        "This directory is bound to {bound}, and none of those will do",
        "See `clikae bind`.",
    ),
    "which_tank": ("Which {engine} tank is not clear", "Name one: {names}."),
    "no_tank_yet": (
        "There is no {engine} tank yet",
        "Run `clikae setup`, or make one with `clikae init {engine} work`.",
    ),
    "cannot_write_there": ("Cannot write to {path}", "Name a file in a folder that exists."),
    "protected_output": (
        "{path} is among {owner}'s own files, so it is not written",
        "Name another place.",
    ),
    "not_valid_toml": "it is not valid TOML: {error}",
    "setting_misspelt": "'{other}' should be spelt '{key}'",
    "bad_binding": 'the binding "{folder}" {fault}',
    "lists_no_tank": "lists no tank",
    "needs_one_directory": (
        "must name one directory, with no * and no space after it; its subfolders are bound with it"
    ),
    "needs_full_path": "must be a full path, or start with ~/",
    "should_hold_one_word": "It should hold one word: {choices}.",
    "choice_not_understood": "{path} is not understood, so it counts as '{default}'",
    "choice_unreadable": "{cause}, so it counts as '{default}'",
    "order_unreadable": "{cause}, so the tanks are in order of name",
    "counts_as_solo": "{cause}, so {key} counts as solo",
    "last_bound_tank": (
        "{tank} is the last tank that {folder} is bound to. Without it, that directory is no "
        "longer bound, and other accounts may be used there. See `clikae bind --help`."
    ),
    "binding_not_understood": (
        "The binding \"{folder}\" lists '{word}', which {meaning}, so it lets no work move there",
        "Correct it in {path}, as ENGINE/TANK.",
    ),
    "is_not_a_tank": "is not a tank",
    "could_be": "could be {namesakes}",
    "wrong_account_signed_in": (
        "{engine} is signed in as {actual}, but {owner} was last used as {expected}",
        "Run `{engine}` once, sign in to the account that you want there, and try again.",
    ),
    "home_not_taken_over": (
        "{path} is not one of clikae's tanks",
        "To let clikae take it over, run `clikae init {engine} {name}`.",
    ),
    "engine_in_burn": ("A burn is using {engine}", "Wait for it to end."),
    "engine_running": (
        "{program} is running (pid {pid}), and has one login for all shells",
        "Close it, and try again.",
    ),
    "service_running": (
        "{engine}'s service is running (pid {pid}), and has one login for all shells",
        "Stop it with `{engine} {stop_daemon}`, and try again.",
    ),
    "keyring_out_of_reach": (
        "{engine}'s logins may be in a keyring that cannot be reached from here",
        "Run this in the desktop session. If the keyring is gone for good, delete {path}.",
    ),
    "tank_folder_empty": (
        "The folder of {tank} is empty: {path}",
        "If a disk belongs there, mount it. Otherwise sign in with `clikae {tank}`.",
    ),
    "tank_folder_gone": (
        "The folder of {tank} is gone: {path}",
        "If it is on another disk, mount that. Otherwise run `clikae doctor`.",
    ),
    "store_too_new": (
        "The store at {root} has format {version}, which is newer than this clikae",
        "Upgrade clikae before changing it.",
    ),
    "bad_agent_name": (
        "'{name}' cannot be an agent's name",
        "Use up to 40 small letters, digits, '.', '_' and '-', but not '{user}' or '{everyone}'.",
    ),
    "not_folder_or_link": "it is neither a folder nor a link to one",
    "ambiguous_tank": ("Several engines have a tank named '{word}'", "Name one: {keys}."),
    "tank_link_broken": (
        "The folder of {engine}/{name} is a link to {target}, which is gone",
        "If it is on another disk, mount that.",
    ),
    "bad_adopted_tank": 'tanks."{key}" must be an ENGINE/TANK with a full path',
    "solo_mark_unreadable": "its solo mark cannot be read",
    "misnamed_table": 'tanks."{word}" should be tanks."{example}"',
    "bound_elsewhere": "{tank} is only for work in {folders}",
    "bindings_changed": (
        "A bound tank is chosen only for work in its directories, and a binding covers the "
        "project's worktrees. This concerns {tanks}. To let one take other work "
        "too, bind it with --shared, as in `{command}`."
    ),
    "a_percentage": "a whole number from 0 to 100",
    "use_not_understood": (
        'In {path}, {engine} = "{word}" under [use] names no tank of that engine, and is passed '
        "over",
        "Set it again with `clikae use`, or delete that line.",
    ),
    "table_names_no_tank": (
        "In {path}, the table for {word} names no tank, so it has no effect",
        'Write it as [tanks."ENGINE/TANK"].',
    ),
    "notify_unreadable": ("{cause}, so no notifications are sent", "Correct that line."),
    "a_price": "a number of dollars for a million tokens",
    "unknown_kind_of_token": "prices.{model}.{kind} is not one of {kinds}",
    "model_needs_quotes": "the name in [prices.{model}.{kind}] has a dot, so it must be in quotes",
}
