import io
import json

import pytest


@pytest.fixture
def tap(clikae, monkeypatch):
    """Call the attached status line as claude would."""

    def call(payload, tank="claude/a"):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        return clikae("statusline", "--tap", tank)

    return call
