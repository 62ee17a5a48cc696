"""Branching, replaying, comparing and exporting recorded sessions."""
