"""Google's Antigravity CLI. Written from public reports: it has not been run against the program."""

from clikae.adapters.engine import Engine

ENGINE = Engine(
    "agy",
    "subcommand",
    None,
    "",
    logins=("AGY_ADC_AUTH", "AGY_LLM_GATEWAY_*"),
    is_ai=True,
    default_home=".gemini",
    store_name="antigravity",
    answers_into_artifact=True,
    path_files=("config/hooks.json", "config/mcp_config.json", "antigravity-cli/settings.json"),
    daemons=("remote-control",),
    stop_daemon="remote-control stop",
)
