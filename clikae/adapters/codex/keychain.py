"""codex can keep its login in the keychain, in items named by the home's real path."""

from __future__ import annotations

import hashlib
import os

from clikae.adapters.codex.login import config
from clikae.model.keychain import Item
from clikae.model.tank import Tank


def login_items(tank: Tank, spelling: str, real: str) -> list[Item]:
    digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:16]
    # The store can also be chosen on the command line, so a missing auth.json is reason enough to look.
    required = (config(tank) or {}).get("cli_auth_credentials_store") == "keyring"
    items = []
    if required or not (tank.path / "auth.json").exists():
        items.append(Item("Codex Auth", f"cli|{digest}", optional=not required))
    if (tank.path / "secrets").is_dir():  # encrypted with this item
        items.append(Item("codex", f"secrets|{digest}"))
    return items
