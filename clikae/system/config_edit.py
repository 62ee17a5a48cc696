"""Editing an engine's JSON and TOML files, which the engine may be writing too."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

from clikae.model.json_access import Record, shallow
from clikae.system import files, jsonc
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

_TRIES = 20


class _OvertakenError(Exception):
    pass


def load(path: Path, *, allows_comments: bool = False) -> Record:
    """A missing file is empty. One that is torn is an error, never empty."""
    text = files.read_text(path)
    return _parsed(path, jsonc.as_json(text) if text and allows_comments else text)


def _parsed(path: Path, text: str | None) -> Record:
    import tomllib

    try:
        value = (
            {}
            if text is None
            else shallow(tomllib.loads(text) if path.suffix == ".toml" else json.loads(text))
        )
    except (ValueError, RecursionError) as error:
        raise UnreadableError(
            path,
            Message(
                "not_valid_document",
                format="TOML" if path.suffix == ".toml" else "JSON",
                position=_place(error),
            ),
        ) from None
    if not isinstance(value, dict):
        raise UnreadableError(path, Message("not_json_object"))
    return value


def _place(error: Exception) -> str:
    """Only the line: a parser's message can quote the file, which can hold a secret."""
    found = re.search(r"line \d+", str(error)[-60:])
    return f" at {found[0]}" if found else ""


def edit(
    path: Path,
    change: Callable[[Any], object],
    *,
    allows_comments: bool = False,
    lock: Callable[[Path], AbstractContextManager[object]] = nullcontext,
) -> None:
    """Apply `change`, which alters a mapping in place, to a file.

    If another program writes the file meanwhile, `change` is called again on the new contents.
    `lock` is the one that the file's own engine takes to write it.
    """
    for _ in range(_TRIES):
        exact = files.read_with_line_ends(path)
        text = None if exact is None else re.sub(r"\r\n?", "\n", exact)
        if text and allows_comments and jsonc.as_json(text) != text:
            edited = _edited_around_comments(path, text, change)
        else:
            edited = _edited(path, text, change)
        if edited is None:
            return
        if path.exists() and not path.stat().st_mode & 0o222:
            raise CodedError("read_only_config", path=path)
        if exact and "\r\n" in exact:
            edited = edited.replace("\n", "\r\n")
        with suppress(_OvertakenError), lock(path), files.replacing(path, durable=False) as file:
            file.write(edited.encode("utf-8", "backslashreplace"))
            file.flush()
            # Syncing first leaves next to no time between the check and the rename.
            files.sync(file.fileno())
            if files.read_with_line_ends(path) != exact:
                raise _OvertakenError
            return
    raise CodedError("config_keeps_changing", path=path)


def _edited(path: Path, text: str | None, change: Callable[[Any], object]) -> str | None:
    """None if no value would change."""
    before = _parsed(path, text)
    after = _parsed(path, text)
    change(after)
    if after == before:
        return None
    if path.suffix != ".toml":
        return json.dumps(after, indent=2, ensure_ascii=False) + "\n"
    import tomlkit

    with suppress(tomlkit.exceptions.TOMLKitError, ValueError, UnreadableError):
        document = tomlkit.parse(text or "")
        change(document)
        edited = tomlkit.dumps(document)
        if _parsed(path, edited) == after:
            return edited
    raise UnreadableError(path, Message("layout_not_editable"))


def _edited_around_comments(path: Path, text: str, change: Callable[[Any], object]) -> str | None:
    """Like `_edited`, for JSON that has comments or trailing commas."""
    plain = _edited(path, jsonc.as_json(text), change)
    if plain is None:
        return None
    return jsonc.updated(text, json.loads(plain))


def table_in(document: Any, path: Path, *keys: str) -> Any:
    """The table at those keys, made if need be."""
    for key in keys:
        if key not in document:
            document[key] = _new_table(document)
        document = document[key]
        if not isinstance(document, dict):
            raise UnreadableError(path, Message("not_a_table", key=key))
    return document


def _new_table(parent: Any) -> Any:
    if type(parent) is dict:
        return {}
    import tomlkit

    return (
        tomlkit.inline_table()
        if isinstance(parent, tomlkit.items.InlineTable)
        else tomlkit.table(None)
    )


def plain(value: Any) -> Any:
    return value.unwrap() if hasattr(value, "unwrap") else value


def drop_if(document: Any, keys: Sequence[str], unwanted: Callable[[Any], bool]) -> None:
    """Tables that this empties go too, unless they hold a comment."""
    key, *rest = keys
    if not isinstance(document, dict) or key not in document:
        return
    if not rest:
        is_unwanted = unwanted(plain(document[key]))
    else:
        had_entries = document[key] != {}
        drop_if(document[key], rest, unwanted)
        has_comment = hasattr(document.get(key), "as_string") and "#" in document[key].as_string()
        is_unwanted = had_entries and document.get(key) == {} and not has_comment
    if is_unwanted:
        del document[key]
