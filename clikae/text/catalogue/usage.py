"""The words about usage and prices."""

WORDS: dict[str, str | tuple[str, str]] = {
    "bad_counts_skipped": (
        "Skipped {records} with negative, missing or absurd counts of tokens, in {files}. The "
        "most are in {path}."
    ),
    "latest_not_counted": (
        "The latest usage is missing here, since it could not be added to the history. {problem}"
    ),
    "until_before_since": ("--until {until} is not after --since {since}", "Swap them."),
    "records_no_tokens": (
        "{name} does not record its tokens",
        "`clikae fuel` shows how much of its quota is used.",
    ),
    "not_counted_before_deleting": (
        "The latest usage could not be added to the history. {counting_problem}"
    ),
    "window_conflict": (
        "--window has its own times, and lists sessions",
        "Leave out --by, --since and --until.",
    ),
    "unknown_grouping": ("Usage cannot be grouped by {grouping!r}", "Choose from {groupings}."),
    "elsewhere_not_visible": (
        "Use from elsewhere, such as another machine or the web, is not visible here."
    ),
    "history_damaged": (
        "Restore it from a backup, or move it away, and the sessions that remain are counted again."
    ),
    "history_try_again": "See that its disk has room and can be written to, and try again.",
    "upgrade_for_history": "Upgrade clikae.",
    "history_too_new": "a newer clikae wrote it",
    "csv_and_json": ("--csv and --json cannot be used together", "Choose one."),
    "unpriced_models": (
        "Unpriced, and left out of COST: {models}. Give `input` and `output` under [prices] in "
        "config.toml."
    ),
    "cost_is_an_estimate": (
        "COST is an estimate, at API prices. It is not what a subscription is billed."
    ),
    "since_time": "since {clock}",
    "window_not_known": "the last {label}, since no reset is known",
    "no_use_this_week": "No use this week: {unused}.",
    "nothing_spent_here": "No session of this tank spent it.",
    "usage_is_recent": "This is the last {days} days. --since goes further back.",
    "no_usage": "No usage is on record {limits}.",
    "twins_spent": "On the same account, {twins} spent another {more}.",
    "same_sessions": "The same as above.",
    "before_time": "before {clock}",
    "for_project": "for {path}",
    "unknown_payer": "The tank is unknown where the records do not show which one paid.",
}
