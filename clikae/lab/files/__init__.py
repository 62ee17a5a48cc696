"""A project's files as they were at each step of a session."""
