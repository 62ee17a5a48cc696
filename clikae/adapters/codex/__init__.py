"""OpenAI's Codex CLI."""

from clikae.adapters.engine import Engine

ENGINE = Engine(
    "codex",
    "env-dir",
    "CODEX_HOME",
    "login",
    logins=("CODEX_ACCESS_TOKEN", "CODEX_API_KEY"),
    redirects=("CODEX_SQLITE_HOME", "OPENAI_FEDERATION_*", "OPENAI_IDENTITY_TOKEN_*", "OPENAI_WORKLOAD_IDENTITY_*"),
    endpoints=("OPENAI_BASE_URL",),
    markers=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
    session_variable="CODEX_THREAD_ID",
    is_ai=True,
    default_home=".codex",
    caveat=(
        "codex keeps its logins to MCP servers in the keychain, where all tanks share them. "
        'To keep this tank\'s apart, set mcp_oauth_credentials_store = "file" in its config.toml.'
    ),
    tested="0.177.3",
    path_files=("config.toml", "hooks.json"),
    daemons=("--managed-daemon", "daemon pid-update-loop"),
    stop_daemon="app-server daemon stop",
)
