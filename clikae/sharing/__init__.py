"""What tanks share: memory, MCP servers and the rest of a set-up."""
