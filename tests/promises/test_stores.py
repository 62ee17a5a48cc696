"""What was stored opens whole.

Each folder in stores/ is a home as one version left it, and is never edited.
"""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.faults import forks, full_home
from tests.faults.conftest import Scene, differences
from tests.faults.full_home import JOBS, LAUNCHES, READERS, WRITERS
from tests.harness import NOW, write
from tests.tanks.conftest import through

STORES = Path(__file__).with_name("stores")
THEIR_HOME = "/home/dev"


def copy_home(source, destination, old, new):
    """With one home's path spelt as the other's."""
    for path in sorted(source.rglob("*")):
        if path.is_symlink() or path.is_file():
            place = destination / path.relative_to(source)
            place.parent.mkdir(parents=True, exist_ok=True)
            if path.is_symlink():
                place.symlink_to(os.readlink(path).replace(old, new))
            elif path.read_bytes().startswith(b"SQLite format 3"):
                _replace_in_database(shutil.copy(path, place), old, new)
            else:
                write(place, path.read_bytes().replace(old.encode(), new.encode()), at=NOW - 3600)


def _replace_in_database(path, old, new):
    def replaced(value):
        if isinstance(value, bytes):
            return value.replace(old.encode(), new.encode())
        return value.replace(old, new) if isinstance(value, str) else value

    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.create_function("replaced", 1, replaced)
        columns = database.execute(
            "SELECT tables.name, columns.name FROM sqlite_master AS tables, "
            "pragma_table_info(tables.name) AS columns WHERE tables.type = 'table'"
        )
        for table, column in columns.fetchall():
            change = f'"{column}" = replaced("{column}") WHERE instr("{column}", ?)'
            database.execute(f'UPDATE "{table}" SET {change}', [old])
        database.execute("VACUUM")


@pytest.fixture
def from_bash(clikae, clock):
    copy_home(STORES / "bash-0.28.6", clikae.home, THEIR_HOME, str(clikae.home))
    clikae.stand_in("claude")
    return Scene(clikae)


def test_the_bash_tools_store_opens_whole_and_is_left_as_it_was(clikae, from_bash):
    before = from_bash.files()
    assert [
        (row["cli"], row["profile"], row["account"]) for row in clikae("tanks", "--json").json
    ] == [
        ("agy", "main", "main@example.com"),
        *(("claude", name, f"{name}@example.com") for name in ("client.x", "personal", "work")),
        ("codex", "work", "work@example.com"),
        ("gh", "work", None),
        ("grok", "side", "side@example.com"),
        ("kubectl", "prod", None),
    ]
    assert list(clikae.states().items()) == [
        ("claude/work", "ready"),
        ("codex/work", "dry"),
        *(
            (key, "unknown")
            for key in ("agy/main", "claude/personal", "claude/client.x", "grok/side")
        ),
    ]
    for line, words in {
        "solo": "claude/client.x  billed to the client",
        "auto": "safe",
        "wake": "on",
        "resume ask-tank": "dry-only",
        "status": "2026-12-24T09:15:00 to: claude/work → claude/personal",
        "status agy": "main",
        "git-id claude work": "Dev <dev@example.com>",
        "sessions walnut": "claude/work",
        "doctor": "claude-work starts claude/work",
    }.items():
        assert words in clikae(*line.split()).out, line
    groups = [
        row
        for engine in ("claude", "codex")
        for row in clikae("memory", "status", engine, "--json").json
    ]
    assert [(row["group"], row["fault"]) for row in groups] == [(None, None)] * 2 + [
        ("me", None)
    ] * 2
    assert clikae("mcp", "list", "claude", "--json").json[0]["tanks"] == [
        "claude/work",
        "claude/personal",
    ]
    assert not differences(from_bash.files(), before)


def test_it_is_changed_in_the_bash_tools_own_format(clikae, from_bash):
    assert (
        clikae("rename", "claude", "work", "job", "-f").code
        == clikae("rename", "codex", "work", "job", "-f").code
        == 0
    )
    assert through("bash", "claude-job")["env"]["CLAUDE_CONFIG_DIR"] == str(
        clikae.store / "profiles/claude/job"
    )
    assert (clikae.store / "order").read_text().startswith("# my order\nclaude/job\ncodex/job\n")
    assert (
        (clikae.store / "souls/me/members").read_text().startswith("claude/job\twork@example.com\t")
    )
    assert [
        (clikae.store / name).exists() for name in ("dry/codex/job", "cache/weekly/claude-job")
    ] == [True, True]
    assert (clikae.store / "version").read_text() == "2\n"


def holds(found, kept):
    """Whether all that was kept is there. Keys may have been added."""
    if isinstance(kept, dict):
        return all(key in found and holds(found[key], value) for key, value in kept.items())
    if isinstance(kept, list):
        return len(found) == len(kept) and all(map(holds, found, kept))
    return found == kept


@pytest.mark.parametrize("answers", sorted(STORES.glob("*.json")), ids=lambda path: path.stem)
def test_each_versions_store_gives_the_answers_that_it_gave(clikae, clock, answers):
    copy_home(answers.with_suffix(""), clikae.home, THEIR_HOME, str(clikae.home))
    clikae.stand_in("claude", script=full_home.ENGINE)
    for line, kept in json.loads(answers.read_text().replace(THEIR_HOME, str(clikae.home))).items():
        done = clikae(*full_home.words_of(line))
        assert holds(done.json if "--json" in line else done.out, kept), (line, done)
    assert clikae("unshare", "skills").code == clikae("mcp", "unshare", "docs", "--yes").code == 0
    given = clikae.store / "profiles/claude/b"
    assert not ((given / "skills/one").exists())
    assert "docs" not in (given / ".claude.json").read_text()


def test_a_store_of_a_newer_format_is_read_and_never_written(clikae):
    full_home.move_in(clikae)
    write(clikae.store / "version", "3\n")
    before = Scene(clikae).files()
    for line in (*READERS, *WRITERS, *JOBS):
        result = forks.run(line)
        assert result.code == (0 if line in READERS else 1), line
        would_write = line not in READERS or line.startswith("usage")  # which adds to its history
        assert ("newer than this clikae" in result.err) == would_write, line
    assert all(forks.is_orderly(forks.run(line)) for line in LAUNCHES)
    assert not differences(Scene(clikae).files(), before)
