"""One directory under several spellings, as on a Mac, and the trust that a carry passes on."""

import json
import os
import tomllib
import unicodedata

import pytest

import clikae as package
from tests.copies import ENGINES, ID, Recorded, listed
from tests.harness import write


def trust(session, name, folder):
    if session.engine == "claude":
        path = session.home(name) / ".claude.json"
        state = json.loads(path.read_text())
        write(
            path, state | {"projects": {folder: {"hasTrustDialogAccepted": True}} if folder else {}}
        )
    elif session.engine == "agy":
        write(
            session.home(name) / "antigravity-cli/settings.json",
            {"trustedWorkspaces": ["/other", folder]},
        )
    else:
        file, table = TOML[session.engine]
        write(session.home(name) / file, f'[{table}."{folder}"]\ntrust_level = "trusted"\n')


def trusted(session, name):
    if session.engine == "claude":
        return list(json.loads((session.home(name) / ".claude.json").read_text())["projects"])
    if session.engine == "agy":
        return json.loads((session.home(name) / "antigravity-cli/settings.json").read_text())[
            "trustedWorkspaces"
        ]
    file, table = TOML[session.engine]
    return list(tomllib.loads((session.home(name) / file).read_text())[table])


TOML = {"codex": ("config.toml", "projects"), "grok": ("trusted_folders.toml", "folders")}


@pytest.fixture(params=["NFD on disk", "NFC on disk", "letter case"])
def spellings(clikae, request, monkeypatch):
    """The directory's name on the disk, and another that an engine recorded for it."""
    composed, decomposed = (
        str(clikae.home / unicodedata.normalize(form, "ドライブé")) for form in ("NFC", "NFD")
    )
    names = {"NFD on disk": (decomposed, composed), "NFC on disk": (composed, decomposed)}
    on_disk, recorded = names.get(
        request.param, (str(clikae.home / "Code"), str(clikae.home / "code"))
    )
    os.mkdir(on_disk)
    if request.param == "letter case" and not os.path.exists(recorded):
        os.symlink(on_disk, recorded)  # stands for a disk that ignores case
    monkeypatch.chdir(on_disk)
    return on_disk, recorded


@pytest.mark.parametrize("engine", ENGINES)
def test_a_session_is_found_here_and_its_trust_is_passed_on(clikae, spellings, engine):
    on_disk, recorded = spellings
    session = Recorded(clikae, engine, cwd=recorded).turn("a", "walnut")
    if engine == "claude":
        trust(session, "b", None)
    trust(session, "a", on_disk)
    assert (
        [row["id"] for row in listed(clikae)]
        == [row["id"] for row in package.find_sessions(cwd=on_disk)]
        == [ID]
    )
    assert clikae("to", engine, "b", "--no-launch", "--json").json["session"] == ID
    assert trusted(session, "b") == [on_disk]


def test_where_case_matters_two_directories_stay_apart(clikae):
    other = clikae.project.with_name("PROJECT")
    if other.exists():
        pytest.skip("this disk ignores case")
    other.mkdir()
    clikae.session(clikae.claude("a"), cwd=other)
    assert listed(clikae) == []


def test_agy_is_given_trust_in_the_sessions_own_folder_alone(clikae):
    session = Recorded(clikae, "agy").turn("a", "walnut")
    settings = write(
        session.home("b") / "antigravity-cli/settings.json",
        {"model": "m", "trustedWorkspaces": ["/x"]},
    )
    trust(session, "a", str(clikae.home))  # agy's trust does not reach the folders below
    assert trusted(session.carry("a", "b"), "b") == ["/x"]
    trust(session, "a", session.cwd)
    session.carry("a", "b").carry("a", "b")
    assert json.loads(settings.read_text()) == {
        "model": "m",
        "trustedWorkspaces": ["/x", session.cwd],
    }
