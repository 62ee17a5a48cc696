"""Managed alias blocks in the user's shell start-up file."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from clikae.model.errors import ClikaeError
from clikae.system import files


def shell_name() -> str:
    return os.path.basename(os.environ.get("SHELL", ""))


def rc_file() -> Path:
    home, shell = Path.home(), shell_name()
    if shell == "bash" and sys.platform == "darwin" and (home / ".bash_profile").exists():
        return home / ".bash_profile"
    return home / {"zsh": ".zshrc", "bash": ".bashrc", "fish": ".config/fish/config.fish"}.get(shell, ".profile")


def quote(word: str) -> str:
    """`word` in single quotes, for the user's shell."""
    if shell_name() == "fish":
        return "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return "'" + word.replace("'", "'\\''") + "'"


def _double_quote(word: str) -> str:
    special = '\\"$' if shell_name() == "fish" else '\\"$`'
    if "!" in word and shell_name() != "fish":  # history expansion reaches inside double quotes
        return shlex.quote(word)
    return '"' + "".join("\\" + letter if letter in special else letter for letter in word) + '"'


def alias_line(name: str, variables: dict[str, str], program: str, arguments: Sequence[str]) -> str:
    words = [f"{variable}={_double_quote(value)}" for variable, value in variables.items()]
    words += [program, *(word if word.startswith("--") else _double_quote(word) for word in arguments)]
    if shell_name() == "fish":
        return f"alias {name} {quote(' '.join(['env', *words] if variables else words))}"
    return f"alias {name}={quote(' '.join(words))}"


def with_block(label: str, line: str) -> str:
    """The start-up file's text once that block is added, or has replaced the one with its label."""
    path = rc_file()
    text = path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else ""
    opening, closing = f"# >>> clikae:{label} >>>", f"# <<< clikae:{label} <<<"
    lines = text.split("\n")
    bare = [line.strip() for line in lines]
    if opening not in bare:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return f"{text}{gap}{opening}\n{line}\n{closing}\n"
    start = bare.index(opening)
    if closing not in bare[start:]:
        raise ClikaeError(f"The clikae block at {path}:{start + 1} is never closed", f"Add '{closing}' after it.")
    return "\n".join([*lines[: start + 1], line, *lines[bare.index(closing, start) :]])


def save(text: str) -> None:
    """Replace the start-up file, after backing it up."""
    path = rc_file()
    if path.exists():
        stem = f"{path}.clikae.bak.{time.strftime('%Y%m%d-%H%M%S')}"
        names = (stem + (f".{n}" if n else "") for n in range(1000))
        shutil.copy2(path, next(name for name in names if not os.path.lexists(name)))
    files.write_text(path, text)
