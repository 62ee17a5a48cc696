"""codex can keep its login in the keychain, in items named by the home's real path."""

from __future__ import annotations

import hashlib
import os

from clikae.adapters.codex.login import config
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Tank
from clikae.system import files, platforms


def login_items(tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
    digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:16]
    mode, in_file = (config(tank) or {}).get("cli_auth_credentials_store"), files.exists(tank.path / "auth.json")
    items, guarded = [], platforms.is_macos()
    # Under "auto" an item beats the file. And the mode may be given on the command line, so no file is reason to look.
    if mode in ("keyring", "auto") or not in_file:
        required = mode == "keyring" or (mode == "auto" and not in_file)
        items.append(KeychainItem("Codex Auth", f"cli|{digest}", optional=not required, guarded=guarded))
    if files.exists(tank.path / "secrets"):  # encrypted with this item
        items.append(KeychainItem("codex", f"secrets|{digest}", guarded=guarded))
    return items
