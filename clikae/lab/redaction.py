"""Taking secrets and personal details out of text that is to be shared."""

from __future__ import annotations

import hmac
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from clikae.model import formatting
from clikae.model.secrets import labels_a_secret, secrets_in
from clikae.store.store import Store
from clikae.system import files
from clikae.text.errors import CodedError
from clikae.text.message import Message

MODES = ("mask", "hash", "drop")
CAVEAT = Message("redaction_caveat")

_NOUNS = {"secret": "secret", "email": "email", "home": "home path", "custom": "pattern hit"}
_LONGEST_REMEMBERED = 40

_AT_DOMAIN = r"(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}(?![A-Za-z])"
# Each begins with the @, as it is written in text and in URLs, since a search for a fixed beginning
# is quick.
_EMAIL_ENDINGS = {at: re.compile(at + _AT_DOMAIN) for at in ("@", "%40", "%2540")}
_MAILBOX_BACKWARDS = re.compile(r"[\w.%+-]+")
# Chinese, Japanese, Korean and Thai put no space before an address.
_UNSPACED_SCRIPT = re.compile(r"^.*[\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af](?=[A-Za-z0-9])")
_LONGEST_MAILBOX = 64
# Escapes and colour codes end in a letter or a digit, which would look like part of the word that
# follows.
_ESCAPE = re.compile(r"\\[nrt]|(?:\x1b|\\u001b)\[[0-9;]{0,30}m|%(?!2[Bb])[0-9A-Fa-f]{2}")
_ENDS_BEFORE_A_PATH = re.compile(rf"(?:^|[^\w.-]|-[A-Za-z]|%\w\w|[^\x00-\x7f]|{_ESCAPE.pattern})\Z")


class _Found(NamedTuple):
    start: int
    end: int
    kind: str


class Redactor:
    """Returns a redacted copy of a text or of JSON data, when it is called.

    `counts` adds up what it took out.
    """

    def __init__(self, store: Store, mode: str, patterns: Sequence[str]) -> None:
        self._mode = mode
        self._own = list(map(_compiled, patterns))
        self._key = _key(store) if mode == "hash" else b""
        self._homes = _home_spellings()
        # Short texts, such as the keys of every step, that need no second look.
        self._harmless: set[str] = set()
        self.counts: Counter[str] = Counter()

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            return value if value in self._harmless else self._text(value)
        if isinstance(value, dict):
            return self._table(value)
        if isinstance(value, list):
            return list(map(self, value))
        return value

    def finds_any(self, text: str) -> bool:
        return any(self._found(text))

    def _table(self, table: dict[str, Any]) -> dict[str, Any]:
        """Keys that come to the same text are numbered, so that none is lost."""
        redacted: dict[str, Any] = {}
        repeats: Counter[str] = Counter()
        for key, item in table.items():
            name = text = self(key)
            while name in redacted:
                repeats[text] += 1
                name = f"{text} ({repeats[text] + 1})"
            # In {"name": "DB_PASSWORD", "value": …}, the label is in another field.
            label = table.get("name", table.get("key")) if key == "value" else key
            redacted[name] = self._labelled(str(label), item)
        return redacted

    def _labelled(self, label: str, value: Any) -> Any:
        is_scalar = isinstance(value, str | int) and not isinstance(value, bool)
        if is_scalar and labels_a_secret(label, value):
            return self._stand_in("secret", str(value))
        return self(value)

    def _text(self, text: str) -> str:
        found = _without_overlaps(self._found(text))
        if not found and len(text) <= _LONGEST_REMEMBERED and len(self._harmless) < 10_000:
            self._harmless.add(text)
        pieces = []
        done = 0
        for start, end, kind in found:
            pieces += [text[done:start], self._stand_in(kind, text[start:end])]
            done = end
        return "".join([*pieces, text[done:]])

    def _found(self, text: str) -> Iterator[_Found]:
        for pattern in self._own:
            yield from (
                _Found(*found.span(), "custom") for found in pattern.finditer(text) if found[0]
            )
        for start, end in secrets_in(text):
            yield _Found(start, end, "secret")
        for spelling, pattern in self._homes.items():
            if spelling in text:
                yield from _homes_in(text, pattern)
        yield from _emails_in(text)

    def _stand_in(self, kind: str, value: str) -> str:
        self.counts[kind] += 1
        if kind == "home":
            return "~"
        if self._mode == "hash":
            digest = hmac.new(self._key, value.encode(errors="replace"), "sha256")
            return f"[{kind}:{digest.hexdigest()[:12]}]"
        return f"[{kind}]" if self._mode == "mask" else ""

    @property
    def report(self) -> str:
        found = ", ".join(
            formatting.count(self.counts[kind], noun)
            for kind, noun in _NOUNS.items()
            if self.counts[kind]
        )
        return f"Redacted {self.counts.total()}" + (f": {found}." if found else ".")


def _without_overlaps(found: Iterable[_Found]) -> list[_Found]:
    """In order.

    Those that overlap become one, of the first one's kind, unless that is only the home's path.
    """
    merged: list[_Found] = []
    for match in sorted(found, key=lambda match: (match.start, -match.end)):
        if not merged or match.start >= merged[-1].end:
            merged.append(match)
        elif match.end > merged[-1].end:
            kind = match.kind if merged[-1].kind == "home" else merged[-1].kind
            merged[-1] = _Found(merged[-1].start, match.end, kind)
    return merged


def _emails_in(text: str) -> Iterator[_Found]:
    for at, ending in _EMAIL_ENDINGS.items():
        if at not in text:
            continue
        for found in ending.finditer(text):
            before = text[max(0, found.start() - _LONGEST_MAILBOX) : found.start()]
            mailbox = _mailbox_ending(before)
            if mailbox and mailbox != "git":  # git@ is how ssh reaches a repository
                yield _Found(found.start() - len(mailbox), found.end(), "email")


def _mailbox_ending(text: str) -> str:
    """The part of an address before the @, given the text that ends there."""
    backwards = _MAILBOX_BACKWARDS.match(_ESCAPE.sub(" ", text)[::-1])
    return _UNSPACED_SCRIPT.sub("", backwards[0][::-1], count=1) if backwards else ""


def _home_spellings() -> dict[str, re.Pattern[str]]:
    """Each way that the home's path may be written, with a pattern for it that stops at the end of
    a name.
    """
    homes = {str(home) for home in (Path.home(), files.real(Path.home())) if home.name}
    in_urls = {
        quote(home, safe="").replace("%2F", slash) for home in homes for slash in ("%2F", "%2f")
    }
    # claude names a project's folder after its path, with dashes.
    dashed = {re.sub(r"[^A-Za-z0-9]", "-", home) for home in homes if home.count("/") > 1}
    endings = dict.fromkeys(homes | in_urls, r"(?![\w-]|\.\w)") | dict.fromkeys(dashed, r"(?!\w)")
    return {
        spelling: re.compile(re.escape(spelling) + ending, re.ASCII)
        for spelling, ending in endings.items()
    }


def _homes_in(text: str, pattern: re.Pattern[str]) -> Iterator[_Found]:
    """Not where it is the end of a longer path.

    It may follow a flag such as -I, or an escape, with no space.
    """
    for found in pattern.finditer(text):
        before = text[max(0, found.start() - 40) : found.start()]
        if before[-1:] in ' "\n' or _ENDS_BEFORE_A_PATH.search(before):
            yield _Found(*found.span(), "home")


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise CodedError("bad_redaction_pattern", pattern=pattern[:80], error=error) from None


def _key(store: Store) -> bytes:
    """The store's secret key for digests.

    Without a key, anyone could test guesses against a digest.
    """
    path = store.cache / "redaction-key"
    with files.locked(path.with_suffix(".lock")):
        if not path.is_file() or path.stat().st_size < 64:
            files.write_text(path, secrets.token_hex(32))
        return path.read_bytes()
