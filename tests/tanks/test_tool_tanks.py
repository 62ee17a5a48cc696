"""What clikae does to keep the logins of tool tanks apart.

tests/tools tries the same on the real programs.
"""

import json
import subprocess
import sys

import pytest

from tests.harness import write


@pytest.mark.parametrize(
    ("engine", "words"),
    [
        ("docker", "credential helper"),
        ("helm", "uses docker's"),
        ("gh", "keyring is shared"),
        ("terraform", "cannot sign"),
    ],
)
def test_making_a_tank_says_where_logins_are_not_apart(clikae, engine, words):
    assert words in clikae("init", engine, "a").out


def test_terraforms_own_login_is_neither_suggested_nor_run(clikae):
    clikae.stand_in("terraform")
    advice = clikae("init", "terraform", "a").out
    assert "-- login" not in advice
    assert "terraform/a/terraformrc" in advice
    clikae.spawn("terraform", "a", "--", "-chdir=infra", "login", check=False).refuses(
        "would replace your own login"
    )
    assert clikae.spawn("terraform", "a", "--", "login", "-help").code == 0
    assert (
        "TF_TOKEN_app_terraform_io"
        not in clikae.spawn("terraform", "a", TF_TOKEN_app_terraform_io="x").json["env"]
    )


def test_a_new_docker_tank_has_the_users_context_and_none_of_their_logins(clikae):
    own = {"credsStore": "desktop", "currentContext": "desktop-linux", "auths": {"ghcr.io": {}}}
    write(clikae.home / ".docker/config.json", own)
    write(clikae.home / ".docker/contexts/meta/1/meta.json", {})
    clikae("init", "docker", "a")
    tank = clikae.tank("docker/a")
    config = json.loads((tank / "config.json").read_text())
    assert config == {"auths": {"clikae.invalid": {}}, "currentContext": "desktop-linux"}
    assert (tank / "contexts/meta/1/meta.json").exists()


def test_doctor_names_an_older_tank_that_uses_the_helper_and_a_gh_that_is_too_old(clikae):
    write(clikae.tank("docker/old") / "config.json", {"credsStore": "osxkeychain"})
    clikae("init", "docker", "new")
    clikae.tank("gh/a")
    clikae.stand_in("gh", script="#!/bin/sh\necho gh version 2.74.1\n")
    report = clikae("doctor").out
    assert [
        line for line in report.splitlines() if "credential helper" in line and "docker/old" in line
    ]
    assert "docker/new" not in report
    assert "2.74.1 is older than 2.75.0" in report


def test_helms_own_folder_is_in_the_library_on_macos():
    script = "from clikae.system import platforms; platforms.is_macos = lambda: True\n"
    script += "from clikae.adapters.registry import ENGINES as e; print(e['helm'])"
    assert "Library/Preferences/helm" in subprocess.check_output(
        [sys.executable, "-c", script], text=True
    )
