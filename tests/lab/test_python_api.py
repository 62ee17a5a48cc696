"""Replays and experiments from Python."""

import pytest

import clikae as api
from tests.api.test_acting import has_just_the_keys_of
from tests.harness import write


def test_a_replay_returns_what_the_command_prints(clikae, source):
    result = api.replay(source.id, 3)
    printed = clikae("replay", source.id, "--at", 3, "--json").json
    assert has_just_the_keys_of(result, api.replay)
    assert result | {"id": None, "cwd": None} == printed | {"id": None, "cwd": None}


def test_a_recorded_replay_takes_no_flags_that_could_free_its_tools(source):
    with pytest.raises(api.ClikaeError) as caught:
        api.replay(source.id, 3, args=["--dangerously-skip-permissions"])
    assert caught.value.code == "args_with_recorded_tools"


def test_an_experiment_runs_unless_it_is_a_dry_run(clikae, source):
    plan = f'session = "{source.id}"\nat = 3\ncheck = "true"\nrepeats = 2\n[[arm]]\nname = "x"\n'
    write(clikae.project / "plan.toml", plan)
    assert api.experiment("plan.toml", dry_run=True)["runs"] == 0
    result = api.experiment("plan.toml", allow=["terms"])
    assert has_just_the_keys_of(result, api.experiment)
    assert result["arms"][0]["passed"] == 2
    assert result == clikae("experiment", "plan.toml", "--json").json
