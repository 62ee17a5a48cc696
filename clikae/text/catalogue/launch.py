"""Errors and notices about launching an engine."""

WORDS: dict[str, str | tuple[str, str]] = {
    "cannot_be_ephemeral": (
        "clikae cannot make an ephemeral run of {engine}",
        "Launch it as usual, or use {able}.",
    ),
    "switching_login": "Switching {engine} from {old} to {new}, in every shell.",
    "ignoring_variables": (
        "Ignoring {names}, so that {tank} pays. To keep a variable, list it under "
        "launch.keep_env in config.toml."
    ),
    "gave_no_figures": "it gave no figures",
    "it_is_signed_out": "it is signed out",
    "only_active_can_be_asked": "{engine} can be asked only about the active tank",
    "not_installed": ("{engine} is not on PATH", "Install it, then try again."),
    "cannot_run": ("Cannot run {program}: {reason}", "Check that it runs without clikae."),
    "name_the_tank": "Name the {engine} tank to start:",
    "release_takes_nothing": ("--release takes nothing more", "Run `clikae {engine} --release`."),
    "option_without_command": (
        "There is no option {option} without a command",
        "Run `clikae help`.",
    ),
    "now_active": "{tank} is active, in every shell.",
    "released": (
        "{home} is a real folder again: a copy of {tank}, with its login. The tanks are kept."
    ),
    "ephemeral_with_tmux": (
        "An ephemeral run does not outlive its terminal, so --tmux cannot apply",
        "Leave it out.",
    ),
    "tmux_needs_terminal": ("--tmux needs a terminal", "Leave it out."),
    "run_usage": ("run needs an engine and a tank", "See `clikae help run`."),
    "shell_overrides_login": (
        "This shell sets {names}, which {engine} would use in place of the tank's login."
    ),
    "no_variable_to_pin": ("No variable pins {engine}: {why}", "Run `clikae {engine} {name}`."),
    "takes_flag_instead": "it takes {selector} instead",
    "one_login_for_all": "it has one login for all shells",
    "not_refreshed": "{tank} was not refreshed: {why}.",
    "ephemeral_run": "An ephemeral run. {description}",
    "home_counts_as_project": (
        "In your home folder, your own files count as the project's, and may be read after all."
    ),
    "launch_outside_binding": "This directory is bound to {keys}, not to {tank}.",
    "memory_unreadable": "{cause}, so no shared memory is used. {advice}",
    "git_identity_unreadable": "{cause}, so git's own identity is used. {advice}",
    "why_reserve": "the reserve, since {tank} is {state}",
    "why_no_reserve": "{why}; it is {state}, and no tank can take over: see `clikae fuel --why`",
    "why_default": "the default login",
    "why_first_back": "none that may be chosen has fuel, and it comes back first",
    "why_best": "the best by fuel",
    "why_first_in_order": "the first in the burn order with fuel",
    "why_only": "the only {engine} tank",
    "why_used": "set by `clikae use`",
    "why_bound": "this directory is bound to it",
    "why_holder": "it holds the session",
    "why_pinned": "this shell is pinned to it",
    "cannot_use": ("`clikae use` is for {able}", "Start {engine} with `clikae {engine} TANK`."),
    "ask_attach_anyway": "Attach to it? No starts a new one on {tank}.",
    "tmux_session_moved": (
        "The tmux session that this started on {tank} has since moved to {other_tank}."
    ),
    "runs_on_no_tank": "clikae: no tank, since none may be chosen here (see `clikae fuel --why`)",
    "runs_as_set": "clikae: no tank, since {names} is set",
    "needs_integration": (
        "That is for `clikae ENGINE`. For the engine's own command too, run `clikae setup`."
    ),
    "use_conflict": ("use takes one of TANK, --best and --off", "See `clikae help use`."),
    "ask_which_tank": "Which tank?",
    "ask_start_anyway": "Start on {tank} anyway?",
    "binding_conflict": (
        "{engine} would start on {tank} ({why}), but {conflict}",
        "Name the tank that you mean, as in `clikae {example}`.",
    ),
    "own_definition_kept": (
        "clikae: you have your own `%s`, so it does not go through clikae. To have both, define "
        "yours as an alias, after clikae's line."
    ),
    "starting_on": "clikae: {tank} ({why})",
    "stale_pin": (
        "This shell is pinned to {path}, a tank that has been renamed or removed",
        "Unset {variable}, or pin it again with `clikae env`.",
    ),
    "binding_not_applied": "clikae: this directory's binding to {tanks} is not applied",
    "used_but_bound": "{reason}, so it will not start anywhere else.",
    "best_is_a_flag": (
        "There is no tank {engine}/best",
        "For the best tank by fuel, write --best.",
    ),
    "variable_is_shared": "{variable} would move every other program's data into the tank too",
    "cannot_be_asked": "{engine} has no way to ask for its figures",
    "goes_to_public_model": ("{tank} is signed out, so its prompts may go to a free public model."),
    "chosen_tank_is_signed_out": (
        "{tank} is signed out, and would send your prompts to a free public model"
    ),
}
