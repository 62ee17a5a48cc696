"""Setting what happens at a limit, and the other one-word settings."""

from __future__ import annotations

from clikae.model.consent import Consents
from clikae.relay import tos_notice
from clikae.store.store import CHOICES, Store
from clikae.text import language
from clikae.text.errors import CodedError
from clikae.text.message import Message


def describe_autonomy(level: str) -> Message:
    return {
        "ask": Message("autonomy_ask"),
        "safe": Message("autonomy_safe"),
        "full": Message("autonomy_full"),
    }[level]


def set_autonomy(store: Store, level: str, consents: Consents) -> None:
    """Work will then move while nobody watches, so the terms notice cannot wait until it does."""
    store.check_writable()
    if level != "ask":
        consents.require([tos_notice.consent()])
        tos_notice.mark_shown(store)
    store.set_choice("autonomy", level)


def set_wake(store: Store, word: str) -> None:
    store.set_choice("wake-on-reset", word)


def set_resume_question(store: Store, word: str) -> None:
    """Set when the picker asks which tank to resume on."""
    choices = CHOICES["resume-ask-tank"]
    if word not in choices:
        raise CodedError("bad_ask_tank", word=word, choices=" or ".join(choices))
    store.set_choice("resume-ask-tank", word)


def set_language(store: Store, name: str) -> list[str]:
    """Returns a warning if the environment overrules it."""
    code = language.matching(name)
    if code is None:
        raise CodedError("unknown_language", name=name[:40], codes=", ".join(language.NAMES))
    store.save("lang", f"{code}\n")
    return [] if store.language == code else [Message("language_overruled")]
