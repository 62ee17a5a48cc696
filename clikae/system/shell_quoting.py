"""Quoting a text as one word for a shell. It is apart from `shellwords`, which is slow to load."""

import re


def literal(shell: str, text: str) -> str:
    """The text in single quotes, for a shell by its name. Any other than these two is POSIX."""
    if shell == "pwsh":  # it takes curly quotes for quotes too
        inside = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text)
    elif shell == "fish":
        inside = text.replace("\\", "\\\\").replace("'", "\\'")
    else:
        inside = text.replace("'", "'\\''")
    return f"'{inside}'"
