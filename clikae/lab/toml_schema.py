"""The TOML files that users write for the lab, read strictly: a key that is not known is a mistake."""

from __future__ import annotations

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

from clikae.lab.recording import Fixture
from clikae.model.json_access import Record
from clikae.system import files
from clikae.text.errors import ClikaeError, guess_at
from clikae.text.message import Message

T = TypeVar("T")

MAX_BYTES = 8 * 10**6
_KINDS = {int: "a whole number", bool: "true or false", str: "a quoted string", list: "a list", dict: "a table"}


class Form:
    def __init__(self, values: Record, where: str, keys: Collection[str]) -> None:
        self._values, self.where = values, where
        if unknown := [key for key in values if key not in keys]:
            guess = guess_at(unknown[0], keys) or Message("known_keys", keys=", ".join(keys))
            raise ClikaeError(f"{where} has an unknown key, '{unknown[0][:80]}'", guess)

    def mistake(self, words: str) -> ClikaeError:
        return ClikaeError(f"In {self.where}, {words}", "Correct it.")

    def get(self, key: str, kind: type[T], shape: str | None = None) -> T | None:
        if type(value := self._values.get(key)) is kind:
            return value
        if value is not None:
            raise self.mistake(f"{key} must be {shape or _KINDS[kind]}")
        return None

    def word(self, key: str) -> str | None:
        if (text := self.get(key, str)) is not None and (not text.strip() or "\0" in text):
            raise self.mistake(f"{key} is empty, or holds a NUL")
        return text and text.strip()

    def number(self, key: str, least: int, most: int) -> int | None:
        if (number := self.get(key, int)) is not None and not least <= number <= most:
            raise self.mistake(f"{key} must be from {least} to {most:,}")
        return number

    def needs(self, key: str, value: T | None) -> T:
        if value is None:
            raise ClikaeError(f"{self.where} has no {key}", "Add it.")
        return value

    def listed(self, key: str, kind: type[T]) -> list[T]:
        items: list[Any] = self.get(key, list) or []
        if any(type(item) is not kind for item in items):
            raise self.mistake(f"each of {key} must be {_KINDS[kind]}")
        return items

    def tables(self, key: str, keys: Collection[str]) -> list[Form]:
        if isinstance(self._values.get(key), dict):
            raise self.mistake(f"[{key}] must be written [[{key}]]")
        return [Form(table, f"{key} {n} of {self.where}", keys) for n, table in enumerate(self.listed(key, dict), 1)]


def load(path: Path, keys: Collection[str]) -> Form:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise ClikaeError(f"{path} is over {MAX_BYTES // 10**6} MB", "Make it smaller.")
    if (text := files.read_text(path)) is None:
        raise ClikaeError(f"There is no file {path}", "Check its path.")
    try:
        return Form(tomllib.loads(text), path.name, keys)
    except (ValueError, RecursionError) as error:
        raise ClikaeError(f"{path} is not valid TOML: {error}", "Correct it.") from None


def read_fixtures(path: Path) -> list[Fixture]:
    fixtures = []
    for form in load(path, ["call"]).tables("call", ["command", "glob", "output", "exit_code"]):
        command, glob = form.word("command"), form.word("glob")
        if command and glob:
            raise form.mistake("there are both a command and a glob")
        wanted, code = form.needs("command or glob", command or glob), form.number("exit_code", 0, 255) or 0
        fixtures.append(Fixture(wanted, form.get("output", str) or "", code, bool(glob)))
    if not fixtures:
        raise ClikaeError(f"{path} has no [[call]]", "Give each a command and its output.")
    return fixtures
