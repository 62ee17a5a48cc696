"""Who is signed in to an agy tank.

The login is often in a keychain, so its absence proves nothing.
"""

from __future__ import annotations

import base64
import os
import re
from pathlib import Path

from clikae.adapters.abilities.login import GlobalLoginStore
from clikae.adapters.agy.logs import run_logs
from clikae.adapters.reading import jwt_claims
from clikae.model.json_access import text_at
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Account, Login, Tank
from clikae.system import files, log
from clikae.system.jsonl import parse
from clikae.system.processes import Process

_HEAD_BYTES = 256 * 1024
_MAX_LOGS = 50
_ENCODED = b"go-keyring-base64:"  # how the login begins on macOS
_OTHER_PRODUCTS = ("windsurf", "codeium", "devin")  # these have a server of the same name


class AgyLogin(GlobalLoginStore):
    """The login of an agy tank."""

    def read(self, tank: Tank) -> Login:
        # The file only labels the tank, and agy replaces one that is damaged.
        token = files.read_json_or_empty(self.login_file(tank.path))
        email = text_at(jwt_claims(text_at(token, "id_token")), "email") or _logged_email(tank)
        return Login(Account(email), written_at=files.modified_at(self.login_file(tank.path)))

    def keychain_items(self, tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
        return [self.live_item()._replace(service=f"clikae-agy-{os.path.basename(spelling)}")]

    def live_item(self) -> KeychainItem:
        return KeychainItem("gemini", "antigravity", optional=True)

    def login_file(self, home: Path) -> Path:
        return home / "antigravity-cli/antigravity-oauth-token"

    def email_in(self, login: bytes) -> str | None:
        if login.startswith(_ENCODED):
            try:
                login = base64.b64decode(login.removeprefix(_ENCODED))
            except ValueError:  # it is moved as it is, whatever it holds
                return None
        return text_at(jwt_claims(text_at(parse(login), "id_token")), "email")

    def other_program(self, process: Process) -> str | None:
        """Recognise the Antigravity desktop app.

        It works in the same folder, and writes the same keychain item whenever it renews its token.
        """
        names = (process.name, *map(os.path.basename, process.argv[:2]))
        if not any(name.startswith("language_server") for name in names):
            return None
        line = " ".join(process.argv).lower()
        is_another_product = "antigravity" not in line and any(
            product in line for product in _OTHER_PRODUCTS
        )
        return None if is_another_product else "The Antigravity app"


def _logged_email(tank: Tank) -> str | None:
    for run_log in sorted(run_logs(tank), key=lambda run_log: -run_log.changed_ns)[:_MAX_LOGS]:
        with log.ignoring(OSError), open(run_log.location, "rb") as file:
            # Reading the fuel reports a log that cannot be read.
            emails = re.findall(rb"\bemail=([\w.+-]{1,64}@[\w.-]{1,255})", file.read(_HEAD_BYTES))
            if emails:
                return str(emails[-1], "ascii")
    return None
