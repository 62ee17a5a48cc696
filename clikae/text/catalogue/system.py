"""Errors and notices about files, programs and the keychain."""

WORDS: dict[str, str | tuple[str, str]] = {
    "unreadable": ("Cannot read {path}: {why}", "Repair it or move it away."),
    "did_you_mean": "Did you mean '{name}'?",
    "out_of_memory": ("There is not enough memory", "Free some, or raise `ulimit -v`."),
    "file_error": "{reason}: {path}",
    "system_error": "{reason}",
    "read_only_config": ("{path} is read-only", "Make it writable."),
    "config_keeps_changing": ("{path} keeps changing", "Try again when the engine is idle."),
    "security_missing": ("{security} is missing", "It is part of macOS."),
    "no_keyring": ("No keyring can be reached", "Run this in the desktop session that has the login."),
    "changed_meanwhile": (
        "Something changed meanwhile, so nothing was done. {reason}",
        "Try again, if you still mean it.",
    ),
}
