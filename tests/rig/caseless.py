"""Makes the disk ignore letter case for this process, as a Mac's does by default.

Each call that takes a path is given the spelling that is on the disk. A new name keeps the case
that it was given.
"""

import builtins
import io
import os

_ONE_PATH = "access chmod listdir lstat mkdir open readlink rmdir scandir stat unlink utime".split()
_listdir = os.listdir
_access = os.access


def on_disk(path):
    if not isinstance(path, str | os.PathLike) or not os.path.isabs(path):
        return path
    found = "/"
    for name in os.fspath(path).split("/"):
        if not _access(os.path.join(found, name), os.F_OK, follow_symlinks=False):
            try:
                name = next(
                    (other for other in _listdir(found) if other.lower() == name.lower()), name
                )
            except OSError:
                return path
        found = os.path.join(found, name)
    return found


def ignore_case(monkeypatch):
    def with_one_path(call):
        return lambda path=".", *rest, **options: call(on_disk(path), *rest, **options)

    def with_two_paths(call):
        return lambda source, destination, **options: call(
            on_disk(source), on_disk(destination), **options
        )

    for module, name in [(builtins, "open"), (io, "open"), *((os, name) for name in _ONE_PATH)]:
        monkeypatch.setattr(module, name, with_one_path(getattr(module, name)))
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, with_two_paths(getattr(os, name)))
    symlink = os.symlink
    monkeypatch.setattr(
        os, "symlink", lambda target, link, *rest: symlink(target, on_disk(link), *rest)
    )
