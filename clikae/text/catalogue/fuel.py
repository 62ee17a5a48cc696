"""Errors and notices about fuel, and choosing a tank."""

WORDS: dict[str, str | tuple[str, str]] = {
    "no_reserve": (
        "No tank can take over from {source}{outlook}",
        "See `clikae fuel`, or add one with `clikae login {engine} NAME`.",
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
    "why_lapses": "{percent}% of its week lapses in {time}, or {per_hour}% an hour",
    "why_no_week": "no weekly figure",
    "why_in_use": "in use",
    "why_by_order": "by its place in the burn order",
    "why_kept_back": "its last {percent}% is kept back",
    "why_unreadable": "some of its files cannot be read",
    "why_standby": "it is not in the reserve; `clikae solo {engine} {name} --off` adds it",
    "why_solo": "it is solo",
    "rest_is_kept_back": "What {tank} has left is kept back. To use it, run `clikae to {tank}`.",
    "may_cost_money": "{tank} is {billing}. Work there may cost money.",
    "on_extra_usage": "past its quota, so on extra usage",
    "billed_by_token": "billed by the token",
    "no_tank_for_here": (
        "No such tank may take work in this directory",
        "See `clikae fuel --why`.",
    ),
    "tank_has_no_fuel": "{tank} is {verdict}",
    "week_lapses": "about {lapses_percent}% of the week will go unused",
    "dry_by": "dry by about {clock}",
    "see_what_spent_it": "`clikae usage --window` shows what spent it.",
    "why_spare": "{percent}% left to spend in {time}",
}
