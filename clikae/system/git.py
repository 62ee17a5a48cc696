"""Running git. It never changes the files of a user's checkout."""

from __future__ import annotations

import io
import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from clikae.system import log
from clikae.text.errors import ClikaeError, CodedError

# A partial clone would fetch what it lacks. Only a newer git knows the first of these.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_TIMEOUT_SECONDS = 2
# A repository's own settings could name a program to run.
_SETTINGS = (
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "color.ui=false",
)
_FILTER_STEPS = ("clean", "smudge", "process")
_GIT_LFS = r"git-lfs (clean|smudge|filter-process)( --skip)?( --)?( %f)?"


def _run(
    cwd: str | Path,
    *args: str,
    timeout: float | None = None,
    stdin: str = "",
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    command = [
        "git",
        "--no-optional-locks",
        *(word for setting in _SETTINGS for word in ("-c", setting)),
        *args,
    ]
    # Inside a git hook, these would point every command at that hook's repository.
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    return subprocess.run(
        command,
        cwd=cwd,
        env={**kept, **(variables or {})},
        input=os.fsencode(stdin),
        capture_output=True,
        timeout=timeout,
    )


def require(
    cwd: Path, *args: str, stdin: str = "", variables: Mapping[str, str] | None = None
) -> str:
    """What a command prints. It is an error if it fails."""
    done = _run(cwd, *args, stdin=stdin, variables=variables)
    if done.returncode:
        raise CodedError("git_failed", why=_last_words(done))
    return os.fsdecode(done.stdout)


def without_filters(cwd: str | Path, *places: str, timeout: float | None = None) -> list[str]:
    """The options that turn off each configured filter, apart from git-lfs's own.

    A filter's command may run a script from the checkout, which a model could have edited.
    `places` are git's options that say which repository is meant.
    """
    keys = rf"^filter\..*\.({'|'.join(_FILTER_STEPS)})$"
    done = _run(cwd, *places, "config", "-z", "--get-regexp", keys, timeout=timeout)
    if done.returncode not in (0, 1):  # 1 means that there are none
        raise CodedError("git_failed", why=_last_words(done))
    options = []
    for entry in os.fsdecode(done.stdout).split("\0")[:-1]:
        key, _, command = entry.partition("\n")
        if not re.fullmatch(_GIT_LFS, command):
            options += ["-c", f"{key}=", "-c", f"{key.rpartition('.')[0]}.required=false"]
    return options


def _ask(cwd: str | Path, *args: str) -> list[str]:
    try:
        done = _run(cwd, *args, timeout=_TIMEOUT_SECONDS)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        # these answers only describe a project, and may be missing
        log.swallowed(error)
        return []
    return done.stdout.decode("utf-8", "replace").rstrip().split("\n") if done.stdout else []


def status(cwd: str) -> list[str]:
    """The branch, then each changed file.

    Empty outside a repository, and if git is missing or slow.
    """
    with log.ignoring(ClikaeError, OSError, ValueError, subprocess.TimeoutExpired):
        options = without_filters(cwd, timeout=_TIMEOUT_SECONDS)
        # To look inside a submodule, git would run that one's filters.
        return _ask(cwd, *options, "status", "--short", "--branch", "--ignore-submodules=dirty")
    return []


def last_commits(cwd: str, count: int) -> list[str]:
    return _ask(cwd, "log", f"-{count}", "--no-show-signature", "--format=%h %s")


def files_in(folder: Path) -> list[str] | None:
    """The files below a folder that git tracks or does not ignore. None if git cannot say."""
    with log.ignoring(OSError):
        done = _run(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if done.returncode == 0:
            return os.fsdecode(done.stdout).split("\0")[:-1]
    return None


def read_blobs(cwd: Path, ids: Iterable[str], max_bytes: int) -> dict[str, bytes]:
    """The contents of each of these objects that the repository has, up to that size."""
    listed = _run(cwd, "cat-file", "--batch-check", stdin="\n".join(ids), variables=OFFLINE)
    sizes = re.findall(r"(\w+) blob (\d+)", listed.stdout.decode())
    wanted = "\n".join(name for name, size in sizes if int(size) <= max_bytes)
    stream = io.BytesIO(_run(cwd, "cat-file", "--batch", stdin=wanted, variables=OFFLINE).stdout)
    found = {}
    for heading in stream:
        name, _, size = heading.decode().split()
        found[name] = stream.read(int(size) + 1)[:-1]
    return found


def setting(cwd: Path, name: str) -> str | None:
    return next(iter(_ask(cwd, "config", "--get", name)), None)


def top_folder(cwd: Path) -> Path | None:
    return next(map(Path, _ask(cwd, "rev-parse", "--show-toplevel")), None)


def commit_named(cwd: Path, revision: str) -> str | None:
    return next(
        iter(
            _ask(
                cwd,
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                f"{revision}^{{commit}}",
            )
        ),
        None,
    )


def add_worktree(repository: Path, folder: Path, branch: str) -> None:
    """Check a branch out in a new folder. If there is no such branch, it starts at HEAD."""
    if commit_named(repository, f"refs/heads/{branch}"):
        done = _run(repository, "worktree", "add", "--quiet", "--", str(folder), branch)
    else:
        done = _run(repository, "worktree", "add", "--quiet", "-b", branch, "--", str(folder))
    if done.returncode:
        raise CodedError("worktree_failed", branch=branch, why=_last_words(done))


def is_branch_name(cwd: Path, name: str) -> bool:
    # git prints the name back, or what it stands for, as with "@{-1}".
    return _ask(cwd, "check-ref-format", "--branch", name) == [name]


def _last_words(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2]


def borrow(source: Path, destination: Path, commit: str | None) -> None:
    """A clone with the source's objects and branches.

    It holds that commit's files, or else none.
    """
    fill = ["checkout", "--quiet", "--detach", commit] if commit else ["reset", "--quiet"]
    clone = [
        "clone",
        "--quiet",
        "--shared",
        "--no-checkout",
        "--origin=origin",
        "--",
        str(source),
        str(destination),
    ]
    fetch = [
        "fetch",
        "--quiet",
        "--update-head-ok",
        "--update-shallow",
        "--no-recurse-submodules",
        "--",
        str(source),
    ]
    branches = [f"+refs/{kind}/*:refs/{kind}/*" for kind in ("heads", "remotes")]
    for args in (clone, ["remote", "remove", "origin"], [*fetch, *branches], fill):
        done = _run(destination.parent if args is clone else destination, *args)
        if done.returncode:
            raise CodedError("git_copy_failed", source=source, why=_last_words(done))
