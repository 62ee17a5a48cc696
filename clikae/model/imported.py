"""A conversation made ready to be written in another engine's format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clikae.model.conversation import Step
from clikae.text.errors import CodedError


class CannotImportHereError(CodedError):
    """The engine cannot be given a session for this directory."""


class Import(NamedTuple):
    """A conversation, fitted for import into another engine."""

    title: str
    cwd: str
    note: str  # tells the model where the conversation came from; it is not shown as a prompt
    summary: str | None
    # Prompts, replies and calls. Each call has a safe name, an object as input, and output.
    steps: Sequence[Step]
