"""A part of a session's files that cannot be read is named, and hides nothing else."""

import json

import pytest

from tests.harness import write
from tests.rig.records import AgyConversation, GrokSession, Rollout


@pytest.mark.parametrize("engine", ["codex", "grok", "agy"])
def test_one_unreadable_folder_hides_no_other_session(clikae, engine):
    if engine == "codex":
        sessions = [Rollout(clikae.codex("a"), "/x") for _ in range(6)]
        root = clikae.tank("codex/a") / "sessions"
    elif engine == "grok":
        sessions = [GrokSession(clikae.grok("a"), "/x") for _ in range(6)]
        root = clikae.tank("grok/a") / "sessions"
    else:
        sessions = [AgyConversation(clikae.tank("antigravity/a")) for _ in range(6)]
        root = clikae.tank("antigravity/a") / "antigravity-cli/brain"
    for session in sessions:
        session.prompt("Go").reply("Done")
    for name in ("0-locked", "locked", "z-locked"):
        (root / name).mkdir(mode=0)
    done = clikae.spawn_unprivileged("sessions", "--all", "--json")
    assert {row["id"] for row in json.loads(done.out)} == {session.id for session in sessions}
    assert "locked" in done.err


def test_groks_unreadable_history_is_not_taken_for_one_without_a_summary(clikae):
    session = GrokSession(clikae.grok("a"), "/x").prompt("Go").reply("Done")
    write(session.path.with_name("chat_history.jsonl"), "").chmod(0)
    clikae.spawn_unprivileged("show", session.id, check=False).refuses(
        "chat_history.jsonl", "permission denied"
    )
