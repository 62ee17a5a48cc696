"""Errors and notices about particular engines."""

WORDS: dict[str, str | tuple[str, str]] = {
    "raise_retention": 'set "{setting}": 36500 in {path}',
    "not_an_ai_engine": (
        "clikae cannot do that with {engine}, which is not an AI engine",
        "Run `clikae adapters` to see which are.",
    ),
    "credential_helper": (
        "a credential helper would share its logins with your other tanks",
        'In {path}, remove "credsStore" and add "{placeholder}": {{}} to "auths". Then sign in '
        "again.",
    ),
    "unknown_engine": ("There is no engine named '{word}'", "Run `clikae adapters` to list them."),
    "either": "{others} or {last}",
    "cannot_drive": ("clikae cannot drive a session of {engine}", "Use {able}."),
    "call_not_allowed": "its call of {last_tool} was not allowed",
    "form_needs_json": (
        "The answer to a form is one JSON object",
        "See its fields in `clikae agent pending`.",
    ),
    "wrong_number_of_answers": (
        "It asks {questions}, and got {answers}",
        "Give `clikae agent answer` one for each, in order.",
    ),
    "sign_in_would_replace": (
        "`{name} {sign_in}` would replace your own login, and leave {tank} signed out"
    ),
    "how_to_sign_in": "Sign in with `{command}`.",
    "server_variable": "a ${{VARIABLE}} in that place",
    "server_directory": "a working directory",
    "sse_transport": "the SSE transport",
    "unknown_server_kind": "a server that is neither a command nor an HTTP address",
    "grok_leader_not_started": (
        "grok's leader did not start",
        "Check that grok runs on this tank.",
    ),
    "grok_session_sandboxed": (
        "This session is in grok's sandbox '{profile}', where it cannot be driven",
        "Start a new one.",
    ),
    "grok_needs_sandbox": (
        "Only its sandbox makes a grok agent read-only, and {why}",
        "Use --permissions deny.",
    ),
    "grok_agent_argument": (
        "A grok agent cannot take {flag}",
        "Use --permissions, or the tank's config.toml.",
    ),
    "grok_ephemeral": (
        "Dropped: memory, your AGENTS.md and rules, skills, commands, agents, plugins, hooks and "
        "your MCP servers, and those that grok borrows from claude and Cursor, and your other "
        "settings. The login, the model, permission rules, the sandbox and the project's own "
        "files stay. No transcript remains."
    ),
    "sandbox_needs_bubblewrap": "it needs a working bubblewrap",
    "sandbox_one_folder": "it would cover only the first folder",
    "sandbox_refuses_links": "it refuses a tank whose folder, hooks or config.toml is a link",
    "grok_file_tools_only": (
        "grok has no kernel sandbox here ({why}), so it has file tools only, and no shell."
    ),
    "grok_allowlist_only": (
        "grok has no kernel sandbox here ({why}), so it runs behind a tool allowlist and deny "
        "rules."
    ),
    "codex_slash_command": (
        "codex's slash commands belong to its interface, all but /compact",
        "Attach, and type it.",
    ),
    "codex_server_ended": ("codex's app-server has ended", "Ask again, to resume it."),
    "codex_server_not_started": (
        "codex's app-server did not start",
        "Check that codex runs on this tank.",
    ),
    "codex_agent_argument": (
        "A codex agent cannot take '{name}'",
        "It takes -m, -c, --enable and --disable.",
    ),
    "codex_hook_refused": (
        "codex will not run the hook that holds its tools back",
        "Use --tools live, or another tank.",
    ),
    "codex_database_locked": (
        "Cannot update codex's {name}: {error}",
        "Close codex, and try again.",
    ),
    "codex_ephemeral": (
        "Dropped: memory, your AGENTS.md, skills, prompts, plugins, apps, hooks, rules and your "
        "MCP servers. The login, the model, the sandbox settings and the project's own files "
        "stay. No transcript remains."
    ),
    "login_in_keychain": (
        "The login of {tank} is in the keychain, where a scratch home could have only a copy",
        "Use a tank whose login is a file.",
    ),
    "codex_prompt_limit": "codex takes up to {max_prompt_characters:,} characters",
    "codex_update_failed": (
        "Cannot update {path}: {error}",
        "Close codex on that tank, and carry again.",
    ),
    "needs_newer_agy": "that needs agy {since} or later",
    "asked_to_sign_in": "It asked to sign in.",
    "turn_ended_early": "its turn ended early ({reason})",
    "agy_answer_refused": "its answer is a refusal",
    "agy_tool_denied": "it was denied a tool that it needed",
    "agy_not_read_only": "agy has no dependable read-only mode.",
    "prompt_is_an_argument": (
        "{engine} takes it as an argument, of up to {max_bytes:,} bytes with no NUL"
    ),
    "agy_copy_diverged": (
        "{target} has a copy of this conversation that went another way, and agy cannot hold both",
        "Resume either where it is, or send a brief with `clikae handoff agy --to {target}`.",
    ),
    "agy_database_missing": (
        "{database} is missing, so agy could not resume it",
        "Send a brief with `clikae handoff`.",
    ),
    "dialog_opened": (
        "A dialog opened as the prompt was pasted, so Enter was not pressed",
        "Attach, and look.",
    ),
    "prompt_not_taken": "claude did not take the prompt up.",
    "command_asks_for_choice": (
        "{name} asks for a choice, so it was cancelled. Name the choice after it, or attach."
    ),
    "panel_stays_open": "{name} opened something that Esc does not close. Attach, and close it.",
    "not_a_file": "it is not a file",
    "claude_ephemeral": "Dropped: {dropped}. The login and other settings stay. {remains}",
    "transcript_remains": "A transcript remains in {tank}.",
    "no_transcript_remains": "No transcript remains, so a limit goes unseen.",
    "claude_ephemeral_drops": (
        "memory, CLAUDE.md (the project's too), skills, commands, agents, plugins, hooks and MCP "
        "servers"
    ),
    "claude_prompt_limit": "claude takes up to 10 MB",
    "path_too_long_for_grok": (
        "This directory's path is too long to import into grok before grok has run in it",
        "Carry it without --full, or start grok here once first.",
    ),
    "cannot_run_headless": "clikae cannot run {engine} headless",
    "kimi_takes_no_prompt": (
        "kimi takes no first prompt. In tmux, clikae pastes this one once no dialog is "
        "open. Otherwise, type it yourself: {prompt}"
    ),
    "kimi_not_confined": "kimi approves every tool call in this run, and may write anywhere.",
    "needs_flag_to_write": (
        "Headless, {engine} approves every tool call, and nothing can keep it to the "
        "task's folders",
        "To allow that, name the engine and add `-- {flag}`.",
    ),
    "opencode_file_tools_only": (
        "opencode has no sandbox, so it has file tools only, and no shell. Add `-- "
        "--auto` to let it do anything."
    ),
    "opencode_command_failed": ("`opencode {command}` failed", "Its log in {log} says why."),
    "opencode_config_is_the_users": (
        "OPENCODE_CONFIG is set, so opencode does not read this tank's MCP servers in {path}."
    ),
    "opencode_agent_argument": (
        "An opencode agent cannot take {word}",
        "It takes --model, --agent and --auto.",
    ),
    "opencode_server_failed": (
        "opencode's server failed: {reason}",
        "Check that opencode runs on this tank.",
    ),
    "it_did_not_start": "it did not start",
    "opencode_takes_no_command": (
        "opencode's slash commands belong to its interface, so a script cannot send one",
        "Type it after `clikae agent attach`.",
    ),
    "database_locked": "another program has locked it",
    "try_once_unlocked": "Try again once that has ended.",
    "database_damaged": "it is damaged, or is no database",
    "see_if_opencode_opens_it": "See whether opencode itself can open it.",
    "database_of_other_version": ("it is of a newer or much older opencode than this clikae knows"),
    "upgrade_either": "Upgrade clikae, or else opencode.",
    "opencode_agent_needs_auto": (
        "With --agent, clikae cannot keep opencode to the task's folders",
        "Leave it out, or add --auto to let it do anything.",
    ),
    "kimi_agent_not_read_only": "it leaves tools out only for a session that it names itself",
    "agent_cannot_be_read_only": (
        "A {engine} agent cannot be read-only: {why}",
        "Use another engine, or `clikae conduct` for a read-only question.",
    ),
}
