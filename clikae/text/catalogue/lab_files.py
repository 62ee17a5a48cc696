"""Errors and notices about a project's files at a step, and about `bisect`."""

WORDS: dict[str, str | tuple[str, str]] = {
    "files_at_step": "the files as they were at step {step}",
    "bad_files": ("The files cannot be '{files}'", "Use then or today."),
    "files_with_commit": (
        "A commit has its own files, so they cannot also be then's or today's",
        "Leave one of the two out.",
    ),
    "todays_files_hold_later_work": (
        "The session changed files after step {at}, and today's files hold those changes. For "
        "the files as they were, add {how}."
    ),
    "files_rebuilt_exactly": "Rebuilt exactly: {paths}.",
    "other_files_unchanged": "No other file has changed since.",
    "files_unchanged": "No file has changed since step {step}.",
    "files_uncertain": "A shell command or a person may have changed {paths}: {how}.",
    "taken_from_edits": "rebuilt from the recorded edits alone",
    "taken_from_git": "taken from git, without what was uncommitted",
    "taken_from_today": "left as today, with no earlier version to go by",
    "files_outside": "The session also edited {paths}, outside the project. That is not rebuilt.",
    "names_and_more": "{names} and {more} more",
    "check_names_project": (
        "The check names {path}, where it finds today's files. It runs in a copy, so give it "
        "relative paths."
    ),
    "after_step": "after step {step}",
    "at_the_start": "before the first step",
    "first_bad_step": "The check first fails after step {step}.",
    "it_changed": "It changed {paths}.",
    "check_fails_from_start": (
        "The check fails from the start, before the session changed anything."
    ),
    "check_never_fails": (
        "The check never fails: it passes at the start and at the end. The session changed "
        "files in {steps}."
    ),
    "to_try_a_fix": "That turn began at step {turn}. To try it with another prompt:",
    "read_at_step": "Read the session at step {step}",
    "replay_with_new_prompt": "Replay from step {turn} to the end, which spends quota",
    "ask_new_prompt": "The prompt to send in its place (Enter sends it as it was):",
    "comparison_title": "Two runs: {title}",
    "files_heading": "The files at the end, from A to B",
    "steps_heading": "Step by step",
    "steps_key": "   ~ differs   - only in A, on the left   + only in B, on the right",
    "steps_the_same": "⋯ {steps} the same",
    "only_in": "only in {side}",
    "not_compared": "binary, or too long to compare",
    "lines_changed": "+{added} −{removed}",
    "file_may_differ": "not exact: a command or a person may have changed it",
    "files_unknown": "The files could not be read.",
    "files_the_same": "The files that they changed ended the same.",
    "full_shows_the_rest": "… (--full shows the rest)",
}
