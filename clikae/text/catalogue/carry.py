"""Errors and notices about carrying a session."""

WORDS: dict[str, str | tuple[str, str]] = {
    "cannot_import": (
        "clikae cannot import a session into {engine}",
        "Leave out --full, to send a brief.",
    ),
    "unknown_target": (
        "There is no engine or {engine} tank named '{name}'",
        "Run `clikae tanks` to list them.",
    ),
    "to_other_vendor": "This would send the conversation to {target}, another vendor",
    "holds_no_conversations": ("{engine} holds no conversations", "Name a tank of an AI engine."),
    "terms_notice": (
        "Going on with a task on another account, to get past a usage limit, may be against your "
        "vendor's terms. Check them: the choice is yours."
    ),
    "carried_as_brief": 'Carried "{title}" {route} as a brief of {size}: {path}',
    "imported": 'Imported "{title}" {route}, as session {session_id}.',
    "old_copy_kept": "The copy that was there is now session {session_id}.",
    "carried_whole": 'Carried "{title}" {route}, to resume with its whole history.',
    "fresh_start": "Fresh start on {target}: nothing was carried.",
    "has_damaged_lines": "Its record has {damaged_lines}, which the engine will skip.",
    "copy_diverged": (
        "{target} has a copy that went another way. It will be kept as a session of its own."
    ),
    "copy_ahead": "{target} has a copy that went further. That one will be resumed.",
    "copy_behind": "{target} has an older copy, which will be brought up to date.",
    "carried_directory_gone": "Its directory, {directory}, is gone. It will go on in this one.",
    "still_open": "The session is still open on {place}. Close it, or both may go on.",
    "already_there": (
        "The session is already on {target}",
        "Name another tank, or run `clikae resume`.",
    ),
    "how_fresh": "fresh: a new session, with nothing carried",
    "how_import": "import: the prompts, replies and tool work become a session of that engine",
    "how_brief": "brief: a new session starts from a digest of this one",
    "how_resume": "resume: the whole conversation is copied, and the source is left as it is",
    "no_session_on_tank": (
        "{tank} has no session in this directory",
        "Name one with `--session ID`.",
    ),
    "nothing_to_carry": "{tank} has no session in this directory, so there is nothing to carry.",
    "no_session_here": (
        "No session was recorded in {path}, and this shell is not pinned to a tank",
        "Go to the project's directory, or pass `--session ID`.",
    ),
    "no_launch_conflict": (
        "--no-launch starts nothing, so --tmux cannot apply",
        "Leave one of them out.",
    ),
    "unexpected_word": ("Unexpected '{word}'", "Put the engine's own arguments after --."),
    "fresh_conflict": ("--fresh carries nothing, so {flag} cannot apply", "Leave one of them out."),
    "relay_needs_target": ("relay needs a tank to carry to", "See `clikae help relay`."),
    "yes_across_engines": (
        "-y is for a carry within one engine, and this one goes to {target}",
        "Run `clikae to {engine} {name}`.",
    ),
    "brief_saved": "Saved the brief to {path}.",
    "args_without_to": (
        "The words after -- are for the engine that --to starts",
        "Add --to, or leave them out.",
    ),
    "fresh_across_engines": (
        "--fresh is for a carry within one engine",
        "To start afresh there, run `clikae {engine} {name}`.",
    ),
    "full_within_engine": (
        "--full is for a carry to another engine",
        "Leave it out: a resume keeps everything.",
    ),
    "choice_resume": "Resume on {tank}",
    "choice_resume_anyway": "Resume on {tank} anyway",
    "resume_directory_gone": "Its directory, {path}, is gone. It will resume in this one.",
    "choice_attach": "Attach to it",
    "already_open": "This session is already open on {place}.",
    "choice_carry": "Carry it to {tank} ({verdict})",
    "older_copy_open": ("An older copy of this session is open on {place}", "Close it first."),
    "tank_of_other_engine": (
        "There is no {engine} tank named '{name}'",
        "Did you mean {other_engine}/{name}?",
    ),
    "no_bound_reserve": (
        "No tank that this directory is bound to can take over from {source}",
        "Name the tank to carry to, or see `clikae bind`.",
    ),
    "reserve_never_switches": (
        "The reserve never switches {engine}",
        "Name the tank: `clikae to {engine} TANK`.",
    ),
    "no_tank_of_engine": (
        "There is no {engine} tank",
        "Add one with `clikae login {engine} NAME`.",
    ),
    "taking_one_copy": (
        "This session went on in more than one way. Taking {tank}'s; for another, add {others}."
    ),
    "dated_in_future": (
        '"{title}" is dated in the future, so it does not count as the newest. {hint}'
    ),
    "take_it_instead": "To take it instead, add `--session {reference}`.",
    "newest_not_known": (
        "Which session is the newest here is not known. {cause}",
        "Make it readable, or name a session with `--session ID`.",
    ),
    "several_pins": (
        "This shell is pinned to several tanks: {pinned}",
        "Choose with `--session ID`, or `clikae relay ENGINE FROM TO`.",
    ),
    "nothing_dropped": "Nothing was dropped.",
    "nothing_to_import": ("Nothing is left of this session to import", "Carry it without --full."),
    "summariser_failed": "The summariser failed or printed nothing, so the plain brief is used.",
    "summariser_timed_out": (
        "The summariser gave no answer in {summariser_seconds} s, so the plain brief is used."
    ),
    "bad_brief_size": (
        "A brief cannot be held to {size} bytes",
        "Choose from {min_budget} to {max_budget}.",
    ),
    "reserve_bound_elsewhere": (
        "No tank can take over from {source} by itself: {reason}",
        "Name the tank to carry to, or see `clikae bind`.",
    ),
    "all_keeps_boundaries": (
        "{reason}",
        "To move it all the same, run `clikae to {target} --session {reference}`.",
    ),
    "agent_moves_itself": "It is the agent {agent}'s, which moves as `clikae auto` says",
    "supervisor_silent": (
        "The clikae that runs the session (process {pid}) does not answer",
        "Look at that terminal: it may be suspended, or at a question.",
    ),
    "not_moved": "The session was not moved: {reason}",
    "all_conflict": ("--all takes only a target, --full and --yes", "See `clikae help to`."),
    "some_not_moved": "{left} of {sessions} could not be moved",
    "one_not_moved": '"{title}" stays on {tank}: {error}',
    "ask_move_all": "Move {sessions}?",
    "none_stopped": "No session is stopped by a limit.",
    "ask_close_old_engine": "Close it on {place} first?",
    "will_move_in_place": '"{title}" moves to {target} when its turn ends, in its own terminal.',
    "moved_in_place": 'Moved "{title}" to {target}, in its own terminal.',
    "needs_own_terminal": (
        "{reason}. That takes your own yes, and this command runs inside an engine",
        "Run it in a terminal of your own.",
    ),
    "will_ask_there": "It will first ask for a yes in that terminal.",
    "brief_would_send": "A brief would send about {brief}.",
    "sends_again": "The next turn sends about {context} tokens again.",
    "brief_sends": "The brief sends about {brief} tokens.",
    "brief_sends_instead": (
        "The brief sends about {brief} tokens, in place of the session's {context}."
    ),
    "would_go_to_public_model": (
        "{tank} has no login that can be read, so its engine would send the "
        "conversation to a free public model"
    ),
}
