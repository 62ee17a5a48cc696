"""Each command that writes is killed before each of its writes in turn."""

import re
import sqlite3
import time
import tomllib
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import time_machine

from clikae.__main__ import main
from clikae.adapters.codex import rollouts
from clikae.launch.prelaunch import sync_shared_set_up
from clikae.sessions import clean
from clikae.sessions.index import Index
from clikae.sessions.sweep import sweep
from tests.faults import forks
from tests.faults.conftest import Scene, differences
from tests.faults.full_home import CODEX, JOURNALLED, REPEATABLE, conversations, logins, words_of
from tests.harness import append, this_fleet, write
from tests.jobs.conftest import agy  # noqa: F401
from tests.jobs.conftest import logins as in_keyring

# These are told apart by a time or a new id. What they hold is compared through the commands.
STAMPED = re.compile(
    r"/(history(\.jsonl)?|session_index\.jsonl|(mail|queue)\.db.*)$|/(carry-points|briefs|origins|sessions)/|/projects/.*jsonl$"
)


def kill_points(scene, work, some, tally):
    """Yields after each kill. The first thing yielded is a run to the end."""
    points = range(forks.count_writes(work))
    yield None
    tally("writers")
    for point in some(points, 2):
        scene.restore()
        forks.killed_at(point, work)
        tally("kill points")
        yield point


def next_runs(clikae):
    """Any command finishes an operation, and a tank's next launch brings it what is shared."""
    assert clikae("tanks").code == 0
    for tank in this_fleet().ai_tanks:
        assert sync_shared_set_up(this_fleet(), tank) == []


def check_whole_or_not_at_all(clikae, scene, line, some, tally):
    before = scene.files()
    kills = kill_points(scene, partial(main, words_of(line)), some, tally)
    next(kills)
    next_runs(clikae)
    after = scene.files()
    assert after != before
    for point in kills:
        next_runs(clikae)
        assert scene.files() == before or not differences(scene.files(), after), point


@pytest.mark.parametrize("line", JOURNALLED)
def test_the_next_command_leaves_every_byte_as_before_or_as_after(clikae, home, line, some, tally):
    signed_in = logins(clikae.home)
    check_whole_or_not_at_all(clikae, home, line, some, tally)
    assert logins(clikae.home) == signed_in


def test_so_does_a_move_to_another_disk(clikae, home, other_disk, monkeypatch, some, tally):
    monkeypatch.setenv("CLIKAE_HOME", str(other_disk))
    check_whole_or_not_at_all(clikae, Scene(clikae, other_disk), "migrate -f", some, tally)


@pytest.mark.parametrize(
    ("first", "line"),
    [("remove agy b -f", "remove agy default -f"), ("agy --release", "init agy new --yes")],
)
def test_so_do_agys_first_tank_and_its_last(clikae, home, first, line, some, tally):
    assert clikae(*first.split()).code == 0
    with time_machine.travel(time.time(), tick=False):  # consent is recorded with its time
        check_whole_or_not_at_all(clikae, Scene(clikae), line, some, tally)


@pytest.mark.parametrize("line", ["agy b", "rename agy b z -f"])
def test_a_login_in_the_keyring_ends_up_in_exactly_one_item(
    clikae,
    keyring,
    agy,  # noqa: F811
    line,
    some,
    tally,
):
    def put_back():
        assert clikae("agy", "default").code == 0
        assert not (agy.tanks / "z").exists() or clikae("rename", "agy", "z", "b", "-f").code == 0

    def held():
        return agy.active, (agy.tanks / "z").exists(), in_keyring(keyring, "default", "b", "z")

    before = held()
    kills = kill_points(SimpleNamespace(restore=put_back), partial(main, line.split()), some, tally)
    next(kills)
    after = held()
    assert after != before
    for point in kills:
        assert clikae("tanks").code == 0
        assert held() in (before, after), point


def facts(clikae, scene):
    jobs = clikae("jobs", "--json").json  # first, since any command finishes a journal
    files = {
        path: held
        for path, held in scene.files().items()
        if not (STAMPED.search(path) or "-draft" in path)
    }
    mail = [(one["text"], one["deliveries"]) for one in clikae("mail", "log", "--json").json]
    return files | {
        "jobs": jobs,
        "mail": mail,
        "rooms": clikae("mail", "rooms").out,
        "said": conversations(),
    }


def has_only_the_new_servers(*states):
    """`mcp install` edits codex's settings twice: for the server, then for its start-up."""
    before, now, after = (tomllib.loads(state[1].decode() if state else "") for state in states)
    return now == before | {"mcp_servers": after.get("mcp_servers")}


@pytest.mark.parametrize("line", REPEATABLE)
def test_no_file_is_left_half_written_and_the_next_run_finishes(clikae, home, line, some, tally):
    before = facts(clikae, home)
    signed_in = logins(clikae.home)
    kills = kill_points(home, partial(main, words_of(line)), some, tally)
    next(kills)
    after = facts(clikae, home)
    for point in kills:
        now = facts(clikae, home)
        assert before["said"] & after["said"] <= now["said"] <= before["said"] | after["said"], (
            point
        )
        for name in (before.keys() | now.keys()) - {"said"}:
            states = (before.get(name), now.get(name), after.get(name))
            assert (
                states[1] in (states[0], states[2])
                or "/received/" in name
                or (name.endswith("config.toml") and has_only_the_new_servers(*states))
            ), (point, name)
        if now != after:
            assert forks.is_orderly(clikae(*words_of(line), check=False))
            next_runs(clikae)
            assert not differences(facts(clikae, home), after), point
        assert logins(clikae.home) == signed_in


@pytest.mark.parametrize("line", [line for line in REPEATABLE if line.startswith("share ")])
def test_a_launch_finishes_a_share_or_it_never_began(clikae, home, line, some, tally):
    before = facts(clikae, home)
    kills = kill_points(home, partial(main, line.split()), some, tally)
    next(kills)
    after = facts(clikae, home)
    for point in kills:
        next_runs(clikae)
        assert facts(clikae, home) == before or not differences(facts(clikae, home), after), point


def test_codexs_database_always_names_the_copy_that_clikae_shows(clikae, home, some, tally):
    source, target = (clikae.tank(f"codex/{name}") for name in "ab")
    older = clikae.codex_sample(target, "normal-tui")
    for tank, text in ((target, "Astray."), (source, "Ahead.")):
        append(
            next(tank.rglob("rollout-*")),
            [{"type": "event_msg", "payload": {"type": "user_message", "message": text}}],
        )
    with closing(sqlite3.connect(target / "state_5.sqlite")) as database, database:
        database.execute(
            "CREATE TABLE threads AS SELECT ? AS id, ? AS rollout_path", [CODEX, str(older)]
        )
    line = f"relay codex a b --session {CODEX} --no-launch".split()
    for point in kill_points(Scene(clikae), partial(main, line), some, tally):
        with closing(sqlite3.connect(target / "state_5.sqlite")) as database:
            named = Path(*database.execute("SELECT rollout_path FROM threads").fetchone())
        assert named.samefile(rollouts.current_files(target)[CODEX].location), point
        assert clikae(*line).code == 0
        assert "Ahead." in Path(rollouts.current_files(target)[CODEX].location).read_text(), point


def test_clean_leaves_each_file_in_its_place_or_in_the_trash(clikae, home, some, tally):
    def clean_the_ticked():
        fleet = this_fleet()
        criteria = clean.Criteria()
        ticked = [one for one in clean.candidates(fleet, Index(fleet), criteria) if one.ticked]
        assert sweep(fleet, criteria, ticked)[2:] == ([], None)

    def held():
        return sorted(
            repr(one) for path, one in home.files().items() if "/carry-points/" not in path
        )

    before = held()
    said = conversations()
    kills = kill_points(home, clean_the_ticked, some, tally)
    next(kills)
    kept = conversations()
    assert kept < said
    for point in kills:
        assert held() == before, point
        assert kept <= conversations() <= said
        assert forks.Fork(clean_the_ticked).result().code == 0, point
        assert conversations() ^ kept == set(), point
        assert held() == before


def test_the_index_and_the_usage_history_are_right_after_any_kill(clikae, home, some, tally):
    def answers():
        usage = clikae("usage", "--by", "tank", "--by", "session", "--json").json
        return clikae("sessions", "--all", "--json").json, usage

    kills = kill_points(home, partial(main, ["sessions", "--all"]), some, tally)
    next(kills)
    expected = answers()
    assert expected[1]["total"]["requests"]
    for point in kills:
        assert answers() == expected, point


def test_the_next_command_says_what_it_finished_and_doctor_only_reports_it(clikae, home):
    forks.killed_before(".bashrc", ["migrate", "-f"])
    assert "cut short" in clikae("doctor").out
    clikae.stand_in("claude")
    launch = clikae.spawn("claude", "old")
    assert "Finished `migrate claude`" in launch.err
    assert launch.json["env"]["CLAUDE_CONFIG_DIR"] in (clikae.home / ".bashrc").read_text()


@pytest.mark.parametrize("across", [False, True])
def test_an_edit_made_after_the_kill_is_kept_and_the_rest_undone(
    clikae, home, other_disk, monkeypatch, across
):
    monkeypatch.setenv("CLIKAE_HOME", str(other_disk if across else clikae.store))
    before = home.files()
    forks.killed_before(".bashrc", ["migrate", "-f"])
    rc = write(clikae.home / ".bashrc", "# rewritten\n")
    assert "Undid `migrate claude`" in clikae("tanks").err
    assert home.files() == before | {str(rc): (rc.stat().st_mode, b"# rewritten\n")}


def test_a_journal_of_a_later_format_is_left_and_stops_only_other_operations(clikae):
    journal = write(clikae.store / "state/journal/do-1", {"format": 2})
    assert clikae("tanks", "--json").json == []
    assert "not a journal" in clikae("init", "claude", "a", check=False).err
    assert journal.exists()
    assert clikae("tanks", "--json").json == []
