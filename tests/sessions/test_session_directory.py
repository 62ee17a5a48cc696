"""A session's directory is its latest one."""

import json
from pathlib import Path

import pytest

from tests.rig.records import Rollout, imported, row_of


@pytest.fixture(params=["claude", "codex"])
def moved(clikae, request):
    other = clikae.home / "other"
    other.mkdir()
    if request.param == "claude":
        session = clikae.session(clikae.claude("a"))
        clikae("sessions")
        session.note("relocated", relocatedCwd=str(other))
        session.cwd = str(other / "where-the-shell-went")
    else:
        session = Rollout(clikae.codex("a"), clikae.project).add(
            "turn_context", cwd=str(clikae.project)
        )
        session.prompt("One").reply("Two")
        clikae("sessions")
        session.add("turn_context", cwd=str(other))
    return session.prompt("Three").reply("Four").id, str(other)


def test_resume_an_import_and_a_branch_are_in_the_latest_directory(clikae, moved):
    session, other = moved
    clikae.stand_in("claude", "codex")
    assert json.loads(clikae.spawn("resume", session).out.splitlines()[-1])["cwd"] == other
    for made in (
        imported(clikae, session, "grok"),
        clikae("branch", session, "--at", 2, "--json").json["id"],
    ):
        assert row_of(clikae, made)["cwd"] == other


@pytest.mark.parametrize(("on_a_mac", "ending"), [(True, "-caf-"), (False, "-cafe-")])
def test_claudes_folder_for_a_decomposed_name_is_composed_only_on_a_mac(
    clikae, request, on_a_mac, ending
):
    folder = clikae.home / "cafe\u0301"
    folder.mkdir()
    session = Rollout(clikae.codex("a"), folder).prompt("One").reply("Two")
    if on_a_mac:
        request.getfixturevalue("mac")
    assert Path(
        row_of(clikae, imported(clikae, session.id, "claude"))["path"]
    ).parent.name.endswith(ending)
