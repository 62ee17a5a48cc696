"""Keeps a process that runs clikae away from the machine's own Keychain and trash.

On a Mac, neither follows $HOME. `install` runs in pytest, and at the start of every interpreter
that the tests spawn. This module imports next to nothing, so that the tests of what a launch
imports still hold.
"""

import os
import sys

ON_A_MAC = sys.platform == "darwin"
SECURITY = os.path.join(sys.prefix, "bin", "security")


def _use_a_trash_in_the_home(send2trash):
    from send2trash import plat_other

    send2trash.send2trash = plat_other.send2trash


def _follow_linuxs_conventions(platforms):
    """So a test finds the same files on every system. The `mac` fixture switches to a Mac's."""
    if ON_A_MAC:
        platforms.is_macos = lambda: False


def _use_the_stand_in(macos):
    macos.SECURITY = SECURITY


AFTER_IMPORT = {
    "send2trash": _use_a_trash_in_the_home,
    "clikae.system.platforms": _follow_linuxs_conventions,
    "clikae.system.keychain.macos": _use_the_stand_in,
}


class _Patcher:
    """An import hook that applies `AFTER_IMPORT`."""

    def find_spec(self, name, path, target=None):
        if name == "keyring.backends.macOS.api":
            raise ImportError("the tests must not reach the real Keychain")
        if name not in AFTER_IMPORT:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            AFTER_IMPORT[name](module)

        spec.loader.exec_module = execute_and_patch
        return spec


def _refuse_the_real_security(event, arguments):
    if (
        event in ("subprocess.Popen", "os.posix_spawn", "os.exec")
        and os.fsdecode(arguments[0]) == "/usr/bin/security"
    ):
        raise RuntimeError("the tests must not reach the real Keychain")


def install():
    sys.meta_path.insert(0, _Patcher())
    sys.addaudithook(_refuse_the_real_security)
    for name, patch in AFTER_IMPORT.items():
        if name in sys.modules:
            patch(sys.modules[name])
