"""Listing and searching 3,000 opencode sessions, in a store of their own."""

import os
import random
import time
from pathlib import Path

from measure import BARE, CLIKAE, against, medians, output_of, report, to_exit
from opencode_database import Database

SESSIONS = 3000
TANKS = 4
WORDS = "add cart cache deploy fix invoice order queue redirect retries tax test webhook".split()
RARE = "walnut"


def opencode(key):
    store = Path.home() / "opencode-store"
    os.environ["CLIKAE_HOME"] = str(store)
    databases = [Database(store / f"profiles/opencode/tank{number}") for number in range(TANKS)]
    _fill(databases)
    started = time.perf_counter()
    assert len(output_of("sessions", RARE)) == 1, "a fast wrong answer is worth nothing"
    first = time.perf_counter() - started
    assert len(output_of("sessions", "--all", "--limit", "10000")) == SESSIONS
    times = medians(
        21,
        bare=lambda: to_exit(*BARE),
        listing=lambda: to_exit(CLIKAE, "sessions", "--all", "--json"),
        rare=lambda: to_exit(CLIKAE, "sessions", RARE),
        common=lambda: to_exit(CLIKAE, "sessions", "webhook", "retries"),
    )
    against(
        "bare starts", times["bare"], "opencode: warm `sessions --all --json`", times["listing"], 13
    )
    against("bare starts", times["bare"], "opencode: warm search, one match", times["rare"], 10)
    against("bare starts", times["bare"], "opencode: warm search, 50 matches", times["common"], 10)
    megabytes = sum(database.path.stat().st_size for database in databases) / 10**6
    report("opencode: first search, empty cache", first, None, "s", f"{megabytes:.0f} MB")
    del os.environ["CLIKAE_HOME"]


def _fill(databases):
    """Three months of sessions. Each has five turns of six tool calls."""
    chance = random.Random(1)

    def text(words):
        return " ".join(chance.choices(WORDS, k=words))

    outputs = [text(chance.randrange(100, 2500)) for _ in range(200)]
    for database in databases:
        database.connection.execute("BEGIN")
    for number in range(SESSIONS):
        at = time.time() - 3600 - number * 90 * 86400 / SESSIONS
        cwd = Path.home() / f"project{number % 20}"
        session = databases[number % TANKS].session(cwd, text(4), at=at)
        for turn in range(5):
            session.prompt(RARE if (number, turn) == (7, 2) else text(30))
            for _ in range(3):
                session.uses("read", {"filePath": f"src/{text(1)}.py"}, chance.choice(outputs))
                session.uses("bash", {"command": f"pytest -k {text(1)}"}, chance.choice(outputs))
            session.reply(text(80))
    for database in databases:
        database.connection.execute("COMMIT")
        database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
