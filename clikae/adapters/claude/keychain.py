"""On macOS, claude's login is in Keychain items named by the variable's value. Elsewhere it is a file in the tank."""

from __future__ import annotations

import hashlib
import os
import re

from clikae.adapters.claude.login import login_in_settings
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Tank
from clikae.system import files, paths, platforms
from clikae.text.errors import UnreadableError


def login_items(tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
    """The first holds a subscription's login and the MCP servers' tokens. The second holds a Console API key."""
    if not platforms.is_macos():
        return []
    digest = hashlib.sha256(os.fsencode(paths.composed(spelling))).hexdigest()
    suffix = "" if tank.is_default else f"-{digest[:8]}"
    return [
        KeychainItem(f"Claude Code-credentials{suffix}", _account(), optional=_has_another_login(tank)),
        KeychainItem(f"Claude Code{suffix}", _account(), optional=True),
    ]


def _account() -> str:
    user = platforms.user_name()
    return user if re.fullmatch(r"[a-zA-Z0-9._-]+", user) else "claude-code-user"


def _has_another_login(tank: Tank) -> bool:
    """claude falls back on a file where the Keychain is out of reach, and Bedrock or a key helper needs no item."""
    try:
        return files.exists(tank.path / ".credentials.json") or login_in_settings(tank)
    except UnreadableError:  # then the item counts as needed, which is the careful answer
        return False
