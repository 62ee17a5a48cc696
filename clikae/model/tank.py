"""A tank, and who is signed in to it."""

from pathlib import Path
from typing import NamedTuple


class Tank(NamedTuple):
    """One login of one engine, kept in a folder."""

    engine: str
    name: str
    path: Path
    is_default: bool = False  # the engine's own home, used in place
    solo_reason: str | None = None  # None for a tank in the fleet; the reason may be empty
    standby: bool = False  # a default login that the user has not offered to the fleet
    adopted_as: str | None = None  # for a folder adopted in place, its path as the engine knows it
    folder_id: int = 0  # for a tank in the store, a number that a rename keeps

    @property
    def key(self) -> str:
        return f"{self.engine}/{self.name}"

    @property
    def in_store(self) -> bool:
        """Whether the folder is clikae's to move, delete and keep notes in."""
        return not self.is_default and self.adopted_as is None

    @property
    def spelling(self) -> str:
        """The tank's path, as the engine is given it.

        On macOS, claude's login is keyed on this very text, trailing slash and all.
        """
        return self.adopted_as or str(self.path)

    @property
    def solo(self) -> bool:
        return self.solo_reason is not None


class Account(NamedTuple):
    """Who is signed in, as far as the login says."""

    email: str | None = None
    user: str | None = None
    organisation: str | None = None
    plan: str | None = None

    @property
    def identity(self) -> str | None:
        """Equal for two logins of one engine that draw on one quota. None if unknown."""
        who = self.user or (self.email or "").lower()
        return f"{who}@{self.organisation or ''}" if who else None

    def key_on(self, engine: str) -> str | None:
        """What is the same for this account on every machine, whatever its tanks are called."""
        return self.identity and f"{engine} {self.identity}"


class Login(NamedTuple):
    """A tank's login: its account, and whether it is missing."""

    account: Account = Account()
    missing: bool = False  # true only on evidence: a login in a keychain cannot be seen
    written_at: float | None = None
    by_token: bool = False  # it is an API key or a cloud provider, and not a subscription
