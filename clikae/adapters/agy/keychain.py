"""agy reads one item. An inactive tank's login waits in another, named as the bash tool names it."""

from __future__ import annotations

import os

from clikae.adapters.agy.switch import live_item
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Tank


def login_items(tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
    return [live_item()._replace(service=f"clikae-agy-{os.path.basename(spelling)}")]
