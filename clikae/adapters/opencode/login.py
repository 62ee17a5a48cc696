"""Whether an opencode tank is signed in. It may have a login for each of several providers."""

from __future__ import annotations

import hashlib
import re

from clikae.adapters.abilities.login import LoginStore
from clikae.adapters.opencode.layout import data_folder
from clikae.model.json_access import Record, text_at
from clikae.model.tank import Account, Login, Tank
from clikae.system import files

# Providers whose key stands for a plan. Any other key pays by the token.
_PLANS = r"^opencode-go$|-for-coding$|-plan\b"


class OpencodeLogin(LoginStore):
    """The logins of an opencode tank. No name or email is kept with them."""

    def read(self, tank: Tank) -> Login:
        found = logins(tank)
        # Which login a session will use is not known beforehand, so one that is billed is enough.
        by_token = any(
            login.get("type") == "api" and not re.search(_PLANS, provider)
            for provider, login in found.items()
        )
        written_at = files.modified_at(data_folder(tank) / "auth.json")
        return Login(Account(user=_identity(found)), not found, written_at, by_token)


def logins(tank: Tank) -> dict[str, Record]:
    """By provider."""
    entries = files.read_json(data_folder(tank) / "auth.json")
    return {provider: login for provider, login in entries.items() if text_at(login, "type")}


def _identity(found: dict[str, Record]) -> str | None:
    """A digest that is equal for two tanks with the same accounts and keys."""
    owners = [text_at(login, "accountId") or text_at(login, "key") for login in found.values()]
    if not owners or None in owners:
        return None
    return hashlib.sha256(ascii(sorted(map(str, owners))).encode()).hexdigest()[:16]
