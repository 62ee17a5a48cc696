"""What an engine's command line asks for, as far as that bears on which tank it needs."""

# A launch loads this, and `from __future__ import annotations` would slow the NamedTuple down.
from typing import Literal, NamedTuple

# In place of a session's id: the newest, or one from the engine's own picker.
LATEST = "\0latest"


class Intent(NamedTuple):
    """What an engine is being started for.

    "work" calls a model. "tank" manages one login or its settings, as `mcp add` does. "program"
    concerns only the installed program, as `update` does.
    """

    purpose: Literal["work", "tank", "program"] = "work"
    session: str | None = None  # the id, title or path of one to go on with, or LATEST
    directory: str | None = None  # where to work, if not here
    in_any_directory: bool = False  # whether LATEST looks beyond that directory
