"""Carrying a conversation to another tank."""
