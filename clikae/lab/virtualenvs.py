"""Making a copied virtualenv run the copy's code.

It spells out its own path, so it would go on running the project's.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from clikae.model.branch_point import PathRewrite
from clikae.store.context import Context
from clikae.system import files, trees

_NAMING_PLACES = re.compile(
    r"pyvenv\.cfg|bin/[^/]+|.*/site-packages/[^/]*(?:\.pth|\.egg-link|editable[^/]*\.py)"
)
_MAX_BYTES = 10**6
_MAX_SHEBANG = 250


def repoint(copy: Path, originals: Sequence[Path]) -> None:
    for path in list(_files_naming_places(copy)):
        text = before = os.fsdecode(path.read_bytes())
        for original in originals:
            text = PathRewrite(str(original), str(copy)).applied(text)
        if text != before and "\0" not in text:
            with files.replacing(path, durable=False) as file:
                file.write(os.fsencode(_startable(text, copy)))


def _files_naming_places(copy: Path) -> Iterator[Path]:
    for home in (
        Path(entry.path).parent for entry in trees.walk(copy) if entry.name == "pyvenv.cfg"
    ):
        for entry in trees.walk(home, 3):
            is_small_file = (
                entry.is_file(follow_symlinks=False) and entry.stat().st_size < _MAX_BYTES
            )
            if is_small_file and _NAMING_PLACES.fullmatch(os.path.relpath(entry.path, home)):
                yield Path(entry.path)


def _startable(script: str, copy: Path) -> str:
    """A script's opening lines, for an interpreter at any path.

    A #! line can hold no space and is cut short, so the shell starts such a script, as pip would
    have it.
    """
    line, _, rest = script.partition("\n")
    if line.startswith(f"#!{copy}/") and (
        " " in str(copy) or len(os.fsencode(line)) > _MAX_SHEBANG
    ):
        program, *options = line.removeprefix(f"#!{copy}").split()
        command = shlex.join([f"{copy}{program}", *options])
        return f"""#!/bin/sh\n'''exec' {command} "$0" "$@"\n' '''\n{rest}"""
    return script


def variables(context: Context, copy: Path, originals: Sequence[Path]) -> dict[str, str]:
    """The caller's variables that point into the project, changed to point into the copy."""

    def moved(entry: str) -> str:
        original = next(
            (original for original in originals if Path(entry).is_relative_to(original)), None
        )
        return str(copy / Path(entry).relative_to(original)) if original else entry

    own = {
        name: context.environment[name]
        for name in ("PATH", "PYTHONPATH", "VIRTUAL_ENV")
        if name in context.environment
    }
    led = {
        name: os.pathsep.join(map(moved, value.split(os.pathsep))) for name, value in own.items()
    }
    return dict(led.items() - own.items())
