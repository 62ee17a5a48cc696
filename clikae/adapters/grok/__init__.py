"""xAI's Grok Build."""

from clikae.adapters.engine import Engine

ENGINE = Engine(
    "grok",
    "env-dir",
    "GROK_HOME",
    "login",
    logins=("GROK_AUTH", "GROK_CODE_XAI_API_KEY", "XAI_API_KEY"),
    redirects=("GROK_AUTH_PATH", "GROK_AUTH_PROVIDER_*", "GROK_LOCAL_AUTH", "GROK_OAUTH2_*", "GROK_OIDC_*"),
    endpoints=("GROK_CLI_CHAT_PROXY_BASE_URL", "GROK_MODELS_BASE_URL", "GROK_XAI_API_BASE_URL"),
    markers=("GROK_AGENT", "GROK_LEADER_SOCKET", "GROK_SESSION_ID"),
    session_variable="GROK_SESSION_ID",
    is_ai=True,
    default_home=".grok",
    refuses_linked_home=True,  # under --sandbox
    tested="1.0.41",
    path_files=("config.toml",),
    daemons=("agent leader",),
    stop_daemon="leader kill",
)
