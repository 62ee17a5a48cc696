"""Who is signed in to a tank, and where that login is kept."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.model.tank import Login, Tank

if TYPE_CHECKING:
    from clikae.model.keychain import KeychainItem
    from clikae.system.processes import Process


class LoginStore:
    """Reads a tank's login, and knows what must follow when the tank's folder moves."""

    needs_repair_after_move = False

    def read(self, tank: Tank) -> Login:
        """By default the login is unknown, which is not the same as missing."""
        return Login()

    def finish_sign_in(self, tank: Tank) -> None:
        """Do what the engine's sign-in leaves undone, so that work can move there unwatched."""

    def keychain_items(self, tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
        """Where the tank's login would be if its folder had that path, which resolves to `real`.

        A login that is in no item is in the folder, and moves with it.
        """
        return []

    def repair_after_move(self, folder: Path, old: str, new: str) -> None:
        """Correct the paths in a folder's databases, now that it has moved from `old` to `new`."""


class GlobalLoginStore(LoginStore, ABC):
    """The login of an engine that has one for the whole machine, which clikae swaps."""

    @abstractmethod
    def live_item(self) -> KeychainItem:
        """The one keychain item that the engine reads, whichever tank is active."""

    @abstractmethod
    def login_file(self, home: Path) -> Path:
        """Where the login is when there is no keychain."""

    @abstractmethod
    def email_in(self, login: bytes) -> str | None:
        """Whose login this is, if it says."""

    @abstractmethod
    def other_program(self, process: Process) -> str | None:
        """If the process is another program that uses the same login, that program's name."""
