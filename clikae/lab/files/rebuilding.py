"""Turning a copy of today's files into those of an earlier step, and saying how sure that is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clikae.lab.files.history import FileHistory
from clikae.model.json_access import Record
from clikae.system import files, git, trees
from clikae.text.message import Message

_MAX_NAMES = 8
_TAKEN_FROM = {"record": "edits", "guess": "edits", "git": "git", "disk": "today", "later": "today"}


class FilesThen(NamedTuple):
    """How the files after one step differ from today's."""

    step: int
    commit: str | None  # the one that the checkout was at
    contents: Mapping[str, bytes | None]  # by path; None for a file that was not there
    executables: Set[str]
    uncertain: Mapping[str, str]  # what each was taken from: "edits", "git" or "today"
    outside: Sequence[str]  # edited by the session, and never written
    untimed_steps: int  # at the start, since they were imported

    def as_json(self) -> Record:
        return {
            "step": self.step,
            "commit": self.commit,
            "exact": [path for path in self.contents if path not in self.uncertain],
            "uncertain": [
                {"path": path, "taken_from": source} for path, source in self.uncertain.items()
            ],
            "outside": list(self.outside),
            "untimed_steps": self.untimed_steps,
        }


def files_after(history: FileHistory, step: int) -> FilesThen:
    contents = {}
    uncertain = {path: "today" for path, written_in in history.too_big.items() if written_in > step}
    for path in history.paths:
        version = history.after(path, step)
        if version.data != history.today(path):
            contents[path] = version.data
        if not version.is_exact:
            source = _TAKEN_FROM[version.source]
            uncertain[path] = "edits" if source == "today" and path in contents else source
    executables = set(filter(history.was_executable, contents))
    commit = history.commit_after(step)
    outside = sorted(history.outside)
    return FilesThen(step, commit, contents, executables, uncertain, outside, history.untimed_steps)


def apply(then: FilesThen, copy: Path) -> None:
    # Removals come first, since a file may have taken the place of a folder.
    for path in sorted(then.contents, key=lambda path: then.contents[path] is not None):
        write_inside(copy, path, then.contents[path], is_executable=path in then.executables)
    if then.commit and (copy / ".git").is_dir():
        git.require(copy, *git.without_filters(copy), "reset", "--quiet", then.commit, "--")


def write_inside(copy: Path, path: str, data: bytes | None, *, is_executable: bool = False) -> None:
    """Write one file of a copy, or with None remove it. Nothing outside the copy is touched."""
    copy = files.real(copy)
    file = copy / path
    for folder in reversed(Path(path).parents[:-1]):
        # A link could lead out of the copy, and a file would be in the way.
        if (copy / folder).is_symlink() or (copy / folder).is_file():
            if data is None:
                return
            (copy / folder).unlink()
    mode = 0o755 if is_executable else 0o644
    if file.is_symlink() or file.is_file():
        mode = mode if file.is_symlink() else file.stat().st_mode
        file.unlink()
    if data is None:
        with suppress(OSError):  # it stops at the first folder that is not empty
            for folder in Path(path).parents[:-1]:
                (copy / folder).rmdir()
        return
    trees.erase(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    file.chmod(mode)


def sentences(rebuilt: Record) -> tuple[str, list[str]]:
    """What is exact, and a warning for each kind of file that is not. `rebuilt` is as in JSON."""
    if rebuilt["exact"]:
        exact = Message("files_rebuilt_exactly", paths=some_of(rebuilt["exact"]))
    elif rebuilt["uncertain"]:
        exact = Message("other_files_unchanged")
    else:
        exact = Message("files_unchanged", step=rebuilt["step"])
    hows = {
        "edits": Message("taken_from_edits"),
        "git": Message("taken_from_git"),
        "today": Message("taken_from_today"),
    }
    warnings: list[str] = []
    for source, how in hows.items():
        paths = [file["path"] for file in rebuilt["uncertain"] if file["taken_from"] == source]
        if paths:
            warnings.append(Message("files_uncertain", paths=some_of(paths), how=how))
    if rebuilt["outside"]:
        warnings.append(Message("files_outside", paths=some_of(rebuilt["outside"])))
    if rebuilt.get("untimed_steps"):
        warnings.append(Message("steps_are_untimed", last=rebuilt["untimed_steps"]))
    return exact, warnings


def some_of(paths: Sequence[str]) -> str:
    names = ", ".join(paths[:_MAX_NAMES])
    more = len(paths) - _MAX_NAMES
    return Message("names_and_more", names=names, more=more) if more > 0 else names
