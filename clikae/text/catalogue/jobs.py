"""Errors and notices about headless jobs."""

WORDS: dict[str, str | tuple[str, str]] = {
    "old_artifact_trashed": "What {name} held before is in the trash.",
    "job_resumes": "The session resumes with the work so far on {tank}.",
    "job_goes_on_from_brief": "It goes on from a brief of the work so far on {tank}.",
    "job_starts_afresh": "Nothing had been done, so it starts afresh on {tank}.",
    "arguments_left_out": "The words after -- were for {engine}, and are left out.",
    "waiting_for_other_burn": "Waiting for another burn to finish with {engine}.",
    "passed_over_in_use": "Passed over, because they are in use: {tanks}.",
    "reserve_signed_out": "{tank} is signed out.",
    "ran_dry": "{tank} ran dry. {words}",
    "prompt_too_long": (
        "The prompt cannot be sent: {limit}",
        "Put the bulk in a file, and name that in it.",
    ),
    "burn_failed": "{tank}: {reason}",
    "burn_failed_partway": "{tank}: {reason}, and the artifact may be incomplete",
    "its_log_is": "Its log is {path}.",
    "burn_dry_advice": "See `clikae fuel`. --wait sleeps until a known reset.",
    "burn_busy_advice": "--wait takes the first that is free, and --allow-active shares one.",
    "answer_captured": (
        "{engine} wrote no artifact, so clikae saved its answer as one, unverified. A long "
        "answer may be only a pointer to where it put the real one."
    ),
    "left_active": "{tank} is left active, in every shell.",
    "tools_denied": "Calls of {tools} were denied, so the work may be incomplete.",
    "artifact_is_folder": ("For {engine}, the artifact cannot be a folder", "Name a file."),
    "burn_needs_prompt": (
        "For {engine}, clikae has to build the command",
        "Give --prompt or --prompt-file.",
    ),
    "empty_artifact": ("--artifact is empty", "Name the file that the job must write."),
    "no_reroute_conflict": ("--no-reroute stays on one tank", "Leave out --to and --allow-active."),
    "add_dir_without_prompt": (
        "With no prompt the command is all yours, so --add-dir cannot apply",
        "Put it after --.",
    ),
    "nothing_to_burn": (
        "burn has nothing to run",
        "Give --prompt, --prompt-file, or the engine's words after --.",
    ),
    "fresh_on_folder": ("--fresh is for a file, and {path} is a folder", "Empty it yourself."),
    "no_prompt_file": ("There is no prompt file {file}", "Check its path."),
    "two_prompts": ("There are two prompts", "Give either --prompt or --prompt-file."),
    "legs_answered": "{captured} of {count} answered, in {path}.",
    "no_leg_answered": ("No leg answered", "Each one's status says why."),
    "legs_denied": "Tool calls were denied on {tanks}, so an answer may be incomplete.",
    "no_question": ("conduct has no question to ask", "Give --prompt or --prompt-file."),
    "burn_done": "{path} ({size}), by {tank}: {reason}.",
    "burn_done_with_denials": (
        "{path} ({size}), by {tank}: {reason}, but some tool calls were denied."
    ),
    "job_not_moved": "The job was not moved.",
    "leg_named_twice": ("The leg {word} is named twice", "Leave one out."),
    "bad_leg": ("'{word}' is not a leg", "Write it as ENGINE/TANK."),
    "wrong_number_of_legs": (
        "conduct takes 1 to {max_legs} legs",
        "Name each with `--leg ENGINE/TANK`.",
    ),
    "artifact_read_only": ("{path} is read-only", "Name another artifact."),
    "artifact_folder_unwritable": (
        "Nothing can be written in {folder}: {reason}",
        "Make the folder, or name another artifact.",
    ),
    "engine_exited": "it exited with {code}",
    "line_too_long": "it printed a line of over {megabytes} MB",
    "engine_did_not_run": "Cannot run {program}: {reason}",
}
