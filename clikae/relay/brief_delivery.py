"""Writing a brief, and getting it to an engine.

It is never put in an argument list, where `ps` would show it.
"""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.conversation import Step
from clikae.model.imported import CannotImportHereError, Import
from clikae.model.plain_text import printable
from clikae.model.secrets import masked
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.brief import brief_of
from clikae.relay.importing import write_session
from clikae.store.fleet import Fleet
from clikae.system import files, log, trees
from clikae.text.errors import CodedError
from clikae.text.message import Message

_MIN_BUDGET = 2000
_MAX_BUDGET = 5_000_000
_KEPT_BRIEFS = 50
_SUMMARISER_SECONDS = 300
_INSTRUCTIONS = (
    "Rewrite this handoff as a shorter brief for the assistant that takes over. Keep the "
    "goal, the user's "
    "instructions, the state of the work and the next step. Answer with the brief alone.\n\n"
)


def budget(fleet: Fleet) -> int:
    given = fleet.context.environment.get("CLIKAE_HANDOFF_CONTEXT_CHARS", "").strip()
    size = int(given) if given.isdecimal() and len(given) < 10 else fleet.settings.brief_bytes
    if not _MIN_BUDGET <= size <= _MAX_BUDGET:
        raise CodedError(
            "bad_brief_size", size=size, min_budget=_MIN_BUDGET, max_budget=_MAX_BUDGET
        )
    return size


def write_brief(
    fleet: Fleet, session: Session, summariser: str | None = None
) -> tuple[str, str | None]:
    """The brief, and a warning if the user's summariser failed and the plain one stands in."""
    text = brief_of(session, budget(fleet))
    command = summariser or fleet.context.environment.get("CLIKAE_HANDOFF_SUMMARIZER")
    if not command:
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
        return text, Message("summariser_timed_out", summariser_seconds=_SUMMARISER_SECONDS)
    if done.returncode or not (
        summary := printable(done.stdout.decode("utf-8", "replace")).strip()
    ):
        return text, Message("summariser_failed")
    return (
        f"{masked(summary)}\n\nTo read the whole session, run `clikae show {session.reference}`.\n",
        None,
    )


def keep(fleet: Fleet, text: str, *, alone: bool = False) -> Path:
    """Save a brief among the latest ones.

    With `alone` it gets a folder of its own, which an engine may be given.
    """
    folder = fleet.store.root / "briefs"
    name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"
    path = folder / name / "brief.md" if alone else folder / f"{name}.md"
    with fleet.store.writing():
        for old in sorted(folder.glob("????????-??????-??????*"))[: 1 - _KEPT_BRIEFS]:
            if old.is_dir():
                trees.erase(old)
            else:
                old.unlink()
        files.write_text(path, text)
    return path


def as_session(
    fleet: Fleet, source: Session, target: Tank, text: str, cwd: str, args: Sequence[str]
) -> Session | None:
    """A new session whose only step is the brief.

    None if the engine cannot be given one, with these arguments.
    """
    if not ENGINES[target.engine].writer.can_import or not ENGINES[
        target.engine
    ].launch.can_resume_with(args):
        return None
    note = (
        f"This session takes over from one in {source.tank.engine}. Its first message is a brief "
        "of that session."
    )
    try:
        return write_session(
            fleet, source, target, Import(source.title, cwd, note, None, [Step("prompt", text)])
        )
    except CannotImportHereError as error:
        log.swallowed(error)
        return None


def args_with_path_of_brief(target: Tank, path: Path, args: Sequence[str]) -> list[str]:
    """These arguments, with a first prompt that tells the model to read the brief."""
    prompt = f"You are taking over a session. Read all of the brief in {path}, then do as it says."
    return ENGINES[target.engine].launch.with_prompt(args, prompt, path.parent)
