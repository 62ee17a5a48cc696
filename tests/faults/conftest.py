import os
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.conftest import LONG
from tests.faults import full_home


@pytest.fixture
def home(clikae):
    full_home.move_in(clikae)
    return Scene(clikae)


@pytest.fixture
def some(request):
    """A few cases, the same every time. For `scripts/test --long`, all of them, or else `many`."""

    def choose(cases, few, many=None):
        cases = list(cases)
        return random.Random(request.node.name).sample(
            cases, min(len(cases), (many or len(cases)) if LONG else few)
        )

    return choose


@pytest.fixture
def tally(record_property):
    """Adds to a count that is printed at the end."""
    return lambda what, number=1: record_property(f"tally {what}", number)


@pytest.fixture
def other_disk(clikae):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        assert os.stat(folder).st_dev != clikae.home.stat().st_dev
        yield Path(folder)


@pytest.fixture
def small_disk(clikae):
    """The home is a file system of its own. Returns a function that changes its mount options."""

    def mount(*words):
        return subprocess.run(["mount", *words, clikae.home], capture_output=True, text=True)

    if (
        not os.path.exists(clikae.bin / "mount")
        or mount("-t", "tmpfs", "-o", "size=64m", "none").returncode
    ):
        pytest.skip("mounting a file system needs the namespaces of tests/rig/sealed")
    clikae.project.mkdir()
    os.chdir(clikae.project)
    yield lambda options: mount("-o", f"remount,{options}").check_returncode()
    subprocess.run(["umount", "--lazy", clikae.home], check=True)


class Scene:
    """Folders as they were at one moment, to go back to."""

    def __init__(self, clikae, *others):
        self._clikae = clikae
        self._saved = {
            folder: Path(tempfile.mkdtemp(dir=clikae.root)) for folder in (clikae.home, *others)
        }
        for folder, saved in self._saved.items():
            shutil.copytree(folder, saved, symlinks=True, dirs_exist_ok=True)

    def restore(self):
        for folder, saved in self._saved.items():
            subprocess.run(["find", folder, "-mindepth", "1", "-delete"], check=True, cwd="/")
            subprocess.run(["cp", "-a", f"{saved}/.", folder], check=True, cwd="/")
        os.chdir(self._clikae.project)

    def files(self):
        """Each file's bytes and mode, and each link's target.

        What can be rebuilt, or holds nothing, is left out. So is the usage history, which any
        command that lists sessions adds to.
        """
        found = {}
        for top in self._saved:
            for folder, folders, names in os.walk(top):
                for path in (os.path.join(folder, name) for name in (*folders, *names)):
                    if os.path.islink(path):
                        found[path] = os.readlink(path)
                    elif os.path.isfile(path):
                        found[path] = os.stat(path).st_mode, Path(path).read_bytes()
                    elif re.search(r"/profiles/[^/]+/[^/]+$", path):
                        found[path] = "a tank"
        unstamped = {
            re.sub(r"(?<=\.bak)\.[\d.-]+|(?<=/Trash/files/b) 1", "", path): facts
            for path, facts in sorted(found.items())
        }
        return {
            path: facts
            for path, facts in unstamped.items()
            if not re.search(r"/\.cache/|/\.local/state\b|lock$|/Trash/info/|/usage/history", path)
        }


def differences(one, other):
    return {
        name: (one.get(name), other.get(name))
        for name in one.keys() | other.keys()
        if one.get(name) != other.get(name)
    }
