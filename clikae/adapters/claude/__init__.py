"""Claude Code."""

from clikae.adapters.engine import Engine

ENGINE = Engine(
    "claude",
    "env-dir",
    "CLAUDE_CONFIG_DIR",
    "auth login",
    logins=(
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR",
    ),
    redirects=(
        "ANTHROPIC_PROFILE",
        "CLAUDE_CODE_USE_BEDROCK",
        "CLAUDE_CODE_USE_FOUNDRY",
        "CLAUDE_CODE_USE_VERTEX",
        "CLAUDE_SECURESTORAGE_CONFIG_DIR",
    ),
    headers="ANTHROPIC_CUSTOM_HEADERS",
    endpoints=("ANTHROPIC_BASE_URL",),
    markers=(
        "AI_AGENT",
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_MESSAGING_SOCKET",
        "CLAUDE_CODE_MESSAGING_TOKEN",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_EFFORT",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    ),
    session_variable="CLAUDE_CODE_SESSION_ID",
    is_ai=True,
    default_home=".claude",
    sessions_folder="projects",
    linked_from_default=("skills", "commands"),
    trusts_dry_marker=False,
    tested="2.1.358",
    path_files=(
        ".claude.json",
        "settings.json",
        "settings.local.json",
        "plugins/installed_plugins.json",
        "plugins/known_marketplaces.json",
    ),
    daemons=("daemon run", "--bg-spare", "--bg-pty-host"),
    stop_daemon="daemon stop --any",
)
