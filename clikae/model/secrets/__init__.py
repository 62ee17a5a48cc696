"""Finding and masking what is likely to be a secret.

It goes by shape and by label, so it can miss some.

`providers` lists the keys that are known by their own shape. `rules` lists the places where a
secret is known by what comes before it; `labels` and `values` help those to judge. docs/secrets.md
says how to add to either list.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from clikae.model.secrets import labels, providers, rules, values
from clikae.model.secrets.labels import names_a_secret
from clikae.model.secrets.values import Span

__all__ = ["MASK", "labels_a_secret", "looks_secret", "masked", "names_a_secret", "secrets_in"]

MASK = "[masked]"
_COLOUR_CODE = r"(?:\x1b|\\u001b)\[[0-9;]{0,30}[mK]"
_SHORTEST_TEXT_WITH_A_SECRET = 6


def secrets_in(text: str) -> list[Span]:
    """Where each secret begins and ends, in order and without overlaps.

    The time is linear in the text's length.
    """
    if len(text) < _SHORTEST_TEXT_WITH_A_SECRET:
        return []
    has_colours = "\x1b" in text or "\\u001b" in text
    merged: list[Span] = []
    for start, end in sorted(_found_through_colours(text) if has_colours else _found(text)):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _found(text: str) -> list[Span]:
    return [*providers.keys_in(text), *rules.secrets_in(text)]


def _found_through_colours(text: str) -> Iterator[Span]:
    """The secrets that show once a terminal's colour codes are taken out.

    A code can stand inside a secret, as where grep marks its match.
    """
    positions = [0]
    # From each position of the plain text on, how many characters have been taken out.
    removed = [0]
    for code in re.finditer(_COLOUR_CODE, text):
        positions.append(code.start() - removed[-1])
        removed.append(removed[-1] + len(code[0]))
    for start, end in _found(re.sub(_COLOUR_CODE, "", text)):
        yield (
            start + removed[bisect_right(positions, start) - 1],
            end + removed[bisect_right(positions, end - 1) - 1],
        )


def masked(text: str) -> str:
    """The text, with `MASK` in place of each secret."""
    pieces = []
    done = 0
    for start, end in secrets_in(text):
        pieces += [text[done:start], MASK]
        done = end
    return "".join([*pieces, text[done:]])


def labels_a_secret(name: str, value: str | int) -> bool:
    """Whether a field of structured data, such as a tool's input, holds a secret as its whole
    value.
    """
    if name.lower() in ("authorization", "proxy-authorization", "cookie", "set-cookie"):
        return value != ""
    kind = labels.kind_of(name[-labels.LONGEST_NAME :])
    if kind is None or (isinstance(value, int) and kind != "password"):
        # A number of tokens is no secret.
        return False
    return values.is_secret_literal(str(value), kind)


def looks_secret(text: str) -> bool:
    """A wider test than `secrets_in`, for where a false alarm costs only a question, or a value
    left unshared.
    """
    names = re.findall(r"""([A-Za-z][\w-]{0,60})["']?[=:](?!//)""", text)
    return bool(
        any(map(names_a_secret, names))
        or any(map(_is_url_with_credentials, text.split()))
        or any(map(_is_opaque, re.findall(r"[\w-]{24,}", text)))
        or secrets_in(text)
    )


def _is_url_with_credentials(word: str) -> bool:
    """Whether it has a user before its host, or a query, which may hold a key."""
    after_schemes = word.split("://")[1:]
    has_user = any("@" in rest.partition("/")[0] for rest in after_schemes)
    return has_user or "=" in word.partition("://")[2].partition("?")[2]


def _is_opaque(word: str) -> bool:
    """Whether a long word has digits and letters, and is not a name in lower case with dashes."""
    is_mixed = re.search(r"\d", word) and re.search(r"[A-Za-z]", word)
    return bool(is_mixed and re.match(r"\w{24}|[0-9a-f-]{36}|.*[A-Z]", word))
