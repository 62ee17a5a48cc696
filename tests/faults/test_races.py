"""Sixteen processes write to one store at once, while others read it."""

import json
import os
import time
import tomllib
from functools import partial

import pytest

from clikae.__main__ import main
from clikae.store import burn_order
from tests.conftest import LONG
from tests.faults.forks import Fork
from tests.harness import this_fleet, write

WRITERS = 16
ROUNDS = 20 if LONG else 3
EACH = [(writer, turn) for writer in range(WRITERS) for turn in range(ROUNDS)]


@pytest.fixture
def race(clikae, tally):
    """`write(writer, turn)` returns an exit code. `read()` asserts that what it finds is whole."""

    def run(write, read):
        gate, opener = os.pipe()
        over = clikae.root / "over"

        def writing(writer):
            os.read(gate, 1)
            return max(write(writer, turn) or 0 for turn in range(ROUNDS))

        def reading():
            while not over.exists():
                read()

        reader = Fork(reading)
        writers = [Fork(partial(writing, writer)) for writer in range(WRITERS)]
        os.write(opener, bytes(WRITERS))
        results = [writer.result() for writer in writers]
        over.touch()
        assert [result for result in (*results, reader.result()) if result.code] == []
        tally("racing updates", len(EACH))
        return results

    return run


@pytest.fixture
def tanks(clikae):
    return [clikae.claude(f"t{writer}") for writer in range(WRITERS)]


def test_tanks_and_their_aliases(clikae, race):
    rc = write(clikae.home / ".bashrc", "# mine\n")

    def make(writer, turn):
        name = f"t{writer}-{turn}"
        return main(["init", "claude", f"new-{name}", "--alias"]) or main(
            ["rename", "claude", f"new-{name}", name, "-f"]
        )

    def read():
        text = rc.read_text()
        assert text[:7] == "# mine\n"
        assert text.count("# >>>") == text.count("# <<<")
        assert main(["tanks"]) == 0

    race(make, read)
    names = sorted(f"t{writer}-{turn}" for writer, turn in EACH)
    assert [row["profile"] for row in clikae("tanks", "--json").json] == names
    aliases = [
        line.partition("=")[0] for line in rc.read_text().splitlines() if line.startswith("alias")
    ]
    assert sorted(aliases) == [f"alias claude-{name}" for name in names]


def test_one_name_is_given_to_one_of_them(clikae, race):
    results = race(
        lambda _, turn: main(["init", "claude", f"t{turn}"]) and 0, lambda: main(["tanks"])
    )
    assert sum(result.out.count("Made claude/") for result in results) == ROUNDS


def test_the_order(clikae, race):
    names = [f"claude/t{n:02}" for n in range(WRITERS * 3)]
    path = write(
        clikae.store / "order", "".join(f"{name}\n" for name in names if clikae.tank(name))
    )

    def rotate(writer, turn):
        fleet = this_fleet()
        own = names[writer * 3 : writer * 3 + 3]
        burn_order.swap(
            fleet.store, fleet.tanks, fleet.named(own[turn % 3]), fleet.named(own[(turn + 1) % 3])
        )

    def read():
        assert sorted(path.read_text().split()) == names

    race(rotate, read)
    raced = path.read_text()
    path.write_text("\n".join(names))
    for writer, turn in EACH:
        rotate(writer, turn)
    assert raced == path.read_text() != "\n".join(names) + "\n"


def test_settings(clikae, race, tanks):
    path = write(clikae.store / "config.toml", "# mine\n[launch]\ntmux = false\n")

    def bind(writer, turn):
        folder = clikae.home / f"{writer}-{turn}"
        folder.mkdir()
        this_fleet().settings.update(("board",), **{folder.name: True})
        return main(["bind", "claude", f"t{writer}", str(folder)])

    def read():
        assert tomllib.loads(path.read_text())["launch"] == {"tmux": False}

    race(bind, read)
    saved = tomllib.loads(path.read_text())
    assert saved["bindings"] == {
        f"{clikae.home}/{writer}-{turn}": [f"claude/t{writer}"] for writer, turn in EACH
    }
    assert len(saved["board"]) == len(EACH)
    assert path.read_text()[:6] == "# mine"


def test_readings(clikae, race, tanks):
    resets_at = int(time.time()) + 3600

    def report(writer, turn):
        figures = {"five_hour": {"used_percentage": turn + 1, "resets_at": resets_at}}
        payload = {
            "session_id": str(writer),
            "rate_limits": figures,
            "cost": {"total_api_duration_ms": turn},
        }
        return clikae.spawn("statusline", "--tap", "claude/t0", stdin=json.dumps(payload)).code

    def read():
        assert clikae.spawn("fuel", "--json").json[0]["problems"] == []

    race(report, read)
    reporters = json.loads((clikae.store / "readings/claude/t0.json").read_text())["reporters"]
    assert reporters == {
        str(n): {"300": [ROUNDS, resets_at], "progress": ROUNDS - 1} for n in range(WRITERS)
    }
    assert clikae.fuel()["claude/t0"]["windows"][0]["used_percent"] == ROUNDS


def test_the_index(clikae, race, tanks):
    def talk(writer, turn):
        session = clikae.session(tanks[writer], f"word-{writer}-{turn}.")
        return main(["show", session.id])

    def read():
        assert main(["sessions", "word"]) == 0

    race(talk, read)
    titles = [row["title"] for row in clikae("sessions", "word", "--json", "-n", 1000).json]
    assert sorted(titles) == sorted(f"word-{writer}-{turn}." for writer, turn in EACH)


def test_carries_into_one_tank(clikae, race, tanks):
    target = clikae.claude("target")
    sessions = {(writer, turn): clikae.session(tanks[writer]).limit() for writer, turn in EACH}
    by_name = {session.path.name: session.path.read_bytes() for session in sessions.values()}

    def read():
        assert all(
            path.read_bytes() == by_name[path.name] for path in target.glob("projects/*/*.jsonl")
        )

    race(lambda *turn: main(["to", "target", "--session", sessions[turn].id, "--no-launch"]), read)
    assert {path.name: path.read_bytes() for path in target.glob("projects/*/*.jsonl")} == by_name
    assert clikae.states()["claude/target"] == "unknown"
    assert (clikae.store / "history").read_text().count("\n") == len(EACH)


def test_shared_servers(clikae, race):
    names = sorted(f"s{writer}-{turn}" for writer, turn in EACH)
    write(
        clikae.claude("a") / ".claude.json",
        {"mcpServers": {name: {"command": "serve"} for name in names}},
    )
    config = write(clikae.codex("b") / "config.toml", 'model = "mine"\n')

    def read():
        assert tomllib.loads(config.read_text())["model"] == "mine"

    race(lambda writer, turn: main(["mcp", "share", f"s{writer}-{turn}", "claude", "a"]), read)
    assert sorted(tomllib.loads(config.read_text())["mcp_servers"]) == names


def test_jobs(clikae, race, monkeypatch):
    clikae.stand_in("claude")
    clikae.claude("a")
    monkeypatch.setenv("CODEX_THREAD_ID", "so that nothing starts")

    def add(writer, turn):
        name = f"job-{writer}-{turn}"
        failure = main(["jobs", "add", "work", "--name", name])
        return failure or (main(["jobs", "cancel", name]) if turn % 2 else 0)

    def read():
        assert main(["jobs", "--json"]) == 0

    race(add, read)
    assert {job["name"]: job["state"] for job in clikae("jobs", "--json").json} == {
        f"job-{writer}-{turn}": "cancelled" if turn % 2 else "queued" for writer, turn in EACH
    }
