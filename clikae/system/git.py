"""The one owner of git. It only reads."""

from __future__ import annotations

import subprocess

_TIMEOUT_SECONDS = 2


def _ask(cwd: str, *args: str) -> list[str]:
    # A repository's own settings could name a program to run.
    command = [
        "git",
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.quotePath=false",
        "-c",
        "color.ui=false",
        *args,
    ]
    try:
        done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return []
    return done.stdout.decode("utf-8", "replace").rstrip().split("\n") if done.stdout else []


def status(cwd: str) -> list[str]:
    """The branch, then each changed file. Empty outside a repository, and if git is missing or slow."""
    return _ask(cwd, "status", "--short", "--branch")


def last_commits(cwd: str, count: int) -> list[str]:
    return _ask(cwd, "log", f"-{count}", "--no-show-signature", "--format=%h %s")
