"""Installing the functions that send plain `claude` through clikae, and taking them out.

They go in a file in the store, which the start-up file reads. So a new shell runs no Python, and
still has them if clikae is broken.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.registry import plain_engines
from clikae.model.formatting import place
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files, log, shell_scripts, shellrc
from clikae.system.changes import Changes
from clikae.system.shell_quoting import literal
from clikae.system.shellrc import Block
from clikae.text.errors import UnreadableError

LABEL = "shell-init"
_READS_THE_FILE = {
    "bash": "if [ -r {path} ]; then . {path}; fi",
    "zsh": "if [ -r {path} ]; then . {path}; fi",
    "fish": "if test -r {path}; source {path}; end",
    "pwsh": "if (Test-Path -LiteralPath {path}) {{ . {path} }}",
}
_REMARK = "# Loads the output of `clikae shell-init {shell}`. `clikae setup --undo` takes it out."
_DEFINES = (
    r"(?im)^[ \t]*(?:alias[ \t]+(?:--[ \t]+)?['\"]?{name}['\"]?[= ]|{name}[ \t]*\([ \t]*\)"
    r"|(?:function|set-alias|new-alias)[ \t]+(?:global:|-name[ \t]+)?{name}(?![\w-]))"
)


def script_path(store: Store, shell: str) -> Path:
    return store.root / "shell" / f"init.{'ps1' if shell == 'pwsh' else shell}"


def is_set_up(store: Store) -> bool:
    """Whether the user has it, from `setup` or by a line of their own."""
    has_script = any(script_path(store, shell).exists() for shell in shell_scripts.SHELLS)
    return has_script or any(own_line(shell) for shell in shell_scripts.SHELLS)


def own_line(shell: str) -> str | None:
    """Where the user runs `clikae shell-init` themselves, if they do."""
    return _first_match(shell, r"(?m)^[^#\n]*clikae shell-init")


def own_definitions(shell: str) -> dict[str, str]:
    """The engines for which the user has an alias or a function, each with its place."""
    places = {
        engine.name: _first_match(shell, _DEFINES.format(name=engine.name))
        for engine in plain_engines()
    }
    return {name: where for name, where in places.items() if where}


def _first_match(shell: str, pattern: str) -> str | None:
    """The first place with a match, among the lines that the shell reads before clikae's block."""
    rc = shellrc.rc_file(shell)
    paths = [rc] if shell == "pwsh" else shellrc.start_up_files()
    for path in (path for path in paths if shellrc.go_together(path, rc)):
        with log.ignoring(UnreadableError):  # the functions check again as they are loaded
            text = (files.read_exactly(path) or "").partition(f">>> clikae:{LABEL} ")[0]
            found = re.search(pattern, text.removeprefix("\ufeff"))
            if found:
                return f"{place(path)}:{shellrc.line_at(text, found.end())}"
    return None


def plan(fleet: Fleet, changes: Changes, shell: str, engines: Sequence[str]) -> None:
    script = script_path(fleet.store, shell)
    search_path = fleet.context.environment.get("PATH", "")
    changes.put(script, shell_scripts.integration(shell, engines, search_path))
    rc = shellrc.rc_file(shell)
    body = f"{_REMARK.format(shell=shell)}\n{line_for(fleet.store, shell)}\n"
    changes.put(rc, shellrc.with_block(rc, changes.text(rc), LABEL, body), backup=True)


def line_for(store: Store, shell: str) -> str:
    """The line in the start-up file. It names no home, as that file may be on many machines."""
    script = script_path(store, shell)
    if not script.is_relative_to(Path.home()):
        word = literal(shell, str(script))
    elif shell == "pwsh":
        below_home = literal(shell, str(script.relative_to(Path.home())))
        word = f"(Join-Path $HOME {below_home})"
    else:
        word = f'"$HOME"/{literal(shell, str(script.relative_to(Path.home())))}'
    return _READS_THE_FILE[shell].format(path=word)


def plan_removal(fleet: Fleet, changes: Changes) -> list[Path]:
    """Returns the start-up files that lose a block."""
    edited = []
    for path in (*shellrc.start_up_files(), shellrc.powershell_profile()):
        text = changes.text(path) or ""
        if f"clikae:{LABEL} " in text:
            ours = [block for block in shellrc.blocks(path, text) if block.label == LABEL]
            for block in reversed(ours):
                text = shellrc.without(text, block, _added_by_the_user(block))
            changes.put(path, text, backup=True)
            edited.append(path)
    for shell in shell_scripts.SHELLS:
        changes.put(script_path(fleet.store, shell), None)
    return edited


def _added_by_the_user(block: Block) -> str:
    lines = block.body.splitlines(keepends=True)
    return "".join(line for line in lines if not re.search(r"clikae shell-init|shell/init\.", line))
