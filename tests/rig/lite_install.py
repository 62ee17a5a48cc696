"""The `lite` fixture: a copy of clikae that has the made-up engine in `tests/rig/lite`."""

import json
import shutil
import sys
import uuid
from pathlib import Path

import pytest

import clikae as package
from tests.rig.lite import database

# With no terminal it says how it was started. In tmux it waits, as an interface would.
PROGRAM = f"""#!{sys.executable} -IS
import json, os, sys, time
print(json.dumps({{"argv": sys.argv[1:], "home": os.environ["LITE_HOME"]}}))
time.sleep(600 if os.isatty(0) else 0)
"""


@pytest.fixture(scope="session")
def clikae_with_lite(tmp_path_factory):
    """The folder that has the copy. It differs from clikae by one package and one row."""
    folder = tmp_path_factory.mktemp("with-lite")
    adapters = shutil.copytree(Path(package.__file__).parent, folder / "clikae") / "adapters"
    shutil.copytree(Path(__file__).with_name("lite"), adapters / "lite")
    registry = adapters / "registry.py"
    row = "from clikae.adapters import lite\n_AI_ENGINES = (lite.ENGINE, "
    assert registry.read_text().count("_AI_ENGINES = (") == 1
    registry.write_text(registry.read_text().replace("_AI_ENGINES = (", row))
    return folder


class LiteHome:
    """Runs that copy, and reads and writes lite's tanks."""

    def __init__(self, harness):
        self._harness = harness

    def __call__(self, *argv, **options):
        return self._harness.spawn(*argv, **options)

    def tank(self, name):
        return self._harness.tank(f"lite/{name}")

    def session(self, name, prompt="Remember the word walnut.", reply="Done."):
        """Record a turn, and return the session's id and its location."""
        session_id = str(uuid.uuid4())
        location = database.location_of(self.tank(name), session_id)
        database.append(location, "prompt", prompt, cwd=str(self._harness.project))
        database.append(location, "reply", reply)
        return session_id, location

    def records(self, name):
        """The kind and text of each record in a tank."""
        found = [ref.location for ref in database.sessions_in(self.tank(name))]
        records = [json.loads(body) for location in found for body in database.bodies(location)]
        return [(record["kind"], record["text"]) for record in records]


@pytest.fixture
def lite(clikae, clikae_with_lite, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(clikae_with_lite))
    clikae.stand_in("lite", script=PROGRAM)
    return LiteHome(clikae)
