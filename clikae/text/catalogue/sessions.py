"""Errors and notices about listing, reading and cleaning sessions."""

WORDS: dict[str, str | tuple[str, str]] = {
    "changed_so_it_stays": '"{title}" was opened or changed meanwhile, so it stays.',
    "reading_sessions": "Reading sessions, newest first: {percent}% of {size}",
    "trash_failed_partway": ("The next item could not be moved to the trash: {cause}", "The rest was not touched."),
    "moved_to_trash": "Moved {items}, {size}, to the trash.",
    "nothing_moved": "Nothing was moved.",
    "clean_needs_terminal": (
        "Nothing was moved, because choosing needs a terminal",
        "Run it in one, or add --dry-run.",
    ),
    "nothing_to_clean": "There is nothing to clean.",
    "session_may_expire": "This session may be {expiry}: {advice}",
    "branched_from": "Branched from {source} at step {at}",
    "went_another_way": "It went another way in {copies}",
    "lines_skipped": "Skipped {lines} in {location}.",
    "ask_tank_set": "resume ask-tank is {word}.",
}
