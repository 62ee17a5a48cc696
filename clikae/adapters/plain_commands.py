"""The engines whose own command the shell integration sends through clikae.

They are listed apart from the registry, which is too slow to load in every new shell.
"""

PLAIN_COMMANDS = ("claude", "codex", "grok", "kimi", "opencode")
