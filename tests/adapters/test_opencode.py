"""opencode's database, log and variables, with no real program."""

import json
import time
from contextlib import closing

import pytest

from benchmarks.opencode_database import Database
from tests.harness import iso, snapshot, write


@pytest.fixture
def database(clikae):
    made = Database(clikae.opencode("a"))
    yield made
    made.connection.close()


def steps(clikae, session):
    found = clikae("show", session.id, "--json").json["steps"]
    return [(step["kind"], step["text"]) for step in found]


def test_what_is_a_step_and_what_is_not(clikae, database):
    session = database.session(clikae.project)
    session.prompt("Fix the walnut", {"type": "text", "text": "attached pecan", "synthetic": True})
    session.answer({"type": "reasoning", "text": "pecan"}, {"type": "text", "text": "Fixed."})
    session.add({"role": "user"}, {"type": "compaction"}).reply("So far, nuts.", summary=True)
    database.session(clikae.project, parent=session).prompt("Look for pecans").reply("None.")
    undone = session.prompt("Try the pecan").message_id
    session.reply("Tried.")
    undo = json.dumps({"messageID": undone})
    database.connection.execute("UPDATE session SET revert = ? WHERE id = ?", [undo, session.id])
    assert steps(clikae, session) == [
        ("prompt", "Fix the walnut"),
        ("reply", "Fixed."),
        ("summary", "So far, nuts."),
    ]
    assert [row["title"] for row in clikae("sessions", "--json").json] == ["Fix the walnut"]
    assert clikae("sessions", "pecan", "--json").json == []
    # The subagent's work and the undone turn were paid for too.
    assert clikae.usage("tank", figure="requests") == {"opencode/a": 4}


def test_a_row_that_changes_in_place_is_read_again(clikae, database):
    session = database.session(clikae.project).prompt("Hello").reply("A wal")
    assert clikae("sessions", "walnut", "--json").json == []
    finish = """UPDATE part SET data = replace(data, 'A wal', 'A walnut'), time_updated = ?"""
    database.connection.execute(finish, [int(time.time() * 1000)])
    assert [row["id"] for row in clikae("sessions", "walnut", "--json").json] == [session.id]


def test_reading_a_closed_database_leaves_the_tank_as_it_was(clikae, database):
    session = database.session(clikae.project).prompt("Hello").reply("Hi")
    database.connection.close()
    before = snapshot(clikae.tank("opencode/a"))
    for words in (["sessions"], ["show", session.id], ["fuel"], ["usage"], ["clean", "--dry-run"]):
        clikae(*words)
    assert snapshot(clikae.tank("opencode/a")) == before


def lock(database):
    database.connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")


def damage(database):
    database.connection.close()
    database.path.write_bytes(b"\xff" * 8192)


def damage_the_messages(database):
    query = "SELECT rootpage FROM sqlite_master WHERE name = 'part'"
    [(page,)] = database.connection.execute(query)
    database.connection.execute("UPDATE session SET time_updated = 1700000000000")
    database.connection.close()
    with database.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


def rename_a_column(database):
    database.connection.execute("ALTER TABLE part RENAME data TO body")


def move_the_messages(database):
    database.insert("session_message", "1", "ses_later", "user")


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lock, "locked"),
        (damage, "damaged"),
        (damage_the_messages, "damaged"),
        (rename_a_column, "newer"),
        (move_the_messages, "newer"),
    ],
)
def test_a_database_that_cannot_be_read_is_one_warning(clikae, database, mishap, cause):
    for _ in range(3):
        database.session(clikae.project).prompt("walnut")
    other = clikae.session(clikae.claude("b"), "walnut")
    with closing((healthy := Database(clikae.opencode("c"))).connection):
        third = healthy.session(clikae.project).prompt("walnut")
    mishap(database)
    for words in (["sessions"], ["sessions", "walnut"]):
        result = clikae.spawn(*words, "--json")
        assert {row["id"] for row in result.json} == {other.id, third.id}
        [warning] = result.err.splitlines()
        assert cause in warning
        assert "opencode.db" in warning
    assert len(clikae.spawn("fuel", "--json").json) == 3
    assert clikae.spawn("clean", "--dry-run").code == 0
    board = clikae.spawn()
    assert (board.out + board.err).count("opencode.db") == 1


def test_no_login_in_the_database_is_ever_shown(clikae, database):
    database.connection.execute("CREATE TABLE account (access_token TEXT)")
    database.insert("account", "fake-console-token")
    session = database.session(clikae.project).prompt("Hello").reply("Hi")
    shown = [clikae(*words).out for words in (["show", session.id], ["fuel", "--json"], ["tanks"])]
    kept = [data for data in snapshot(clikae.home / ".cache").values() if data]
    for secret in ("fake-console-token", "fake.a"):
        assert not any(secret in text for text in shown)
        assert not any(secret.encode() in data for data in kept)


def error_line(words, provider="opencode-go", model="mock", small="false"):
    return (
        'timestamp=NOW level=ERROR run=1 message="stream error" '
        f"providerID={provider} modelID={model} session.id=ses_1 small={small} "
        f"error.error={json.dumps(f'AI_APICallError: {words}')}\n"
    )


@pytest.mark.parametrize(
    ("line", "state"),
    [
        (error_line("Go usage limit exceeded"), "dry"),
        (error_line("The usage limit has been reached", "openai"), "dry"),
        (error_line("You've reached your 5-hour usage limit.", "kimi-for-coding"), "dry"),
        (error_line("Insufficient balance."), "dry"),
        (error_line("Rate limit exceeded. Please try again later.", "opencode", "a-free"), "dry"),
        (error_line("Rate limit exceeded. Please try again later.", "opencode"), "ready"),
        (error_line("Go usage limit exceeded", small="true"), "ready"),
        (error_line("Internal error"), "ready"),
        (error_line("Invalid API key."), "signed_out"),
        # A command that only quotes one.
        (
            f"timestamp=1 message=evaluated pattern={json.dumps(error_line('usage limit'))}\n",
            "ready",
        ),
    ],
    ids=range(10),
)
def test_what_a_line_of_the_log_says_of_fuel(clikae, line, state):
    answered = (
        f"timestamp={iso(time.time() - 90)} level=INFO run=1 message=loop session.id=1 step=1\n"
    )
    write(
        clikae.opencode("a") / "opencode/log/opencode.log",
        answered + line.replace("NOW", iso(time.time())),
    )
    assert clikae.states() == {"opencode/a": state}


def test_a_limit_that_ended_a_run_has_its_reset_from_the_database(clikae, database):
    resets_at = int(time.time()) + 5000
    body = json.dumps({"error": {"type": "usage_limit_reached", "resets_at": resets_at}})
    error = {"message": "The usage limit has been reached", "statusCode": 429, "responseBody": body}
    info = {"time": {"completed": time.time() * 1000}, "error": {"data": error}}
    database.insert("event", "1", "message.updated.1", json.dumps({"info": info}))
    row = clikae.fuel()["opencode/a"]
    assert (row["state"], row["resets_at"][:19]) == ("dry", iso(resets_at)[:19])


def test_which_logins_are_twins_and_which_are_billed(clikae):
    plan = {"opencode-go": {"type": "api", "key": "fake.same"}}
    clikae.opencode("a", **plan)
    clikae.opencode("b", **plan)
    clikae.opencode("billed", **plan, anthropic={"type": "api", "key": "fake.other"})
    clikae.opencode("chatgpt", openai={"type": "oauth", "access": "fake", "accountId": "1"})
    clikae.tank("opencode/out")
    rows = clikae.fuel()
    assert rows["opencode/a"]["twins"] == ["opencode/b"]
    assert rows["opencode/out"]["state"] == "signed_out"
    [billed] = [line for line in clikae("fuel").out.splitlines() if "by the token" in line]
    assert billed.startswith("opencode/billed")


def test_a_shell_is_never_pinned_and_a_shared_folder_never_moved(clikae):
    clikae.opencode("a")
    clikae("env", "opencode", "a", check=False).refuses("XDG_DATA_HOME", "clikae opencode a")
    clikae("alias", "opencode", "a", check=False).refuses("XDG_DATA_HOME", "clikae opencode/a")
    write(clikae.home / ".bashrc", 'export XDG_DATA_HOME="$HOME/.local/share"\n')
    clikae("migrate", "opencode", check=False).refuses("--from")
    assert "XDG_DATA_HOME" not in str(clikae("setup", "--dry-run"))


@pytest.mark.parametrize("own", [None, ".local/share", "data"])
def test_the_users_own_data_folder_stays_theirs(clikae, monkeypatch, own):
    clikae.stand_in("opencode", "claude")
    clikae.claude("c")
    tank = clikae.opencode("a")
    value = own and str(clikae.home / own)
    if value:
        monkeypatch.setenv("XDG_DATA_HOME", value)
    assert "opencode/default" not in clikae.states()
    write(clikae.home / (own or ".local/share") / "opencode/auth.json", {})
    assert clikae.spawn("opencode", "default").json["env"].get("XDG_DATA_HOME") == value
    clikae("use", "opencode", "a")
    inside = clikae.spawn("opencode").json["env"]
    assert inside["XDG_DATA_HOME"] == str(tank)
    # As from a server that opencode has started.
    for words in (["claude", "c"], ["opencode", "default"]):
        assert clikae.spawn(*words, **inside).json["env"].get("XDG_DATA_HOME") == value
    assert clikae.spawn("claude", "c", **inside).json["env"]["SHELL"] == "/bin/bash"


def test_a_launch_removes_what_would_replace_the_login(clikae):
    clikae.stand_in("opencode")
    clikae.opencode("a")
    others = dict.fromkeys(("OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT", "OPENCODE_DB"), "other")
    result = clikae.spawn("opencode", "a", **others)
    assert not others.keys() & result.json["env"].keys()
    assert all(name in result.err for name in others)


def test_a_server_is_shared_in_opencodes_own_words(clikae):
    own = {"type": "local", "command": ["nuts", "--all"], "environment": {"KIND": "{env:NUT}"}}
    write(
        clikae.home / ".config/opencode/opencode.jsonc",
        f'// Mine\n{{"mcp": {{"nuts": {json.dumps(own)}}}}}',
    )
    clikae.opencode("a")
    claude = clikae.claude("b")
    clikae("mcp", "share", "nuts", "opencode", "a", "--yes")
    theirs = json.loads((claude / ".claude.json").read_text())["mcpServers"]["nuts"]
    assert (theirs["command"], theirs["args"], theirs["env"]) == (
        "nuts",
        ["--all"],
        {"KIND": "${NUT}"},
    )


def test_its_own_login_does_not_make_the_name_default_ambiguous(clikae):
    clikae.stand_in("claude")
    clikae.claude("default", path=clikae.home / ".claude")
    write(clikae.home / ".local/share/opencode/auth.json", {})
    assert list(clikae.states()) == ["claude/default", "opencode/default"]
    assert clikae.spawn("default").code == 0
