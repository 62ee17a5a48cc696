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
    "unexpected_launch_word": (
        "Unexpected '{word}'",
        "Put the engine's own arguments after --, as in `{example}`.",
    ),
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
}
