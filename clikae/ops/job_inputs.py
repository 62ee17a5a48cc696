"""Checks on the inputs that every kind of headless job takes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from clikae.store.context import Context
from clikae.text.errors import CodedError

MAX_TIMEOUT_SECONDS = 10**7
MAX_RETRIES = 20


def check_not_empty(prompt: str) -> None:
    if not prompt.strip():
        raise CodedError("empty_prompt")


def check_timeout(seconds: float | None) -> None:
    if seconds is not None and not 0 <= seconds <= MAX_TIMEOUT_SECONDS:
        raise CodedError("bad_timeout", most=MAX_TIMEOUT_SECONDS)


def check_the_check(command: str | None, retries: int) -> None:
    if command is not None and (not command.strip() or "\0" in command):
        raise CodedError("empty_check")
    if not 0 <= retries <= MAX_RETRIES:
        raise CodedError("bad_retries", most=MAX_RETRIES)
    if retries and command is None:
        raise CodedError("retries_without_check")


def folders_named(context: Context, words: Sequence[str | os.PathLike[str]]) -> list[Path]:
    for word in words:
        if not context.absolute(word).is_dir():
            raise CodedError("not_a_folder", word=word)
    return [context.absolute(word) for word in words]
