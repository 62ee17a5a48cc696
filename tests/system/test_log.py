"""The log of decisions and swallowed errors."""

import subprocess
import sys

import platformdirs
import pytest

from clikae.system import log, log_file, platforms
from tests.harness import write


@pytest.mark.parametrize("variable", [None, "", "/somewhere/else"])
def test_it_is_where_platformdirs_says(monkeypatch, request, variable):
    if sys.platform == "darwin":
        request.getfixturevalue("mac")
    if variable is not None:
        monkeypatch.setenv("XDG_STATE_HOME", variable)
    assert platforms.state_folder() == platformdirs.user_state_path("clikae")


def test_doctor_says_where_it_is(clikae):
    (row,) = [row for row in clikae("doctor", "--json").json if row["check"] == "log"]
    assert row["subject"] == str(log.path())


def test_a_swallowed_error_is_recorded_without_its_text(clikae):
    with log.ignoring(ValueError):
        raise ValueError("sk-ant-secret")
    assert 'test_a_swallowed_error_is_recorded_without_its_text" error="ValueError"' in clikae.log
    assert "secret" not in clikae.log
    assert log.path().stat().st_mode & 0o777 == 0o600


def test_a_command_that_goes_on_from_a_broken_file_records_that(clikae):
    write(clikae.store / "config.toml", "token = sk-ant-secret")
    clikae.spawn("auto")
    assert 'error="unreadable"' in clikae.log
    assert "secret" not in clikae.log


def test_commands_that_meet_no_trouble_write_nothing(clikae):
    session = clikae.session(clikae.claude("a"))
    clikae.codex("x")
    clikae.grok("g")
    for line in (
        "fuel",
        "sessions",
        f"show {session.id}",
        "doctor",
        "init claude b",
        "to b --no-launch",
        "clean -d",
    ):
        clikae.spawn(*line.split())
    assert clikae.log == ""


def test_it_stays_within_its_size_with_several_writers():
    script = "from clikae.system import log\nfor n in range(700): log.info('x', filler='y' * 1500)"
    writers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    sizes = [path.stat().st_size for path in log.path().parent.iterdir()]
    assert len(sizes) == 2
    assert max(sizes) <= log_file.MAX_BYTES
