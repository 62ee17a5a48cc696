"""Writing a session as one document, to share."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

from clikae.lab import export, redaction
from clikae.model.session import Session, short_id
from clikae.sessions.progress import open_index
from clikae.sessions.spooled_transcript import FullTranscript, read_full_transcript
from clikae.store import output_paths
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError


class Export(NamedTuple):
    """An export that has been checked. Its text is made as it is read."""

    transcript: FullTranscript
    form: str
    redactor: redaction.Redactor | None
    path: Path | None

    def pieces(self) -> Iterator[str]:
        return export.export(self.transcript, self.form, self.redactor)


def propose(
    fleet: Fleet,
    session_id: str,
    *,
    form: str | None = None,
    redact: str | None = None,
    patterns: Sequence[str] = (),
    file: str | os.PathLike[str] | None = None,
) -> Export:
    """With no `form`, it goes by how the file's name ends, or else is Markdown."""
    if patterns and not redact:
        raise CodedError("pattern_without_redact")
    if redact not in (None, *redaction.MODES):
        raise CodedError("bad_redaction", redact=redact, modes=" or ".join(redaction.MODES))
    if form not in (None, *export.FORMATS):
        raise CodedError("bad_format", form=form, formats=", ".join(export.FORMATS))
    path = output_paths.for_output(fleet, file) if file else None
    if form is None:
        ending = path.suffix[1:].lower() if path else ""
        form = ending if ending in export.FORMATS else "md"
    redactor = None
    if redact:
        redactor = redaction.Redactor(
            fleet.store, redact, [*fleet.settings.redact_patterns, *patterns]
        )
    session = open_index(fleet).by_id(session_id)
    return Export(read_full_transcript(session), form, redactor, path)


def free_path(fleet: Fleet, folder: str, session: Session, form: str) -> Path:
    """A file in that folder which is not there yet, named after the session."""
    words = re.findall(r"\w+", f"{session.title[:40]} {short_id(session.id)}".lower())
    stem = fleet.context.absolute(fleet.context.project_directory(folder)) / "-".join(words)
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (Path(f"{stem}{ending}.{form}") for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))


def write(fleet: Fleet, proposal: Export, otherwise: BinaryIO) -> None:
    """Write it to its file, or to `otherwise` if it has none."""
    with output_paths.writing(proposal.path) if proposal.path else nullcontext(otherwise) as stream:
        stream.writelines(piece.encode() for piece in proposal.pieces())
        stream.flush()
    if proposal.redactor:
        fleet.context.reporter.warn(f"{proposal.redactor.report} {redaction.CAVEAT}")
