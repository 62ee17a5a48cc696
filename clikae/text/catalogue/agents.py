"""Errors and notices about agents and their mail."""

WORDS: dict[str, str | tuple[str, str]] = {
    "as_inside_agent": (
        "Only the user can act under another name, so --as is refused inside an agent",
        "Leave it out.",
    ),
    "nothing_waiting": ("Nothing with the id '{request_id}' is waiting", "See `clikae agent pending`."),
    "approval_inside_agent": (
        "Only the user can approve a request, so it is refused inside an agent",
        "Run this from your own shell.",
    ),
    "not_a_slash_command": ("A command starts with /", "Send other text as a prompt."),
    "agent_prompt_size": ("A prompt has 1 to {limit:,} bytes", "Put a long one in a file, and name that."),
    "daemon_told_to_end": "its daemon was told to end",
    "engine_ended": "{engine} ended",
    "agent_could_not_start": "{name} could not start: {trouble}",
    "see_daemon_log": "see {path}",
    "agent_was_stopped": ("{name} was stopped", "Start it again with `{command}`."),
    "agent_at_a_dialog": (
        "{name} is at a trust or sign-in screen or another dialog, or has its hooks off",
        "It is left running. Answer it with `clikae agent attach {name}`.",
    ),
    "session_already_open": ("That session is already open on {place}", "Close it first."),
    "agent_directory_gone": ("The directory {directory} is gone", "Start the agent in another."),
    "signed_out": ("{tank} is signed out", "Sign in with `{command}`."),
    "agents_need_tmux": "Install it: an agent runs in it.",
    "unknown_mail_request": ("clikae does not understand that request", "Use `clikae mail`."),
    "cannot_write_spool": ("This agent's sandbox does not let it write its mail spool", "It can only receive."),
    "agent_not_running": ("{name} is not running", "`clikae agent ask {name} TEXT` resumes it, unless it was stopped."),
    "mail_held_for_new_agent": ("Mail for the earlier {name}, on {tank}, is held. See `clikae agent pending`."),
    "agent_name_taken": ("An agent named {name} is running", "Choose another name, or stop it."),
    "bad_permissions": "'{permissions}' is not one of ask, deny and read-only",
}
