"""The language that the board and the terminal are shown in.

Text is translated only as it is shown, so JSON, pipes and stored files are always in English.
"""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.text.errors import ClikaeError, as_notice
from clikae.text.phrase import Phrase

if TYPE_CHECKING:
    from gettext import NullTranslations

ENGLISH = "en-US"
NAMES = {
    ENGLISH: "English",
    "ja-JP": "日本語",
    "zh-TW": "繁體中文",
    "zh-Hans": "简体中文",
    "ko-KR": "한국어",
    "es-ES": "Español",
    "de-DE": "Deutsch",
    "fr-FR": "Français",
    "pt-BR": "Português (Brasil)",
}

_current = ENGLISH


def matching(name: str) -> str | None:
    """The code for a name such as "de", "de-AT" or "de_DE.UTF-8". None if there is none."""
    language, *rest = re.split(r"[-_.@]", name.strip().lower())
    if language == "zh":
        is_simplified = "hant" not in rest and {"cn", "sg", "hans"}.intersection(rest)
        return "zh-Hans" if is_simplified else "zh-TW"
    return next((code for code in NAMES if code.partition("-")[0] == language), None)


def current() -> str:
    return _current


def use(code: str) -> None:
    global _current
    _current = code


def translated(text: str) -> str:
    """A phrase in the current language. Any other text, such as the user's own, stays as it is."""
    if _current == ENGLISH or not isinstance(text, Phrase):
        return text
    template = _catalogue(_current).gettext(text.template) if text else ""
    if template is text.template and _has_words(template):
        return text  # it has no translation, and reads best with English parts
    parameters = {name: _part(value) for name, value in text.parameters.items()}
    return template.format(**parameters)


def _part(value: object) -> object:
    if isinstance(value, ClikaeError):
        return translated(as_notice(value))
    return translated(value) if isinstance(value, str) else value


@cache
def _has_words(template: str) -> bool:
    return bool(re.search("[A-Za-z]", re.sub(r"\{.*?\}", "", template)))


@cache
def _catalogue(code: str) -> NullTranslations:
    import gettext

    with (Path(__file__).parent / "translations" / f"{code}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)
