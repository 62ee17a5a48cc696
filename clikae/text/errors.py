"""The errors that a user is meant to read."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from clikae.text.message import Message, words_for
from clikae.text.phrase import Phrase


class ClikaeError(Exception):
    """Something that clikae could not do.

    Its text is one line: the cause, then the next step if there is a useful one. `code` says what
    kind of error it is, and stays the same when the words change.
    """

    code = "error"

    def __init__(self, cause: str, next_step: str, *, exit_code: int = 1) -> None:
        super().__init__(f"{cause}. {next_step}".rstrip())
        self.cause = cause
        self.next_step = next_step
        self.exit_code = exit_code

    def __reduce__(self) -> tuple[object, ...]:
        """Lets one be pickled. It comes back as a plain ClikaeError, with its code."""
        return (
            ClikaeError,
            (self.cause, str(self.next_step)),
            {"code": self.code, "exit_code": self.exit_code},
        )


class CodedError(ClikaeError):
    """An error whose words are in the catalogue. `next_step` replaces the catalogue's own."""

    def __init__(
        self,
        code: str,
        /,
        *,
        next_step: str | None = None,
        exit_code: int = 1,
        **parameters: object,
    ) -> None:
        if next_step is None:
            next_step = Phrase(words_for(code)[1], **parameters)
        super().__init__(Message(code, **parameters), next_step, exit_code=exit_code)
        self.code = code


class UnreadableError(CodedError):
    """A file exists but cannot be used. It is left as it is."""

    def __init__(
        self, path: os.PathLike[str] | str, why: str, next_step: str | None = None
    ) -> None:
        self.path = os.fspath(path)
        super().__init__("unreadable", path=self.path, why=why, next_step=next_step)


class NoKeychainError(CodedError):
    """There is no keychain at all, as on a server. One that is locked is another matter."""


def with_guess(error: ClikaeError, word: str, known: Iterable[str]) -> ClikaeError:
    """The error for an unknown name. If the name looks like a typo, its next step is a guess."""
    return with_next_step(error, guess_at(word, known) or error.next_step)


def guess_at(word: str, known: Iterable[str]) -> Message | None:
    """A question that offers the closest known name, if any is close."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    guesses = get_close_matches(word.strip().lower(), spellings, n=1)
    return Message("did_you_mean", name=spellings[guesses[0]]) if guesses else None


def with_next_step(error: ClikaeError, next_step: str) -> ClikaeError:
    """The same error, with the advice that suits the caller."""
    advised = ClikaeError(error.cause, next_step, exit_code=error.exit_code)
    advised.code = error.code
    return advised


def error_from(cause: Message, next_step: str | None = None) -> ClikaeError:
    """The error for a message that can also be shown as a notice."""
    return CodedError(cause.code, next_step=next_step, **cause.parameters)  # type: ignore[arg-type]


def as_notice(error: ClikaeError) -> Message:
    """An error as text, for a list of problems that do not stop the work."""
    if error.next_step:
        return Message("problem_with_advice", cause=error.cause, advice=error.next_step)
    return Message("problem", cause=error.cause)


def parts_of(problem: str) -> tuple[str, str]:
    """The cause and the next step of a problem that `as_notice` made.

    Any other text is all cause.
    """
    if isinstance(problem, Message) and problem.code in ("problem", "problem_with_advice"):
        return str(problem.parameters["cause"]), str(problem.parameters.get("advice", ""))
    return problem, ""


def explained(error: ClikaeError | OSError | MemoryError) -> ClikaeError:
    """Any error that a user may meet, as one of clikae's."""
    if isinstance(error, ClikaeError):
        return error
    if isinstance(error, MemoryError):
        return CodedError("out_of_memory")
    reason = error.strerror or str(error)
    if isinstance(error.filename, str | bytes | os.PathLike):
        return CodedError("file_error", reason=reason, path=os.fsdecode(error.filename))
    return CodedError("system_error", reason=reason)


def error_to_json(error: ClikaeError) -> dict[str, Any]:
    """An error, for another of clikae's processes."""
    return {"error": [error.cause, error.next_step], "code": error.code}


def error_from_json(answer: dict[str, Any]) -> ClikaeError:
    error = ClikaeError(*answer["error"])
    error.code = answer.get("code", error.code)
    return error
