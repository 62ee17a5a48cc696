"""A tank, and who is signed in to it."""

from pathlib import Path
from typing import NamedTuple


class Tank(NamedTuple):
    engine: str
    name: str
    path: Path
    is_default: bool = False  # the engine's own home, used in place
    solo_reason: str | None = None  # None for a tank in the fleet; the reason may be empty
    standby: bool = False  # a default login that the user has not offered to the fleet

    @property
    def key(self) -> str:
        return f"{self.engine}/{self.name}"

    @property
    def solo(self) -> bool:
        return self.solo_reason is not None


class Account(NamedTuple):
    email: str | None = None
    user: str | None = None
    organisation: str | None = None
    plan: str | None = None

    @property
    def identity(self) -> str | None:
        """Equal for two logins of one engine that draw on one quota. None if unknown."""
        who = self.user or (self.email or "").lower()
        return f"{who}@{self.organisation or ''}" if who else None


class Login(NamedTuple):
    account: Account = Account()
    missing: bool = False  # true only on evidence: a login in a keychain cannot be seen
    written_at: float | None = None
