"""A paused experiment goes on only from the steps that it began with."""

import pytest

from tests.harness import Transcript, write
from tests.rig.records import AgyConversation, GrokSession, Rollout


def run(clikae, session, repeats, *flags, at=3):
    plan = (
        f'session = "{session.id}"\nat = {at}\ncheck = "true"\nrepeats = {repeats}\ntanks = '
        '["claude/a"]\n'
    )
    return clikae(
        "experiment",
        write(clikae.root / "plan.toml", plan + '[[arm]]\nname = "one"'),
        "-y",
        *flags,
        check=False,
    )


def runs(clikae):
    return len((clikae.tank("claude/a") / "runs").read_text().splitlines())


def pause_as_0_30_did(clikae, session, at=3):
    """That version kept the trials, and no record of the steps."""
    assert run(clikae, session, 1, at=at).code == 0
    for path in clikae.store.glob("lab/experiments/*/steps.json"):
        path.unlink()


def test_it_refuses_once_a_rewind_has_changed_its_step(clikae, source):
    session = clikae.session(clikae.tank("claude/a"), "First.", "One.")
    fork = session.leaf
    assert run(clikae, session.turn("Second."), 1).code == 0
    assert run(clikae, session.turn("Later work does not matter."), 2).code == 0
    session.leaf = fork
    session.turn("Another second.")
    run(clikae, session, 3).refuses("Step 3", "has changed", "--fresh")
    assert run(clikae, session, 2).code == 0
    assert runs(clikae) == 2
    assert run(clikae, session, 1, "--fresh").code == 0
    assert run(clikae, session, 2).code == 0
    assert runs(clikae) == 4


def begin(clikae, engine):
    if engine == "claude":
        return Transcript(clikae.tank("claude/a"), clikae.project)
    if engine == "agy":
        tank = clikae.tank("antigravity/a")
        session = AgyConversation(tank)
        write(
            tank / "antigravity-cli/cache/last_conversations.json",
            {str(clikae.project): session.id},
        )
        return session
    return {"codex": Rollout, "grok": GrokSession}[engine](
        getattr(clikae, engine)("a"), clikae.project
    )


@pytest.mark.parametrize("engine", ["claude", "codex", "grok", "agy"])
def test_one_from_0_30_goes_on_if_that_version_read_its_steps_rightly(clikae, source, engine):
    session = begin(clikae, engine).prompt("First.").reply("One.").prompt("Second.").reply("Two.")
    pause_as_0_30_did(
        clikae, session.prompt("<agent-message>After the step.</agent-message>").reply("Three.")
    )
    assert run(clikae, session, 2).code == 0
    assert runs(clikae) == 2


@pytest.mark.parametrize(
    ("engine", "misread"),
    [
        (
            "claude",
            lambda one: one.prompt(
                "<command-name>/goal</command-name><command-args>Fly.</command-args>"
            ),
        ),
        ("claude", lambda one: one.prompt("<teammate-message>Fly.</teammate-message>")),
        (
            "codex",
            lambda one: one.prompt(
                "# Context from my IDE setup:\n\n## My request for Codex:\nFly."
            ),
        ),
        (
            "codex",
            lambda one: one.prompt("Fly.").reply(
                "Yes.<oai-mem-citation>a</oai-mem-citation>", shown="Yes."
            ),
        ),
        ("grok", lambda one: one.prompt("<ide_selection>a</ide_selection>Fly.")),
        (
            "agy",
            lambda one: one.prompt("Fly.").add(
                "SYSTEM", "CHECKPOINT", content="{{ CHECKPOINT 0 }}"
            ),
        ),
    ],
)
def test_one_from_0_30_refuses_if_that_version_misread_them(clikae, source, engine, misread):
    session = misread(begin(clikae, engine)).reply("One.").prompt("Second.").reply("Two.")
    pause_as_0_30_did(clikae, session)
    run(clikae, session, 2).refuses("older clikae", "step 3", "has changed", "--fresh")
    assert runs(clikae) == 1


def test_an_unreadable_ledger_is_not_taken_for_no_trials(clikae, source):
    run(clikae, source, 1)
    next(clikae.store.glob("lab/experiments/*/trials.jsonl")).chmod(0)
    clikae.spawn_unprivileged(
        "experiment", clikae.root / "plan.toml", "--dry-run", check=False
    ).refuses("trials.jsonl")
