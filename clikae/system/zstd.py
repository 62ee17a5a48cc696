"""A zstd file as a plain stream, whose failures are ordinary `OSError`s."""

from __future__ import annotations

import errno
import io
from pathlib import Path
from typing import Any

import zstandard


class Unpacked(io.RawIOBase):
    """A readable stream of a zstd file's contents."""

    def __init__(self, path: Path | str) -> None:
        self._path = str(path)
        file = open(path, "rb")  # noqa: SIM115  (the reader closes it)
        self._reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._reader.readinto(buffer)
        except zstandard.ZstdError:
            raise OSError(errno.EIO, "Damaged compressed file", self._path) from None

    def close(self) -> None:
        if hasattr(self, "_reader"):
            self._reader.close()  # type: ignore[no-untyped-call]
        super().close()
