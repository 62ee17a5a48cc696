"""The user's shell start-up files, and the blocks in them that clikae manages."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clikae.system import files, platforms, shellsources
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

MAX_BYTES = 4 * 2**20

_MARKER = re.compile(r"(?m)^(\ufeff)?[ \t]*# (>>>|<<<) clikae:(\S+) \2[ \t\r]*$\n?")
_NEEDS_A_COMMAND = re.compile(r"(?:\b(?:then|else|do)|[{(|&\\])$")

# Each list is in the order in which a shell reads it, because an earlier file sets the variables of
# a later one.
_BASH_LOGIN_FILES = (".bash_profile", ".bash_login", ".profile")
_IN_HOME = (*_BASH_LOGIN_FILES, ".bashrc", ".bash_aliases", ".aliases", ".zshenv", ".zshrc")
_IN_ZDOTDIR = (".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zsh_aliases")
_IN_FISH_FOLDER = ("conf.d/*.fish", "config.fish", "functions/*.fish")
_IN_FOLDERS = (".oh-my-zsh/custom/*.zsh", ".bashrc.d/*", ".zshrc.d/*")


class Block(NamedTuple):
    """A block that clikae manages in a start-up file."""

    label: str
    body: str  # the lines between its markers
    start: int
    end: int


def shell_name() -> str:
    return os.path.basename(os.environ.get("SHELL", ""))


def shell_in_use() -> str:
    """Like `shell_name`, but right for PowerShell, which is mostly started from another shell."""
    from clikae.system import processes

    parent = processes.with_id(os.getppid())
    name = ((parent and processes.ask(parent.name)) or "").lstrip("-")
    if name == "pwsh" or (shell_name() == "pwsh" and name in ("bash", "zsh", "fish", "sh")):
        return name
    return shell_name()


def powershell_profile() -> Path:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return config / "powershell/Microsoft.PowerShell_profile.ps1"


def shell_path() -> str:
    return os.environ.get("SHELL") or "/bin/sh"


def is_fish(path: Path) -> bool:
    return path.suffix == ".fish"


def _zsh_folder() -> Path:
    return Path(os.environ.get("ZDOTDIR") or Path.home())


def _fish_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "fish")


def _is_bash_on_macos() -> bool:
    """Terminal starts a login shell, and that reads only the first login file that exists.

    It does not read .bashrc.
    """
    return shell_name() == "bash" and platforms.is_macos()


def rc_file(shell: str | None = None) -> Path:
    """Where a new block goes: for that shell, or else for the user's bash, zsh or fish."""
    if shell == "pwsh":
        return powershell_profile()
    shell = shell or shell_name()
    home = Path.home()
    if shell == "bash" and platforms.is_macos():
        return home / next(
            (name for name in _BASH_LOGIN_FILES if os.path.exists(home / name)), ".bash_profile"
        )
    usual = {
        "zsh": _zsh_folder() / ".zshrc",
        "bash": home / ".bashrc",
        "fish": _fish_folder() / "config.fish",
    }
    return usual.get(shell, home / ".profile")


def _read_all() -> shellsources.Reader:
    reader = shellsources.Reader()
    home = glob.escape(str(Path.home()))
    fish = glob.escape(str(_fish_folder()))
    reader.assume("__fish_config_dir", _fish_folder())
    for name in _IN_HOME:
        reader.read(f"{home}/{name}")
    # ~/.zshenv often sets ZDOTDIR without exporting it.
    for folder in dict.fromkeys([*reader.values("ZDOTDIR"), glob.escape(str(_zsh_folder()))]):
        for name in _IN_ZDOTDIR:
            reader.read(f"{folder}/{name}")
    for pattern in (
        *(f"{home}/{name}" for name in _IN_FOLDERS),
        *(f"{fish}/{name}" for name in _IN_FISH_FOLDER),
    ):
        reader.read(pattern)
    return reader


def start_up_files() -> list[Path]:
    """Those that exist, of every shell, with those in the home that they source.

    Each is listed once.
    """
    found = _read_all().files
    if files.real(rc_file()) in found:
        # Where two names lead to one file, this is the one that the user knows.
        found[files.real(rc_file())] = rc_file()
    return list(found.values())


def would_be_sourced(path: Path) -> bool:
    """Whether a shell would read a new file at that path."""
    for folder, name in map(os.path.split, set(_read_all().patterns)):
        if shellsources.name_matches(path.name, name) and any(
            files.real(match) == files.real(path.parent) for match in shellsources.matches(folder)
        ):
            return True
    return False


def go_together(first: Path, other: Path) -> bool:
    """Whether one shell is likely to read both."""

    def shells(path: Path) -> set[str]:
        return {shell for shell in ("bash", "zsh", "fish") if shell in path.name} or {"bash", "zsh"}

    return bool(shells(first) & shells(other))


def reaches_the_users_shell(path: Path) -> bool:
    if not _is_bash_on_macos():
        return go_together(path, rc_file())
    reader = shellsources.Reader()
    reader.read(glob.escape(str(rc_file())))
    return files.real(path) in reader.files


def is_loaded_by_name(path: Path, function: str) -> bool:
    """Whether fish finds that function through the name of this file."""
    return is_fish(path) and path.parent.name == "functions" and path.stem == function


def checked(path: Path, text: str | None) -> str:
    if text and "\0" in text:
        raise UnreadableError(path, Message("shell_file_not_utf8"))
    if text and len(text) > MAX_BYTES:
        raise UnreadableError(path, Message("over_megabytes", megabytes=MAX_BYTES >> 20))
    if text and "\n" not in text and "\r" in text.rstrip():
        raise UnreadableError(path, Message("bare_carriage_returns"))
    return text or ""


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def blocks(path: Path, text: str) -> Iterator[Block]:
    """A block with no closing line is an error, because there is no telling where it ends."""
    markers = _MARKER.finditer(text)
    for opening in markers:
        if opening[2] == ">>>":
            label = opening[3]
            closing = next(markers, None)
            if closing is None or closing.group(2, 3) != ("<<<", label):
                raise CodedError(
                    "shell_block_never_closed",
                    path=path,
                    line=line_at(text, opening.start()),
                    label=label,
                )
            start = opening.start() + len(opening[1] or "")
            yield Block(label, text[opening.end() : closing.start()], start, closing.end())


def block(label: str, body: str) -> str:
    return f"# >>> clikae:{label} >>>\n{body}# <<< clikae:{label} <<<\n"


def appended(text: str, addition: str) -> str:
    return text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + addition


def with_block(path: Path, text: str | None, label: str, body: str) -> str:
    """The text with that block, in place of any that has the label, or else at the end."""
    text = checked(path, text)
    old = next((found for found in list(blocks(path, text)) if found.label == label), None)
    new = block(label, body)
    return text[: old.start] + new + text[old.end :] if old else appended(text, new)


def without(text: str, unwanted: Block, kept: str) -> str:
    """`kept` is what the user added to the block."""
    before = text[: unwanted.start]
    after = text[unwanted.end :]
    code = (re.sub(r"(^|\s)#.*", "", line).strip() for line in reversed(before.splitlines()))
    if not kept.strip() and _NEEDS_A_COMMAND.search(next(filter(None, code), "")):
        kept = "true\n"
    if kept.strip():
        return before + kept + after
    # The empty line that `appended` put before it goes too, unless it now parts two things.
    return (before[:-1] if before.endswith("\n\n") and after[:1] in ("", "\n") else before) + after
