"""Reading a file of made-up results for a replay's commands."""

from __future__ import annotations

from pathlib import Path

from clikae.lab.recording import Fixture
from clikae.system.toml_form import load
from clikae.text.errors import CodedError
from clikae.text.message import Message


def read_fixtures(path: Path) -> list[Fixture]:
    fixtures = []
    for form in load(path, ["call"]).tables("call", ["command", "glob", "output", "exit_code"]):
        command = form.word("command")
        glob = form.word("glob")
        if command and glob:
            raise form.mistake(Message("command_and_glob"))
        wanted = form.needs("command or glob", command or glob)
        code = form.number("exit_code", 0, 255) or 0
        fixtures.append(Fixture(wanted, form.get("output", str) or "", code, bool(glob)))
    if not fixtures:
        raise CodedError("fixture_has_no_calls", path=path)
    return fixtures
