"""Writing the log through `logging`, to a file of bounded size that many processes share."""

from __future__ import annotations

import fcntl
import json
import logging
import os
from collections.abc import Mapping
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

MAX_BYTES = 1_000_000  # for the log, and for the one older file that is kept
_MAX_LINE_CHARACTERS = 2000
_FORMATTER = logging.Formatter(
    "%(asctime)s [%(process)d] %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"
)


class _SharedFileHandler(logging.Handler):
    """Opens the file for each line, under a lock, since another process may have rotated it."""

    def emit(self, record: logging.LogRecord) -> None:
        path: Path = record.__dict__["log_file"]
        with suppress(OSError):  # a log that cannot be written must not stop the work
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX)
                _append(path, record)
            finally:
                os.close(folder)


def _append(path: Path, record: logging.LogRecord) -> None:
    handler = RotatingFileHandler(path, maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8")
    with closing(handler):
        handler.setFormatter(_FORMATTER)
        # `emit` would print a traceback to stderr if the disk were full.
        if handler.shouldRollover(record):
            handler.doRollover()
        assert handler.stream
        os.fchmod(handler.stream.fileno(), 0o600)
        handler.stream.write(handler.format(record) + "\n")


_logger = logging.getLogger("clikae.log")
_logger.setLevel(logging.INFO)
_logger.addHandler(_SharedFileHandler())
_logger.propagate = False  # a program that imports clikae has not asked for these lines


def write(path: Path, level: str, event: str, facts: Mapping[str, object]) -> None:
    # JSON keeps each value on one line, and free of anything that a terminal would act on.
    pairs = [
        f"{name}={json.dumps(value, default=str)}"
        for name, value in facts.items()
        if value is not None
    ]
    line = " ".join([f"{event}:", *pairs])[:_MAX_LINE_CHARACTERS]
    _logger.log(logging.getLevelNamesMapping()[level], "%s", line, extra={"log_file": path})
