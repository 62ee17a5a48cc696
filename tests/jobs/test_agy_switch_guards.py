"""Other programs that use agy's one login."""

import base64
import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.harness import write
from tests.jobs.conftest import Agy
from tests.tanks.conftest import state

WAITS = f"#!{sys.executable} -IS\nprint(flush=True)\ninput()\n"


@contextmanager
def running(clikae, program, *arguments):
    clikae.stand_in(program, script=WAITS)
    with subprocess.Popen(
        [clikae.bin / program, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        yield process
        process.kill()


@pytest.mark.with_and_without_proc
def test_nothing_is_switched_while_the_desktop_app_runs(clikae, agy_on_a_server):
    with running(clikae, "language_server_macos_arm", "--app_data_dir", "antigravity") as app:
        clikae("agy", "b", check=False).refuses(f"The Antigravity app is running (pid {app.pid})")
    with running(clikae, "language_server_macos_arm", "--ide_name", "windsurf"):
        assert clikae("agy", "b").code == 0


def test_the_remote_control_service_is_named_with_the_way_to_stop_it(clikae, agy_on_a_server):
    with running(clikae, "agy", "remote-control", "start"):
        clikae("agy", "b", check=False).refuses("`agy remote-control stop`")


def login_of(email):
    claims = base64.urlsafe_b64encode(json.dumps({"email": email}).encode()).decode().rstrip("=")
    login = json.dumps({"token": {"access_token": "made-up"}, "id_token": f"e30.{claims}.x"})
    return {
        "secret": "go-keyring-base64:" + base64.b64encode(login.encode()).decode(),
        "-l": "gemini",
    }


def test_another_accounts_login_is_not_filed_as_the_tanks(clikae, mac):
    agy = Agy(clikae)
    clikae("init", "agy", "b", "-y")
    line = (
        "I1225 17:00:00.000000 1 run.go:1] applyAuthResult: email=me@example.com, "
        "authMethod=consumer\n"
    )
    write(agy.link / "antigravity-cli/log/cli-20261225_170000.log", line)
    items = {"gemini/antigravity": login_of("other@example.com")}
    write(mac, items)
    before = state(clikae.home)
    clikae("agy", "b", check=False).refuses(
        "signed in as other@example.com", "agy/default", "me@example.com"
    )
    assert state(clikae.home) == before
    assert json.loads(mac.read_text()) == items
    write(mac, {"gemini/antigravity": login_of("Me@example.com")})
    assert clikae("agy", "b").code == 0
