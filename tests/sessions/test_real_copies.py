"""Copies of one session, and tanks that share a folder of sessions, on the real engines."""

import pytest

from tests.copies import listed, offered, prompts, share_sessions_folder

ENGINES = ("claude", "codex", "grok")


def resume(clikae, real, engine, reference, prompt):
    done = clikae.spawn("resume", reference, "--", *real.headless(engine, prompt), check=False)
    assert "Resuming" in done.err, done.err
    return done


@pytest.mark.parametrize("engine", ENGINES)
def test_copies_that_diverge_are_told_apart_and_each_goes_on(clikae, real, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    real.ask(engine, "a", "Remember the walnut")
    session = clikae("to", "b", "--no-launch", "--json").json["session"]
    assert offered(clikae) == [("b", "redundant", True)]
    resume(clikae, real, engine, session, "And the pecan")
    assert [(row["tank"], row["diverged"]) for row in listed(clikae)] == [("b", [])]

    resume(clikae, real, engine, f"{session}@a", "And the almond")
    assert [row["ref"] for row in listed(clikae)] == [f"{session}@a", f"{session}@b"]
    resume(clikae, real, engine, listed(clikae, "pecan")[0]["ref"], "And the cashew")
    assert real.received(engine, "b", "walnut", "pecan", "cashew")
    assert not real.received(engine, "b", "almond")


@pytest.mark.parametrize("owner", ["a", "b"])
@pytest.mark.parametrize("engine", ENGINES)
def test_with_one_linked_folder_a_bare_to_goes_on_with_the_other_tank(clikae, real, engine, owner):
    folder = "projects" if engine == "claude" else "sessions"
    tanks = {name: real.tank(engine, name) / folder for name in "ab"}
    share_sessions_folder(tanks.pop(owner), *tanks.values())
    real.ask(engine, "a", "Remember the walnut")
    (session,) = (row["id"] for row in listed(clikae))
    real.run_dry(engine, "a")
    resume(clikae, real, engine, session, "And the pecan")

    done = clikae.spawn("to", "--", *real.headless(engine, "And the almond"))
    assert done.code == 0, done.err
    assert f"{engine}/a → {engine}/b" in done.err, done.err
    assert real.received(engine, "b", "walnut", "almond")
    assert [row["tank"] for row in listed(clikae)] == ["b"]
    assert prompts(clikae, session)[-1] == "And the almond"
    assert offered(clikae) == []
    assert clikae.states()[f"{engine}/b"] != "dry"
