"""clikae's own MCP server: the front end for a model."""
