"""The surroundings of this process. Only a front end or an entry point may ask for them."""

from __future__ import annotations

import os
from contextlib import suppress

from clikae.model.reporter import Reporter
from clikae.store.context import Context


def context_of_this_process(reporter: Reporter | None = None) -> Context:
    has_terminal = os.isatty(0) and os.isatty(1)
    return Context(_environment(), _working_directory(), has_terminal, reporter or Reporter())


def _working_directory() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _environment() -> dict[str, str]:
    """The environment as the caller set it. Where no locale is set, Python adds one of its own."""
    environment = dict(os.environ)
    if "LC_CTYPE" in environment:
        # Only Linux keeps the original.
        with suppress(FileNotFoundError, PermissionError), open("/proc/self/environ", "rb") as file:
            original = dict(entry.partition(b"=")[::2] for entry in file.read().split(b"\0"))
            del environment["LC_CTYPE"]
            if b"LC_CTYPE" in original:
                environment["LC_CTYPE"] = os.fsdecode(original[b"LC_CTYPE"])
    return environment
