"""Gives clikae, on Linux, only what a Mac tells about processes.

- clikae's own code finds nothing under /proc. psutil, the engines and the tests still read it.
- The environment of a program that comes with the system is empty.
- Process 1 is another user's, and its command line and environment cannot be read.
- Every fifth reading of a command line or an environment fails, as in psutil 7.2.2 and 7.2.1 by
  turns.
- An open file has a path and a descriptor, and no mode.
"""

import errno
import os
import sys

_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_NOT_PART_OF_MACOS = ("python", "node", "tmux", "fish", "bwrap")
_FAILS_EVERY = 5


def _asked_by_clikae():
    """Whether the nearest caller that is clikae, psutil or a test is clikae."""
    frame = sys._getframe()
    while frame:
        module = frame.f_globals.get("__spec__")
        package = (
            module.name.partition(".")[0] if module and frame.f_globals is not globals() else None
        )
        if package in ("clikae", "psutil", "tests"):
            return package == "clikae"
        frame = frame.f_back
    return False


def _refuse_proc(path):
    if not isinstance(path, str | bytes | os.PathLike):
        return
    if os.fsdecode(path).split("/")[:2] == ["", "proc"] and _asked_by_clikae():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def hide_proc(replace=setattr):
    """`replace` sets an attribute.

    In pytest's own process it is monkeypatch's, so that this is undone.
    """
    import builtins
    import io

    def guarded(function):
        def call(*arguments, **options):
            _refuse_proc(arguments[0] if arguments else None)
            return function(*arguments, **options)

        return call

    for module in (builtins, io):
        replace(module, "open", guarded(module.open))
    for name in ("open", "stat", "lstat", "readlink", "listdir", "scandir"):
        original = getattr(os, name)
        stand_in = guarded(original)
        replace(os, name, stand_in)
        for able in (
            os.supports_dir_fd,
            os.supports_fd,
            os.supports_follow_symlinks,
        ):  # shutil looks there
            if original in able:
                able.add(stand_in)


def limit_psutil(psutil, replace=setattr):
    from collections import namedtuple
    from itertools import count

    platform = psutil._psplatform.Process
    real = {name: getattr(platform, name) for name in ("cmdline", "environ", "uids", "open_files")}
    readings = count(1)
    open_file = namedtuple("popenfile", "path fd")

    def fail_at_times(process):
        number = next(readings)
        if process.pid == 1 or number % (2 * _FAILS_EVERY) == _FAILS_EVERY:
            raise SystemError(
                "<built-in function proc_cmdline> returned a result with an exception set"
            )
        if number % _FAILS_EVERY == 0:
            raise OSError(0, "Undefined error: 0 (originated from sysctl(KERN_PROCARGS2))")

    def cmdline(process):
        fail_at_times(process)
        return real["cmdline"](process)

    def environ(process):
        fail_at_times(process)
        folder, name = os.path.split(process.exe())
        is_hidden = folder in _SYSTEM_FOLDERS and not name.startswith(_NOT_PART_OF_MACOS)
        return {} if is_hidden else real["environ"](process)

    def uids(process):
        found = real["uids"](process)
        return found._make([os.getuid() + 1] * 3) if process.pid == 1 else found

    def open_files(process):
        return [open_file(one.path, one.fd) for one in real["open_files"](process)]

    def for_clikae(function):
        def call(process):
            frame = sys._getframe(1)
            while frame.f_globals["__name__"].startswith("psutil"):
                frame = frame.f_back
            is_a_test = frame.f_globals["__name__"].startswith("tests.")
            return (real[function.__name__] if is_a_test else function)(process)

        return call

    for function in (cmdline, environ, uids, open_files):
        replace(platform, function.__name__, for_clikae(function))


def install(isolation):
    """For a spawned interpreter, which may never import psutil."""
    hide_proc()
    isolation.AFTER_IMPORT["psutil"] = limit_psutil
