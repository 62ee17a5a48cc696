"""Text from sessions, logs and file names is data. These make it safe to store and show."""

import re

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\))"
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def encodable(text: str) -> str:
    """`text` without lone surrogates, which JSON allows and UTF-8 does not."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """`text` without anything that a terminal would act on. Newlines and tabs stay."""
    if text.replace("\n", "").isprintable():
        return text
    text = re.sub(r"\r\n?|[\u2028\u2029]", "\n", encodable(text))
    return re.sub(_CONTROLS, "", re.sub(_ESCAPES, "", text))


def printable_json(document: str) -> str:
    """The same JSON, with an escape for each character that a terminal would act on."""
    if document.isascii() and "\x7f" not in document:  # JSON itself escapes the other ASCII ones
        return document
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", document)


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
