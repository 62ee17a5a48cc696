"""Google's Antigravity CLI. Written from public reports: it has not been run against the program."""

from clikae.adapters.engine import Engine

ENGINE = Engine("agy", "subcommand", None, "", is_ai=True, default_home=".gemini", store_name="antigravity")
