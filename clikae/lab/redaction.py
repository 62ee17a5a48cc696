"""Taking secrets and personal details out of text that is to be shared."""

from __future__ import annotations

import hmac
import re
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from clikae.fleet.store import Store
from clikae.model import phrases
from clikae.model.errors import ClikaeError
from clikae.model.secrets import labels_a_secret, secrets_in
from clikae.system import files

MODES = ("mask", "hash", "drop")
CAVEAT = "Redaction cannot find everything: read the result before you share it."

_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}\b")
# Escaped line ends and colour codes would glue a letter to the start of a secret.
_GLUE = re.compile(r"\\[nrt]|(?:\x1b|\\u001b)\[[0-9;]*m")
# A path may follow a flag such as -I, or an encoded character, with no space.
_PATH_START = r"(?:(?<![\w.-])|(?<=-[A-Za-z])|(?<=%\w\w))"
_NOUNS = {"secret": "secret", "email": "email", "home": "home path", "custom": "pattern hit"}


class Redactor:
    def __init__(self, store: Store, mode: str, patterns: Sequence[str]) -> None:
        self._mode, self._own = mode, list(map(_compiled, patterns))
        self._key = _key(store) if mode == "hash" else b""
        homes = {str(home) for home in (Path.home(), files.real(Path.home())) if home.name}
        # claude names a project's folder after its path, with dashes.
        dashed = {re.sub(r"[^A-Za-z0-9]", "-", home) for home in homes if home.count("/") > 1}
        encoded = {quote(home, safe="").replace("%2F", slash) for home in homes for slash in ("%2F", "%2f")}
        spellings = [
            *(
                rf"{_PATH_START}{re.escape(home)}(?![\w-]|\.\w)"
                for home in sorted(homes | encoded, key=len, reverse=True)
            ),
            *(rf"(?<![\w-]){re.escape(home)}(?!\w)" for home in dashed),
        ]
        self._home_spellings = homes | dashed | encoded
        self._home = re.compile("|".join(spellings) or "(?!)")
        self.counts: Counter[str] = Counter()

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return self._table(value)
        if isinstance(value, list):
            return list(map(self, value))
        return self._text(value) if isinstance(value, str) else value

    def _table(self, table: dict[str, Any]) -> dict[str, Any]:
        """Keys that come to the same text are numbered, so that none is lost."""
        redacted: dict[str, Any] = {}
        repeats: Counter[str] = Counter()
        for key, item in table.items():
            name = text = self(key)
            while name in redacted:
                repeats[text] += 1
                name = f"{text} ({repeats[text] + 1})"
            redacted[name] = self._labelled(key, item)
        return redacted

    def _labelled(self, key: str, value: Any) -> Any:
        return (
            self._stand_in("secret", value)
            if value and isinstance(value, str) and labels_a_secret(key, value)
            else self(value)
        )

    def _text(self, text: str) -> str:
        merged: list[list[Any]] = []
        for start, end, kind in sorted(self._found(text), key=lambda one: (one[0], -one[1])):
            if not merged or start >= merged[-1][1]:
                merged.append([start, end, kind])
            elif end > merged[-1][1]:
                merged[-1][1:] = end, kind if merged[-1][2] == "home" else merged[-1][2]
        pieces, done = [], 0
        for start, end, kind in merged:
            pieces += [text[done:start], self._stand_in(kind, text[start:end])]
            done = end
        return "".join([*pieces, text[done:]])

    def _found(self, text: str) -> Iterator[tuple[int, int, str]]:
        for pattern in self._own:
            yield from ((*found.span(), "custom") for found in pattern.finditer(text) if found[0])
        loose = _GLUE.sub(lambda found: " " * len(found[0]), text)
        for version in {text, loose}:
            yield from ((start, end, "secret") for start, end in secrets_in(version))
        if any(home in text for home in self._home_spellings):
            yield from ((*found.span(), "home") for found in self._home.finditer(loose))
        if "@" in text:
            yield from ((*found.span(), "email") for found in _EMAIL.finditer(loose) if not found[0].startswith("git@"))

    def _stand_in(self, kind: str, value: str) -> str:
        self.counts[kind] += 1
        if kind == "home":
            return "~"
        if self._mode == "hash":
            return f"[{kind}:{hmac.new(self._key, value.encode(errors='replace'), 'sha256').hexdigest()[:12]}]"
        return f"[{kind}]" if self._mode == "mask" else ""

    @property
    def report(self) -> str:
        found = ", ".join(phrases.count(self.counts[kind], noun) for kind, noun in _NOUNS.items() if self.counts[kind])
        return f"Redacted {self.counts.total()}" + (f": {found}." if found else ".")


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ClikaeError(f"'{pattern[:80]}' is not a regular expression: {error}", "Correct it.") from None


def _key(store: Store) -> bytes:
    """Without a key, anyone could test guesses against a digest."""
    path = store.cache / "redaction-key"
    with files.locked(path.with_suffix(".lock")):
        if not path.is_file() or path.stat().st_size < 64:
            files.write_text(path, secrets.token_hex(32))
        return path.read_bytes()
