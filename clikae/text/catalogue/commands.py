"""Errors and notices about the command line as a whole."""

WORDS: dict[str, str | tuple[str, str]] = {
    "unknown_command": ("There is no command named '{command}'", "Run `clikae help` to list them."),
    "interrupted": "It was interrupted",
    "nothing_changed": "Nothing was changed.",
    "not_a_folder": ("'{word}' is not a folder", "Check --add-dir."),
    "bad_timeout": "The timeout must be from 0 to {most:,} seconds",
    "empty_prompt": ("The prompt is empty", "Say what the engine is to do."),
    "unknown_consent": ("There is no consent named '{kind}'", "The values for allow are {kinds}."),
    "format_needs_file": ("An export as {format} is written to a file", "Pass file=PATH."),
    "ask_carry_where": "Carry to",
    "no_target": (
        "There is no tank to carry to from {source}",
        "Add one with `clikae login {engine} NAME`.",
    ),
    "ask_carry_or_fresh": "Go ahead? [y] yes  [p] pick another tank  [f] fresh start  [N] no:",
    "ask_carry_or_import": "Go ahead? [y] yes  [p] pick another tank  [f] full import  [N] no:",
    "name_it_to_send": (
        "There is no terminal to ask on. To send it there, run `clikae to {engine} {name}`."
    ),
    "start_it_with": "Start it with: {command}",
    "nothing_carried": "Nothing was carried.",
    "ask_go_ahead": "{reason}. Go ahead?",
    "ask_terms": "Press Enter to go on, or Ctrl-C to stop.",
    "not_confirmed": "Nothing was changed",
    "add_flag": "With no terminal to ask on, add {flag}.",
    "resuming": 'Resuming "{title}" on {tank}.',
    "board_takes_no_arguments": (
        "Unexpected '{words}'",
        "The board takes no arguments; for JSON, see `clikae fuel`.",
    ),
    "no_tanks_hint": "No tanks yet. Run `clikae setup`, or look around with `clikae demo`.",
    "demo_over": "That fleet was made up. Run `clikae` to see your own.",
    "demo_branch": 'Outside the demo, steps 1 to {step} of "{title}" would now be a new session.',
    "demo_carry": "Outside the demo, the session would now go from {tank} to {target}.",
    "demo_resume": 'Outside the demo, "{title}" would now be open on {tank}.',
    "demo_launch": "Outside the demo, {engine} would now be running on {tank}.",
    "statusline_usage": ("Unexpected '{words}'", "See `clikae help statusline`."),
    "completion_usage": (
        "completion takes one of pwsh, bash, zsh and fish",
        "See `clikae help completion`.",
    ),
    "ask_number": "{question} [1-{count}, Enter cancels]",
    "dry_with_reserve": "{tank} is dry: `clikae to` carries this session to {target}.",
    "dry_with_no_reserve": "{tank} is dry.",
    "usage": ("{problem}", "See `clikae help {command}`."),
    "not_whole_number": "'{value}' is not a whole number from {least:g} to {most:,.0f}",
    "not_a_number": "'{value}' is not a number from {least:g} to {most:,.0f}",
    "unexpected": "Unexpected '{word}'",
    "shares_out_of_binding": "{reason}, and this would reach {tank}",
    "remark_only_for": "{folders} only",
    "remark_bound_to_other": "here is bound to {tanks}",
    "remark_bound": "bound",
    "bound_tank_left_out": "{reason}, so it is not given {what}. Add --yes to include it.",
    "ask_share_with_bound": "{reason}. Give it {what} too?",
    "bound_here": "This directory is bound to {tanks}.",
    "verb_is_also_a_tank": (
        "`{word}` is now also a command. This starts the tank {tank}, as it always has. To use "
        "the command on its own, rename the tank."
    ),
    "sessions_waiting": "{count} waiting",
    "ask_keep_shared": "Let it have what your other tanks share ({given})?",
    "ask_client_folder": "If it is only for one client's work, their folder (Enter for none):",
    "ask_engine": "For which engine: {names}? [{first}]",
    "signing_in": (
        "Now sign in with `{engine} {words}`. If your browser is signed in to another account, "
        "change that first."
    ),
    "ask_tank_name": "A name for it, such as work:",
    "ask_add_account": "Add an account?",
    "no_engine_installed": (
        "No account can be added, since no AI engine, such as claude, is on PATH."
    ),
    "try_this_command": "Try `clikae {command}`.",
    "at_this_pace": "At the present pace (an estimate):",
    "engine_is_also_a_tank": (
        "`{word}` is now also an engine. This means the tank {tank}, as it always has. "
        "For the engine, name one of its tanks: {word}/TANK."
    ),
    "name_hides_an_engine": (
        "`{name}` is also an engine. To reach that engine, name one of its tanks: {name}/TANK."
    ),
    "unknown_language": ("clikae has no language '{name}'", "Choose from {codes}."),
    "language_overruled": "It is saved, but CLIKAE_LANG is set, and comes first.",
    "language_set": "The language is {name}.",
    "machine_made": "The translations are machine-made. What is not translated is in English.",
}
