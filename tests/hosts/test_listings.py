import json
import os
import sys
from pathlib import Path

import pytest

from clikae.model.host_messages import PROTOCOL
from tests.harness import snapshot, write
from tests.rig.sshd import BreakingLine, free_port


def fuel(clikae):
    rows = clikae("fuel", "--hosts", "--json").json
    return {(row["host"], row["tank"]): row["state"] for row in rows}


def test_a_limit_on_one_machine_shows_on_every_tank_of_that_account(clikae, machines):
    box = machines.add("box")
    for name in "ab":
        clikae.claude(name)
        clikae.figures(f"claude/{name}", five_hours=10)
    box.session(box.claude("work", account="a"), at=os.path.getmtime(box.home) + 1).limit()
    assert fuel(clikae) == {(None, "a"): "dry", (None, "b"): "ready", ("box", "work"): "dry"}
    assert "claude/work@box" in clikae("fuel", "--hosts").out
    # The last known readings count with no host in reach.
    (clikae.bin / "ssh").unlink()
    rows = clikae.fuel()
    assert (rows["claude/a"]["state"], rows["claude/b"]["next"]) == ("dry", True)
    assert "host" not in rows["claude/a"]


def test_the_host_learns_this_machines_readings_and_no_login(clikae, machines):
    box = machines.add("box")
    box.claude("work", account="a")
    clikae.session(clikae.claude("a")).limit()
    fuel(clikae)
    assert box.states() == {"claude/work": "dry"}
    for home, token in ((box.home, b"fake-ok.a"), (clikae.home, b"fake-ok.work")):
        assert not any(token in (data or b"") for data in snapshot(home).values())


def test_sessions_live_ones_and_usage_come_from_every_machine(clikae, machines):
    box = machines.add("box")
    here = clikae.session(clikae.claude("a"), "A walnut here.").paid(100)
    there = box.session(box.claude("b"), "A walnut \x1b[31mthere.", at=here.at + 60).paid(20)
    box.open_session(there, "busy")
    found = clikae("sessions", "walnut", "--hosts", "--json").json
    assert [(row["host"], row["id"]) for row in found] == [("box", there.id), (None, here.id)]
    assert len(clikae("sessions", "--hosts", "--json").json) == 2  # the same path under each home
    [live] = clikae("ps", "--hosts", "--json").json
    assert (live["host"], live["session"], live["state"]) == ("box", there.id, "busy")
    usage = clikae("usage", "--by", "tank", "--hosts", "--json").json
    rows = {(row["host"], row["tank"]): row["input"] for row in usage["rows"]}
    assert rows == {(None, "claude/a"): 100, ("box", "claude/b"): 20}
    assert usage["total"]["input"] == 120
    assert clikae.usage("tank", "--hosts", "--tank", "claude/b") == {"claude/b": 20}
    for words in (
        ["sessions"],
        ["ps"],
        ["usage"],
        ["usage", "--by", "session"],
        ["usage", "--csv"],
    ):
        shown = clikae(*words, "--hosts").out
        assert "box" in shown
        assert "\x1b" not in shown


def test_one_connection_serves_several_commands(clikae, machines):
    line = BreakingLine(machines.sshd.port, 10**9)
    machines.add("box", port=line.port)
    for _ in range(3):
        assert clikae("hosts", "--json").json[0]["problem"] is None
    assert line.connections == 1
    line.close()


def reply(**fields):
    body = {"protocol": PROTOCOL, "version": "9", "machine": "x", **fields}
    return f"echo clikae-reply; echo '{json.dumps(body)}'; exit"


def test_a_host_that_cannot_answer_costs_one_line(clikae, machines):
    clikae.claude("a")
    machines.add("chatty", first="echo Welcome; echo Welcome >&2").claude("b")
    troubles = {
        "down": ({"port": free_port()}, "cannot be reached"),
        "slow": ({"first": "sleep 60"}, "did not answer in 4 s"),
        "bare": ({"first": "exit 127"}, "has no `clikae`"),
        "older": ({"first": "echo '[ FAIL ] Unknown.' >&2; exit 1"}, "another version"),
        "newer": ({"first": reply(protocol=PROTOCOL + 1)}, "another version"),
        "odd": ({"first": reply(details={"now": "soon"})}, "cannot be read"),
        "endless": ({"first": "exec cat /dev/zero"}, "sent more than"),
    }
    for name, (options, _) in troubles.items():
        machines.add(name, **options)
    machines.write_settings("timeout = 4")
    done = clikae("fuel", "--hosts", "--json")
    assert [row["host"] for row in done.json] == [None, "chatty"]
    for line, (name, (_, words)) in zip(done.err.splitlines(), troubles.items(), strict=True):
        assert name in line
        assert words in line


def test_nothing_asks_a_host_without_being_told_to(clikae):
    write(clikae.store / "config.toml", '[remote]\nhosts = ["box"]\n')
    clikae.claude("a")
    clikae.stand_in("claude")
    clikae.stand_in("ssh", script=f"#!/bin/sh\ntouch {clikae.root}/asked\n")
    for words in (["claude", "a"], ["fuel"], ["ps"], ["sessions"], ["usage"], ["jobs"]):
        clikae.spawn(*words)
    assert not (clikae.root / "asked").exists()
    clikae("ps", "--hosts")
    assert (clikae.root / "asked").exists()


def test_a_list_that_names_this_machine_counts_it_once(clikae, machines):
    clikae.claude("a")
    machines.add("laptop", home=clikae.home)
    done = clikae("fuel", "--hosts", "--json")
    assert ([row["host"] for row in done.json], done.err) == ([None], "")


def test_command_names_a_clikae_that_is_not_on_the_path(clikae, machines, monkeypatch):
    with monkeypatch.context() as far:
        far.setenv("PATH", "/nowhere")
        machines.add("box")
    assert "Set remote.command" in clikae("hosts", check=False).out
    for setting in ('command = "{}"', 'command.box = "{}"'):
        machines.write_settings(setting.format(clikae.bin / "clikae"))
        assert "box  clikae " in clikae("hosts").out


@pytest.mark.parametrize("hosts", ['"box"', '["-oProxyCommand=x"]', '["a b"]', "[1]"])
def test_a_list_that_is_not_of_names_is_refused(clikae, hosts):
    write(clikae.store / "config.toml", f"[remote]\nhosts = {hosts}\n")
    clikae("fuel", "--hosts", check=False).refuses("remote.hosts")


def test_a_locked_keychain_is_not_called_signed_out(clikae, machines):
    box = machines.add("mac")
    (box.claude("work") / ".credentials.json").unlink()
    write(box.root / "keychain.json", {})
    write(box.root / "locked", "")
    security = Path(__file__).parents[1] / "rig/security.py"
    box.stand_in("security", script=f"#!{sys.executable} -IS\n{security.read_text()}")
    on_a_mac = write(
        box.root / "on_a_mac.py",
        "from clikae.__main__ import main\n"
        "from clikae.system import platforms\n"
        "from clikae.system.keychain import macos\n"
        "import sys\n"
        "platforms.is_macos = lambda: True\n"
        f"macos.SECURITY = '{box.bin}/security'\n"
        "sys.exit(main(sys.argv[1:]))\n",
    )
    machines.write_settings(f'command = "{sys.executable} {on_a_mac}"')
    done = clikae("fuel", "--hosts")
    assert "Keychain is locked" in done.err
    assert "signed out" not in done.out


def test_a_machine_with_two_names_counts_once_and_a_tank_on_none_is_refused(clikae, machines):
    box = machines.add("box")
    machines.add("box-vpn", home=box.home)
    box.session(box.claude("b")).paid(20).paid(-1)
    done = clikae("usage", "--hosts", "--json")
    assert (done.json["total"]["input"], done.err.count("Skipped")) == (20, 1)
    for verb in ("usage", "sessions"):
        clikae(verb, "--hosts", "--tank", "claude/typo", check=False).refuses("typo")
    machines.write_settings('command.bxo = "clikae"')
    clikae("hosts", check=False).refuses("remote.command")
