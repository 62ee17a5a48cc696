"""Reading a TOML file that the user wrote, such as a list of tasks. An unknown key is an error."""

from __future__ import annotations

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

from clikae.model.json_access import Record
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError, guess_at
from clikae.text.message import Message

T = TypeVar("T")

MAX_BYTES = 8 * 10**6
_KINDS = {
    int: "a whole number",
    bool: "true or false",
    str: "a quoted string",
    list: "a list",
    dict: "a table",
}


class Form:
    """One table of a TOML file, whose values are checked as they are read."""

    def __init__(self, values: Record, where: str, keys: Collection[str]) -> None:
        self._values = values
        self.where = where
        unknown = [key for key in values if key not in keys]
        if unknown:
            guess = guess_at(unknown[0], keys) or Message("known_keys", keys=", ".join(keys))
            raise CodedError("unknown_key", where=where, unknown=unknown[0][:80], next_step=guess)

    def mistake(self, words: str) -> ClikaeError:
        return CodedError("bad_value", where=self.where, words=words)

    def get(self, key: str, kind: type[T], shape: str | None = None) -> T | None:
        value = self._values.get(key)
        if type(value) is kind:
            return value
        if value is not None:
            raise self.mistake(Message("must_be", key=key, shape=shape or _KINDS[kind]))
        return None

    def raw(self, key: str) -> object:
        """A value that may be of several kinds."""
        return self._values.get(key)

    def words(self, key: str) -> list[str] | None:
        """A list of strings, or one string that stands for a list of one."""
        value = self._values.get(key)
        if value is None:
            return None
        return [value] if isinstance(value, str) else self.listed(key, str)

    def word(self, key: str) -> str | None:
        text = self.get(key, str)
        if text is not None and (not text.strip() or "\0" in text):
            raise self.mistake(Message("empty_value", key=key))
        return text and text.strip()

    def number(self, key: str, least: int, most: int) -> int | None:
        number = self.get(key, int)
        if number is not None and not least <= number <= most:
            raise self.mistake(Message("value_out_of_range", key=key, least=least, most=most))
        return number

    def needs(self, key: str, value: T | None) -> T:
        if value is None:
            raise CodedError("missing_key", where=self.where, key=key)
        return value

    def listed(self, key: str, kind: type[T]) -> list[T]:
        items: list[Any] = self.get(key, list) or []
        if any(type(item) is not kind for item in items):
            raise self.mistake(Message("each_must_be", key=key, kinds=_KINDS[kind]))
        return items

    def tables(self, key: str, keys: Collection[str]) -> list[Form]:
        if isinstance(self._values.get(key), dict):
            raise self.mistake(Message("must_be_array_of_tables", key=key))
        return [
            Form(table, f"{key} {n} of {self.where}", keys)
            for n, table in enumerate(self.listed(key, dict), 1)
        ]


def load(path: Path, keys: Collection[str]) -> Form:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise CodedError("file_too_big", path=path, megabytes=MAX_BYTES // 10**6)
    text = files.read_text(path)
    if text is None:
        raise CodedError("no_such_file", path=path)
    try:
        return Form(tomllib.loads(text), path.name, keys)
    except (ValueError, RecursionError) as error:
        raise CodedError("invalid_toml", path=path, error=error) from None
