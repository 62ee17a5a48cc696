"""Agents of the made-up engine, which are stopped when the test ends."""

import shutil

import pytest


class LiteAgents:
    def __init__(self, lite):
        self._lite = lite

    def start(self, name, *flags, tank="a", **options):
        return self._lite("agent", "start", "lite", tank, "--name", name, *flags, **options)

    def status(self, name):
        rows = self._lite("agent", "ps", "--json").json
        return next(row for row in rows if row["name"] == name)


@pytest.fixture
def agents(lite):
    """Makes the tanks lite/a and lite/b."""
    if not shutil.which("tmux"):
        pytest.skip("an agent runs in tmux")
    lite.tank("a")
    lite.tank("b")
    yield LiteAgents(lite)
    for row in lite("agent", "ps", "--json").json:
        lite("agent", "stop", row["name"])
