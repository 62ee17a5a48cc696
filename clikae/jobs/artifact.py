"""The file, or folder, by which a burn is judged."""

from __future__ import annotations

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from clikae.model.plain_text import encodable
from clikae.system import files, trash
from clikae.text.errors import CodedError


class Artifact:
    """The file or folder that a burn must write, and its state before the burn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # What the engine has to be able to write in.
        self.folder = path if path.is_dir() else path.parent
        try:
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            raise CodedError(
                "artifact_folder_unwritable", folder=self.folder, reason=str(error.strerror).lower()
            ) from None
        if path.exists() and not os.access(path, os.W_OK):
            raise CodedError("artifact_read_only", path=path)
        self._before = self.state()

    def discard(self) -> None:
        if os.path.lexists(self.path):
            trash.check_usable()
            trash.discard(str(self.path))
        self._before = {}

    def state(self) -> dict[str, tuple[int, int]]:
        """Each file's size and time.

        What cannot be read is left out, and so can never pass for fresh work.
        """
        paths = [
            os.path.join(folder, name) for folder, _, names in os.walk(self.path) for name in names
        ]
        found = {}
        for path in paths or [str(self.path)]:
            with suppress(OSError):
                status = os.stat(path)
                if stat.S_ISREG(status.st_mode):
                    found[path] = status.st_size, status.st_mtime_ns
        return found

    def fresh_bytes(self) -> int:
        """0 if it is missing, empty, or as it was before the burn."""
        state = self.state()
        return (
            sum(size for size, _ in state.values()) if state.items() - self._before.items() else 0
        )

    def fill(self, text: str) -> bool:
        """Write an answer into it. Returns whether a file that was there went to the trash."""
        replaces = self.path.is_file() and self.path.stat().st_size > 0
        if replaces:
            self.discard()
        files.write_text(
            self.path, encodable(text) + ("\n" if not text.endswith("\n") else ""), mode=0o644
        )
        return replaces
