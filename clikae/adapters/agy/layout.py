"""Where agy keeps each conversation's transcript: under `brain/<id>/`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from clikae.adapters.reading import files_under, from_each
from clikae.model.session import SessionRef
from clikae.model.tank import Tank


def transcripts(tank: Tank) -> Iterator[SessionRef]:
    return from_each(tank.path / "antigravity-cli/brain", _transcript_in)


def _transcript_in(folder: str) -> Iterator[SessionRef]:
    names = ("transcript.jsonl", "transcript_full.jsonl")
    found = [
        file for file in files_under(f"{folder}/.system_generated/logs", names, 0) if file.size
    ]
    if found:
        yield max(found, key=lambda file: file.location.endswith(names[1]))


def id_of(path: str) -> str:
    return Path(path).parents[2].name
