"""Bringing one item of a set-up from its source to a tank, and taking it away again. What is the tank's own wins."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from clikae.model.fields import Record, record_at, value_at
from clikae.model.phrases import place
from clikae.model.secrets import masked, names_a_secret
from clikae.model.setup import Document, Shareable
from clikae.model.tank import Tank
from clikae.sharing import blocks, ledger
from clikae.system import documents, files

_LABEL = "instructions"


def inputs(shareable: Shareable, source: Tank) -> list[Path]:
    names = (shareable.text, *shareable.folders, *(document.file for document in shareable.documents))
    return [source.path / name for name in names if name]


def is_there(shareable: Shareable, tank: Tank, given: Record) -> bool:
    """By the disk, not by the ledger alone."""
    text = shareable.text and files.read_exactly(tank.path / shareable.text)
    linked = any((tank.path / name).exists() for name in record_at(given, "links"))
    return linked or _LABEL in blocks.labels(text or "") or any(record_at(given, "values").values())


def bring(shareable: Shareable, source: Tank | None, tank: Tank, given: Record, remarks: list[str]) -> None:
    """With no source, it is taken away. `given` is the ledger's entry, and is kept up to date."""
    if shareable.text:
        _bring_text(source and source.path / shareable.text, tank.path / shareable.text)
    wanted = dict(link for name in shareable.folders if source for link in _links(source, tank, name, given, remarks))
    for name in [name for name in record_at(given, "links") if name not in wanted or (tank.path / name).is_symlink()]:
        if (link := tank.path / name).is_symlink() and files.real(link) != files.real(wanted.get(name, "/")):
            link.unlink()
        del given["links"][name]
    for name, target in wanted.items():
        _link(tank.path / name, target)
        given.setdefault("links", {})[name] = True
    for document in shareable.documents:
        values = dict(_values(source, tank, document)) if source else {}
        _bring_values(tank.path / document.file, values, given.setdefault("values", {}), document.file, remarks)


def _bring_text(origin: Path | None, path: Path) -> None:
    if origin and files.real(origin) == files.real(path):
        return
    words = blocks.without(origin, files.read_text(origin) or "", blocks.ANY).strip() if origin else ""
    before = files.read_exactly(path) or ""
    after = blocks.with_block(path, before, _LABEL, words) if words else blocks.without(path, before, _LABEL)
    if after != before and (after or path.is_symlink()):
        files.write_text(path, after)
    elif after != before:
        path.unlink()


def _links(source: Tank, tank: Tank, name: str, given: Record, remarks: list[str]) -> Iterator[tuple[str, Path]]:
    """One link for the folder. If the tank has things of its own there, one for each entry."""
    origin, folder, ours = source.path / name, tank.path / name, record_at(given, "links")
    if not origin.is_dir() or (not folder.is_symlink() and files.real(folder) == files.real(origin)):
        return
    if folder.is_symlink() and name not in ours and files.real(folder) != files.real(origin):
        remarks.append(f"its {name} is a link to {place(files.real(folder))}, and stays so")
    elif folder.is_symlink() or not (files.entries(folder) or folder.is_file()):
        yield name, origin
    else:
        for entry in sorted(entry.name for entry in files.entries(origin) if not entry.name.startswith(".")):
            inner = f"{name}/{entry}"
            if not os.path.lexists(folder / entry) or (inner in ours and (folder / entry).is_symlink()):
                yield inner, origin / entry
            elif files.real(folder / entry) != files.real(origin / entry):
                remarks.append(f"keeps its own {inner}")


def _link(link: Path, target: Path) -> None:
    if not link.is_symlink():
        if link.is_dir():
            link.rmdir()
        files.make_private_folder(link.parent)
        link.symlink_to(target)


def _values(source: Tank, tank: Tank, document: Document) -> Iterator[tuple[str, Any]]:
    """Each value that may be shared, with its keys as JSON."""

    def leaves(table: Record, above: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
        for key, value in table.items():
            is_text = isinstance(value, str | dict)
            if key in document.never or (
                is_text and not (document.only or document.names_own_folder) and names_a_secret(key)
            ):
                continue
            if isinstance(value, dict):
                yield from leaves(value, (*above, key))
            elif masked(text := f"{key}={value}") == text:
                yield json.dumps([*above, key]), value

    table = documents.load(source.path / document.file)
    if document.names_own_folder:
        old, new = (json.dumps(f"{one.path}/")[1:-1] for one in (source, tank))
        table = json.loads(json.dumps(table).replace(old, new))
    return leaves({key: value for key, value in table.items() if key in (document.only or table)}, ())


def _bring_values(path: Path, values: Record, given: Record, name: str, remarks: list[str]) -> None:
    before, after, own = record_at(given, name), Record(), set[str]()

    def change(document: Any) -> None:
        for keys in before.keys() - values.keys():
            documents.drop_if(document, json.loads(keys), partial(ledger.matches, before[keys]))
        for keys, value in values.items():
            *above, key = json.loads(keys)
            present = documents.plain(value_at(document, *above, key))
            if present is None or ledger.matches(before.get(keys), present):
                if present != value:
                    documents.table_in(document, path, *above)[key] = value
                after[keys] = ledger.digest(value)
            elif present != value:
                own.add(".".join([*above, key]))

    if values or before:
        documents.edit(path, change)
    given[name] = after
    if own:
        remarks.append(f"keeps its own {', '.join(sorted(own)[:5])}{' and more' * (len(own) > 5)}")
