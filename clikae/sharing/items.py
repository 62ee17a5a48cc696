"""Bringing one item of a set-up from its source to a tank, and taking it away again.

What is the tank's own wins.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from clikae.model.formatting import place
from clikae.model.json_access import Record, record_at
from clikae.model.setup import Shareable
from clikae.model.tank import Tank
from clikae.sharing import blocks, ledger, values
from clikae.sharing.ledger import LedgerEntry
from clikae.system import files
from clikae.text.message import Message

_LABEL = "instructions"


def files_of(shareable: Shareable, tank: Tank) -> list[Path]:
    return [
        tank.path / name
        for name in (shareable.text, *(document.file for document in shareable.documents))
        if name
    ]


def inputs(shareable: Shareable, source: Tank) -> list[Path]:
    """Each file and folder that changes when the item does."""
    tops = [source.path / pattern.partition("/*")[0] for pattern in shareable.folders]
    inner = [
        path
        for pattern in shareable.folders
        if "*" in pattern
        for path in source.path.glob(pattern)
    ]
    return [*files_of(shareable, source), *tops, *inner]


def is_there(shareable: Shareable, tank: Tank, given: Record) -> bool:
    """By the disk, not by the ledger alone."""
    text = shareable.text and files.read_exactly(tank.path / shareable.text)
    linked = any((tank.path / name).exists() for name in given.get("links", ()))
    return linked or _LABEL in blocks.labels(text or "") or any(record_at(given, "values").values())


def bring(shareable: Shareable, source: Tank | None, tank: Tank, receipt: LedgerEntry) -> None:
    """With no source, it is taken away."""
    if shareable.text:
        _bring_text(source and source.path / shareable.text, tank.path / shareable.text, receipt)
    _bring_links(_linkable(shareable, source) if source else {}, tank, receipt)
    for document in shareable.documents:
        values.bring(document, source, tank, receipt)


def _linkable(shareable: Shareable, source: Tank) -> dict[str, Path]:
    """The entries of the source's folders, by their paths within it."""
    found = []
    for pattern in shareable.folders:
        # Not a glob, which would take a folder that cannot be read for an empty one, and so drop
        # every link.
        inside = files.entries(source.path / pattern.removesuffix("/*"))
        if pattern.endswith("/*"):
            inside = [entry for folder in inside for entry in files.entries(folder.path)]
        found += [Path(entry.path) for entry in inside if not entry.name.startswith(".")]
    return {str(path.relative_to(source.path)): path for path in sorted(found)}


def _bring_text(origin: Path | None, path: Path, receipt: LedgerEntry) -> None:
    if origin and files.real(origin) == files.real(path):
        return
    given, save, remarks, _ = receipt
    before = files.read_exactly(path) or ""
    words = _words_of(origin) if origin else ""
    present = blocks.body(before, _LABEL)
    if present not in (None, words) and not ledger.matches(given.get("text"), present):
        remarks.append(Message("block_was_edited", name=path.name))
        return
    after = (
        blocks.with_block(path, before, _LABEL, words)
        if words
        else blocks.without(path, before, _LABEL)
    )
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


def _bring_links(wanted: dict[str, Path], tank: Tank, receipt: LedgerEntry) -> None:
    """Entry by entry.

    Through a link to the whole folder, what one tank added or deleted would reach all.
    """
    given, save, remarks, _ = receipt
    ours: list[str] = given.setdefault("links", [])
    for name in list(ours):
        link = tank.path / name
        if not (
            link.is_symlink() and name in wanted and files.real(link) == files.real(wanted[name])
        ):
            ours.remove(name)
            if link.is_symlink():
                link.unlink()
                with suppress(OSError):  # a folder that still holds something stays
                    for emptied in Path(name).parents[:-1]:
                        (tank.path / emptied).rmdir()
    due = {}
    for name, target in wanted.items():
        link = tank.path / name
        if files.real(link) == files.real(target) or files.real(target).is_relative_to(
            files.real(tank.path)
        ):
            continue
        if not files.real(link.parent).is_relative_to(files.real(tank.path)):
            remarks.append(
                Message(
                    "item_is_a_link", name=link.parent.name, path=place(files.real(link.parent))
                )
            )
        elif os.path.lexists(link):
            remarks.append(Message("keeps_own_item", name=name))
        else:
            due[name] = target
    if due:
        ours += due
        save()
    for name, target in due.items():
        files.make_private_folder((tank.path / name).parent)
        (tank.path / name).symlink_to(target)
