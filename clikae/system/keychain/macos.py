"""The Keychain, through `security`.

An item trusts the program that wrote it. claude and agy use `security` too, so they read what it
writes without a dialog. codex calls the system directly, so macOS asks the user when either of the
two reads the other's item.
"""

from __future__ import annotations

import re
import subprocess

from clikae.model.keychain import KeychainItem, LoginTooLongError, Secret
from clikae.text.errors import CodedError, NoKeychainError

SECURITY = "/usr/bin/security"
ANSWER_SECONDS = 60.0  # a person may be answering a dialog

_NOT_FOUND = 44
_LOCKED = 36
_DENIED = (51, 128)  # a wrong password, and a dialog that was cancelled
_MAX_LINE_BYTES = 4095  # `security -i` cuts a longer one
_OPTIONS = {"desc": "-D", "icmt": "-j", "gena": "-G"}
_VALUE = rb'(?:0x([0-9A-Fa-f]+)|"(.*)"$)'


def exists(item: KeychainItem) -> bool:
    return _security("find-generic-password", *_named(item)) is not None


def is_locked() -> bool:
    """With no window to ask for the password in, as over ssh, this fails if it is."""
    try:
        _security("show-keychain-info")
    except CodedError as error:
        return error.code == "keychain_locked"
    return False


def read(item: KeychainItem) -> Secret | None:
    # With -w, a secret that is not ASCII could not be told from one made of hexadecimal digits.
    found = _security("find-generic-password", *_named(item), "-g")
    if found is None:
        return None
    attributes = {
        name: text for name in _OPTIONS if (text := _attribute(found.stdout, f'"{name}"'))
    }
    label = _attribute(found.stdout, "0x00000007 ") or item.service
    value = _value(found.stderr, b"password: ")
    if not value:
        raise CodedError("keychain_item_empty", item=item)
    return Secret(value, label, attributes)


def write(item: KeychainItem, secret: Secret) -> None:
    words = ["add-generic-password", "-U", *_named(item), "-l", secret.label]
    words += [word for name, text in secret.attributes.items() for word in (_OPTIONS[name], text)]
    forms = [["-X", secret.value.hex()]]
    if re.fullmatch(rb"[ -~]*", secret.value):
        forms.append(["-w", secret.value.decode()])
    lines = (" ".join(map(_quoted, [*words, *form])).encode() + b"\n" for form in forms)
    line = next((line for line in lines if len(line) <= _MAX_LINE_BYTES), None)
    if line is None:
        raise LoginTooLongError("login_too_long", item=item)
    _security("-i", stdin=line)


def delete(item: KeychainItem) -> None:
    _security("delete-generic-password", *_named(item))


def _named(item: KeychainItem) -> list[str]:
    return ["-s", item.service, "-a", item.account]


def _quoted(word: str) -> str:
    return (
        word
        if re.fullmatch(r"[\w-]+", word)
        else '"' + re.sub(r'(["\\])', r"\\\1", word).replace("\n", " ") + '"'
    )


def _attribute(listing: bytes, name: str) -> str:
    return _value(listing, rb"\s*%b<blob>=" % name.encode()).decode(errors="replace")


def _value(listing: bytes, lead: bytes) -> bytes:
    match = re.search(b"(?m)^" + lead + _VALUE, listing)
    return b"" if match is None else bytes.fromhex(match[1].decode()) if match[1] else match[2]


def _security(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes] | None:
    """None if there is no such item. Its output can hold a secret, so no error quotes it."""
    try:
        done = subprocess.run(
            [SECURITY, *arguments], input=stdin, capture_output=True, timeout=ANSWER_SECONDS
        )
    except FileNotFoundError:
        raise NoKeychainError("security_missing", security=SECURITY) from None
    except subprocess.TimeoutExpired:
        raise CodedError("keychain_timed_out") from None
    if done.returncode in _DENIED:
        raise CodedError("keychain_denied")
    if done.returncode == _LOCKED:
        raise CodedError("keychain_locked")
    if done.returncode not in (0, _NOT_FOUND):
        raise CodedError("security_failed", code=done.returncode)
    return None if done.returncode else done
