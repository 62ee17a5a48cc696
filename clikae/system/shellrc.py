"""The user's shell start-up files, and the blocks in them that clikae manages."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clikae.model.errors import ClikaeError, UnreadableError
from clikae.system import files

MAX_BYTES = 4 * 2**20

_MARKER = re.compile(r"(?m)^(\ufeff)?[ \t]*# (>>>|<<<) clikae:(\S+) \2[ \t\r]*$\n?")
_SOURCED = re.compile(r"""(?m)^[^#\n]{0,200}?(?<!\S)(?:source|\.)[ \t]+"?(?:~|\$HOME|\$\{HOME\})"?/(\.?\w[\w./-]*)""")
_NEEDS_A_COMMAND = re.compile(r"(?:\b(?:then|else|do)|[{(|&\\])$")
_IN_HOME = (".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".profile", ".aliases", ".zshenv", ".zshrc")
_IN_ZDOTDIR = (".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zsh_aliases")


class Block(NamedTuple):
    label: str
    body: str  # the lines between its markers
    start: int
    end: int


def shell_name() -> str:
    return os.path.basename(os.environ.get("SHELL", ""))


def is_fish(path: Path) -> bool:
    return path.suffix == ".fish"


def _zsh_folder() -> Path:
    return Path(os.environ.get("ZDOTDIR") or Path.home())


def _fish_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "fish")


def rc_file() -> Path:
    """Where a new block goes."""
    home, shell = Path.home(), shell_name()
    if shell == "bash" and sys.platform == "darwin" and (home / ".bash_profile").exists():
        return home / ".bash_profile"
    usual = {"zsh": _zsh_folder() / ".zshrc", "bash": home / ".bashrc", "fish": _fish_folder() / "config.fish"}
    return usual.get(shell, home / ".profile")


def start_up_files() -> list[Path]:
    """Those that exist, of every shell, with those in the home that they source. Each is listed once."""
    home, fish = Path.home(), _fish_folder()
    paths = [rc_file(), *(home / name for name in _IN_HOME), *(_zsh_folder() / name for name in _IN_ZDOTDIR)]
    paths += [*sorted(home.glob(".oh-my-zsh/custom/*.zsh")), fish / "config.fish"]
    paths += [*sorted(fish.glob("conf.d/*.fish")), *sorted(fish.glob("functions/*.fish"))]
    paths += [*sorted(home.glob(".bashrc.d/[!.]*")), *sorted(home.glob(".zshrc.d/[!.]*"))]
    distinct: dict[Path, Path] = {}
    for path in paths:
        if os.path.isfile(path) and files.real(path) not in distinct:
            distinct[files.real(path)] = path
            with suppress(UnreadableError):
                paths += [home / name for name in _SOURCED.findall(files.read_exactly(path) or "")]
    return list(distinct.values())


def go_together(one: Path, other: Path) -> bool:
    """Whether one shell is likely to read both."""

    def shells(path: Path) -> set[str]:
        return {shell for shell in ("bash", "zsh", "fish") if shell in path.name} or {"bash", "zsh"}

    return bool(shells(one) & shells(other))


def checked(path: Path, text: str | None) -> str:
    if text and "\0" in text:
        raise UnreadableError(path, "it is not UTF-8 text (UTF-16, perhaps), so no shell can read it either")
    if text and len(text) > MAX_BYTES:
        raise UnreadableError(path, f"it is over {MAX_BYTES >> 20} MB")
    if text and "\n" not in text and "\r" in text.rstrip():
        raise UnreadableError(path, "its line ends are bare CRs, so a shell reads it as one line")
    return text or ""


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def blocks(path: Path, text: str) -> Iterator[Block]:
    """A block with no closing line is an error, because there is no telling where it ends."""
    markers = _MARKER.finditer(text)
    for opening in markers:
        if opening[2] == ">>>":
            label, closing = opening[3], next(markers, None)
            if closing is None or closing.group(2, 3) != ("<<<", label):
                cause = f"The clikae block at {path}:{line_at(text, opening.start())} is never closed"
                raise ClikaeError(cause, f"Add '# <<< clikae:{label} <<<' after its alias.")
            start = opening.start() + len(opening[1] or "")
            yield Block(label, text[opening.end() : closing.start()], start, closing.end())


def block(label: str, body: str) -> str:
    return f"# >>> clikae:{label} >>>\n{body}# <<< clikae:{label} <<<\n"


def appended(text: str, addition: str) -> str:
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + addition


def without(text: str, unwanted: Block, kept: str) -> str:
    """`kept` is what the user added to the block."""
    before, after = text[: unwanted.start], text[unwanted.end :]
    code = (re.sub(r"(^|\s)#.*", "", line).strip() for line in reversed(before.splitlines()))
    if not kept.strip() and _NEEDS_A_COMMAND.search(next(filter(None, code), "")):
        kept = "true\n"
    if kept.strip():
        return before + kept + after
    # The empty line that `appended` put before it goes too, unless it now parts two things.
    return (before[:-1] if before.endswith("\n\n") and after[:1] in ("", "\n") else before) + after
