"""Errors and notices about getting started: `setup`, `login` and the shell integration."""

WORDS: dict[str, str | tuple[str, str]] = {
    "signed_in_twice": (
        "That account is already signed in to {tanks}, so they have one quota. For another "
        "account, change it in your browser, and run `clikae login {engine} {name}` again."
    ),
    "signed_in_as": "{tank} is signed in as {who}.",
    "signed_in": "{tank} is signed in.",
    "sign_in_failed": (
        "The sign-in to {tank} did not finish",
        "The tank is kept. Try again with `clikae login {engine} {name}`.",
    ),
    "no_sign_in_command": (
        "{engine} has no command that signs in",
        "Make the tank with `clikae init {engine} TANK`, and set it up as you would without "
        "clikae.",
    ),
    "own_line_stays": "{where} runs `clikae shell-init`. That line is your own, so it stays.",
    "change_share_servers": "Give its MCP servers {names} to {tanks}",
    "offer_secret_server": "Bring over {server} too? It has {secret}, which may be secret.",
    "offer_bring_over": "Bring over the set-up of {source}?",
    "change_share_items": "Give its {items} to {tanks}, and keep them in step",
    "offer_retention": "Stop {engine} from deleting sessions after {days} days?",
    "change_retention": "Set {setting} to {days} in {path}",
    "offer_autonomy": "Move work by itself at a limit?",
    "change_autonomy": (
        "Set `clikae auto safe`: at a limit the engine is ended, and the session goes on with "
        "another account. Before another vendor, it asks"
    ),
    "offer_first_login": "Let work return to your first {engine} login?",
    "change_first_login": (
        "Put {tank} in the reserve. clikae will then write carried sessions, and what you share, "
        "into {path}"
    ),
    "offer_shell": "Send plain {engines} through clikae in {shell}?",
    "change_add_line": "Add to {path}, after a backup: {line}",
    "change_write_script": "Write the functions to {script}",
    "own_definition_left": (
        "{where} has your own `{engine}`. It is kept, so that command does not go through "
        "clikae. To change that, remove it, or make it an alias below clikae's lines, and run "
        "`clikae setup` again."
    ),
    "unknown_shell": (
        "There is no integration for your shell ({shell}). For bash, zsh, fish or pwsh, run "
        "`clikae setup --shell NAME`."
    ),
    "after_login": (
        "Start it with `clikae {engine} {name}`. For plain `{engine}` to move there at a limit, "
        "run `clikae setup`."
    ),
    "shell_init_usage": (
        "shell-init takes one of pwsh, bash, zsh and fish, and then any of {engines}",
        "See `clikae help shell-init`.",
    ),
    "no_integration_to_undo": "`clikae setup` has put nothing in your shell.",
    "integration_removed": (
        "It is taken out, from the next new terminal on. Your tanks and settings are kept."
    ),
    "ask_undo": "Take it out?",
    "undo_from": "The shell integration is in {paths}.",
    "offer_passed_over": "Not done: that takes a yes of its own, on a terminal.",
    "offer_applied": "Changed.",
    "your_aliases": "Your own aliases for {engine} can become tanks (`clikae migrate {engine}`)",
    "your_logins": "Your logins",
    "no_logins_found": "No login was found.",
    "setup_done": "That is all. `clikae` opens the board.",
    "setup_open_terminal": (
        "Open a new terminal, and type `claude` as before. `clikae` opens the board."
    ),
    "setup_not_asked": (
        "Nothing was changed. To choose, run `clikae setup` on a terminal, or add --yes."
    ),
    "setup_nothing_due": "There is nothing more to set up.",
    "setup_incomplete": (
        "{steps} could not be done",
        "Mend what is named above, and run `clikae setup` again.",
    ),
    "dry_run_with_yes": ("--dry-run changes nothing, so --yes cannot apply", "Give one of them."),
    "undo_with_shell": ("--undo takes the integration out of every shell", "Leave --shell out."),
    "shell_chooses_payer": (
        "This shell sets {names}, so plain `{engine}` will run on no tank. Take that out of your "
        "start-up file. `clikae init {engine} TANK --from DIR` makes a tank of a folder."
    ),
    "setup_open_terminal_but": (
        "Open a new terminal. The warnings above say what will not go through clikae."
    ),
}
