"""Turning conversations into lines of text. All of it runs in the background."""
