"""Moving logins within the Keychain on macOS, and the Secret Service elsewhere."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from clikae.model.keychain import KeychainItem, Secret
from clikae.system import platforms
from clikae.system.journal import JournalStep
from clikae.system.keychain import macos, secret_service
from clikae.text.errors import ClikaeError, CodedError, NoKeychainError


class Backend(Protocol):
    """The operations that each platform's keychain provides."""

    def exists(self, item: KeychainItem) -> bool:
        """Reads no secret, so it opens no dialog and works while the keychain is locked."""

    def read(self, item: KeychainItem) -> Secret | None: ...

    def write(self, item: KeychainItem, secret: Secret) -> None:
        """Afterwards there is exactly one such item."""

    def delete(self, item: KeychainItem) -> None: ...


def _backend() -> Backend:
    if platforms.is_macos():
        return macos
    return secret_service


def exists(item: KeychainItem) -> bool:
    try:
        return _backend().exists(item)
    except NoKeychainError:
        if item.optional:
            return False
        raise


def reachable() -> bool:
    try:
        exists(KeychainItem("clikae", "none"))
    except NoKeychainError:
        return False
    return True


def read(item: KeychainItem) -> bytes | None:
    secret = _backend().read(item)
    return secret.value if secret else None


def copy(source: KeychainItem, destination: KeychainItem) -> None:
    backend = _backend()
    secret = backend.read(source)
    if secret is None:
        raise CodedError("keychain_item_gone", source=source)
    label = secret.label.replace(source.service, destination.service).replace(
        source.account, destination.account
    )
    backend.write(destination, secret._replace(label=label))
    written = backend.read(destination)
    if written is None or written.value != secret.value:
        raise CodedError("keychain_write_lost", destination=destination)


def delete(item: KeychainItem) -> None:
    if exists(item):
        _backend().delete(item)


def _delete_leftover(item: KeychainItem) -> None:
    try:
        delete(item)
    except ClikaeError as error:
        raise CodedError("keychain_item_left_over", item=item, cause=error.cause) from None


@dataclass(frozen=True)
class MoveItem(JournalStep):
    """The step that moves a keychain item to a new name."""

    service: str
    account: str
    new_service: str
    new_account: str

    def do(self) -> None:
        copy(
            KeychainItem(self.service, self.account),
            KeychainItem(self.new_service, self.new_account),
        )

    def undo(self) -> None:
        if exists(KeychainItem(self.service, self.account)):  # or else the copy is the only one
            delete(KeychainItem(self.new_service, self.new_account))

    def finish(self) -> None:
        _delete_leftover(KeychainItem(self.service, self.account))


@dataclass(frozen=True)
class ShiftItem(JournalStep):
    """The step that moves a keychain item, and frees its old name at once for the next step."""

    service: str
    account: str
    new_service: str
    new_account: str

    def do(self) -> None:
        source = KeychainItem(self.service, self.account)
        if exists(source):
            copy(source, KeychainItem(self.new_service, self.new_account))
            delete(source)

    def undo(self) -> None:
        destination = KeychainItem(self.new_service, self.new_account)
        if exists(destination):
            source = KeychainItem(self.service, self.account)
            if not exists(source):
                copy(destination, source)
            delete(destination)


@dataclass(frozen=True)
class Unlock(JournalStep):
    """The step that opens the keychain, so that a locked one fails before anything is done."""

    service: str
    account: str

    def do(self) -> None:
        _backend().read(KeychainItem(self.service, self.account))


@dataclass(frozen=True)
class DeleteItem(Unlock):
    """The step that deletes a keychain item, once the rest of the operation has succeeded."""

    def finish(self) -> None:
        _delete_leftover(KeychainItem(self.service, self.account))


KINDS = (MoveItem, ShiftItem, Unlock, DeleteItem)
