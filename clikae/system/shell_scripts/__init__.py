"""The scripts that clikae gives a shell. Each is a file here, with @NAME@ where a value goes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from clikae.system import log, platforms, programs
from clikae.system.shell_quoting import literal
from clikae.text.message import Message

SHELLS = ("bash", "zsh", "fish", "pwsh")


def completion(shell: str) -> str:
    """The script that completes clikae's own words."""
    return _read(f"completion.{shell}") + (_read("register.zsh") if shell == "zsh" else "")


def integration(shell: str, engines: Sequence[str], search_path: str) -> str:
    """The functions that send those engines' commands through clikae, and clikae's completion.

    It goes on working when clikae does not, so it needs no other file.
    """
    is_on_path = programs.find_program("clikae", search_path)
    texts = {
        "CLIKAE": (not is_on_path and programs.own_script()) or "clikae",
        "MARKERS": str(_marker_folder()),
        "FALLBACK": _read("fallback.sh"),
        "OWN_DEFINITION": Message("own_definition_kept"),
    }
    values = {name: literal(shell, text) for name, text in texts.items()}
    values["ENGINES"] = " ".join(engines)
    template = _read(f"functions.{'sh' if shell in ('bash', 'zsh') else shell}")
    functions = re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], template)
    script = f"{functions}\n{_read(f'completion.{shell}')}"
    return script + (_read("register_quickly.zsh") if shell == "zsh" else "")


def make_marker_folder() -> None:
    """The functions make a file there for each launch, to learn whether clikae got that far."""
    with log.ignoring(OSError):  # they try again themselves
        _marker_folder().mkdir(0o700, parents=True, exist_ok=True)


def _marker_folder() -> Path:
    return platforms.state_folder() / "starting"


def _read(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()
