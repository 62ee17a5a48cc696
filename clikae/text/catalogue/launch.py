"""Errors and notices about launching an engine."""

WORDS: dict[str, str | tuple[str, str]] = {
    "cannot_be_ephemeral": ("clikae cannot make an ephemeral run of {engine}", "Launch it as usual, or use {able}."),
    "switching_login": "Switching {engine} from {old} to {new}, in every shell.",
    "ignoring_variables": (
        "Ignoring {names}, so that {tank} pays. To keep a variable, list it under launch.keep_env in config.toml."
    ),
    "gave_no_figures": "it gave no figures",
    "it_is_signed_out": "it is signed out",
    "only_active_can_be_asked": "{engine} can be asked only about the active tank",
    "not_installed": ("{engine} is not on PATH", "Install it, then try again."),
    "cannot_run": ("Cannot run {program}: {reason}", "Check that it runs without clikae."),
    "name_the_tank": "Name the {engine} tank to start:",
    "unexpected_launch_word": ("Unexpected '{word}'", "Put the engine's own arguments after --, as in `{example}`."),
    "release_takes_nothing": ("--release takes nothing more", "Run `clikae {engine} --release`."),
    "option_without_command": ("There is no option {option} without a command", "Run `clikae help`."),
    "now_active": "{tank} is active, in every shell.",
    "released": ("{home} is a real folder again: a copy of {tank}, with its login. The tanks are kept."),
}
