"""Errors and notices about the board."""

WORDS: dict[str, str | tuple[str, str]] = {
    "no_session_to_carry": ("There is no session here to carry", "Press / to find one, then r."),
    "press_n": "Press n to make one.",
    "asking_engines": "Asking the engines…",
    "dry_advice": "{tank} is dry: r carries this session to {target}",
    "dry_advice_while_typing": "{tank} is dry: tab, then r carries this session to {target}",
    "agent_not_waiting": ("{agent} is not waiting for a decision", "Press enter to look at it."),
}
