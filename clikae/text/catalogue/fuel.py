"""Errors and notices about fuel, and choosing a tank."""

WORDS: dict[str, str | tuple[str, str]] = {
    "no_reserve": (
        "No tank can take over from {source}{outlook}",
        "See `clikae fuel`, or add one with `clikae init {engine} NAME`.",
    ),
    "use_default_login": "To use your default login, run `clikae to {engine} default`.",
    "tank_is_back_at": "; {tank} is back at {time}",
    "it_is_back_at": "; it is back at {time}",
    "bad_limit_pattern": "The pattern is not a regular expression: {error}",
    "carry_points_unreadable": (
        "Part of {path} cannot be read, so a limit that was carried in may count as this tank's."
    ),
    "timeout_without_refresh": (
        "--timeout applies only to --refresh",
        "Add --refresh, or leave it out.",
    ),
}
