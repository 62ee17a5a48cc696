"""The verbs. Each parses, calls the core, and prints."""
