"""Which operating system this is. Everything asks here, so that the tests can choose."""

import sys


def is_macos() -> bool:
    return sys.platform == "darwin"
