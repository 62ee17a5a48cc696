import json
import sys
from pathlib import Path

import pytest

from tests.harness import write


def login(name):
    return json.dumps({"token": {"access_token": name}})


class Agy:
    """The stand-in, with the tanks `default` and `b`, each signed in to the account of its own
    name.
    """

    def __init__(self, harness):
        self.harness = harness
        self.link = harness.home / ".gemini"
        self.tanks = harness.store / "profiles/antigravity"
        script = (Path(__file__).parents[1] / "rig/agy.py").read_text()
        harness.stand_in("agy", script=f"#!{sys.executable} -IS\n{script}")
        write(self.link / "GEMINI.md", "mine")

    def set_up(self, sign_in):
        sign_in("default")
        assert self.harness("init", "agy", "b", "--yes").code == self.harness("agy", "b").code == 0
        assert self.who() is None
        sign_in("b")
        assert self.harness("agy", "default").code == 0
        return self

    def rules(self, **rules):
        write(self.harness.root / "agy.json", rules)

    @property
    def calls(self):
        return [
            json.loads(line) for line in (self.harness.root / "agy.calls").read_text().splitlines()
        ]

    @property
    def active(self):
        return self.link.readlink().name

    def who(self, *tank):
        self.harness.spawn("run", "agy", *tank or [self.active], check=False)
        return self.calls[-1]["account"]


def logins(keyring, *tanks):
    """The accounts in agy's item, and then in each tank's."""
    services = ["gemini", *(f"clikae-agy-{tank}" for tank in tanks)]
    return [
        [json.loads(item["secret"])["token"]["access_token"] for item in keyring.items(one)]
        for one in services
    ]


@pytest.fixture
def agy(clikae, keyring):
    attributes = {
        "label": "Password for 'antigravity' on 'gemini'",
        "service": "gemini",
        "username": "antigravity",
    }
    return Agy(clikae).set_up(lambda name: keyring.store(login(name), **attributes))


@pytest.fixture
def agy_on_a_server(clikae):
    token = clikae.home / ".gemini/antigravity-cli/antigravity-oauth-token"
    return Agy(clikae).set_up(lambda name: write(token, login(name)))
