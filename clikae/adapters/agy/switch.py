"""Where agy looks for its one login."""

from __future__ import annotations

from pathlib import Path

from clikae.model.keychain import Item


def live_item() -> Item:
    return Item("gemini", "antigravity", optional=True)


def login_file(home: Path) -> Path:
    return home / "antigravity-cli/antigravity-oauth-token"
