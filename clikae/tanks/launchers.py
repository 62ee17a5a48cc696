"""Making desktop launchers: an app on macOS, and a desktop entry elsewhere."""

from __future__ import annotations

import os
import plistlib
import re
import shlex
from pathlib import Path

from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.store import settings
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.system import files, platforms, shellrc, shellwords
from clikae.system.changes import Changes
from clikae.system.programs import own_command
from clikae.system.steps import TrashAfterwards
from clikae.text.errors import CodedError

TERMINALS = {
    "terminal": "-a Terminal",
    "iterm2": "-a iTerm",
    "ghostty": "-na Ghostty --args -e",
}  # for `open`

_TERM_PROGRAMS = {"iTerm.app": "iterm2", "ghostty": "ghostty"}
_OPENER = "Contents/MacOS/open-terminal"


def makes_apps() -> bool:
    return platforms.is_macos()


def usual_folder() -> Path:
    if makes_apps():
        return Path.home() / "Applications"
    return platforms.data_home() / "applications"


def path_of(tank: Tank | None, folder: Path) -> Path:
    """None is the board."""
    if makes_apps():
        return folder / f"{_title(tank)}.app"
    return folder / (f"clikae-{tank.engine}-{tank.name}.desktop" if tank else "clikae.desktop")


def _title(tank: Tank | None) -> str:
    return f"{tank.engine} ({tank.name})" if tank else "clikae"


def preferred_terminal(context: Context) -> str:
    chosen = context.environment.get("CLIKAE_TERMINAL", "").strip().lower()
    if chosen and chosen not in TERMINALS and makes_apps():
        raise CodedError("bad_terminal", value=chosen, terminals=", ".join(TERMINALS))
    return chosen or _TERM_PROGRAMS.get(context.environment.get("TERM_PROGRAM", ""), "terminal")


def plan(
    fleet: Fleet, changes: Changes, tank: Tank | None, folder: Path, terminal: str, replace: bool
) -> None:
    path = path_of(tank, folder)
    if files.exists(path) and not replace:
        raise CodedError("launcher_exists", path=place(path))
    if makes_apps() and path.exists() and not (path / _OPENER).exists():
        raise CodedError("launcher_not_ours", path=place(path))
    _write(fleet, changes, tank, path, terminal)
    if tank and folder != usual_folder():
        folders = sorted({*fleet.settings.launcher_folders(tank.key), str(folder)})
        config = fleet.settings.path
        changes.put(
            config,
            settings.with_values(
                changes.text(config), ("tanks", tank.key), launcher_folders=folders
            ),
        )


def _write(fleet: Fleet, changes: Changes, tank: Tank | None, path: Path, terminal: str) -> None:
    launch = [
        "env",
        f"CLIKAE_HOME={fleet.store.root}",
        *own_command(*([tank.engine, tank.name] if tank else [])),
    ]
    # A desktop starts programs with a bare PATH. The user's own is set up by an interactive shell.
    command = " ".join(shellwords.quote(word, shellrc.shell_name() == "fish") for word in launch)
    argv = [shellrc.shell_path(), "-lic" if makes_apps() else "-ic", command]
    if not makes_apps():
        changes.put(path, _desktop_entry(_title(tank), argv), mode=0o700)
        return
    facts = {
        "CFBundleName": _title(tank),
        "CFBundleExecutable": os.path.basename(_OPENER),
        "LSUIElement": True,
    }
    facts["CFBundlePackageType"] = "APPL"
    # MacOS takes a script for an Intel program otherwise.
    facts["LSArchitecturePriority"] = ["arm64", "x86_64"]
    changes.put(path / "Contents/Info.plist", plistlib.dumps(facts).decode())
    changes.put(
        path / "Contents/MacOS/start.command", f"#!/bin/sh\nexec {shlex.join(argv)}\n", mode=0o700
    )
    opener = f'#!/bin/sh\nexec open {TERMINALS[terminal]} "$(dirname "$0")/start.command"\n'
    changes.put(path / _OPENER, opener, mode=0o700)


def _desktop_entry(title: str, argv: list[str]) -> str:
    # Each argument is quoted, and then the whole value is escaped, as the Desktop Entry
    # Specification has it.
    quoted = " ".join('"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"' for word in argv)
    command = quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    fields = {
        "Type": "Application",
        "Name": title,
        "Exec": command,
        "Terminal": "true",
        "Icon": "utilities-terminal",
    }
    return "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in fields.items())


def _existing(fleet: Fleet, tank: Tank) -> list[Path]:
    folders = [usual_folder(), *map(Path, fleet.settings.launcher_folders(tank.key))]
    # A launcher in a folder that cannot be read is left behind. It holds no data, and says so if
    # its tank has gone.
    return [path for folder in folders if os.path.exists(path := path_of(tank, folder))]


def follow(fleet: Fleet, changes: Changes, old: Tank, new: Tank) -> None:
    for path in _existing(fleet, old):
        opener = files.read_text(path / _OPENER) or ""
        terminal = next((name for name, words in TERMINALS.items() if words in opener), None)
        _write(
            fleet,
            changes,
            new,
            path_of(new, path.parent),
            terminal or preferred_terminal(fleet.context),
        )
    drop(fleet, changes, old)


def drop(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    changes.last += [TrashAfterwards(str(path)) for path in _existing(fleet, tank)]
