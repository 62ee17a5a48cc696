"""`agent start --trust`."""

import subprocess

import pytest

import clikae as api
from tests.agents.test_real_agents import ENGINES, start  # noqa: F401
from tests.harness import snapshot, write
from tests.rig.terminal import eventually


def new_repository(clikae):
    """A folder that each engine asks about."""
    folder = clikae.home / "new"
    write(folder / "AGENTS.md", "Be brief.")
    write(folder / "inner/AGENTS.md", "Be kind.")
    for words in ("init", "add .", "-c user.name=a -c user.email=a@b commit -m a"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("place", ["top", "subfolder", "worktree"])
@pytest.mark.parametrize("engine", ENGINES)
def test_the_engine_does_not_ask_about_a_folder_that_the_user_vouches_for(
    clikae,
    real,
    start,  # noqa: F811
    engine,
    place,
):
    top = new_repository(clikae)
    subprocess.run(["git", "worktree", "add", "-q", "../linked"], cwd=top, check=True)
    folder = {"top": top, "subfolder": top / "inner", "worktree": clikae.home / "linked"}[place]
    agent = start(engine, cwd=folder, trust=True)
    assert agent.ask("hello", timeout=30).outcome == "completed"
    eventually(lambda: "hello" in agent.peek(), agent.peek)  # and not a dialog


@pytest.mark.parametrize("inside", ["CODEX_THREAD_ID", "CLIKAE_AGENT_RUN"])
def test_a_model_cannot_vouch_for_a_folder(clikae, inside):
    tank = clikae.claude("a")
    clikae.stand_in("claude")
    before = snapshot(tank)
    refused = clikae.spawn("agent", "start", "claude", "--trust", check=False, **{inside: "x"})
    refused.refuses("--trust", "your own yes")
    assert snapshot(tank) == before


def test_the_whole_home_is_never_trusted(clikae):
    clikae.claude("a")
    with pytest.raises(api.ClikaeError, match="rest of your home"):
        api.Agent.start("claude", "a", cwd=clikae.home, trust=True)


def test_a_file_that_cannot_be_parsed_is_left_alone(clikae):
    torn = write(clikae.grok("a") / "trusted_folders.toml", "[folders")
    clikae.stand_in("grok")
    clikae("agent", "start", "grok", "a", "--trust", check=False).refuses("trusted_folders.toml")
    assert torn.read_text() == "[folders"
