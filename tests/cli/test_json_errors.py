"""With --json, a failure that has no result of its own prints the error object."""

import json

import pytest


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("show nothing", "unknown_session"),
        ("to claude nowhere", "no_session_here"),
        ("fuel --timeout 3", "timeout_without_refresh"),
        ("fuel --nonsense", "usage"),
        ("agent ask nobody hi", "unknown_agent"),
        ("init claude a", "tank_exists"),
        ("remove claude a", "not_confirmed"),
        ("nonsense", "unknown_word"),
    ],
)
def test_the_object_has_the_code_and_the_line_from_stderr(clikae, line, code):
    clikae.claude("a")
    result = clikae(*line.split(), "--json", check=False)
    assert result.code == 1
    message = result.err.removeprefix("[ FAIL ] ").rstrip()
    assert json.loads(result.out) == {"error": {"code": code, "message": message}}


def test_a_failure_with_a_result_of_its_own_prints_only_that(clikae):
    result = clikae("conduct", "--leg", "claude/none", "--prompt", "hi", "--json", check=False)
    assert result.code == 1
    assert json.loads(result.out)["captured"] == 0


@pytest.mark.parametrize("line", ["run claude none --json", "claude none -- --json"])
def test_the_engines_own_flag_does_not_count(clikae, line):
    assert clikae(*line.split(), check=False).out == ""
