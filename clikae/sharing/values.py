"""Copying settings from one tank's file to another's, value by value, and taking them back.

Two kinds of value protect the user: how long sessions are kept, and rules that forbid something.
Sharing never shortens the first, and never removes the second.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.json_access import Record, number_at, record_at, value_at
from clikae.model.name_lists import is_listed
from clikae.model.secrets import looks_secret, names_a_secret
from clikae.model.setup import Document
from clikae.model.tank import Tank
from clikae.sharing import ledger
from clikae.system import config_edit
from clikae.text.message import Message

_WITHHELD = object()
_FORBIDS = re.compile(r"(?i)deny|denied|disallow|blocked|^ask$")
_PERMISSIVE = (
    "danger-full-access",
    "never",
    "off",
)  # with one of these, a safeguard is switched off
_NAMES_SHOWN = 5


def bring(document: Document, source: Tank | None, tank: Tank, receipt: ledger.LedgerEntry) -> None:  # noqa: C901
    """Copy the source's values into a tank's file.

    With no source, the values are taken back. Each is known by its path of keys, written as JSON.
    """
    path = tank.path / document.file
    offered = dict(_offered(source, tank, document, receipt.remarks)) if source else {}
    given = receipt.given.setdefault("values", {})
    before = record_at(given, document.file)
    after = Record()
    own = set[str]()
    staying = set[str]()
    notices = set[str]()

    def take_back(table: Any, keys: str) -> None:
        present = config_edit.plain(value_at(table, *json.loads(keys)))
        if ledger.matches(before[keys], present) and _protects(document, keys, present):
            # Still in the ledger, so that it follows the source if sharing starts again.
            after[keys] = before[keys]
            staying.add(keys)
        else:
            config_edit.drop_if(table, json.loads(keys), partial(ledger.matches, before[keys]))

    def give(table: Any, keys: str, value: Any) -> bool:
        """Returns whether it was written."""
        *above, key = json.loads(keys)
        present = config_edit.plain(value_at(table, *above, key))
        if present is not None and not ledger.matches(before.get(keys), present):
            if present != value:
                own.add(keys)
            return False
        if _shortens_retention(document, keys, present, value):
            notices.add(Message("retention_not_shortened", tank=tank.key, key=key, value=value))
            if keys in before:
                after[keys] = before[keys]
            return False
        after[keys] = ledger.digest(value)
        if present == value:
            return False
        was_protected = present is not None and _protects(document, keys, present)
        if source and was_protected and (lifted := _rules_lifted(present, value)):
            notices.add(
                Message(
                    "value_taken_back",
                    tank=tank.key,
                    lifted=lifted,
                    setting=_dotted(keys),
                    source=source.key,
                )
            )
        config_edit.table_in(table, path, *above)[key] = value
        return True

    def change(table: Any) -> None:
        for keys in before.keys() - offered.keys():
            take_back(table, keys)
        written = [keys for keys, value in offered.items() if give(table, keys, value)]
        if written:
            given[document.file] = before | {
                keys: ledger.claim(before.get(keys), offered[keys]) for keys in written
            }
            receipt.save()

    if offered or before:
        config_edit.edit(path, change, lock=ENGINES[tank.engine].setup.config_lock)
    given[document.file] = after
    if own:
        receipt.remarks.append(Message("keeps_own_item", name=_names(own)))
    if _is_news(receipt, document, staying):
        notices.add(
            Message("keeps_restriction", tank=tank.key, names=_names(staying), path=place(path))
        )
    receipt.notices.extend(sorted(notices))


def _is_news(receipt: ledger.LedgerEntry, document: Document, staying: set[str]) -> bool:
    """Whether values stay that the user has not been told of.

    It notes them, so that this is said once.
    """
    told = record_at(receipt.given, "staying")
    is_news = bool(staying) and told.get(document.file) != sorted(staying)
    receipt.given["staying"] = {
        name: keys for name, keys in (told | {document.file: sorted(staying)}).items() if keys
    }
    return is_news


def _protects(document: Document, keys: str, value: Any) -> bool:
    """Whether taking this value away would shorten retention, or lift a restriction."""
    names = json.loads(keys)
    if document.retention and names == [document.retention.key]:
        return (number_at(value) or 0) > document.retention.default_days
    if document.only or document.names_own_folder:
        # Lists of plugins, whose keys are anyone's names.
        return False
    if value in _PERMISSIVE:
        return False
    return any(
        _FORBIDS.search(name) or name in document.safeguards for name in names
    ) or _says_deny(value)


def _says_deny(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_says_deny, value.values() if isinstance(value, dict) else value))
    return bool(value == "deny")


def _shortens_retention(document: Document, keys: str, present: Any, value: Any) -> bool:
    if not (document.retention and json.loads(keys) == [document.retention.key]):
        return False
    return (number_at(value) or 0) < (number_at(present) or document.retention.default_days)


def _rules_lifted(present: Any, value: Any) -> str:
    """The parts of a restriction that its new value lacks, in words.

    A longer retention lifts nothing.
    """
    if number_at(present) is not None:
        return ""
    old, new = (side if isinstance(side, list) else [side] for side in (present, value))
    return ", ".join(
        json.dumps(rule, default=str, ensure_ascii=False) for rule in old if rule not in new
    )


def _dotted(keys: str) -> str:
    return ".".join(json.loads(keys))


def _names(values: set[str]) -> str:
    names = sorted(map(_dotted, values))
    return ", ".join(names[:_NAMES_SHOWN]) + (" and more" if len(names) > _NAMES_SHOWN else "")


def _offered(
    source: Tank, tank: Tank, document: Document, remarks: list[str]
) -> Iterator[tuple[str, Any]]:
    """Each value that may be shared."""
    table = config_edit.load(source.path / document.file)
    withheld = list[str]()
    table = {key: value for key, value in table.items() if key in (document.only or table)}
    if document.names_own_folder:
        old, new = (json.dumps(f"{side.path}/")[1:-1] for side in (source, tank))
        table = json.loads(json.dumps(table).replace(old, new))
    elif not document.only:
        table = _screened("", table, document.never, withheld)
    if withheld:
        remarks.append(Message("values_withheld", names=", ".join(dict.fromkeys(withheld))))
    return _leaves(table, ())


def _screened(key: str, value: Any, never: tuple[str, ...], withheld: list[str]) -> Any:
    """A list's entry goes whole if any part of it must. A prohibition is always kept."""
    if key == "deny" or isinstance(value, bool | int | float):
        return value
    if names_a_secret(key) or (isinstance(value, str) and looks_secret(value)):
        withheld.append(key)
        return _WITHHELD
    if isinstance(value, dict):
        pairs = (
            (name, _screened(name, inner, never, withheld))
            for name, inner in value.items()
            if not is_listed(name, never)
        )
        return {name: inner for name, inner in pairs if inner is not _WITHHELD}
    if not isinstance(value, list):
        return value
    entries = ((element, _screened(key, element, never, withheld)) for element in value)
    return [
        kept
        for entry, kept in entries
        if kept is not _WITHHELD and (not isinstance(entry, dict) or len(kept) == len(entry))
    ]


def _leaves(table: Record, above: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from (
            _leaves(value, (*above, key))
            if isinstance(value, dict)
            else [(json.dumps([*above, key]), value)]
        )
