"""Turning a session into a first prompt."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.abilities import HANDS_FREE
from clikae.fleet.tanks import Fleet
from clikae.model.errors import ClikaeError
from clikae.model.secrets import masked
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.model.text import printable
from clikae.relay.brief import brief_of
from clikae.system import files

INLINE_BYTES = 100_000  # Linux refuses an argument over 128 KiB
_MIN_BUDGET, _MAX_BUDGET = 2000, 5_000_000
_KEPT_BRIEFS = 50
_SUMMARISER_SECONDS = 300
_INSTRUCTIONS = (
    "Rewrite this handoff as a shorter brief for the assistant that takes over. Keep the goal, the user's "
    "instructions, the state of the work and the next step. Answer with the brief alone.\n\n"
)


def budget(fleet: Fleet) -> int:
    given = os.environ.get("CLIKAE_HANDOFF_CONTEXT_CHARS", "").strip()
    size = int(given) if given.isdecimal() and len(given) < 10 else fleet.settings.brief_bytes
    if not _MIN_BUDGET <= size <= _MAX_BUDGET:
        raise ClikaeError(f"A brief cannot be held to {size} bytes", f"Choose from {_MIN_BUDGET} to {_MAX_BUDGET}.")
    return size


def write_brief(fleet: Fleet, session: Session, summariser: str | None = None) -> tuple[str, str | None]:
    """The brief, and a warning if the user's summariser failed and the plain one stands in."""
    text = brief_of(session, budget(fleet))
    if not (command := summariser or os.environ.get("CLIKAE_HANDOFF_SUMMARIZER")):
        return text, None
    try:
        done = subprocess.run(
            command,
            shell=True,
            input=(_INSTRUCTIONS + text).encode(),
            stdout=subprocess.PIPE,
            timeout=_SUMMARISER_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return text, f"The summariser gave no answer in {_SUMMARISER_SECONDS} s, so the plain brief is used."
    if done.returncode or not (summary := printable(done.stdout.decode("utf-8", "replace")).strip()):
        return text, "The summariser failed or printed nothing, so the plain brief is used."
    return f"{masked(summary)}\n\nTo read the whole session, run `clikae show {session.id}`.\n", None


def keep(fleet: Fleet, text: str) -> Path:
    folder = fleet.store.root / "briefs"
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}.md"
    with fleet.store.writing():
        for old in sorted(folder.glob("????????-??????-??????.md"))[: 1 - _KEPT_BRIEFS]:
            old.unlink()
        files.write_text(path, text)
    return path


def as_first_prompt(target: Tank, text: str, path: Path, args: Sequence[str]) -> list[str]:
    adapter = HANDS_FREE.require(target.engine)
    if len(text.encode()) < INLINE_BYTES:
        return adapter.with_prompt(args, text, None)
    return adapter.with_prompt(
        args, f"You are taking over a session. Read all of the brief in {path}, then do as it says.", path.parent
    )
