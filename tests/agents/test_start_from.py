"""`agent start --from`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import clikae as api
from tests.agents.test_real_agents import ENGINES, start  # noqa: F401


def start_from(lite, session, *words, **options):
    return lite("agent", "start", "--from", session, *words, **options)


def test_it_goes_on_in_the_sessions_directory_and_on_its_tank(clikae, lite, agents, monkeypatch):
    session, _ = lite.session("b")
    monkeypatch.chdir(clikae.home)
    row = start_from(lite, session[:8], "--json").json
    assert (row["name"], row["tank"], row["session"]) == ("lite-1", "b", session)
    assert row["cwd"] == str(clikae.project)


@pytest.mark.parametrize("words", [["b"], ["lite", "b"], ["lite/b"]])
def test_it_is_carried_to_the_named_tank(lite, agents, words):
    session, _ = lite.session("a")
    before = lite.records("a")
    assert "terms" in start_from(lite, f"{session}@a", *words, "--name", "one").err
    lite("agent", "ask", "one", "almond")
    prompts = [text for kind, text in lite.records("b") if kind == "prompt"]
    assert prompts == ["Remember the word walnut.", "almond"]
    assert lite.records("a") == before


def test_one_session_never_gets_two_agents(lite, agents):
    session, _ = lite.session("a")
    with ThreadPoolExecutor() as pool:
        starts = [
            pool.submit(start_from, lite, session, "--name", name, check=False)
            for name in ("one", "two")
        ]
    assert sorted(done.result().code for done in starts) == [0, 1]
    [row] = lite("agent", "ps", "--json").json
    lite("agent", "suspend", row["name"])
    start_from(lite, session, "b", check=False).refuses(f"belongs to the agent {row['name']}")
    assert lite.records("b") == []


def test_boundaries_hold_and_a_model_cannot_agree_to_leave_one(lite, agents):
    session, _ = lite.session("a")
    lite.tank("c")
    lite("solo", "lite", "b")
    start_from(lite, session, "b", check=False).refuses("solo")
    lite("solo", "lite", "a")
    start_from(lite, session, "c", check=False, CODEX_THREAD_ID="x").refuses("your own yes")
    assert lite.records("b") == lite.records("c") == []


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ([], "no engine to start"),
        (["claude", "--full"], "only to --from"),
        (["--from", "x", "--resume", "x"], "each name a session"),
        (["--from", "abcdef"], "abcdef"),
    ],
)
def test_what_cannot_apply_is_refused(clikae, words, why):
    clikae("agent", "start", *words, check=False).refuses(why)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_real_session_goes_on_on_another_tank_once_it_is_closed(clikae, real, start, engine):  # noqa: F811
    real.tank(engine, "b")
    first = start(engine)
    session = first.ask("walnut", timeout=30).session
    clikae("agent", "start", "b", "--from", session, check=False).refuses("already open")
    first.stop()
    second = api.Agent.start(tank="b", from_session=session, allow=["terms"])
    assert second.ask("almond", timeout=30).session == session
    assert real.received(engine, "b", "walnut", "almond")


@pytest.mark.parametrize(
    ("source", "target", "full"),
    [("claude", "codex", False), ("codex", "grok", False), ("grok", "claude", True)],
)
def test_a_real_session_goes_on_on_another_engine(real, start, source, target, full):  # noqa: F811
    real.tank(target, "b")
    first = start(source)
    session = first.ask("walnut", timeout=30).session
    first.stop()
    with pytest.raises(api.ClikaeError, match="other_vendor"):
        api.Agent.start(target, from_session=session, allow=["terms"])
    allow = ["terms", "other_vendor"]
    second = api.Agent.start(target, from_session=session, full=full, allow=allow)
    assert second.ask("almond", timeout=30).outcome == "completed"
    assert real.received(target, "b", "walnut", "almond")
