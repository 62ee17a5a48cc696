"""Listing and searching, and the index behind them."""

import fcntl
import json
import os
import random
import subprocess
import time
import tracemalloc

import pytest

import clikae as package
from clikae.sessions import index, indexer, query, updater
from clikae.system import jsonl
from tests.harness import DAY, HOUR, Transcript, append, this_fleet, write


def titles(clikae, *words):
    return [row["title"] for row in clikae("sessions", *words, "--json").json]


@pytest.fixture
def some(clikae):
    a = clikae.claude("a")
    b = clikae.claude("b")
    now = time.time()
    clikae.session(a, "Old", "The Walnut is in\nthe STRAßE.", at=now - 10 * DAY)
    clikae.session(
        b, "Away", 'A walnut tree: 100%_done, print("x"), 検索の再構築', cwd="/away", at=now - DAY
    )
    return clikae.session(a, "New", "A pecan tree.", at=now - HOUR)


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ([], ["New", "Old"]),
        (["--all"], ["New", "Away", "Old"]),
        (["--all", "--limit", "1"], ["New"]),
        (["--all", "--since", "2d"], ["New", "Away"]),
        (["--all", "--since", "2001-01-01"], ["New", "Away", "Old"]),
        (["--all", "--tank", "b"], ["Away"]),
        (["--all", "--tank", "claude/a", "--engine", "claude"], ["New", "Old"]),
        (["--all", "--engine", "codex"], []),
        (["WALNUT"], ["Away", "Old"]),
        (["walnut", "--here"], ["Old"]),
        (["tree", "walnut"], ["Away"]),
        (["tree walnut"], []),
        (["walnut tree"], ["Away"]),
        (['"is in the" old'], ["Old"]),
        (["strasse"], ["Old"]),
        (["検索"], ["Away"]),
        (["100%_"], ["Away"]),
        (["%"], ["Away"]),
        (['print("x")'], ["Away"]),
        (["p_can"], []),
        (["' OR 1=1 --"], []),
        (["--", "--all"], []),
    ],
)
def test_listing_and_searching(clikae, some, words, found):
    assert [row["title"] for row in clikae("sessions", "--json", *words).json] == found


def test_the_json_and_the_snippet(clikae, some):
    some.turn("More?", "Far too much. " * 30 + "The almond is here. " + "And more. " * 30)
    some.add("system", subtype="away_summary", content="Nuts. (turn off recaps in /config)")
    (row,) = clikae("sessions", "almond", "--json").json
    assert row.keys() >= {
        "id",
        "engine",
        "tank",
        "cwd",
        "title",
        "recap",
        "updated_at",
        "bytes",
        "path",
        "live",
        "copies",
    }
    assert row["id"] == some.id
    assert row["recap"] == "Nuts."
    assert row["live"] is None
    assert row["bytes"] == some.path.stat().st_size
    assert "The almond is here." in row["snippet"]
    assert len(row["snippet"]) < 160
    assert row["snippet"] in clikae("sessions", "almond").out
    assert package.find_sessions("almond") == [row]
    assert package.read_session(some.id) == clikae("show", some.id[:5], "--json").json


def test_mistakes(clikae, some):
    clikae("sessions", "--since", "soon", check=False).refuses("not a time", "3d")
    clikae("sessions", "--all", "--here", check=False).refuses("contradict")
    clikae("sessions", "--tank", "nope", check=False).refuses("no tank")
    clikae("sessions", "--engine", "gh", check=False).refuses("gh, which is not an AI engine")
    clikae("sessions", *map(str, range(101)), check=False).refuses("at most 100")
    for name in ("ab12", "ab34"):
        clikae.session(clikae.tank("claude/a"), session_id=name)
    clikae("show", "ab", check=False).refuses("ab12", "ab34", "Give more")
    clikae("show", "", check=False).refuses("No session")
    assert clikae("show", "AB12", "--json").json["id"] == "ab12"


def test_copies_are_one_row_on_the_tank_that_got_furthest(clikae, some):
    some.copied_to(clikae.tank("claude/b")).turn("Further.")
    some.note("cost-state")
    (row,) = clikae("sessions", "pecan", "--json").json
    assert row["tank"] == "b"
    assert row["copies"] == ["claude/b", "claude/a"]
    assert clikae("sessions", "pecan", "--tank", "a", "--json").json[0]["copies"] == [
        "claude/a",
        "claude/b",
    ]


def test_what_is_not_a_row(clikae):
    tank = clikae.claude("a")
    Transcript(tank, clikae.project).note("cost-state").prompt("<command-name>/exit</command-name>")
    clikae.session(tank, session_id="agent-123")
    clikae.claude_sample(tank, "subagent-limit")
    clikae.codex_sample(clikae.codex("a"), "subagent")
    assert [row["id"] for row in clikae("sessions", "--all", "--json").json] == [
        "00000004-0000-4000-8000-000000000000"
    ]


def test_the_users_name_beats_the_machines_which_beats_the_first_prompt(clikae, some):
    assert titles(clikae, "pecan") == ["New"]
    some.note("ai-title", aiTitle="Machine")
    assert titles(clikae, "pecan") == ["Machine"]
    some.note("custom-title", customTitle="Mine").note("ai-title", aiTitle="Machine")
    assert titles(clikae, "pecan") == titles(clikae, "mine") == ["Mine"]


def test_one_folder_can_hold_two_directories_and_a_link_is_the_same_place(clikae, monkeypatch):
    for name in ("외주", "개인"):
        (clikae.home / name).mkdir()
        clikae.session(clikae.claude("a"), name, cwd=clikae.home / name)
    (clikae.home / "link").symlink_to("외주")
    monkeypatch.chdir(clikae.home / "link")
    assert titles(clikae) == ["외주"]


def test_only_appended_bytes_are_read(clikae, some, monkeypatch):
    titles(clikae)
    starts = []
    before = some.path.stat().st_size
    monkeypatch.setattr(
        "clikae.adapters.storage.Lines",
        lambda *args: starts.append((lines := jsonl.Lines(*args)).start) or lines,
    )
    some.turn("And a cashew.")
    assert titles(clikae, "pecan", "cashew") == ["New"]
    assert titles(clikae, "cashew") == ["New"]
    assert starts == [before]


def test_torn_rewritten_moved_and_deleted_files_are_noticed(clikae, some):
    whole = some.turn("A cashew.").path.read_bytes()
    some.path.write_bytes(whole[: whole.index(b"cashew") + 8])
    assert titles(clikae, "cashew") == []
    append(some.path, whole[whole.index(b"cashew") + 8 :].decode())
    assert titles(clikae, "cashew") == ["New"]
    for old, new in ((b"cashew", b"hazels"), (b"hazels", b"macadamias")):
        some.path.write_bytes(some.path.read_bytes().replace(old, new))
        assert titles(clikae, old.decode()) == []
        assert titles(clikae, new.decode()) == ["New"]
    clikae.tank("claude/a").rename(clikae.store / "profiles/claude/moved")
    assert clikae("sessions", "pecan", "--json").json[0]["copies"] == ["claude/moved"]
    next(clikae.store.rglob(some.path.name)).unlink()
    assert titles(clikae, "pecan") == []


@pytest.mark.parametrize("damage", ["noise", "middle", "half", "no folder"])
def test_a_damaged_index_is_made_again(clikae, some, damage):
    titles(clikae)
    (path,) = (clikae.home / ".cache").rglob("*.sqlite")
    data = path.read_bytes()
    noise = random.Random(1).randbytes(path.stat().st_size)
    path.write_bytes(
        {"middle": data[:8192] + noise[8192:], "half": data[: len(data) // 2]}.get(damage, noise)
    )
    if damage == "no folder":
        (clikae.home / ".cache").rename(clikae.home / "gone")
        write(clikae.home / ".cache", "a file")
    assert titles(clikae, "walnut") == ["Away", "Old"]


def test_several_processes_build_one_index_at_once(clikae):
    for number in range(200):
        clikae.session(clikae.tank(f"claude/t{number % 4}"), f"Walnut {number}")
    command = [clikae.bin / "clikae", "sessions", "walnut", "--json", "--limit", "999"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(6)]
    assert [len(json.loads(one.communicate()[0])) for one in running] == [200] * 6


@pytest.mark.parametrize("in_background", [False, True])
def test_a_long_build_is_shared_out_newest_first_with_progress(clikae, monkeypatch, in_background):
    for number in range(20):
        os.utime(
            clikae.session(clikae.claude("a"), f"Walnut {number}").path,
            (1e9 + number, 1e9 + number),
        )
    read_here = []
    steps = []
    read = indexer._read

    def read_slowly(connection, job):
        read_here.append(job.file.changed_ns // 10**9 - 10**9)
        time.sleep(0.5)
        return read(connection, job)

    monkeypatch.setattr(updater, "_PARALLEL_FROM_BYTES", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(indexer, "_read", read_slowly)
    sessions = index.Index(
        this_fleet(), lambda *step: steps.append(step), in_background=in_background
    )
    assert len(sessions.sessions(index.Filter(query.parse("walnut")))) == 20
    assert read_here[:1] == ([] if in_background else [19])
    assert len(read_here) < 20
    assert steps[-1][0] == steps[-1][1]


def test_an_oversized_line_is_skipped_without_being_held(clikae, some, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 2**20)
    some.prompt("huge " * 5_000_000).turn("The cashew after it.")
    titles(clikae, "--engine", "codex", "--limit", "1")
    for cache in (clikae.home / ".cache").rglob("*.sqlite"):
        cache.unlink()
    tracemalloc.start()
    found = (titles(clikae, "cashew"), titles(clikae, "huge"))
    shown = clikae("show", some.id)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == (["New"], [])
    assert peak < 8 * 2**20
    assert "pecan" in shown.out
    assert "cashew" in shown.out
    assert "1 oversized line" in shown.err


def test_hostile_text_stays_text(clikae, some):
    nasty = "\x1b[2J\x1b]0;x\x07[/b] \udcb2 \x9b1m one\u2028two \x1e\0"
    some.turn(nasty, nasty).note("custom-title", customTitle=nasty)
    some.reply([{"type": "tool_use", "id": "1", "name": nasty, "input": {"command": nasty}}])
    for command in (
        ["sessions", "two"],
        ["show", some.id],
        ["show", some.id, "--full"],
        ["home"],
        ["clean", "-d", "-o", "0"],
    ):
        text = clikae(*command).out
        assert "[/b] ? 1m one" in text
        assert text.replace("\n", "").isprintable()


def test_a_session_near_claudes_sweep_says_so_and_how_to_stop_it(clikae, some):
    os.utime(some.path, (time.time() - 26.5 * DAY,) * 2)
    result = clikae("sessions")
    assert "New  [deleted in 3d]" in result.out
    assert result.out.count("deleted") == 1
    assert "cleanupPeriodDays" in result.err
    assert "cleanupPeriodDays" in clikae("show", some.id).err
    write(clikae.tank("claude/a") / "settings.json", {"cleanupPeriodDays": 36500})
    assert "deleted" not in clikae("sessions").out


def test_live_state_is_checked_against_the_process(clikae, some):
    def live(**status):
        write(
            clikae.tank("claude/a") / "sessions/1.json",
            {"sessionId": some.id, "pid": os.getpid(), **status},
        )
        return clikae("sessions", "pecan", "--json").json[0]["live"]

    assert [live(status=word) for word in ("idle", "shell", "busy", "waiting")] == [
        "idle",
        "idle",
        "busy",
        "waiting",
    ]
    assert [live(pid=2**22 + 1), live(pid="x"), live(startedAt=1_000_000_000_000)] == [
        None,
        None,
        None,
    ]


def test_a_codex_lock_counts_only_while_it_is_held(clikae):
    path = clikae.codex_sample(clikae.codex("a"), "normal-tui")
    lock = write(clikae.tank("codex/a") / f"thread-writer-locks/{path.stem[-36:]}.lock", "")
    assert clikae("sessions", "--all", "--json").json[0]["live"] is None
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert clikae("sessions", "--all", "--json").json[0]["live"] == "idle"
        append(path, [{"type": "event_msg", "payload": {"type": "task_started"}}])
        assert clikae("sessions", "--all", "--json").json[0]["live"] == "busy"


def test_merely_opening_a_session_does_not_make_it_the_newest(clikae):
    tank = clikae.claude("opened")
    older = clikae.session(tank, "Older.", cwd="/two", at=1_790_000_000)
    clikae.session(tank, "Newer.", cwd="/two", at=1_790_000_100)
    older.note("permission-mode", permissionMode="default")
    assert [
        row["title"] for row in clikae("sessions", "-a", "--tank", "opened", "--json").json
    ] == ["Newer.", "Older."]


@pytest.mark.parametrize(("width", "facts"), [(140, "opus-5  84k ctx  $0.42"), (70, "$0.42")])
def test_a_row_has_as_many_facts_as_fit_the_terminal(clikae, terminal, width, facts):
    clikae.session(clikae.claude("a"), "A long title. " * 9).paid(84_000, 0)
    assert clikae("sessions").out.endswith("…  opus-5  84k ctx  $0.42\n")
    screen = terminal(size=(width, 24))
    screen.run("clikae sessions")
    screen.wait_for(f"…  {facts}\n")
