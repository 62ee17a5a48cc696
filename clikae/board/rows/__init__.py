"""Turning tanks and sessions into lines of text."""
