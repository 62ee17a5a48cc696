import os
import subprocess
import time
import uuid

import pytest

from clikae.sessions import clean
from clikae.sessions.index import Index
from clikae.sessions.sweep import sweep
from clikae.system import trash
from tests.harness import DAY, SAMPLES, append, snapshot, this_fleet, write

ORPHAN = str(
    uuid.uuid4()
)  # `clean` spares an id that is in any command line, such as that of another test


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


def offered(clikae, *flags):
    return [
        (row["section"], row["tank"], row["title"], row["ticked"])
        for row in clikae("clean", "--json", *flags).json
    ]


@pytest.fixture
def mess(clikae):
    a = clikae.claude("a")
    b = clikae.claude("b")
    made = {name: clikae.session(a, name) for name in ("old", "big", "stale", "diverged", "recent")}
    made["big"].prompt([{"type": "tool_result", "tool_use_id": "1", "content": "x" * 21_000_000}])
    made["stale"].copied_to(b).turn("Further.")
    made["stale"].note("cost-state")
    made["diverged"].copied_to(b).turn("A longer way round.")
    made["diverged"].turn("Another.")
    write(a / f"tasks/{made['old'].id}/1.json", "{}")
    write(made["old"].path.parent / ORPHAN / "subagents/agent-1.jsonl", "x")
    write(made["old"].path.parent / "memory/MEMORY.md", "precious")
    age(made["old"].path, 40)
    return made


def test_the_three_sections(clikae, mess):
    before = snapshot(clikae.store)
    assert offered(clikae) == [
        ("redundant", "a", "stale", True),
        ("redundant", "a", "Side files", True),
        ("old", "a", "old", True),
        ("big", "a", "big", False),
        ("big", "a", "diverged", False),
    ]
    assert "21.0 MB" in clikae("clean", "--dry-run").out
    assert clikae("resume", "cleanup", "-d").out == clikae("clean", "-d").out
    result = clikae("clean", check=False)
    assert result.code == 1
    assert "needs a terminal" in result.err
    assert "Redundant" in result.out
    assert snapshot(clikae.store) == before


@pytest.mark.parametrize(
    ("flags", "old"), [(["-o", "50"], []), (["-m", "1"], ["big"]), (["-m", "1", "-o", "30"], [])]
)
def test_a_size_alone_drops_the_age_test(clikae, mess, flags, old):
    assert [title for section, _, title, _ in offered(clikae, *flags) if section == "old"] == old


@pytest.mark.parametrize("indexed", [False, True])
def test_a_late_rename_is_the_title(clikae, mess, indexed):
    if indexed:
        clikae("sessions")
    mess["big"].note("custom-title", customTitle="Mine").prompt("y" * 300_000).note(
        "ai-title", aiTitle="Machine"
    )
    assert ("big", "a", "Mine", False) in offered(clikae)


def test_a_live_session_is_never_offered_in_any_section(clikae, mess):
    for number, name in enumerate(("old", "big", "diverged")):
        write(
            clikae.tank("claude/b") / f"sessions/{number}.json",
            {"pid": os.getpid(), "sessionId": mess[name].id},
        )
    with subprocess.Popen(["sh", "-c", "cat; :", mess["stale"].id, ORPHAN], stdin=subprocess.PIPE):
        assert offered(clikae) == []


def test_a_copy_with_side_files_of_its_own_or_reached_by_a_link_is_not_redundant(clikae, mess):
    write(mess["stale"].path.with_suffix("") / "tool-results/x.txt", "only here")
    (clikae.claude("c") / "projects").symlink_to(clikae.tank("claude/a") / "projects")
    assert [row[2] for row in offered(clikae) if row[0] == "redundant"] == ["Side files"]


def test_every_engine_is_covered_and_a_forks_parent_is_kept(clikae):
    codex = clikae.codex("a")
    child = clikae.codex_sample(codex, "fork-child")
    parent = clikae.codex_sample(codex, "normal-tui").rename(
        child.with_name(child.name[:28] + "01a2ae34-2000-7c90-b69b-6bd5eb1e7007.jsonl")
    )
    grok = clikae.grok_sample("tank-headless")
    agy = clikae.tank("antigravity/a") / "antigravity-cli"
    write(
        agy / "brain/agy-conversation/.system_generated/logs/transcript.jsonl",
        (SAMPLES / "agy/transcript.jsonl").read_bytes(),
    )
    write(agy / "conversations/agy-conversation.db", "x")

    def paths():
        return {row["engine"]: row["paths"] for row in clikae("clean", "--json", "-o", "0").json}

    for path in clikae.store.rglob("*.json*"):
        age(path, 1)
    assert len(clikae("clean", "--json", "-o", "0").json) == 3
    assert paths() == {
        "codex": [str(child)],
        "grok": [str(next(grok.glob("sessions/*/*")))],
        "agy": [f"{agy}/brain/agy-conversation", f"{agy}/conversations/agy-conversation.db"],
    }
    child.unlink()
    assert paths()["codex"] == [str(parent)]


def test_the_checklist_moves_what_is_ticked_to_the_trash(clikae, mess, terminal):
    shell = terminal(size=(80, 24))
    shell.run("clikae clean")
    shell.wait_for("ticked: 3 items", "21.0 MB")
    shell.paste("a\r\r")
    shell.press("Space", "G", "k", "Space")
    shell.wait_for("ticked: 3 items, 21.0 MB")
    shell.press("Enter")
    shell.wait_for("to the trash?")
    shell.press("Down", "Enter")
    shell.wait_for("Moved 3 items, 21.0 MB")
    trashed = {path.name for path in (clikae.home / ".local/share/Trash/files").iterdir()}
    assert trashed == {ORPHAN, mess["old"].path.name, mess["old"].id, mess["big"].path.name}
    assert {name for name, session in mess.items() if session.path.exists()} == {
        "stale",
        "diverged",
        "recent",
    }


def test_with_no_usable_trash_nothing_is_touched(clikae, mess, terminal):
    write(clikae.home / ".local/share/Trash", "a file")
    before = snapshot(clikae.store)
    shell = terminal()
    shell.run("clikae clean; echo code $?")
    shell.wait_for("The trash cannot be used", "code 1")
    assert snapshot(clikae.store) == before


def test_a_sweep_checks_again_counts_only_what_moved_and_keeps_a_running_limit(clikae, monkeypatch):
    tank = clikae.claude("a")
    dry, grown, stuck = (clikae.session(tank, "x" * size) for size in (3000, 2000, 1000))
    dry.limit()
    fleet = this_fleet()
    chosen = clean.candidates(fleet, Index(fleet), clean.Criteria(0))
    append(grown.path, "\n")

    def discard(path):
        if path == str(stuck.path):
            raise OSError(28, "No space left on device")
        os.unlink(path)

    monkeypatch.setattr(trash, "discard", discard)
    swept = sweep(fleet, clean.Criteria(0), chosen)
    assert [one.id for one in swept.moved] == [dry.id]
    assert [one.id for one in swept.skipped] == [grown.id]
    assert swept.size == chosen[0].size
    assert swept.failure.errno == 28
    assert stuck.path.exists()
    assert clikae.states() == {"claude/a": "dry"}


def test_two_copies_in_one_tank_keep_their_shared_side_files(clikae):
    session = clikae.session(clikae.claude("a"))
    stale = write(
        session.path.parent.with_name("moved") / session.path.name, session.path.read_bytes()
    )
    session.turn("More.")
    write(clikae.tank("claude/a") / f"file-history/{session.id}/f@v1", "x")
    assert [row["paths"] for row in clikae("clean", "--json").json] == [[str(stale)]]


@pytest.mark.parametrize("doubt", ["lifetime", "side file", "other copy goes"])
def test_a_copy_is_not_redundant_unless_the_other_is_as_good(clikae, doubt):
    a = clikae.claude("a")
    b = clikae.claude("b")
    session = clikae.session(a)
    kept = session.copied_to(b).turn("More.")
    fleet = this_fleet()
    (listed,) = clean.candidates(fleet, Index(fleet), clean.Criteria())
    if doubt == "lifetime":
        write(a / "settings.json", {"cleanupPeriodDays": 999})
    elif doubt == "side file":
        for copy, text in ((session, "longer"), (kept, "x")):
            write(copy.path.with_suffix("") / "subagents/agent-1.jsonl", text)
    else:
        kept.path.unlink()
    assert not any(ticked for *_, ticked in offered(clikae))
    assert listed.ticked is True
    assert sweep(fleet, clean.Criteria(), [listed]).skipped == [listed]
