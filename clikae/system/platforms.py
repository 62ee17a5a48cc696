"""What differs between macOS and Linux, and where each keeps a user's folders."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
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


def data_home() -> Path:
    """Where a Linux desktop keeps the user's data. Some programs use it on macOS too."""
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def config_home() -> Path:
    """Like `data_home`, for the settings of the user's programs."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def state_home() -> Path:
    """Like `data_home`, for the state of the user's programs."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")


@contextmanager
def pretending_home_is(folder: Path) -> Iterator[None]:
    """For the demo: until the block ends, this process has that home, and no program on its
    PATH.
    """
    real = dict(os.environ)
    try:
        for name in real:
            if name.startswith(("XDG_", "TMUX", "DBUS_", "ZDOTDIR")):
                del os.environ[name]
        os.environ.update(HOME=str(folder), PATH=str(folder))
        yield
    finally:
        os.environ.clear()
        os.environ.update(real)


def home_as_spelt() -> str:
    """The home folder exactly as a shell would expand `$HOME`, with any slash at its end."""
    return os.environ.get("HOME") or str(Path.home())
