"""What differs between macOS and Linux, and where each keeps a user's folders."""

import os
import sys
from pathlib import Path


def is_macos() -> bool:
    return sys.platform == "darwin"


def cache_folder() -> Path:
    """Where clikae keeps what can be rebuilt."""
    return _own_folder("XDG_CACHE_HOME", "~/Library/Caches" if is_macos() else "~/.cache")


def state_folder() -> Path:
    """Where clikae keeps its log."""
    usual = "~/Library/Application Support" if is_macos() else "~/.local/state"
    return _own_folder("XDG_STATE_HOME", usual)


def _own_folder(variable: str, usual: str) -> Path:
    """The same as platformdirs gives, spelled out because a launch cannot afford that import."""
    base = os.environ.get(variable, "").strip()
    return Path(base if os.path.isabs(base) else os.path.expanduser(usual), "clikae")


def user_name() -> str:
    import getpass

    return os.environ.get("USER") or getpass.getuser()
