"""Recorded conversations, across all tanks."""
