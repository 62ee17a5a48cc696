"""The user's other machines: throwaway homes that are reached through a real sshd."""

import json
import os
from contextlib import chdir

import pytest

from tests.harness import Harness, write
from tests.rig.sshd import Sshd


class Machine(Harness):
    """Another home. Its commands run in a process of their own."""

    def __call__(self, *argv, check=True):
        with chdir(self.project):
            return self.spawn(*argv, check=check, HOME=str(self.home))


class Machines:
    def __init__(self, harness):
        self._harness = harness
        self.sshd = Sshd(harness.root / "ssh", harness.bin)
        self._names = []

    def add(self, name, *, home=None, is_listed=True, **options):
        """Call it once the environment is as the machine should have it."""
        machine = Machine(self._harness.root / name, None)
        environment = os.environ | {"HOME": str(home or machine.home)}
        self.sshd.add_host(name, environment, **options)
        if is_listed:
            self._names.append(name)
            self.write_settings()
        return machine

    def write_settings(self, more=""):
        settings = f"[remote]\nhosts = {json.dumps(self._names)}\n{more}\n"
        write(self._harness.store / "config.toml", settings)


@pytest.fixture
def machines(clikae):
    others = Machines(clikae)
    yield others
    others.sshd.close()
