"""Adding sessions to an opencode tank, and deleting them, by opencode's own commands."""

from __future__ import annotations

import os
import subprocess
import tempfile
from pathlib import Path

from clikae.adapters.abilities.writer import SessionWriter
from clikae.adapters.copies import Relation
from clikae.adapters.opencode import database, exports, importer, layout, models
from clikae.model.imported import Import
from clikae.model.json_access import Record
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.system import files, jsonl, programs, trash
from clikae.text.errors import CodedError

_COMMAND_SECONDS = 300
# Nothing of a project's own is to run, and nothing is to be fetched.
_QUIET = ("DISABLE_AUTOUPDATE", "DISABLE_MODELS_FETCH", "DISABLE_PROJECT_CONFIG", "PURE")


class OpencodeWriter(SessionWriter):
    """Writes sessions into an opencode tank."""

    can_import = True
    can_branch = True

    def relation(self, session: Session, target: Tank) -> Relation:
        return exports.compare(session.location, _location_in(target, session))

    def set_aside(self, session: Session, target: Tank) -> str:
        location = _location_in(target, session)
        salt = exports.digest_of(location)
        # Its subagents' sessions go with it, since opencode deletes them with their parent.
        duplicates = [
            exports.duplicated(exports.export_of(one), salt)
            for one in database.with_descendants(location)
        ]
        for export in duplicates:
            _import(layout.database_of(target), export)
        return str(duplicates[0]["info"]["id"])

    def copy(self, session: Session, target: Tank, replace: bool) -> str:
        """An import adds what is missing, so one that is cut short can be repeated."""
        location = _location_in(target, session)
        if replace:
            if self.relation(session, target) is Relation.DIVERGED or _has_undone(location):
                move_to_trash(location)
            _import(layout.database_of(target), exports.export_of(session.location))
        return location

    def write_import(self, tank: Tank, imported: Import) -> str:
        return _import(layout.database_of(tank), importer.export_of(imported, models.usual(tank)))


def move_to_trash(location: str) -> None:
    """Delete a session, once it and its subagents' are in the trash as files to import."""
    path, session_id = layout.split(location)
    # Beside the database, so that it is on the same disk as the rest of the tank.
    with tempfile.TemporaryDirectory(prefix="clikae-", dir=path.parent) as scratch:
        folder = Path(scratch, f"opencode-{os.path.basename(session_id)}")
        for number, one in enumerate(database.with_descendants(location)):
            export = exports.export_of(one, with_undone=True)
            jsonl.write(
                folder / (f"subagent-{number}.json" if number else "session.json"), [export]
            )
        trash.discard(str(folder))
    _run(path, "/", "session", "delete", session_id)


def _location_in(target: Tank, session: Session) -> str:
    return layout.location_of(layout.database_of(target), session.id)


def _has_undone(location: str) -> bool:
    """Whether an undo is pending there, which would also hide all that an import adds."""
    try:
        return any(record.get("undone") for record in jsonl.records(database.records_of(location)))
    except FileNotFoundError:
        return False


def _import(path: Path, export: Record) -> str:
    """Returns the session's location."""
    # The session takes the directory that the import runs in.
    wanted = Path("/", export["info"]["directory"])
    cwd = next(folder for folder in (wanted, *wanted.parents) if os.path.isdir(folder))
    with tempfile.TemporaryDirectory(prefix="clikae-") as scratch:
        files.write_text(Path(scratch, "session.json"), jsonl.dumps([export]), durable=False)
        _run(path, cwd, "import", f"{scratch}/session.json")
    return database.describe(layout.location_of(path, export["info"]["id"])).location


def _run(path: Path, cwd: Path | str, *args: str) -> None:
    """Run one of opencode's commands on that database. None of them calls a model."""
    program = programs.find_program("opencode")
    if program is None:
        raise CodedError("not_installed", engine="opencode", exit_code=127)
    environment = programs.basic_environment() | {f"OPENCODE_{name}": "1" for name in _QUIET}
    environment["XDG_DATA_HOME"] = str(path.parents[1])
    try:
        subprocess.run(
            [program, *args],
            env=environment,
            cwd=cwd,
            input=b"",
            capture_output=True,
            timeout=_COMMAND_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:  # its words are left out, since they can quote the session
        raise CodedError(
            "opencode_command_failed", command=args[0], log=path.parent / "log"
        ) from None
