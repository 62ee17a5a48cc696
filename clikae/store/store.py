"""The store: `$CLIKAE_HOME`, in the layout that the bash clikae also uses."""

from __future__ import annotations

import _thread
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.plain_text import one_line
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.system import files, log, platforms
from clikae.text import language
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

STORE_VERSION = 2
MAX_NAME_LENGTH = 100
# The settings that are a file with one word in it. The first word is the default, and the one that
# does least.
CHOICES = {
    "autonomy": ("ask", "safe", "full"),
    "resume-ask-tank": ("always", "dry-only"),
    "wake-on-reset": ("off", "on"),
}

_lock_holders: set[tuple[Path, int]] = set()  # each lock that is held, and by which thread


def is_name(word: str) -> bool:
    return re.fullmatch(r"[A-Za-z0-9_-][A-Za-z0-9._-]*", word) is not None


def stored_key(tank: Tank) -> str:
    """How the store's files name a tank."""
    return f"{ENGINES[tank.engine].folder}/{tank.name}"


class Store:
    """The folder that holds the tanks and all that clikae keeps about them."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.root = context.store_root
        self.profiles = self.root / "profiles"
        self.journal = self.root / "state" / "journal"
        # A folder for each, with its copy of the project.
        self.replays = self.root / "lab" / "replays"
        self.cache = platforms.cache_folder() / f"store-{zlib.crc32(bytes(self.root)):08x}"

    def text(self, name: str) -> str:
        """A small file's contents.

        One that is missing reads as empty. One that cannot be read is an error.
        """
        return files.read_text(self.root / name) or ""

    def text_or_empty(self, name: str) -> str:
        """Like `text`, for when no harm comes of passing over a file that cannot be read."""
        try:
            return self.text(name)
        except UnreadableError as error:
            log.swallowed(error)
            return ""

    def choice(self, name: str) -> str:
        """A one-word setting.

        If it cannot be read or understood, it is the default, and `problems` says so.
        """
        word = self.text_or_empty(name).strip().lower()
        return word if word in CHOICES[name] else CHOICES[name][0]

    def set_choice(self, name: str, word: str) -> None:
        assert word in CHOICES[name]
        self.save(name, word + "\n")

    @property
    def autonomy(self) -> str:
        return self.choice("autonomy")

    @property
    def language(self) -> str:
        """As in the bash tool: the first of these that is set decides."""
        environment = self.context.environment
        names = (
            environment.get("CLIKAE_LANG", ""),
            self.text_or_empty("lang"),
            environment.get("LC_ALL", ""),
            environment.get("LANG", ""),
        )
        return language.matching(next(filter(str.strip, names), "")) or language.ENGLISH

    @property
    def version(self) -> int:
        word = self.text("version").strip()
        return int(word) if word.isdecimal() and len(word) < 10 else 1

    def check_writable(self) -> None:
        if self.version > STORE_VERSION:
            raise CodedError("store_too_new", root=self.root, version=self.version)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the store's one lock. A thread that holds it may ask for it again."""
        self.check_writable()
        lock = self.root / "state" / "lock"
        holder = (lock, _thread.get_ident())
        if holder in _lock_holders:
            yield
            return
        with files.locked(lock, if_slow=lambda: self._say_who_holds(lock)):
            _lock_holders.add(holder)
            try:
                yield
            finally:
                _lock_holders.discard(holder)

    def _say_who_holds(self, lock: Path) -> None:
        from clikae.system import locks

        pids = locks.others_with_open(lock)
        log.info("waiting for the store's lock", open_in=pids)
        if pids:
            notice = Message("waiting_for_lock_of", lock=lock, pids=", ".join(map(str, pids)))
        else:
            notice = Message("waiting_for_lock", lock=lock)
        self.context.reporter.warn(notice)

    def add_to_history(self, event: str) -> None:
        """Add a line to the history of carries, which `status` shows."""
        line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')}\x1f{one_line(event)}"
        with log.ignoring(OSError), self.writing():
            # It has happened, and a full disk does not undo it.
            files.append_line(self.root / "history", line)

    def save(self, name: str, text: str) -> None:
        with self.writing():
            files.write_text(self.root / name, text)

    def history(self, count: int) -> list[str]:
        # One torn line must not hide the others.
        text = files.read_exactly(self.root / "history") or ""
        lines = [line for line in text.split("\n") if line.strip()]
        return [one_line(line.replace("\x1f", " ")) for line in lines[-count:]]
