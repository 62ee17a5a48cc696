"""Where agy looks for its one login, and what else uses it."""

from __future__ import annotations

import base64
import os
from pathlib import Path

from clikae.adapters.reading import jwt_claims
from clikae.model.json_access import text_at
from clikae.model.keychain import KeychainItem
from clikae.system.jsonl import parse
from clikae.system.processes import Process

_ENCODED = b"go-keyring-base64:"  # how the login begins on macOS
_OTHER_PRODUCTS = ("windsurf", "codeium", "devin")  # these have a server of the same name


def live_item() -> KeychainItem:
    return KeychainItem("gemini", "antigravity", optional=True)


def login_file(home: Path) -> Path:
    return home / "antigravity-cli/antigravity-oauth-token"


def email_in(login: bytes) -> str | None:
    if login.startswith(_ENCODED):
        try:
            login = base64.b64decode(login.removeprefix(_ENCODED))
        except ValueError:  # it is moved as it is, whatever it holds
            return None
    return text_at(jwt_claims(text_at(parse(login), "id_token")), "email")


def other_program(process: Process) -> str | None:
    """The desktop app works in the same folder, and writes the same keychain item whenever it renews its token."""
    names = (process.name, *map(os.path.basename, process.argv[:2]))
    if not any(name.startswith("language_server") for name in names):
        return None
    line = " ".join(process.argv).lower()
    is_another_product = "antigravity" not in line and any(product in line for product in _OTHER_PRODUCTS)
    return None if is_another_product else "The Antigravity app"
