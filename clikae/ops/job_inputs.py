"""Checks on the inputs that every kind of headless job takes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from clikae.store.context import Context
from clikae.text.errors import CodedError

MAX_TIMEOUT_SECONDS = 10**7


def check_not_empty(prompt: str) -> None:
    if not prompt.strip():
        raise CodedError("empty_prompt")


def check_timeout(seconds: float | None) -> None:
    if seconds is not None and not 0 <= seconds <= MAX_TIMEOUT_SECONDS:
        raise CodedError("bad_timeout", most=MAX_TIMEOUT_SECONDS)


def folders_named(context: Context, words: Sequence[str | os.PathLike[str]]) -> list[Path]:
    for word in words:
        if not context.absolute(word).is_dir():
            raise CodedError("not_a_folder", word=word)
    return [context.absolute(word) for word in words]
