"""Two tanks of a real engine, with one folder of sessions linked into both."""

import pytest

from clikae.relay.brief_facts import GO_ON
from tests.agents.test_real_agents import start  # noqa: F401
from tests.harness import snapshot
from tests.rig.terminal import eventually

FOLDERS = {"claude": "projects", "codex": "sessions"}


def link(tanks, *folders):
    for folder in folders:
        (tanks[0] / folder).mkdir(exist_ok=True)
        (tanks[1] / folder).symlink_to(tanks[0] / folder)


def linked(clikae, real, engine):
    """The claude tanks are two seats of one organisation, which its records do not tell apart by
    that.
    """
    tanks = [
        clikae.claude(n, organisation="team") if engine == "claude" else real.tank(engine, n)
        for n in "ab"
    ]
    link(tanks, FOLDERS[engine])
    return tanks


def resume(clikae, engine, name):
    session = clikae("sessions", "--json").json[0]["id"]
    words = (
        ["exec", "--skip-git-repo-check", "resume", session]
        if engine == "codex"
        else ["--resume", session, "-p"]
    )
    return clikae.spawn(engine, name, "--", *words, "Go on", check=False)


@pytest.mark.parametrize("engine", FOLDERS)
def test_each_turn_is_credited_to_the_account_that_ran_it(clikae, real, engine):
    def states():
        return list(clikae.states().values())

    linked(clikae, real, engine)
    real.ask(engine, "a", "Hello")
    assert states() == ["ready", "unknown"]
    real.run_dry(engine, "a")
    resume(clikae, engine, "a")
    assert states() == ["dry", "unknown"]
    assert resume(clikae, engine, "b").code == 0
    assert states() == ["dry", "ready"]
    real.ask(engine, "b", "Another session")
    assert states() == ["dry", "ready"]


@pytest.mark.parametrize("engine", FOLDERS)
@pytest.mark.parametrize(("dry", "other"), ["ab", "ba"])
def test_bare_to_goes_on_with_the_other_tank(clikae, real, engine, dry, other):
    tanks = linked(clikae, real, engine)
    real.ask(engine, other, "Hello")
    real.run_dry(engine, dry)
    resume(clikae, engine, dry)
    before = snapshot(tanks[0] / FOLDERS[engine])
    assert clikae.spawn("to", "--no-launch", "--json").json["to"] == f"{engine}/{other}"
    assert snapshot(tanks[0] / FOLDERS[engine]) == before
    assert clikae.states() == {f"{engine}/{dry}": "dry", f"{engine}/{other}": "ready"}


def test_the_supervisor_hops_even_when_the_record_names_no_tank(clikae, real, terminal):
    link(linked(clikae, real, "codex"), "skills")
    real.ask("codex", "b", "Remember the walnut")
    real.run_dry("codex", "a")
    clikae("auto", "safe")
    shell = terminal()
    shell.run(
        f"clikae codex a -- resume {clikae('sessions', '--json').json[0]['id']} 'Now the almond'"
    )
    eventually(lambda: real.received("codex", "b", "walnut", "almond", GO_ON), lambda: shell.screen)
    assert clikae.states()["codex/a"] == "dry"


def test_an_agent_hops_even_when_the_record_names_no_tank(clikae, real, start):  # noqa: F811
    link(linked(clikae, real, "codex"), "skills")
    clikae("auto", "safe")
    agent = start("codex")
    agent.ask("Remember the walnut")
    real.run_dry("codex", "a")
    assert agent.ask("Now the almond").outcome == "completed"
    assert agent.status()["tank"] == "b"
    assert clikae.states()["codex/a"] == "dry"


def test_groks_linked_log_makes_neither_tank_dry_but_for_what_a_burn_saw(clikae, real):
    link([real.tank("grok", name) for name in "ab"], "logs")
    real.run_dry("grok", "a")
    real.ask("grok", "a", "Hello")
    assert clikae.states() == {"grok/a": "unknown", "grok/b": "unknown"}
    clikae.spawn("burn", "grok", "a", "--artifact", "out", "--prompt", "Hello", check=False)
    assert clikae.states() == {"grok/a": "dry", "grok/b": "unknown"}
