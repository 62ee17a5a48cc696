"""The rules of mail, with agents that are on record but have no engine."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from clikae.mail import file_transport, mailbox
from clikae.mail.delivery import MailDelivery
from clikae.store import agent_records
from tests.harness import append, this_fleet, this_store, write
from tests.rig.terminal import eventually

BOB = agent_records.AgentRecord("bob", "claude/bob", "/")


@pytest.fixture(autouse=True)
def agents(clikae):
    for name in ("ann", "bob", "cy"):
        clikae.claude(name)
        agent_records.save(
            this_store(),
            agent_records.AgentRecord(
                name, f"claude/{name}", str(clikae.project), ended="suspended"
            ),
        )


def unread(clikae, name, *flags):
    return [mail["text"] for mail in clikae("mail", "read", "--as", name, "--json", *flags).json]


def as_agent(clikae, name, *words, check=True):
    """Runs a command as that agent's tool would, while this process plays its companion."""
    with ThreadPoolExecutor() as pool:
        result = pool.submit(clikae.spawn, *words, check=check, CLIKAE_AGENT=name)
        eventually(lambda: file_transport.serve(this_store(), name, None) or result.done())
    return result.result()


def test_names_rooms_and_all(clikae):
    for name in ("ann", "bob"):
        clikae("mail", "join", "#dev", "--as", name)
    assert as_agent(clikae, "ann", "mail", "send", "#dev", "room", "words").code == 0
    clikae.spawn("mail", "send", "all", stdin="-two\r\nlines\x1b[2J")
    clikae("mail", "leave", "dev", "--as", "bob")
    assert (
        unread(clikae, "bob", "--peek")
        == unread(clikae, "bob")
        == ["room words", "-two\r\nlines\x1b[2J"]
    )
    assert unread(clikae, "bob") == []
    assert len(unread(clikae, "ann")) == 1
    assert clikae("mail", "rooms", "--json").json == [{"room": "#dev", "members": ["ann"]}]
    log = clikae("mail", "log").out
    assert "ann → #dev" in log
    assert "\x1b" not in log
    assert "room words" not in as_agent(clikae, "cy", "mail", "log").out


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["nobody", "x"], "There are: ann, bob, cy, user, all"),
        (["ann", "x" * 16_001], "16,000 bytes"),
        (["ann", " "], "empty"),
        (["ann@elsewhere", "x"], "remote.hosts"),
        (["ann", "x", "--as", "a b"], "cannot be an address"),
    ],
)
def test_what_cannot_be_sent_is_refused(clikae, words, why):
    clikae("mail", "send", *words, check=False).refuses(why)


def test_an_agents_mail_to_or_from_a_solo_tank_waits_for_a_yes(clikae):
    clikae("solo", "claude", "bob")
    assert "waits for the user's yes" in as_agent(clikae, "ann", "mail", "send", "all", "in").err
    as_agent(clikae, "bob", "mail", "send", "cy", "out")
    clikae("mail", "send", "bob", "mine")
    assert unread(clikae, "bob") == ["mine"]
    assert unread(clikae, "cy") == ["in"]
    first, second = clikae("agent", "pending", "--json").json
    clikae.spawn("agent", "allow", first["id"], CLIKAE_AGENT="ann", check=False).refuses(
        "inside an agent"
    )
    clikae("agent", "allow", first["id"])
    clikae("agent", "deny", second["id"])
    assert unread(clikae, "bob") == ["in"]
    assert unread(clikae, "cy") == []
    assert clikae("agent", "pending", "--json").json == []


def test_what_an_agent_launches_is_not_that_agent(clikae):
    clikae.stand_in("claude")
    environment = clikae.spawn("claude", "bob", CLIKAE_AGENT="ann", CLIKAE_AGENT_RUN="/x").json[
        "env"
    ]
    clikae.spawn("mail", "send", "cy", "x", check=False, **environment).refuses("is not that agent")


def test_wakes_are_capped_and_mutes_and_quiet_mail_wake_no_one(clikae):
    write(clikae.store / "config.toml", "[mail]\nwakes_per_hour = 2\n")
    record = write(clikae.root / "record", "")
    courier = MailDelivery(this_fleet(), BOB, lambda: str(record))

    def wakes(sender, *flags):
        clikae("mail", "send", "bob", "hi", "--as", sender, *flags)
        woke = courier.is_due(idle=True)
        if woke:
            append(record, courier.take() + "\n")
        return woke

    clikae("mail", "mute", "cy", "--as", "bob")
    sends = [("cy",), ("ann", "--quiet"), ("ann",), ("ann",), ("ann",), ("user",)]
    assert [wakes(*one) for one in sends] == [False, False, True, True, False, True]
    assert record.read_text().count("> hi") == 6
    assert bool(courier.capped_until)


@pytest.mark.parametrize("recorded", [False, True])
def test_after_a_crash_mail_is_handed_over_again_only_if_it_never_arrived(clikae, recorded):
    clikae("mail", "send", "bob", "hi")
    record = clikae.root / "record"
    letter = MailDelivery(this_fleet(), BOB, lambda: str(record)).take()
    write(record, letter + "\n" if recorded else "")
    courier = MailDelivery(this_fleet(), BOB, lambda: str(record))
    courier.recover()
    assert courier.take() == (None if recorded else letter)


def test_sixteen_senders_lose_nothing_and_repeat_nothing(clikae):
    script = (
        "import clikae, sys\nfor n in range(63): clikae.send_mail('bob', f'{sys.argv[1]} {n}', "
        "sender=sys.argv[1])"
    )
    senders = [subprocess.Popen([sys.executable, "-c", script, f"s{n}"]) for n in range(16)]
    got = []
    while any(sender.poll() is None for sender in senders):
        got += unread(clikae, "bob")
    got += unread(clikae, "bob")
    for n in range(16):
        assert [text for text in got if text.startswith(f"s{n} ")] == [
            f"s{n} {k}" for k in range(63)
        ]
    assert mailbox.path_of(this_store()).stat().st_mode & 0o777 == 0o600


def test_mail_reaches_a_listed_host_over_ssh_and_an_agents_waits_for_a_yes(clikae, machines):
    far_store = machines.add("box", is_listed=False).home

    def there():
        return [
            (mail["from"], mail["text"])
            for mail in clikae.spawn("mail", "read", "--json", HOME=str(far_store)).json
        ]

    write(clikae.store / "config.toml", '[mail]\nhosts = ["box"]\n')
    text = "it's $(touch x) `and` more\nlines"
    host = socket.gethostname().partition(".")[0]
    assert clikae("mail", "send", "user@box", text)[::2] == (0, "")
    as_agent(clikae, "ann", "mail", "send", "user@box", "hello")
    assert there() == [(f"user@{host}", text)]
    assert clikae("agent", "allow", clikae("agent", "pending", "--json").json[0]["id"]).code == 0
    assert there() == [(f"ann@{host}", "hello")]
    far_agent = {"format": 1, "tank": "claude/a", "cwd": "/"}
    write(far_store / ".clikae/agents/dee/agent.json", far_agent)
    assert "On box: dee is not running" in clikae("mail", "send", "dee@box", "x").err
    refused = clikae("mail", "send", "nobody@box", "x", check=False)
    refused.refuses("did not reach box", "no one named 'nobody'")
    assert "ssh" not in refused.err


def test_the_list_of_hosts_serves_mail_and_mails_own_list_serves_nothing_else(clikae, machines):
    box = machines.add("box")
    clikae("mail", "send", "user@box", "hello")
    assert [mail["text"] for mail in box("mail", "read", "--json").json] == ["hello"]
    write(clikae.store / "config.toml", '[mail]\nhosts = ["box"]\n')
    clikae("fuel", "--hosts", check=False).refuses("No other machine is listed")


def test_mail_alone_prints_the_log(clikae):
    clikae("mail", "send", "user", "Remember the walnut.", "--as", "pen")
    assert "Remember the walnut." in clikae("mail").out
    assert len(clikae("mail", "read", "--json").json) == 1
