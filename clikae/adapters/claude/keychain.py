"""On macOS, claude's login is a Keychain item named by the variable's value. Elsewhere it is a file in the tank."""

from __future__ import annotations

import getpass
import hashlib
import os
import sys
import unicodedata

from clikae.model.keychain import Item
from clikae.model.tank import Tank


def login_items(tank: Tank, spelling: str, real: str) -> list[Item]:
    digest = hashlib.sha256(os.fsencode(unicodedata.normalize("NFC", spelling))).hexdigest()
    service = "Claude Code-credentials" + ("" if tank.is_default else f"-{digest[:8]}")
    in_file = (tank.path / ".credentials.json").exists()  # its fallback where the Keychain is out of reach
    item = Item(service, os.environ.get("USER") or getpass.getuser(), optional=in_file)
    return [item] if sys.platform == "darwin" else []
