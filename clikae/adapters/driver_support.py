"""Small rules that the drivers of several engines share."""

from __future__ import annotations

import json
from collections.abc import Sequence

from clikae.model import formatting
from clikae.model.agent import Decision
from clikae.model.json_access import Record
from clikae.system import shellwords
from clikae.text.errors import CodedError


def is_plain_mail(command: object) -> bool:
    """Whether a shell command is `clikae mail`, with nothing chained to it, expanded in it or
    redirected.
    """
    if not isinstance(command, str) or "$'" in command:
        return False
    try:
        words = list(shellwords.words(command.strip(), fish=False))
    except ValueError:
        return False
    is_bare = not any(word.is_operator or shellwords.MARK in word.value for word in words)
    return is_bare and command.split()[:2] == ["clikae", "mail"]


def paired(questions: Sequence[Record], decision: Decision) -> list[tuple[Record, str]]:
    if len(decision.answers) != len(questions):
        raise CodedError(
            "wrong_number_of_answers",
            questions=formatting.count(len(questions), "question"),
            answers=formatting.count(len(decision.answers), "answer"),
        )
    return list(zip(questions, decision.answers, strict=True))


def form_of(decision: Decision) -> Record:
    try:
        [text] = decision.answers or ["{}"]
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise CodedError("form_needs_json") from None
