"""Errors and notices about making, moving and removing tanks."""

WORDS: dict[str, str | tuple[str, str]] = {
    "terminal_is_for_macos": (
        "--terminal is for macOS: here the desktop chooses the terminal",
        "Leave it out.",
    ),
    "alias_left_alone": "{where} is left as it is: {why}.",
    "release_not_active": (
        "Only the active tank is released, and {tank} is not it",
        "Switch to it first.",
    ),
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
    "old_folder_gone": (
        "{old} no longer exists. A script or an .envrc that names it must now name {new}."
    ),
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
    "nothing_to_migrate": (
        "No hand-made {engine} account to migrate. `clikae init --from` adopts any folder."
    ),
    "not_utf8": "it is not UTF-8 text",
    "save_as_utf8": "Save it as UTF-8.",
    "folder_not_fixed": "the folder '{folder}' depends on when or where it is run",
    "folder_through_variable": (
        "it sets {variable} through {program}, so the folder may not be this user's"
    ),
    "not_plain_alias": "it is no plain alias or function that sets {variable} and runs {engine}",
    "launcher_not_ours": (
        "{path} was made by something else",
        "Move it to the trash, and try again.",
    ),
    "launcher_exists": ("{path} already exists", "Replace it with --force."),
    "bad_terminal": ("CLIKAE_TERMINAL is '{value}'", "Set it to one of {terminals}."),
    "active_tank_changed": ("The active tank has just changed", "Try again."),
    "nothing_to_release": ("{path} is not a link to a tank", "There is nothing to release."),
    "backup_is_at": "The backup is {path}.",
    "present_login_is_tank": (
        "Your present {engine} login is now the tank {first}, which is active."
    ),
    "results_known_by_old_path": (
        "In {sessions}, large tool results are known to the model by the old path. If it cannot "
        "open one, tell it that {path} is now {other_path}."
    ),
    "may_name_old_folder": "{cause}, so it may still name the old folder.",
    "still_names_old_folder": "{where} still names the old folder.",
    "rename_profile_too": (
        "The tank's name is {engine}'s name for the profile: rename '{name}' there too."
    ),
    "switch_incomplete": ("{engine}'s last switch is not complete", "Run `clikae {engine}` once."),
    "tank_name_taken": ("{taken} already exists", "Choose another name."),
    "sign_out_to_rename": "To rename it, sign out first, and sign in again afterwards.",
    "cannot_rename_default": (
        "{old} is the engine's own login, and cannot be renamed",
        "Adopt it with {adopt}.",
    ),
    "rename_half_done": (
        "{cause}, so the tank is named {first} for now",
        "Finish with `clikae rename {engine} {first} {last}`.",
    ),
    "alias_not_renamed": "The alias is still {name}, because {why}.",
    "alias_in_use": "{where} uses it",
    "alias_name_taken": ("The name '{name}' is taken by the alias at {where}", "Choose another."),
    "bad_alias_name": (
        "'{name}' cannot be an alias's name",
        "Use letters, digits, '.', '_' and '-', and no word of the shell's own.",
    ),
    "alias_exists": ("{path} already exists", "Choose another name."),
    "alias_shadowed": "You have another alias named {name}, at {where}. The later one wins.",
    "engine_has_no_alias": (
        "No variable points {engine} at a tank, so it has no alias",
        "Run `clikae {tank}`.",
    ),
    "alias_replaced": "{name} did not start {tank}, and is replaced. The backup has the old one.",
    "bad_tank_name": (
        "'{name}' cannot be a tank's name",
        "Use up to {max_name_length} letters, digits, '.', '_' and '-', not starting with '.' or "
        "'-'.",
    ),
    "no_install_script": "there is no install script",
    "no_key_log": "the picker keeps no log of keys",
    "default_keychain_only": "logins are moved within the default keychain",
    "brief_size_in_bytes": "a brief is held to a size in bytes",
    "no_default_summariser": "no summariser is run unless it is named",
    "no_read_limit": "clikae reads as much of a file as it needs",
    "no_update_check": "clikae opens no network connection, so it looks for no updates",
    "old_link_goes": "The link {path}, where this tank's folder once was, goes with it.",
    "daemon_holds_tank": (
        "No session is open, but an idle daemon holds {folder}: {listed}",
        "Stop it with `{stop}`. If any of it stays, `{kill}`.",
    ),
    "tank_in_use": ("{folder} is in use by {listed}", "Close that, and try again."),
    "shell_points_at_tank": (
        "This shell's {variable} points at {folder}",
        "Unset it, or use another shell.",
    ),
    "stale_item_deleted": (
        "The keychain item {item} was left by an earlier tank of that name, and is deleted."
    ),
    "password_to_move_item": (
        "macOS will ask for your password to move the Keychain item of {old}, and again when "
        "{engine} next reads it. Answer that second dialog with Always Allow."
    ),
    "results_known_by_path": (
        "In {carried_sessions}, the model may know large tool results by their path here. The "
        "other tank has the same files, under its own path."
    ),
    "links_may_dangle": "{cause}, so any link from there into this tank is left dangling.",
    "link_left_dangling": "{path} leads into this tank, and is left dangling.",
    "password_to_open_item": "macOS will ask for your password to open that item.",
    "login_deleted_for_good": (
        "A keychain has no trash, so removal deletes the login {item} for good."
    ),
    "cannot_remove_active": (
        "{tank} is the active tank",
        "Switch first, as with `clikae {other}`.",
    ),
    "cannot_remove_default": (
        "{tank} is the engine's own login, and cannot be removed",
        "Keep it out of the fleet with `clikae solo {engine} {name}`.",
    ),
    "wrong_letter_case": (
        "There is no {engine} tank named '{name}'",
        "Did you mean '{other_name}'?",
    ),
    "folder_untouched": "Its folder is untouched.",
    "is_in_trash": "It is in the trash.",
    "removed_and_home_restored": "Removed {tank}. Its folder is {path} again.",
    "folder_goes_to_trash": "Its folder goes to the trash, with its sessions.",
    "only_link_goes": "Its link goes to the trash. The folder that it leads to stays.",
    "adopted_is_forgotten": "clikae forgets it. {path} stays as it is.",
    "last_tank_becomes_home": "It is the last, so it becomes a real {path} again.",
    "leave_out_keep_login": "Leave out --keep-login, and the folder is adopted where it is.",
    "plan_out_of_date": (
        "Something has changed since the plan was shown",
        "Run the command again.",
    ),
    "may_be_named_by": "{path} cannot be read, and may name it",
    "also_named_by": "{where} also names it",
    "login_needs_keep_login": "its login is in the keychain, which only --keep-login moves",
    "login_keyed_on_path": (
        "its Keychain login is found by this very path, and anything else that names it would be "
        "signed out"
    ),
    "link_would_not_do": "{engine} would not always start through a link left in its place",
    "is_inside_another": "it is inside {path}",
    "holds_another": "it holds {path}",
    "is_in_repository": "it is in the repository {path}",
    "is_mount_point": "it is a mount point",
    "is_a_link": "it is a link",
    "is_default_home": "it is {engine}'s default home",
    "leads_nowhere": "{path} leads to something that is gone",
    "may_be_unmounted": "{path} is not there, and may be on a disk that is not mounted",
    "default_home_missing": "it names {engine}'s default home, which does not exist yet",
    "is_not_a_folder": "{path} is not a folder",
    "is_inside_store": "its folder is inside the store",
    "name_is_taken": "the name {taken} is taken",
    "folder_of_another": "its folder is that of {tank}",
    "cannot_migrate_engine": (
        "{engine} has no variable that names a folder, so there is nothing to migrate",
        "Make a tank with `clikae init`; --from adopts a folder.",
    ),
    "folder_inside_store": ("{path} is inside the store", "Name a folder outside it."),
    "already_a_tank": ("{path} is already the tank {owner}", "Rename that, if you like."),
    "adopt_needs_folder": (
        "'{folder}' is not a folder",
        "Name the one that the engine keeps its login in.",
    ),
    "cannot_adopt": ("{engine} cannot be pointed at a folder of your choice", "Leave out --from."),
    "tank_exists": ("{taken} already exists", "Start it with `clikae {words}`."),
    "joined_memory_group": "It has joined the memory group '{group}'.",
    "group_has_other_account": (
        "The memory group '{group}' has another account, {others}. To join, run `{command}`."
    ),
    "left_memory_group": "It has left the memory group '{group}', and is back to its own memory.",
    "paths_not_corrected": "{cause}, so any link or path in it is not corrected.",
    "name_is_ambiguous": (
        "'{name}' is also a command or an engine, so name this tank in full: {tank}."
    ),
    "keychain_item_moves": "its keychain item moves too",
    "no_login_yet": "none yet",
    "login_moves": "moves with the folder",
    "folder_missing": "{source} does not exist, so the tank starts empty",
    "folder_stays": "{source} stays where it is, because {why}",
    "folder_moves": "{source} moves to {destination}, and a link takes its place",
    "now_solo": "{tank} is solo.",
    "now_in_fleet": "{tank} is in the fleet.",
    "off_takes_no_reason": ("--off takes no reason", "Leave one of them out."),
    "solo_usage": ("solo needs an engine and a tank", "See `clikae help solo`."),
    "no_solo_tanks": "No tank is solo.",
    "or_keep_its_name": "Or keep its name, and run `clikae alias {engine} {old} --name NAME`.",
    "carry_strays": (
        "`clikae sessions --all --tank {key}` lists the tank's sessions, and `clikae to TANK "
        "--session ID` carries one. A carry leaves this copy where it is."
    ),
    "holds_bound_sessions": (
        "holds {sessions} from a directory that is bound to other tanks: {named}"
    ),
    "unbind_it": "Bring it back, or run `clikae bind --off {folder}`.",
    "bound_but_gone": "bound to {tanks}, but is not there",
    "is_bound_to": "bound to {tanks}",
    "name_hides_a_verb": (
        "`clikae {name}` will start this tank, and no longer the command of that name."
    ),
    "bind_the_twin": "Bind it too, or make it solo.",
    "twin_of_bound": "is on the account of {tank}, but is not bound, so it takes any work",
    "usage_history_stays": "Its counted usage stays in `clikae usage`, marked as removed.",
    "cannot_migrate_shared": (
        "A folder that {variable} names may hold other programs' data, so it is not moved",
        "Use it where it is: `clikae init {engine} NAME --from FOLDER`.",
    ),
    "alias_would_leak": (
        "An alias would hand {variable} on to every program that the engine runs",
        "Run `clikae {tank}`, or make an alias of that.",
    ),
}
