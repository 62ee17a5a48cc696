"""Bringing one item of a set-up from its source to a tank, and taking it away again. What is the tank's own wins."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from clikae.model.fields import Record, record_at, value_at
from clikae.model.phrases import place
from clikae.model.secrets import looks_secret, names_a_secret
from clikae.model.setup import Document, Shareable
from clikae.model.tank import Tank
from clikae.sharing import blocks, ledger
from clikae.system import documents, files

_LABEL = "instructions"
_WITHHELD = object()


def files_of(shareable: Shareable, tank: Tank) -> list[Path]:
    return [tank.path / name for name in (shareable.text, *(one.file for one in shareable.documents)) if name]


def inputs(shareable: Shareable, source: Tank) -> list[Path]:
    """Each file and folder that changes when the item does."""
    tops = [source.path / pattern.partition("/*")[0] for pattern in shareable.folders]
    inner = [path for pattern in shareable.folders if "*" in pattern for path in source.path.glob(pattern)]
    return [*files_of(shareable, source), *tops, *inner]


def is_there(shareable: Shareable, tank: Tank, given: Record) -> bool:
    """By the disk, not by the ledger alone."""
    text = shareable.text and files.read_exactly(tank.path / shareable.text)
    linked = any((tank.path / name).exists() for name in given.get("links", ()))
    return linked or _LABEL in blocks.labels(text or "") or any(record_at(given, "values").values())


class Receipt(NamedTuple):
    given: Record  # the item's entry in the tank's ledger
    save: Callable[[], None]  # called before each write, so that a kill leaves nothing that the ledger lacks
    remarks: list[str]


def bring(shareable: Shareable, source: Tank | None, tank: Tank, receipt: Receipt) -> None:
    """With no source, it is taken away."""
    if shareable.text:
        _bring_text(source and source.path / shareable.text, tank.path / shareable.text, receipt)
    entries = [path for pattern in shareable.folders if source for path in sorted(source.path.glob(f"{pattern}/[!.]*"))]
    _bring_links({str(path.relative_to(source.path)): path for path in entries if source}, tank, receipt)
    for document in shareable.documents:
        values = dict(_values(source, tank, document, receipt.remarks)) if source else {}
        _bring_values(tank.path / document.file, values, document.file, receipt)


def _bring_text(origin: Path | None, path: Path, receipt: Receipt) -> None:
    if origin and files.real(origin) == files.real(path):
        return
    given, save, remarks = receipt
    before, words = files.read_exactly(path) or "", _words_of(origin) if origin else ""
    if (present := blocks.body(before, _LABEL)) not in (None, words) and not ledger.matches(given.get("text"), present):
        remarks.append(f"the block in its {path.name} has been edited, and is left")
        return
    after = blocks.with_block(path, before, _LABEL, words) if words else blocks.without(path, before, _LABEL)
    if after != before:
        given["text"] = ledger.claim(given.get("text"), words)
        save()
        files.write_text(path, after) if after or path.is_symlink() else path.unlink()
    given["text"] = ledger.digest(words)


def _words_of(origin: Path) -> str:
    """An `@file` is read from beside the file that names it, so it gets its full path."""

    def anchored(found: re.Match[str]) -> str:
        return (
            "@" + str(origin.parent / found[1]).replace(" ", "\\ ")
            if (origin.parent / found[1]).is_file()
            else found[0]
        )

    text = blocks.without(origin, files.read_text(origin) or "", blocks.ANY).strip()
    return re.sub(r"(?<!\S)@([\w.][\w./-]{0,200})", anchored, text)


def _bring_links(wanted: dict[str, Path], tank: Tank, receipt: Receipt) -> None:
    """Entry by entry. Through a link to the whole folder, what one tank added or deleted would reach all."""
    given, save, remarks = receipt
    ours: list[str] = given.setdefault("links", [])
    for name in list(ours):
        link = tank.path / name
        if not (link.is_symlink() and name in wanted and files.real(link) == files.real(wanted[name])):
            ours.remove(name)
            if link.is_symlink():
                link.unlink()
                with suppress(OSError):
                    for emptied in Path(name).parents[:-1]:
                        (tank.path / emptied).rmdir()
    due = {}
    for name, target in wanted.items():
        link = tank.path / name
        if files.real(link) == files.real(target) or files.real(target).is_relative_to(files.real(tank.path)):
            continue
        if not files.real(link.parent).is_relative_to(files.real(tank.path)):
            remarks.append(f"its {link.parent.name} is a link to {place(files.real(link.parent))}, and stays so")
        elif os.path.lexists(link):
            remarks.append(f"keeps its own {name}")
        else:
            due[name] = target
    if due:
        ours += due
        save()
    for name, target in due.items():
        files.make_private_folder((tank.path / name).parent)
        (tank.path / name).symlink_to(target)


def _values(source: Tank, tank: Tank, document: Document, remarks: list[str]) -> Iterator[tuple[str, Any]]:
    """Each value that may be shared, with its keys as JSON."""
    table, withheld = documents.load(source.path / document.file), list[str]()
    table = {key: value for key, value in table.items() if key in (document.only or table)}
    if document.names_own_folder:
        old, new = (json.dumps(f"{one.path}/")[1:-1] for one in (source, tank))
        table = json.loads(json.dumps(table).replace(old, new))
    elif not document.only:
        table = _screened("", table, document.never, withheld)
    if withheld:
        remarks.append(f"without {', '.join(dict.fromkeys(withheld))}, which may hold a login or a secret")
    return _leaves(table, ())


def _screened(key: str, value: Any, never: tuple[str, ...], withheld: list[str]) -> Any:
    """A list's entry goes whole if any part of it must. A prohibition is always kept."""
    if key == "deny" or isinstance(value, bool | int | float):
        return value
    if names_a_secret(key) or (isinstance(value, str) and looks_secret(value)):
        withheld.append(key)
        return _WITHHELD
    if isinstance(value, dict):
        pairs = ((name, _screened(name, one, never, withheld)) for name, one in value.items() if name not in never)
        return {name: one for name, one in pairs if one is not _WITHHELD}
    if not isinstance(value, list):
        return value
    entries = ((one, _screened(key, one, never, withheld)) for one in value)
    return [
        kept for one, kept in entries if kept is not _WITHHELD and (not isinstance(one, dict) or len(kept) == len(one))
    ]


def _leaves(table: Record, above: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _leaves(value, (*above, key)) if isinstance(value, dict) else [(json.dumps([*above, key]), value)]


def _bring_values(path: Path, values: Record, name: str, receipt: Receipt) -> None:
    given = receipt.given.setdefault("values", {})
    before, after, own = record_at(given, name), Record(), set[str]()

    def change(document: Any) -> None:
        claims = {}
        for keys in before.keys() - values.keys():
            documents.drop_if(document, json.loads(keys), partial(ledger.matches, before[keys]))
        for keys, value in values.items():
            *above, key = json.loads(keys)
            present = documents.plain(value_at(document, *above, key))
            if present is None or ledger.matches(before.get(keys), present):
                if present != value:
                    documents.table_in(document, path, *above)[key] = value
                    claims[keys] = ledger.claim(before.get(keys), value)
                after[keys] = ledger.digest(value)
            elif present != value:
                own.add(".".join([*above, key]))
        if claims:
            given[name] = before | claims
            receipt.save()

    if values or before:
        documents.edit(path, change)
    given[name] = after
    if own:
        receipt.remarks.append(f"keeps its own {', '.join(sorted(own)[:5])}{' and more' * (len(own) > 5)}")
