"""Making a session of a run that a file holds."""

from __future__ import annotations

import os
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.lab.importing.reading import read_run
from clikae.model import formatting
from clikae.model.consent import Consent, Consents
from clikae.model.imported import Import
from clikae.model.plain_text import encodable, one_line, shorten
from clikae.model.tank import Tank
from clikae.ops.results import ImportResult
from clikae.relay import importing
from clikae.relay.crossing import Crossing
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError

_NOTE = (
    "This conversation was imported from a file. Its earlier tool calls used another program's "
    "tools: use your own from here on."
)
_TITLE_LENGTH = 80


class ImportProposal(NamedTuple):
    """A run that has been read and fitted, and the consents that writing it needs."""

    imported: Import
    target: Tank
    lost: list[str]
    consents: list[Consent]


def propose(
    fleet: Fleet,
    file: str | os.PathLike[str],
    to: str,
    *,
    cwd: str | os.PathLike[str] | None = None,
    conversation: str | None = None,
) -> ImportProposal:
    target = fleet.named(to)
    _check_target(target)
    path = fleet.context.absolute(file)
    run = read_run(path, conversation)
    if not any(step.kind != "tool" for step in run.steps):
        raise CodedError("run_is_empty", path=formatting.place(path))
    directory = _directory(fleet, cwd, run.cwd)
    title = run.title or next(step.text for step in run.steps if step.text)
    title = shorten(one_line(title.strip()), _TITLE_LENGTH)
    imported, dropped = importing.fitted(
        fleet, reversed(run.steps), run.left_out, title, directory, _NOTE
    )
    lost = [dropped, *run.notes] if +run.left_out else list(run.notes)
    needed = boundaries.consents_to_start(fleet, target, [directory])
    return ImportProposal(imported, target, lost, needed)


def _check_target(target: Tank) -> None:
    Crossing(target, target).check()
    if target.solo:
        raise CodedError("import_into_solo", tank=target.key)
    importing.require_importer(target.engine)


def _directory(fleet: Fleet, named: str | os.PathLike[str] | None, recorded: str | None) -> str:
    """The one that the user names, or else the run's own if this machine has it, or this one."""
    if named is None:
        is_here = recorded and os.path.isabs(recorded) and os.path.isdir(recorded)
        named = recorded if recorded and is_here else fleet.context.require_cwd()
    directory = os.path.realpath(fleet.context.absolute(named))
    if not os.path.isdir(directory):
        raise CodedError("not_a_directory", directory=formatting.place(directory))
    return encodable(directory)


def apply(fleet: Fleet, proposal: ImportProposal, consents: Consents) -> ImportResult:
    imported, target, lost, needed = proposal
    consents.require(needed)
    engine = ENGINES[target.engine]
    with fleet.locked() as current:
        target = current.require_same(target)
        _check_target(target)
        consents.require_still(boundaries.consents_to_start(current, target, [imported.cwd]))
        location = engine.writer.write_import(target, imported)
    return {
        "id": engine.sessions.id_of(location),
        "engine": target.engine,
        "tank": target.name,
        "cwd": imported.cwd,
        "steps": len(imported.steps) + bool(imported.summary),
        "lost": lost,
    }
