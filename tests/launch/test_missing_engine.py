"""With the engine not installed, nothing is copied or announced first."""

import pytest

from tests.copies import ENGINES, ID, Recorded
from tests.harness import snapshot


@pytest.mark.parametrize("engine", ENGINES)
def test_the_only_line_says_that_the_engine_is_missing(clikae, engine):
    Recorded(clikae, engine).turn("a", "walnut")
    (clikae.bin / engine).unlink()
    before = snapshot(clikae.store)
    for command in (
        ["resume", ID],
        ["to", engine, "b"],
        ["relay", engine, "a", "b"],
        ["handoff", engine, "--to", f"{engine}/b"],
    ):
        done = clikae(*command, check=False)
        assert done == (127, "", f"[ FAIL ] {engine} is not on PATH. Install it, then try again.\n")
    assert snapshot(clikae.store) == before


def test_resume_announces_nothing_if_tmux_cannot_apply(clikae):
    Recorded(clikae, "claude").turn("a", "walnut")
    clikae("resume", ID, "--tmux", check=False).refuses("needs a terminal")
