"""Errors and notices about what tanks share."""

WORDS: dict[str, str | tuple[str, str]] = {
    "unknown_server": (
        "There is no MCP server named '{name}'",
        "Add it with the engine's own `mcp add` first.",
    ),
    "server_not_shared": ("There is no shared MCP server named '{name}'", "See `clikae mcp list`."),
    "servers_unreadable": "The MCP servers of {tank} cannot be read: {path}",
    "secret_to_other_accounts": "'{server}' has {secret}, and would reach other accounts: {tanks}",
    "solo_shares_nothing": ("{tank} is solo, so it shares nothing", "Name another tank."),
    "server_has_secret": "The MCP server '{server}' has {secret}",
    "lacks_server": (
        "It lacks the MCP server '{server}', which has {secret}. See `clikae mcp share --help`."
    ),
    "has_own_memory": (
        "It has a memory of its own. To share one: `clikae memory share {group} {tank}`."
    ),
    "account_not_known": (
        "Its account is not known yet. Whoever signs in to it will see this memory."
    ),
    "memory_to_other_account": "{tank} ({email}) would share its memory with {others}",
    "now_unbound": "{path} is not bound.",
    "now_bound": "{path} is bound to {tanks}.",
    "not_bound": ("{path} is not bound", "See `clikae bind`."),
    "not_bound_to_tank": ("{path} is not bound to {tank}", "See `clikae bind`."),
    "not_a_directory": ("'{directory}' is not a directory", "Name one that exists."),
    "bad_email": ("An email address has no spaces", "Check --email."),
    "bad_git_identity": (
        "git allows no <, >, tab or line break in a name or an email",
        "Leave it out.",
    ),
    "no_default_to_share": (
        "{engine} has no default login to share from",
        "Name a tank: `clikae share {item} {engine} TANK`.",
    ),
    "no_shared_servers": "No MCP server is shared. Share one with `clikae mcp share NAME`.",
    "copies_stay": "The copies in {tanks} stay. Run it again with --yes to take them back.",
    "taken_back_from": "Taken back from:",
    "ask_take_back": "Take back the unedited copies, from {tanks}?",
    "server_unshared": "'{name}' is no longer shared.",
    "server_shared": "'{name}', from {source}, is in {tanks}.",
    "server_consent_advice": "Nothing was changed. If you mean it, answer yes, or add --yes.",
    "ask_merge_memory": "Also copy its own memory, {files}, into the group?",
    "memory_needs_launch": (
        "This holds when clikae starts {engine}. Under an alias or `clikae env`, it has its own "
        "memory, unless `clikae setup` has been run."
    ),
    "memory_merged": "Its own memory stays where it is, and is merged.",
    "memory_not_merged": "Its own memory stays where it is, and --yes merges it.",
    "memory_joined": "{tank} shares the memory '{group}', in {path}.",
    "memory_changed": "{tank} shares the memory '{group}', in {path}, and has left '{old}'.",
    "memory_consent_advice": (
        "If you mean it, add --yes, with --no-merge to keep its own memory out."
    ),
    "bind_usage": (
        "bind takes an engine, a tank and perhaps a directory",
        "See `clikae help bind`.",
    ),
    "git_identity_set": "{tank} commits as {name} <{email}>.",
    "git_id_usage": (
        "git-id takes both --name and --email, or else --unset",
        "See `clikae help git-id`.",
    ),
    "no_git_identity": "{tank} has no git identity.",
    "item_shared": "{source} shares its {item} with {tanks}, and with new ones.",
    "share_json_conflict": ("--json is for the table", "Leave out either it or the item."),
    "tank_skipped": "{tank} is skipped: {remark}.",
    "isolate_retired": ("`memory isolate` is retired", "Use `clikae solo ENGINE TANK`."),
    "no_bindings": "No directory is bound. Bind this one with `clikae bind ENGINE TANK`.",
    "bound_directory_missing": "{path} is bound, but there is no such directory.",
    "item_unshared": "{engine} tanks no longer share {item}.",
    "item_skipped": "The {item} of {tank} are skipped. {error}",
    "sync_skipped": "{tank} is skipped. {error}",
    "skipped_for_solo_mark": "{tank} is skipped, while a solo mark cannot be read.",
    "nothing_to_share": (
        "{source} has no {item}: there is no {path}",
        "Name the tank that has them.",
    ),
    "unknown_item": ("clikae knows of no {item} that {engine} tanks could share", "Try {known}."),
    "file_is_shared": ("{path} is also the file of {other}", "Replace the link with a file."),
    "shared_without": "without {lost}, which {engine} cannot express",
    "cannot_express": "{engine} cannot express {error}",
    "had_it_already": "had it already",
    "keeps_own_server": "keeps its own '{name}'",
    "has_older_server": "has an older copy, which `mcp unshare` takes back",
    "a_restriction": "the restriction '{name}'",
    "such_a_name": "such a name",
    "secret_in_settings": "a likely secret in its settings",
    "secret_in_arguments": "a likely secret in its arguments or URL",
    "env_values": "env values",
    "cannot_check_for_secrets": "a form that clikae cannot check for secrets",
    "server_defined_differently": (
        "Several tanks define '{name}' differently: {tanks}",
        "Name one, as in `clikae mcp share {name} ENGINE TANK`.",
    ),
    "values_withheld": "without {names}, which may hold a login or a secret",
    "keeps_restriction": (
        "{tank} keeps {names}, since sharing never shortens retention or lifts a restriction. To "
        "change that, edit {path}."
    ),
    "value_taken_back": "{tank} no longer has {lifted} in {setting}, as {source} has changed that.",
    "retention_not_shortened": (
        "{tank} is not given {key} = {value}: its sessions would be deleted sooner."
    ),
    "stash_put_back": "Put back {path}, which an ephemeral run had left set aside.",
    "stash_was_replaced": (
        "An older memory is set aside in {path}, and another has taken its place. Merge them by "
        "hand."
    ),
    "solo_in_group": "it is solo, so launches leave the memory out",
    "memory_note_gone": "the note in {name} is gone",
    "group_folder_gone": "the group's folder is gone",
    "points_at_old_group": "it still points at the group {strays}",
    "more_memory_in": "More of its memory is in {path}.",
    "memory_note_is_shared": (
        "{path} is also the file of {other}, which would be shown this memory too",
        "Replace the link with a file, and use `clikae share instructions`.",
    ),
    "solo_cannot_join": (
        "{tank} is solo, so it shares nothing",
        "First run `clikae solo {tank} --off`.",
    ),
    "bad_group_name": (
        "'{group}' cannot be a group's name",
        "Use letters, digits, '.', '_' and '-'.",
    ),
    "block_never_closed": ("A clikae block in {path} is never closed", "Close it, or delete it."),
    "keeps_own_item": "keeps its own {name}",
    "item_is_a_link": "its {name} is a link to {path}, and stays so",
    "block_was_edited": "the block in its {name} has been edited, and is left",
    "memory_across_binding": "{reason}, and {tank} and {member} would have one memory",
    "takes_other_work": "{tank} may also be chosen for other work.",
    "takes_no_other_work": "{tank} is not chosen for work outside {folders}.",
    "off_and_shared": (
        "--off and --shared cannot go together",
        "To stop sharing a tank, bind it again without --shared.",
    ),
    "still_given": (
        "{tank} still gets what was shared before: {given}. Sharing one of those again asks "
        "whether it should."
    ),
    "bound_from_above": (
        "{path} is not bound itself, but the binding of {other_path} covers it",
        "To change that one, name its directory.",
    ),
    "twin_is_not_bound": (
        "{twin} is on the same account, and still takes any work. Bind it too, or make it solo."
    ),
}
