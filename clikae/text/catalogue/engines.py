"""Errors and notices about particular engines."""

WORDS: dict[str, str | tuple[str, str]] = {
    "raise_retention": 'set "{setting}": 36500 in {path}',
    "not_an_ai_engine": (
        "clikae cannot do that with {engine}, which is not an AI engine",
        "Run `clikae adapters` to see which are.",
    ),
    "credential_helper": (
        "a credential helper would share its logins with your other tanks",
        'In {path}, remove "credsStore" and add "{placeholder}": {{}} to "auths". Then sign in again.',
    ),
    "unknown_engine": ("There is no engine named '{word}'", "Run `clikae adapters` to list them."),
    "either": "{others} or {last}",
    "cannot_drive": ("clikae cannot drive a session of {engine}", "Use {able}."),
}
