"""The Agents screen, with agents that are on record but suspended."""

import pytest

from clikae.mail.service import MailService
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from tests.harness import this_fleet


@pytest.fixture
def send(clikae):
    for name in ("a", "b"):
        clikae.claude(name)
    fleet = this_fleet()
    for name, tank in (("one", "claude/a"), ("two", "claude/b")):
        agent_records.save(
            fleet.store, AgentRecord(name, tank, str(clikae.project), ended="suspended")
        )
    return lambda sender, to, text: MailService(this_fleet(), sender, is_agent=True).send(
        to, text, text
    )


def log(clikae):
    return [(one["from"], one["to"], one["text"]) for one in clikae("mail", "log", "--json").json]


def test_mail_is_shown_as_conversations_with_a_line_to_write_in(clikae, play, send):
    send("one", "two", "Between [b]us[/b]")
    send("one", "user", "Is it **done**?")

    async def script(board):
        await board.press("M")
        assert "one ↔ two" in board.text
        assert "Is it done?" in board.text
        await board.press("w", *"Not yet, q", "down", "enter")
        assert "you → one" in board.text
        await board.press("escape", "G")
        assert "  Between [b]us[/b]" in board.text.partition("one → two")[2]
        send("two", "one", "A later one")
        await board.until("two → one")

    play(script)
    assert ("user", "one", "Not yet, q") in log(clikae)


@pytest.mark.parametrize(("keys", "state"), [(["y", "enter"], "unread"), (["N"], "refused")])
def test_held_mail_is_a_request(clikae, play, send, keys, state):
    clikae("solo", "claude", "b")
    send("one", "two", "Across the boundary")

    async def script(board):
        await board.press("M", "3")
        assert "held: one → two" in board.selected
        await board.press(*keys)
        await board.until("held: one", present=False)

    play(script)
    assert clikae("mail", "log", "--json").json[0]["deliveries"] == {"two": state}


def test_a_message_goes_to_whom_it_was_begun_for(clikae, play, send):
    async def script(board):
        await board.press("M", "w", *"for one", "escape", "j", "w", *"for two")
        clikae("agent", "stop", "two")
        await board.until("two: New session", present=False)
        await board.press("enter", "escape", "1", "w", "enter")

    play(script)
    assert log(clikae) == [("user", "two", "for two"), ("user", "one", "for one")]


def test_a_suspended_agent_is_not_copied_elsewhere(clikae, play, send):
    store = this_fleet().store
    record = agent_records.load(store, "one")
    record.session = clikae.session(clikae.tank("claude/a")).id
    agent_records.save(store, record)

    async def script(board):
        await board.press("M", "r")
        assert "one is suspended, so it cannot be moved" in board.said

    assert play(script) is None
