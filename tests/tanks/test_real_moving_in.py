"""A hand-made account is migrated and then renamed.

Each time it is signed in, and resumes through its alias.
"""

import os
import subprocess

import pytest

from clikae.adapters.registry import ENGINES
from tests.harness import write
from tests.rig.terminal import eventually

RESUME = {"claude": "-p {1} --resume {0}", "codex": "exec --skip-git-repo-check resume {0} {1}"}
RESUME["grok"] = RESUME["claude"]


def typed(line):
    done = subprocess.run(
        ["bash", "-ic", line], input="", capture_output=True, text=True, start_new_session=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def by_hand(clikae, real, engine):
    folder = real.tank(engine, "work").rename(clikae.home / f".{engine} work")
    write(
        clikae.home / ".bashrc",
        f"""alias w='{ENGINES[engine].variable}="$HOME/.{engine} work" {engine}'\n""",
    )
    return folder


def moves(clikae, engine):
    for word, command in (
        ("migrated", f"migrate {engine} --keep-login"),
        ("renamed", f"rename {engine} w job"),
    ):
        result = clikae.spawn(*command.split(), "--force")
        assert result.code == 0
        assert result.err == ""
        yield word, clikae("sessions", "--json").json[0]["id"]


@pytest.mark.parametrize("engine", RESUME)
def test_a_login_in_a_file(clikae, real, engine):
    folder = by_hand(clikae, real, engine)
    typed(f"w {' '.join(real.headless(engine, 'walnut'))}")
    for word, session in moves(clikae, engine):
        typed("w " + RESUME[engine].format(session, word))
        assert real.received(engine, "work", "walnut", word)
    tanks = [row for row in clikae("tanks", "--json").json if row["profile"] != "default"]
    assert [(row["profile"], folder.samefile(row["path"])) for row in tanks] == [("job", True)]
    old_habit = f"""{ENGINES[engine].variable}="{folder}" {engine} {" ".join(real.headless(engine, "pecan"))}"""  # noqa: E501
    typed(old_habit)
    assert real.received(engine, "work", "pecan")


def test_codex_signed_in_through_the_secret_service(clikae, real, keyring):
    folder = by_hand(clikae, real, "codex")
    (folder / "auth.json").unlink()
    write(
        folder / "config.toml",
        'cli_auth_credentials_store = "keyring"\n' + (folder / "config.toml").read_text(),
    )
    typed("echo sk-made-up | w login --with-api-key")
    typed("w exec --skip-git-repo-check walnut")
    [first] = keyring.items("Codex Auth")
    for word, session in moves(clikae, "codex"):
        assert "API key configured" in typed("w login status")
        assert f"session id: {session}" in typed("w " + RESUME["codex"].format(session, word))
        [item] = keyring.items("Codex Auth")
        assert item["username"] != first["username"]
        assert item | {"username": "", "label": ""} == first | {"username": "", "label": ""}
        assert [step["text"] for step in clikae("show", session, "--json").json["steps"]][
            -2
        ] == word
    assert not list(clikae.home.rglob("auth.json"))


@pytest.mark.parametrize(
    ("engine", "start"),
    [("codex", "app-server daemon start"), ("grok", "agent leader --relay-on-demand &")],
)
@pytest.mark.with_and_without_proc
def test_an_idle_daemon_is_named_and_stops_as_the_guard_says(
    clikae, real, short_store, engine, start
):
    tank = real.tank(engine, "work")
    quiet = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    subprocess.run(
        f"{engine} {start}",
        shell=True,
        env=os.environ | {ENGINES[engine].variable: str(tank)},
        **quiet,
    )
    eventually(lambda: list(tank.glob("leader*.sock")) or engine != "grok")
    refusal = clikae("rename", engine, "work", "job", "-f", check=False)
    refusal.refuses("idle daemon")
    stop, kill = refusal.err.split("`")[1::2]
    subprocess.run(stop, shell=True, check=True, **quiet)
    if engine == "codex":  # its updater stays
        subprocess.run(kill, shell=True, **quiet)
    eventually(lambda: clikae("rename", engine, "work", "job", "-f", check=False).code == 0)


def test_doctor_finds_the_tested_versions(clikae, real):
    rows = {
        row["subject"]: row["detail"]
        for row in clikae("doctor", "--json").json
        if row["check"] == "engines"
    }
    assert all("tested" in rows[engine] for engine in (*RESUME, "opencode", "kimi")), rows
    assert [path.name for path in clikae.home.iterdir()] == ["project"]
