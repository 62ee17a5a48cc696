"""`mail send --wait`, with agents that are on record but have no engine."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import time_machine

import clikae as api
from clikae.mail.delivery import MailDelivery
from clikae.ops import mail as mail_op
from tests.harness import this_fleet
from tests.mail.test_mail import BOB, agents, as_agent, unread  # noqa: F401
from tests.rig.terminal import eventually


@pytest.fixture
def ask(clikae):
    """Sends with --wait in the background, and returns once the message is stored."""
    with ThreadPoolExecutor() as pool:

        def send(sender, to, text):
            words = ["mail", "send", to, text, "--wait", "--timeout", "20", "--json"]
            waiting = pool.submit(clikae.spawn, *words, "--as", sender, check=False)
            eventually(lambda: text in clikae("mail", "log").out)
            return waiting

        yield send


def test_only_a_later_message_from_the_recipient_is_the_answer(clikae, ask):
    api.send_mail("user", "earlier", sender="bob")
    waiting = ask("user", "bob", "which?")
    api.send_mail("user", "unrelated", sender="cy")
    api.send_mail("user", "quince", sender="bob")
    answer = waiting.result().json["answer"]
    assert (answer["from"], answer["text"]) == ("bob", "quince")
    assert unread(clikae, "user") == ["earlier", "unrelated"]


def test_in_a_room_the_first_to_answer_counts(clikae, ask):
    for name in ("ann", "bob", "cy"):
        clikae("mail", "join", "dev", "--as", name)
    waiting = ask("ann", "#dev", "which?")
    api.send_mail("#dev", "quince", sender="cy")
    assert waiting.result().json["answer"]["text"] == "quince"


def test_with_no_answer_it_fails_and_the_message_stays(clikae):
    done = clikae("mail", "send", "bob", "x", "--wait", "--timeout", "0.1", "--json", check=False)
    assert done.code == 1
    assert json.loads(done.out)["answer"] is None
    assert "no answer in time" in done.err
    with pytest.raises(TimeoutError):
        api.send_mail("bob", "y", wait=True, timeout=0)
    words = ["mail", "send", "bob", "z", "--wait", "--timeout=1"]
    assert "no answer in time" in as_agent(clikae, "ann", *words, check=False).err
    assert unread(clikae, "bob") == ["x", "y", "z"]


def test_two_who_wait_for_each_other_both_go_on(clikae, ask):
    first = ask("ann", "bob", "from ann")
    ask("bob", "ann", "from bob").result(10).refuses("already waiting for you")
    assert first.result(10).json["answer"]["text"] == "from bob"


def test_the_last_of_three_in_a_circle_does_not_wait(clikae, ask):
    first = ask("ann", "bob", "from ann")
    second = ask("bob", "cy", "from bob")
    ask("cy", "ann", "from cy").result(10).refuses("already waiting for you")
    api.send_mail("bob", "to bob", sender="cy")
    api.send_mail("ann", "to ann", sender="bob")
    assert second.result().json["answer"]["text"] == "to bob"
    assert first.result().json["answer"]["text"] == "to ann"


def test_an_answer_may_itself_wait_for_an_answer(clikae, ask):
    first = ask("ann", "bob", "which?")
    assert unread(clikae, "bob") == ["which?"]
    second = ask("bob", "ann", "of what?")
    assert first.result().json["answer"]["text"] == "of what?"
    api.send_mail("bob", "fruit", sender="ann")
    assert second.result().json["answer"]["text"] == "fruit"


def test_an_answer_across_a_boundary_waits_for_a_yes(clikae, ask):
    clikae("solo", "claude", "bob")
    waiting = ask("ann", "bob", "which?")
    as_agent(clikae, "bob", "mail", "send", "ann", "quince")
    time.sleep(0.6)
    assert not waiting.done()
    clikae("agent", "allow", "mail:2:ann")
    assert waiting.result().json["answer"]["text"] == "quince"


def test_a_refused_message_ends_the_wait(clikae):
    clikae("solo", "claude", "bob")
    with ThreadPoolExecutor() as pool:
        words = ["mail", "send", "bob", "x", "--wait"]
        waiting = pool.submit(as_agent, clikae, "ann", *words, check=False)
        eventually(lambda: clikae("agent", "pending", "--json").json)
        clikae("agent", "deny", "mail:1:bob")
    assert "did not allow message 1" in waiting.result().err


def test_the_answer_is_delivered_after_all_if_the_command_that_waited_is_gone():
    mail_op.send(this_fleet().context, "ann", "which?", name="bob", wait=True)
    api.send_mail("bob", "quince", sender="ann")
    delivery = MailDelivery(this_fleet(), BOB, lambda: None)
    assert not delivery.is_due(idle=True)
    with time_machine.travel(time.time() + 60):
        assert delivery.is_due(idle=True)
        assert "> quince" in delivery.take()


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["bob", "x", "--timeout", "1"], "only to --wait"),
        (["bob", "x", "--wait", "--quiet"], "wakes no one"),
        (["user", "x", "--wait"], "your own answer"),
    ],
)
def test_what_cannot_be_waited_for_is_not_sent(clikae, words, why):
    clikae("mail", "send", *words, check=False).refuses(why)
    assert clikae("mail", "log", "--json").json == []
