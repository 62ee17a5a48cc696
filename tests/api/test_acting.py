"""The Python functions that change things. Each returns what its command prints with --json."""

import json
import pickle
from typing import get_type_hints

import pytest

import clikae as api
from tests.harness import write
from tests.jobs.test_burn_and_conduct import CLAUDE


def has_just_the_keys_of(result, function):
    return set(result) == set(get_type_hints(function)["return"].__annotations__)


def code_of(function, *args, **options):
    with pytest.raises(api.ClikaeError) as caught:
        function(*args, **options)
    return caught.value.code


@pytest.fixture
def session(clikae):
    clikae.claude("b")
    return clikae.session(clikae.claude("a"))


def test_pick_tank_passes_over_the_dry_and_the_solo(clikae, session):
    clikae.claude("c")
    clikae.codex("x")
    assert api.pick_tank() == "claude/a"
    assert api.pick_tank("codex") == "codex/x"
    session.limit()
    clikae("solo", "claude", "b")
    assert api.pick_tank("claude") == "claude/c"
    clikae("solo", "claude", "c")
    assert code_of(api.pick_tank, "claude") == "no_fuel"
    assert code_of(api.pick_tank, "grok") == "no_tank_to_pick"
    assert code_of(api.pick_tank, "gh") == "not_an_ai_engine"


def test_pick_tank_keeps_to_the_binding_of_its_cwd_over_a_pin(clikae, session, monkeypatch):
    client = clikae.home / "client"
    (client / "src").mkdir(parents=True)
    clikae.claude("c")
    clikae("solo", "claude", "c")
    clikae("bind", "claude", "c", client)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(clikae.tank("claude/b")))
    assert api.pick_tank() == "claude/b"
    assert api.pick_tank(cwd=client / "src") == "claude/c"
    assert code_of(api.pick_tank, "codex", cwd=client) == "no_bound_tank"


@pytest.mark.parametrize(
    ("to", "set_up", "needs"),
    [
        ("claude/b", None, ["terms"]),
        ("codex/x", None, ["other_vendor", "terms"]),
        ("claude/b", "solo claude a", ["leave_boundary", "terms"]),
        ("claude/b", "bind claude a", ["leave_boundary", "terms"]),
    ],
)
def test_a_carry_names_each_consent_that_it_lacks_and_changes_nothing(
    clikae, session, to, set_up, needs
):
    clikae.codex("x")
    if set_up:
        clikae(*set_up.split())
    for missing in needs:
        with pytest.raises(api.ClikaeError, match=f'allow=\\["{missing}"\\]') as caught:
            api.carry(session.id, to, allow=set(needs) - {missing})
        assert caught.value.code == "consent_needed"
        assert not (clikae.store / "history").exists()
    assert api.carry(session.id, to, allow=needs)["to"] == to


def test_no_consent_opens_a_solo_tank_and_an_unknown_one_is_refused(clikae, session):
    clikae("solo", "claude", "b")
    assert code_of(api.carry, session.id, "b", allow=["terms", "leave_boundary"]) == "solo_target"
    assert code_of(api.carry, session.id, "b", allow=["everything"]) == "unknown_consent"


def test_a_carry_goes_to_the_reserve_and_starts_nothing(clikae, session):
    result = api.carry(session.id, allow="terms")
    assert has_just_the_keys_of(result, api.carry)
    again = clikae("to", "b", "--session", f"{session.id}@a", "--no-launch", "--json").json
    assert result == again | {"brief_tokens": pytest.approx(again["brief_tokens"], abs=2)}
    clikae.codex("x")
    assert (
        api.carry(session.id, "codex/x", full=True, allow=["other_vendor"])["mechanism"] == "import"
    )


def test_tanks_are_made_renamed_and_removed(clikae):
    made = api.make_tank("claude", "a")
    assert has_just_the_keys_of(made, api.make_tank)
    renamed = api.rename_tank("claude/a", "z")
    assert [row["path"] for row in api.list_tanks()] == [renamed["path"]]
    removed = api.remove_tank("z")
    assert api.list_tanks() == []

    assert clikae("init", "claude", "a", "--json").json == made
    assert clikae("rename", "claude", "a", "z", "-f", "--json").json == renamed
    assert clikae("remove", "claude", "z", "-f", "--json").json == removed
    assert code_of(api.remove_tank, "claude/z") == "unknown_tank"


def test_the_first_agy_tank_needs_consent_to_take_over_its_home(clikae):
    write(clikae.home / ".gemini/GEMINI.md", "mine")
    assert code_of(api.make_tank, "agy", "b") == "consent_needed"
    assert not (clikae.home / ".gemini").is_symlink()
    api.make_tank("agy", "b", allow=["takeover"])
    assert (clikae.home / ".gemini").is_symlink()


def test_an_error_of_the_system_is_a_clikae_error(clikae):
    write(clikae.store / "state", "a file where a folder belongs")
    assert code_of(api.make_tank, "claude", "a") in ("file_error", "unreadable")


def test_a_burn_runs_in_its_cwd_and_moves_only_with_consent(clikae, session):
    clikae.stand_in("claude", script=CLAUDE)
    elsewhere = clikae.home / "elsewhere"
    elsewhere.mkdir()
    result = api.burn("save()", tank="claude/a", artifact="out", cwd=elsewhere)
    assert has_just_the_keys_of(result, api.burn)
    assert result["ok"]
    assert (elsewhere / "out").read_text() == "a"
    assert api.burn("say('no')", tank="a", artifact="out")["code"] == "no_artifact"

    prompt = "dry() if tank.name == 'a' else save()"
    assert code_of(api.burn, prompt, tank="a", artifact="out") == "consent_needed"
    assert api.burn(prompt, tank="a", artifact="out", allow=["terms"])["tank"] == "b"


def test_conduct_collects_the_answers(clikae, session):
    clikae.stand_in("claude", script=CLAUDE)
    result = api.conduct("say(tank.name)", tanks=["claude/a", "claude/b"], out_dir="answers")
    assert has_just_the_keys_of(result, api.conduct)
    assert result["captured"] == 2
    assert (clikae.project / "answers/claude-b.txt").read_text() == "b\n"


def test_a_branch_is_patched_compared_and_exported(clikae, session):
    assert code_of(api.branch, session.id, 2, tank="b") == "consent_needed"
    made = api.branch(session.id, 2, replies={2: "Write to me@example.org"})
    assert has_just_the_keys_of(made, api.branch)

    compared = api.diff(session.id, made["id"])
    assert compared == clikae("diff", session.id, made["id"], "--json").json
    assert has_just_the_keys_of(compared, api.diff)
    assert compared["first_divergence"] == 2

    exported = api.export(made["id"])
    assert exported == clikae("export", made["id"], "--json").json
    assert has_just_the_keys_of(exported, api.export)
    with pytest.warns(RuntimeWarning, match="Redaction cannot find everything"):
        redacted = api.export(made["id"], redact="mask", file="out.html")
    assert "me@example.org" not in json.dumps(redacted)
    assert (clikae.project / "out.html").read_text().startswith("<!doctype html>")


def test_a_job_does_not_start_outside_its_directorys_binding_without_consent(clikae, session):
    clikae.stand_in("claude", script=CLAUDE)
    clikae("bind", "claude", "a")
    assert code_of(api.burn, "save()", tank="b", artifact="out") == "consent_needed"
    assert code_of(api.conduct, "say('hi')", tanks=["a", "b"]) == "consent_needed"
    assert api.burn("save()", tank="b", artifact="out", allow=["leave_boundary"])["ok"]
    assert (
        clikae("conduct", "--leg", "claude/b", "--prompt", "say('hi')", "--json").json["captured"]
        == 1
    )


def test_an_error_keeps_its_code_on_the_way_from_a_worker_process():
    with pytest.raises(api.ClikaeError) as caught:
        api.pick_tank(cwd="no/such/place")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.code == "not_a_directory"
    assert str(copy) == str(caught.value)
