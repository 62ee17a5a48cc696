import json
import sqlite3
import subprocess
from pathlib import Path

import pytest
import secretstorage

from tests.faults.forks import killed_before
from tests.harness import SAMPLES, write
from tests.jobs.conftest import Agy, login, logins
from tests.rig.terminal import eventually
from tests.tanks.conftest import state


def test_the_takeover_is_explained_and_needs_a_yes(clikae, terminal):
    agy = Agy(clikae)
    before = state(clikae.home)
    refusal = clikae.spawn("init", "agy", "b")
    assert refusal.code == 0
    assert state(clikae.home) == before
    assert "--release" in refusal.err
    screen = terminal()
    screen.run("clikae init agy b")
    screen.wait_for("take over ~/.gemini", "[y/N]")
    screen.run("y")
    screen.wait_for("Made agy/b", "agy/default, which is active")
    [backup] = clikae.home.glob(".gemini.clikae.bak.*")
    assert (
        (backup / "GEMINI.md").read_text()
        == (agy.tanks / "default/GEMINI.md").read_text()
        == "mine"
    )
    assert (clikae.store / "antigravity-multi-consent").read_text().startswith("consented 20")
    assert agy.active == "default"
    assert clikae("init", "agy", "b").code == 0
    assert clikae("init", "agy", "c").code == 0


def test_with_no_home_the_first_tank_is_the_active_one(clikae):
    assert clikae("init", "agy", "a", "-y").code == 0
    assert [(row["profile"], row["state"]) for row in clikae("status", "--json").json] == [
        ("a", "global")
    ]
    clikae("init", "agy", "b", "--alias", check=False).refuses("no alias")


def test_a_switch_moves_the_login_and_keeps_its_item_as_it_was(clikae, keyring, agy):
    [before] = keyring.items("gemini")
    assert agy.who("b") == "b"
    assert logins(keyring, "default", "b") == [["b"], ["default"], []]
    assert agy.who("default") == "default"
    assert logins(keyring, "default", "b") == [["default"], [], ["b"]]
    assert keyring.items("gemini") == [before]


def test_with_no_keyring_the_login_is_a_file_that_follows_the_link(clikae, agy_on_a_server):
    assert [agy_on_a_server.who(tank) for tank in ("b", "default")] == ["b", "default"]
    assert "Switching agy from default to b" in clikae.spawn("agy", "b", "--", "-p", "hi").err


def test_a_switch_out_of_the_keyrings_reach_is_made_good_later(clikae, keyring, agy):
    assert clikae.spawn("agy", "b", DBUS_SESSION_BUS_ADDRESS="").code == 0
    assert agy.who("b") == "b"
    assert logins(keyring, "default", "b") == [["b"], ["default"], []]


@pytest.mark.parametrize("moment", ["do-1", "do-3", "do-4", ".gemini"])
def test_a_killed_switch_is_finished_by_the_next_command(clikae, keyring, agy, moment):
    killed_before(moment, ["agy", "b"])
    assert "Finished" in clikae("tanks").err
    assert agy.active == "b"
    assert logins(keyring, "default", "b") == [["b"], ["default"], []]


def test_a_locked_keyring_changes_nothing(clikae, keyring, agy):
    before = state(clikae.home)
    keyring.lock()
    clikae("agy", "b", check=False).refuses("locked")
    assert state(clikae.home) == before


def test_on_macos_a_mismatch_undoes_the_switch(clikae, mac):
    agy = Agy(clikae)
    clikae("init", "agy", "b", "-y")
    items = {"gemini/antigravity": {"secret": "go-keyring-base64:QQ==", "-l": "gemini"}}
    items["clikae-agy-b/antigravity"] = {"secret": "go-keyring-base64:Qg==", "-l": "clikae-agy-b"}
    write(mac, items)
    garbles = write(clikae.root / "garbles", "Qg==")
    clikae("agy", "b", check=False).refuses("did not give back")
    assert agy.active == "default"
    assert json.loads(mac.read_text()) == items
    garbles.unlink()
    assert clikae("agy", "b").code == 0
    secrets = {
        key.partition("/")[0]: item["secret"][-4:]
        for key, item in json.loads(mac.read_text()).items()
    }
    assert secrets == {"gemini": "Qg==", "clikae-agy-default": "QQ=="}


def test_nothing_is_switched_or_moved_while_agy_runs(clikae, agy_on_a_server):
    agy = agy_on_a_server
    count = len(agy_on_a_server.calls)
    with subprocess.Popen(["agy", "-p", "SLEEP 60"]) as running:
        eventually(lambda: len(agy.calls) > count)
        for command in ("agy b", "agy --release", "rename agy default x -f"):
            clikae(*command.split(), check=False).refuses(f"agy is running (pid {running.pid})")
        assert clikae("agy", "default").code == 0
        running.kill()


def test_rename_and_remove_take_the_login_along(clikae, keyring, agy):
    for old, new in (("b", "c"), ("default", "main")):
        assert clikae("rename", "agy", old, new, "-f")[::2] == (0, "")
    assert agy.active == "main"
    assert logins(keyring, "b", "c") == [["default"], [], ["b"]]
    clikae("remove", "agy", "main", "-f", check=False).refuses("active tank", "clikae agy/c")
    assert (
        clikae("remove", "agy", "c", "-f").code == clikae("remove", "agy", "main", "-f").code == 0
    )
    assert not (agy.link.is_symlink())
    assert (agy.link / "GEMINI.md").read_text() == "mine"
    assert clikae("tanks", "--json").json == []
    assert logins(keyring, "c") == [["default"], []]


def test_a_new_tank_does_not_find_an_earlier_ones_login(clikae, keyring, agy):
    keyring.store(login("old"), label="x", service="clikae-agy-c", username="antigravity")
    clikae("init", "agy", "c")
    assert agy.who("c") is None


def test_release_gives_a_real_folder_back_with_the_only_copy_of_the_login(clikae, agy_on_a_server):
    agy = agy_on_a_server
    token = "antigravity-cli/antigravity-oauth-token"
    assert clikae("agy", "--release").code == 0
    assert not (agy.link.is_symlink())
    assert (agy.link / token).read_text() == login("default")
    assert [path.parents[1].name for path in agy.tanks.glob(f"*/{token}")] == ["b"]
    clikae("agy", "b", check=False).refuses("clikae init agy b")
    assert clikae("init", "agy", "b", "-y").code == 0
    assert agy.active.startswith("restored-")
    assert agy.who() == "default"
    assert agy.who("b") == "b"


def test_a_conversation_is_carried_and_resumed_and_a_diverged_copy_is_left(clikae, agy):
    conversation = clikae.spawn("agy", "default", "--", "-p", "walnut").json["conversation_id"]
    with sqlite3.connect(
        agy.tanks / f"default/antigravity-cli/conversations/{conversation}.db"
    ) as database:
        database.execute("PRAGMA journal_mode = wal")
        database.execute("INSERT INTO steps VALUES ('only in the log')")
    assert clikae.spawn("to", "b", "--", "-p", "next").code == 0
    assert agy.calls[-1]["account"] == "b"
    assert agy.calls[-1]["history"] == ["walnut", "only in the log"]
    database.close()
    clikae("agy", "default")
    assert clikae.spawn("resume", conversation, "--", "-p", "again").code == 0
    assert agy.calls[-1]["account"] == "b"
    assert agy.calls[-1]["history"][-1] == "next"
    clikae.spawn("agy", "default", "--", "--conversation", conversation, "-p", "another way")
    clikae(
        "relay", "agy", "b", "default", "--no-launch", "--session", f"{conversation}@b", check=False
    ).refuses("cannot hold both")


def test_a_brief_goes_into_agy(clikae, agy_on_a_server):
    clikae.session(clikae.claude("a"))
    clikae("to", "agy", "b", "--full", check=False).refuses("brief")
    assert "Read all of the brief in" in clikae("to", "agy", "--no-launch").out
    assert clikae.spawn("to", "agy", "b").code == 0
    call = agy_on_a_server.calls[-1]
    assert call["account"] == "b"
    assert call["argv"][::2] == ["--add-dir", "-i"]
    assert "walnut" not in str(call["argv"])
    assert "walnut" in Path(call["argv"][1], "brief.md").read_text()


def test_refresh_asks_a_new_enough_agy_about_the_active_tank_and_shows_both_pools(
    clikae, agy_on_a_server
):
    write(
        clikae.root / "usage.json",
        (SAMPLES / "agy/usage.json").read_text().replace("2026-11", "2099-11"),
    )
    agy_on_a_server.rules(version="1.1.10")
    assert "1.1.11 or later" in clikae("fuel", "--refresh").err
    assert not any("/usage" in call["argv"] for call in agy_on_a_server.calls)
    agy_on_a_server.rules()
    result = clikae("fuel", "--refresh")
    assert "agy/b was not refreshed" in result.err
    pools = "Claude/GPT 5h 0% · Claude/GPT 7d 0% · Gemini 5h 85% · Gemini 7d 60%"
    assert pools in result.out
    assert clikae.states() == {"agy/b": "unknown", "agy/default": "low"}
    assert agy_on_a_server.active == "default"


def burn(clikae, prompt, *more):
    result = clikae.spawn(
        "burn",
        "agy",
        "default",
        "--artifact",
        "out.md",
        "--json",
        f"--prompt={prompt}",
        *more,
        check=False,
    )
    return json.loads(result.out) | {"err": result.err}


@pytest.mark.parametrize("rule", ["dry", "dry-in-silence", "dry-after-tool"])
def test_a_burn_hops_by_switching_and_each_tank_keeps_its_login(clikae, keyring, agy, rule):
    agy.rules(default=rule)
    report = burn(clikae, "-a dash")
    assert report["ok"] is True
    assert report["tank"] == "b"
    assert report["rerouted_from"] == ["agy/default"]
    assert report["reason"] == "clikae captured stdout into the artifact"
    assert all(
        words in report["err"] for words in ("agy/b is left active", "unverified", "pointer")
    )
    assert (clikae.project / "out.md").read_text() == "Answered by b.\n"
    first, second = agy.calls[-2:]
    assert first["argv"][1] == "-a dash"
    assert second["history"] == ["-a dash"] * (rule == "dry-after-tool")
    assert (
        len({call["argv"][call["argv"].index("--log-file") + 1] for call in (first, second)}) == 2
    )
    assert logins(keyring, "default", "b") == [["b"], ["default"], []]
    assert clikae.states()["agy/default"] == "dry" != clikae.states()["agy/b"]


@pytest.mark.parametrize(
    "prompt", ["WRITE out.md", "SAY", "SAY I'm sorry, but I can't help with that."]
)
def test_a_refusal_or_an_empty_answer_is_a_failure(clikae, agy_on_a_server, prompt):
    assert burn(clikae, prompt)["reason"] == "engine produced nothing and showed no limit"
    assert not (clikae.project / "out.md").exists()


def test_only_the_user_lifts_agys_permissions_and_a_prompt_has_a_limit(clikae, agy_on_a_server):
    assert (
        burn(clikae, "WRITE out.md", "--", "--dangerously-skip-permissions")["reason"]
        == "artifact produced"
    )
    write(clikae.project / "big", "x" * 2**20)
    clikae("burn", "agy", "b", "--artifact", "o", "--prompt-file", "big", check=False).refuses(
        "131,071 bytes"
    )
    (agy_on_a_server.link / "antigravity-cli/antigravity-oauth-token").unlink()
    assert burn(clikae, "hi")["reason"] == "tank is signed out"


def test_burns_take_turns(clikae, agy_on_a_server):
    count = len(agy_on_a_server.calls)
    with subprocess.Popen(
        ["clikae", "burn", "agy", "b", "--artifact", "first", "--prompt", "SLEEP 2"]
    ) as first:
        eventually(lambda: len(agy_on_a_server.calls) > count)
        assert "Waiting for another burn" in burn(clikae, "hi")["err"]
    assert first.returncode == 0
    answers = [(clikae.project / name).read_text() for name in ("first", "out.md")]
    assert answers == ["Answered by b.\n", "Answered by default.\n"]


def test_conduct_asks_only_the_active_tank_and_says_that_it_is_not_read_only(
    clikae, agy_on_a_server
):
    legs = ["--leg", "agy/default", "--leg", "antigravity/b", "--prompt", "hi"]
    rows = clikae("conduct", *legs, "--json").json["legs"]
    assert [(row["status"], row["detail"]) for row in rows] == [
        ("CAPTURED", None),
        ("NOTACTIVE", "default"),
    ]
    assert "no dependable read-only mode" in clikae("conduct", *legs).out.splitlines()[1]


@pytest.mark.parametrize(
    "command", ["remove agy b -f", "rename agy b c -f", "init agy c", "agy --release"]
)
def test_tanks_are_not_changed_out_of_the_keyrings_reach(clikae, agy, command):
    clikae.spawn(*command.split(), DBUS_SESSION_BUS_ADDRESS="", check=False).refuses(
        "cannot be reached"
    )


def test_removing_a_tank_whose_login_was_left_live_completes_the_switch(clikae, keyring, agy):
    clikae.spawn("agy", "b", DBUS_SESSION_BUS_ADDRESS="")
    assert clikae("remove", "agy", "default", "-f").code == 0
    assert logins(keyring, "default", "b") == [["b"], [], []]


def test_an_answer_that_only_sounds_negative_is_saved_and_what_it_replaces_is_trashed(
    clikae, agy_on_a_server
):
    write(clikae.project / "out.md", "mine")
    assert (
        "in the trash"
        in burn(clikae, "SAY I can't find any bug. I don't have any concerns.")["err"]
    )
    assert (clikae.home / ".local/share/Trash/files/out.md").read_text() == "mine"


def test_an_item_that_goes_during_a_search_is_looked_for_again(clikae, agy, monkeypatch):
    search = secretstorage.search_items

    def fail_once(*args):
        monkeypatch.setattr(secretstorage, "search_items", search)
        raise secretstorage.ItemNotFoundException

    monkeypatch.setattr(secretstorage, "search_items", fail_once)
    clikae("agy", "b")
    assert agy.who() == "b"
