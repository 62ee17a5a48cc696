"""Errors and notices about clikae's own MCP server."""

WORDS: dict[str, str | tuple[str, str]] = {
    "some_other_login": "another login of {engine}",
    "server_of_another_tank": (
        "This server is for {tank}, but was started by {other}",
        "Run `clikae mcp install`, which gives each tank its own.",
    ),
    "no_session_in_reach": (
        "There is no session '{reference}' that this tank may read",
        "Find one with search_sessions.",
    ),
    "no_job_in_reach": "There is no job '{word}' that this tank may see",
    "no_read_only_mode": ("{engine} has no dependable read-only mode", "Ask another engine."),
    "carry_job_name": "Carry to {target}",
    "outside_its_project": (
        "{directory} is not a folder of this project",
        "Leave the directory out, or name one inside it.",
    ),
    "too_many_requests": (
        "Models have made {cap} requests within the hour, which is the cap",
        "Try later. The user can raise per_hour under [mcp].",
    ),
    "own_session_not_found": "clikae cannot tell which session is asking",
    "target_out_of_reach": "This session may not go to {target}",
    "target_costs_money": (
        "Work on {target} would cost money, so only the user can move a session there"
    ),
    "session_cannot_move_itself": (
        "The session is not open under clikae, so it cannot be moved in place",
        "The user can carry it with `clikae to`.",
    ),
    "models_read_other_vendors": (
        "A model could search and read your sessions with other engines, which sends their "
        "text to its own vendor"
    ),
    "install_needs_the_user": (
        "Only the user can give the tanks this server",
        "Run this on a terminal outside any engine.",
    ),
    "its_copy_was_edited": "its copy was edited, and stays",
    "own_server_is_not_shared": (
        "That is clikae's own server, and each tank's copy names that tank",
        "Run `clikae mcp install`.",
    ),
    "change_own_server": (
        "Add clikae's MCP server to {tanks}. A model then sees fuel, usage and its engine's "
        "past sessions, and can ask you to approve a job"
    ),
    "offer_own_server": "Let models use clikae?",
    "ask_allow_that": "{reason}. Allow that?",
    "reads_all_engines": "the sessions of every engine",
    "reads_own_engine": "only its own engine's sessions",
    "own_server_installed": (
        "The server is in {tanks}, for sessions that start from now on. A model may read {scope}."
    ),
    "own_server_removed": "The server is out of {tanks}.",
    "one_recipient_only": (
        "This tool writes to one recipient at a time",
        "Name an agent, or `user`.",
    ),
    "recipient_out_of_reach": "Mail from this tank may not go to {to}",
    "address_is_an_agents": "This tank's address, {address}, is an agent's name",
    "own_server_is_installed": (
        "clikae's own server is installed. `clikae mcp uninstall` takes it out."
    ),
    "own_server_was_nowhere": "No tank has the server.",
}
