"""An entry in the system's store of secrets."""

from typing import NamedTuple

from clikae.text.errors import CodedError


class LoginTooLongError(CodedError):
    """The keychain cannot be given this login in private, so it cannot move.

    Each command has its own way round.
    """


class KeychainItem(NamedTuple):
    """The name of an item in the system's keychain."""

    service: str
    account: str
    optional: bool = False  # where there is no keychain, the engine does without this item
    # MacOS asks for the user's password when any program but the engine reads it.
    asks_for_password: bool = False

    def __str__(self) -> str:
        return f"'{self.service}' ({self.account})"


class Secret(NamedTuple):
    """The contents of a keychain item."""

    value: bytes
    label: str
    attributes: dict[str, str]  # apart from the service and the account

    def __repr__(self) -> str:
        return "Secret()"
