"""Finding out, before anything is spent, whether the user's check can run at all."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from clikae.lab.scratch import Project
from clikae.text.errors import CodedError
from clikae.text.message import Message


def require_program(
    check: str, project: Project, files_at: Path, environment: Mapping[str, str]
) -> None:
    """Refuse a check whose program is not on PATH. `files_at` is the project's root, or a copy.

    A misspelt program would fail every time. One that is named by its path may be the model's to
    write.
    """
    program = re.match(r"\w[\w.+-]*(?=$|[\s;&|<>])(?!\s*\(\s*\))", check)
    if program is None:
        return
    asking = ["/bin/sh", "-c", f"command -v {program[0]}"]
    cwd = files_at / project.inside
    if subprocess.run(asking, cwd=cwd, env=environment, input=b"", capture_output=True).returncode:
        is_copy = files_at != project.root
        where = Message("on_path_in_copy", files=project.files) if is_copy else Message("on_path")
        raise CodedError("check_not_found", program=program[0][:80], where=where)
