"""Errors and notices about what happens at a limit."""

WORDS: dict[str, str | tuple[str, str]] = {
    "ended_with_no_reply": (
        "{engine} ended with no reply on {tank}. If it refused the session as another account's, "
        "the carry ends here: clikae does not work around that check. The source is as it was."
    ),
    "session_record_gone": (
        "The session's record has gone, so it cannot go on",
        "See `clikae sessions`.",
    ),
    "for_a_brief": "For a brief: clikae handoff {engine} --session {session_id} --to {tank}",
    "reasoning_rejected": (
        "The service rejected the old account's encrypted reasoning, so this cannot resume."
    ),
    "waking": 'The limit has reset. Resuming "{title}" on {tank}.',
    "flags_not_passed_on": "The launch's flags were {engine}'s, so they are not passed on.",
    "first_to_come_back": "No tank can take over. {tank} comes back first, at {time}.",
    "none_can_take_over": "No tank can take over, and none has said when it comes back.",
    "autonomy_now_safe": "Autonomy is now safe. `clikae auto ask` undoes that.",
    "go_back_into_it": "To go back into it: clikae resume {session_id}",
    "tank_state": "{tank} is {verdict}.",
    "job_waiting_until": "Waiting for {tank}, until {time}.",
    "waiting_for_busy": "Waiting for a tank that is in use: {tanks}.",
    "waiting_for_tank": "Waiting for {tank}. Ctrl-C stops.",
    "waiting_until": "Waiting for {tank}, back at {time}. Ctrl-C stops.",
    "cannot_take_it": "{target} cannot take it: {error}",
    "ask_brief_instead": "Start {tank} from a brief of it instead?",
    "ask_wait": "Wait, and go on then? [y/N]",
    "ask_carry_to_vendor": "Carry it to {target}, another vendor, with a brief? {choices}:",
    "ask_carry": "Carry it to {target}? {choices}:",
    "choice_no": "[N] no",
    "choice_wait": "[w] wait for the reset",
    "choice_always": "[a] always",
    "choice_yes": "[y] yes",
    "no_stopped_session": (
        "No session on {tank} was stopped by its limit",
        "See `clikae sessions --all`.",
    ),
    "went_on_meanwhile": "The session has gone on meanwhile.",
    "close_it_to_go_on": "The session is open on {place}. Close it, to go on here.",
    "wake_needs_terminal": ("There is no terminal to resume the session in", "Run this in one."),
    "supervisor_will_wake": '"{title}" will go on in its own terminal, at {time}.',
    "engine_will_wake": '{engine} will go on with "{title}" by itself, at {time}.',
    "reset_unknown": (
        "{tank} has not said when it comes back",
        "Try `clikae fuel --refresh`, or `clikae to`.",
    ),
    "not_dry": "{tank} is not dry, so there is nothing to wait for.",
    "bad_ask_tank": ("ask-tank cannot be '{word}'", "Use {choices}."),
    "autonomy_full": "At a limit the work moves to the reserve by itself, to another vendor too.",
    "autonomy_safe": (
        "At a limit the work moves to the reserve by itself, but asks before it goes to another "
        "vendor."
    ),
    "autonomy_ask": "At a limit nothing is ended. A carry is offered when the engine exits.",
    "went_on_by_itself": "The session has gone on by itself, so nothing was carried.",
    "would_go_on_by_itself": (
        "It is still open on {place}, and would go on by itself. Close it, or press Enter."
    ),
    "already_supervised": "clikae started this session, so `clikae auto` looks after it.",
    "session_hit_limit": '"{title}" hit a limit.',
    "bad_wake_word": ("Unexpected '{word}'", "Give on, off or status, or an engine and a tank."),
    "wake_set": "Wake is {word}.",
    "no_waiter": (
        "--watch and --sit are not supported",
        "Use `clikae wake on` or `wake ENGINE TANK`.",
    ),
    "no_terminal_start_it": "There is no terminal here. Start it with: {command}",
    "watching_here": "Watching {tank} in {path}. Ctrl-C stops.",
    "no_auto_consent": "There is no consent to --auto, so this carry will be asked about.",
    "ask_auto_watch": (
        "Let watch carry any tank's work without asking? Deleting {path} takes this back."
    ),
    "watching_tank": "Watching {tank}. Ctrl-C stops.",
    "watch_only_alerts": (
        "For {engine}, watch only alerts",
        "Leave out --to, --auto and --pattern.",
    ),
    "check_only_reports": ("--check only reports", "Leave out --to, --auto and --pattern."),
    "autonomy_set": "Autonomy is {level}. {meaning}",
    "not_carried": "{reason}, so it was not carried.",
    "target_could_not_take_it": (
        "{target} could not take it",
        "The session's own terminal says why.",
    ),
    "move_declined": "It was declined",
    "engine_was_quit": "The engine was quit meanwhile",
    "notify_back": "It has fuel again.",
    "notify_back_title": "{tank} is back",
    "notify_moved": "The work that was on {source} goes on there.",
    "notify_moved_title": "Moved to {target}",
    "notify_dry": "When it will be back is not known.",
    "notify_dry_until": "It is back at {time}.",
    "notify_dry_title": "{tank} hit a limit",
    "notify_waiting": "{tank} in {path} is {state}.",
    "notify_waiting_title": "{engine} is waiting for you",
    "ask_requested_move": "A command inside the session asked to move it. {reason}. Go ahead?",
    "no_longer_open": "That session is no longer open",
    "cannot_tell_its_process": (
        (
            "{engine}'s background server holds that session, and it is not clear which terminal "
            "shows it"
        ),
        "Close it in its own terminal.",
    ),
    "session_runs_this_command": (
        "This clikae runs inside that session",
        "Close it from another terminal.",
    ),
    "prompt_not_sent": (
        "This prompt was never sent, since the interface was not ready for it: {prompt}"
    ),
}
