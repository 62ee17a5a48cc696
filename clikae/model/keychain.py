"""An entry in the system's store of secrets."""

from typing import NamedTuple


class Item(NamedTuple):
    service: str
    account: str
    optional: bool = False  # where there is no keychain, the engine does without this item

    def __str__(self) -> str:
        return f"'{self.service}' ({self.account})"


class Secret(NamedTuple):
    value: bytes
    label: str
    attributes: dict[str, str]  # apart from the service and the account

    def __repr__(self) -> str:
        return "Secret()"
