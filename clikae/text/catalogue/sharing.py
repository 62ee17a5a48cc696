"""Errors and notices about what tanks share."""

WORDS: dict[str, str | tuple[str, str]] = {
    "unknown_server": ("There is no MCP server named '{name}'", "Add it with the engine's own `mcp add` first."),
    "server_not_shared": ("There is no shared MCP server named '{name}'", "See `clikae mcp list`."),
}
