"""The Secret Service.

keyring's `set_password` would duplicate another program's item, so items are used directly.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from typing import Any, TypeVar

from clikae.model.keychain import KeychainItem, Secret
from clikae.system import log
from clikae.text.errors import CodedError, NoKeychainError

T = TypeVar("T")

ANSWER_SECONDS = 5.0
UNLOCK_SECONDS = 60.0  # a person may be typing a password


def exists(item: KeychainItem) -> bool:
    return _with_matches(item, bool)


def read(item: KeychainItem) -> Secret | None:
    def newest(matches: list[Any]) -> Secret | None:
        if not matches:
            return None
        match = max(matches, key=lambda candidate: candidate.get_modified())
        attributes = {
            name: value
            for name, value in match.get_attributes().items()
            if name not in _query(item)
        }
        return Secret(match.get_secret(), match.get_label(), attributes)

    return _with_matches(item, newest, unlock=True)


def write(item: KeychainItem, secret: Secret) -> None:
    def replace(matches: list[Any]) -> None:
        from keyring.backends.SecretService import Keyring

        attributes = secret.attributes | _query(item)
        if matches:
            matches[0].set_secret(secret.value)
            matches[0].set_attributes(attributes)
            matches[0].set_label(secret.label)
            _delete_all(matches[1:])
        else:
            collection = Keyring().get_preferred_collection()  # type: ignore[no-untyped-call]
            with closing(collection.connection):
                collection.create_item(secret.label, attributes, secret.value)

    _with_matches(item, replace, unlock=True)


def delete(item: KeychainItem) -> None:
    _with_matches(item, _delete_all, unlock=True)


def _delete_all(matches: list[Any]) -> None:
    for match in matches:
        match.delete()


def _query(item: KeychainItem) -> dict[str, str]:
    return {"service": item.service, "username": item.account}


def _with_matches(item: KeychainItem, act: Callable[[list[Any]], T], *, unlock: bool = False) -> T:
    import secretstorage
    from keyring.errors import KeyringLocked

    prompting = threading.Event()
    outcome: Future[T] = Future()

    def search_and_act() -> T:
        with closing(secretstorage.dbus_init()) as connection:
            matches = list(secretstorage.search_items(connection, _query(item)))
            for match in matches if unlock else ():
                if match.is_locked():
                    prompting.set()
                    match.unlock()
                    match.ensure_not_locked()
            return act(matches)

    def work() -> None:
        try:
            try:
                outcome.set_result(search_and_act())
            except secretstorage.ItemNotFoundException as error:
                # An item can be gone by the time it is opened. Every `act` is safe to repeat.
                log.swallowed(error)
                outcome.set_result(search_and_act())
        except Exception as error:
            outcome.set_exception(error)

    # The library has no timeout, and a thread that is stuck in it must not keep the process alive.
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(ANSWER_SECONDS)
    if prompting.is_set():
        worker.join(UNLOCK_SECONDS)
    if not outcome.done() and not prompting.is_set():
        raise CodedError("keyring_timed_out", answer_seconds=ANSWER_SECONDS)
    error = outcome.exception() if outcome.done() else KeyringLocked()
    if isinstance(error, secretstorage.LockedException | KeyringLocked):
        raise CodedError("keyring_locked")
    if isinstance(error, secretstorage.SecretServiceNotAvailableException):
        raise NoKeychainError("no_keyring")
    if error:
        raise CodedError("keyring_failed", error=error)
    return outcome.result()
