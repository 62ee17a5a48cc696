"""A response that was copied counts once, on the tank that paid, and stays counted."""

import os
import shutil
import sqlite3
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clikae.ops import clean
from clikae.sessions.clean import Criteria
from clikae.sessions.index import Index
from tests.harness import DAY, Transcript, this_fleet, write
from tests.rig.records import Rollout


def forget_history(clikae):
    """As if all so far had been done by a version that kept none."""
    shutil.rmtree(clikae.store / "usage", ignore_errors=True)
    clikae.forget_cache()


def carry(clikae, talk, target):
    clikae("to", target, "--session", talk.id, "--no-launch")
    moved = talk.continued_in(clikae.tank(target))
    moved.at = time.time()
    return moved


@pytest.fixture
def talk(clikae):
    """It names no account, so that only clikae's own records can tell who paid."""
    for name in "bc":
        clikae.claude(name)
    return Transcript(clikae.claude("a"), clikae.project).prompt("Hello walnut.").paid(1)


def test_the_payer_is_known_when_only_the_carried_copy_is_left(clikae, talk):
    carry(clikae, talk, "claude/b").prompt("More.").paid(10)
    talk.path.unlink()
    forget_history(clikae)
    clikae("rename", "claude", "a", "z", "-f")
    assert clikae.usage("tank") == {"claude/z": 1, "claude/b": 10}


def test_a_copy_by_hand_goes_by_the_account_that_the_records_name(clikae, talk):
    a, b = clikae.tank("claude/a"), clikae.tank("claude/b")
    named = Transcript(a, clikae.project).served_by(a).prompt("Hi.").paid(10)
    named.copied_to(b).served_by(b).prompt("More.").paid(100)
    named.path.unlink()
    assert clikae.usage("tank") == {"claude/a": 11, "claude/b": 100}


def test_another_accounts_responses_are_not_put_on_the_tank_that_holds_them(clikae, talk):
    elsewhere = clikae.claude("gone")
    talk.served_by(elsewhere).paid(10)
    shutil.rmtree(elsewhere)
    assert clikae.usage("tank") == {"claude/a": 1, None: 10}
    assert "unknown" in clikae("usage", "--by", "tank").out


def test_with_no_evidence_the_payer_is_unknown_and_stays_so(clikae, talk):
    talk.copied_to(clikae.tank("claude/b")).paid(10)
    assert clikae.usage("tank") == {None: 1, "claude/b": 10}
    talk.path.unlink()
    clikae.forget_cache()
    assert clikae.usage("tank") == {None: 1, "claude/b": 10}


def test_a_response_that_was_counted_before_it_was_copied_keeps_its_tank(clikae, talk):
    clikae("sessions")
    talk.copied_to(clikae.tank("claude/b")).paid(10)
    clikae.forget_cache()
    assert clikae.usage("tank") == {"claude/a": 1, "claude/b": 10}


def test_a_folder_that_tanks_share_is_counted_once(clikae, talk):
    a, b = clikae.tank("claude/a"), clikae.tank("claude/b")
    (b / "projects").symlink_to(a / "projects")
    talk.served_by(a).paid(10).served_by(b).paid(100)
    assert clikae.usage("tank") == {None: 1, "claude/a": 10, "claude/b": 100}


@pytest.mark.parametrize("counted_before", [False, True])
def test_a_branch_and_an_import_cost_nothing(clikae, talk, counted_before):
    thread = (
        Rollout(clikae.codex("a"), clikae.project, marked=False)
        .prompt("Hi.")
        .reply("Hello.")
        .counts(10)
    )
    clikae.codex("b")
    clikae.grok("a")
    for source, target in ((talk, "claude/b"), (thread, "codex/b")):
        clikae("branch", source.id, "--at", 2, "--tank", target)
        clikae("to", "grok/a", "--session", source.id, "--full", "--no-launch")
    clikae("to", "codex/b", "--session", talk.id, "--full", "--no-launch")
    clikae("to", "claude/c", "--session", thread.id, "--full", "--no-launch")
    if not counted_before:
        forget_history(clikae)
    assert clikae.usage("tank") == {"claude/a": 1, "codex/a": 10}
    assert clikae.usage("session") == {talk.id: 1, thread.id: 10}
    assert clikae("usage").err.count("Skipped") == 0


def test_a_forks_copied_responses_stay_with_the_first_session(clikae, talk):
    fork = Transcript(clikae.tank("claude/a"), clikae.project, at=talk.at + 60)
    fork.note("queue-operation", timestamp=fork.at)
    write(fork.path, fork.path.read_text() + talk.path.read_text().replace(talk.id, fork.id))
    fork.leaf = talk.leaf
    fork.prompt("Another way.").paid(10)
    assert clikae.usage("session") == {talk.id: 1, fork.id: 10}


@pytest.mark.parametrize("refresh", [("sessions",), ("show",), ("home",), ("usage",)])
def test_history_outlives_the_session_and_the_cache(clikae, talk, refresh):
    clikae(*refresh)
    talk.path.unlink()
    clikae.forget_cache()
    [row] = clikae("usage", "--by", "session", "--by", "tank", "--by", "project", "--json").json[
        "rows"
    ]
    assert (row["session"], row["title"], row["input"]) == (talk.id, None, 1)
    assert (row["tank"], row["project"]) == ("claude/a", str(clikae.project))


def test_the_history_holds_nothing_that_was_said(clikae, talk):
    talk.uses("Bash", command="echo walnut").uses("Read", file_path="/walnut.py").note(
        "ai-title", aiTitle="walnut"
    )
    clikae("usage")
    [history] = (clikae.store / "usage").iterdir()
    assert b"walnut" not in history.read_bytes()
    assert history.stat().st_mode & 0o777 == 0o600


def test_clean_counts_before_it_acts(clikae, talk):
    os.utime(talk.path, (time.time() - 40 * DAY,) * 2)
    fleet = this_fleet()
    assert clean.apply(fleet, Criteria(), clean.propose(fleet, Criteria())).moved
    assert not talk.path.exists()
    assert clikae.usage("tank") == {"claude/a": 1}


def test_a_removed_tanks_history_stays_apart_from_a_new_tank_of_its_name(clikae, talk):
    assert "usage stays" in clikae("remove", "claude", "a", "-f").out
    assert clikae.usage("tank", "--tank", "a") == {"claude/a": 1}
    Transcript(clikae.claude("a"), clikae.project).prompt("New.").paid(10)
    clikae("sessions")
    clikae("rename", "claude", "a", "z", "-f")
    rows = clikae("usage", "--by", "tank", "--json").json["rows"]
    assert [(row["tank"], row["removed"], row["input"]) for row in rows] == [
        ("claude/z", False, 10),
        ("claude/a", True, 1),
    ]
    assert "claude/a (removed)" in clikae("usage", "--by", "tank").out


def test_history_follows_two_tanks_that_swap_names(clikae, talk):
    other = Transcript(clikae.tank("claude/b"), clikae.project).prompt("Hi.").paid(10)
    clikae("sessions")
    other.path.unlink()
    for old, new in ("ax", "ba", "xb"):
        clikae("rename", "claude", old, new, "-f")
    assert clikae.usage("tank") == {"claude/b": 1, "claude/a": 10}


@pytest.mark.parametrize("put_back", [False, True])
def test_a_history_that_was_deleted_or_put_back_catches_up(clikae, talk, put_back):
    clikae("sessions")
    history = clikae.store / "usage/history.db"
    backup = history.read_bytes()
    talk.paid(10)
    clikae("sessions")
    write(history, backup) if put_back else history.unlink()
    assert clikae.usage("tank") == {"claude/a": 11}


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_a_history_that_cannot_be_used_is_left_alone_and_nothing_is_lost(clikae, talk, fault):
    clikae("sessions")
    history = clikae.store / "usage/history.db"
    sound = history.read_bytes()
    if fault == "damaged":
        write(history, b"not a database" * 100)
    else:
        sqlite3.connect(history).execute("PRAGMA user_version = 2").connection.close()
    unusable = history.read_bytes()
    talk.paid(10)
    clikae("usage", check=False).refuses("history.db")
    listed = clikae("sessions", "--json")
    assert listed.json[0]["cost"] is None
    assert "history.db" in listed.err
    assert history.read_bytes() == unusable
    talk.path.unlink()
    write(history, sound)
    assert clikae.usage("tank") == {"claude/a": 11}


def test_several_processes_counting_at_once_count_each_response_once(clikae):
    for number in range(100):
        Transcript(clikae.claude(f"t{number % 2}"), clikae.project).prompt("Hi.").paid(1).paid(2)
    running = [
        subprocess.Popen(
            [clikae.bin / "clikae", "usage", "--csv", "--by", "engine"], stdout=subprocess.PIPE
        )
        for _ in range(5)
    ]
    assert [one.communicate()[0].split()[1][:15] for one in running] == [b"claude,200,300,"] * 5
    assert clikae.usage("tank") == {"claude/t0": 150, "claude/t1": 150}


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(["work", "work", "a", "b", "c", "count", "lose cache"]), max_size=10)
)
def test_no_order_of_work_and_carries_moves_a_token(clikae, clock, events):
    for folder in (".clikae", ".cache"):
        shutil.rmtree(clikae.home / folder, ignore_errors=True)
    for name in "bc":
        clikae.claude(name, organisation="one for all")
    talk = Transcript(clikae.claude("a", organisation="one for all"), clikae.project)
    talk.served_by(clikae.tank("claude/a")).prompt("Hello.").paid(1)
    tank = "a"
    paid = {"claude/a": 1}
    for number, event in enumerate(events, 2):
        clock.shift(10)
        if event == "work":
            talk.at = time.time()
            talk.prompt("More.").paid(number)
            paid[f"claude/{tank}"] = paid.get(f"claude/{tank}", 0) + number
        elif event == "count":
            clikae("usage")
        elif event == "lose cache":
            shutil.rmtree(clikae.home / ".cache", ignore_errors=True)
        elif event != tank:
            clikae("to", f"claude/{event}", "--session", f"{talk.id}@{tank}", "--no-launch")
            talk = talk.continued_in(clikae.tank(f"claude/{event}"))
            tank = event
    assert clikae.usage("tank") == paid
    forget_history(clikae)
    assert clikae.usage("tank") == paid


def count_just(talk):
    """As a command that follows one session does. It leaves the round open."""
    fleet = this_fleet()
    Index(fleet).at_location(fleet.named("claude/a"), str(talk.path))


def test_a_rename_in_an_open_round_is_not_taken_for_another_tank(clikae, talk):
    count_just(talk)
    clikae("rename", "claude", "a", "z", "-f")
    assert clikae.usage("tank") == {"claude/z": 1}


def test_a_deleted_history_catches_up_even_if_one_session_is_counted_first(clikae, talk):
    clikae.session(clikae.tank("claude/b")).paid(100)
    clikae("sessions")
    (clikae.store / "usage/history.db").unlink()
    count_just(talk.paid(10))
    assert clikae.usage("tank") == {"claude/a": 11, "claude/b": 100}


@pytest.mark.parametrize("line", ["to b --no-launch --session {}@a", "branch {}@a --at 2 --tank b"])
def test_a_second_carry_of_the_old_copy_takes_nothing_from_the_new_one(clikae, talk, clock, line):
    talk.path.unlink()
    talk = Transcript(clikae.tank("claude/a"), clikae.project).prompt("Hello.").paid(1)
    carry(clikae, talk, "claude/b").prompt("More.").paid(10)
    clock.shift(60)
    clikae(*line.format(talk.id).split())
    forget_history(clikae)
    assert clikae.usage("tank") == {"claude/a": 1, "claude/b": 10}


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_branch_does_not_pay_for_a_source_that_is_missing(clikae, talk, comes_back):
    clikae("branch", talk.id, "--at", 2, "--tank", "b")
    away = talk.path.rename(clikae.root / "away")
    forget_history(clikae)
    assert clikae.usage("tank") == {"claude/a": 1}
    if comes_back:
        away.rename(talk.path)
        assert clikae.usage("session") == {talk.id: 1}
