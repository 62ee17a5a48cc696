import hashlib
import json

import pytest

from clikae.system.keychain import secret_service
from tests.faults.forks import killed_before
from tests.harness import write
from tests.tanks.conftest import state

SECRET = '{"token": "made-up \\"secret\\""}'


def digest(path, length):
    return hashlib.sha256(str(path).encode()).hexdigest()[:length]


def codex_item(home):
    user = f"cli|{digest(home, 16)}"
    return {
        "secret": SECRET,
        "label": f"{user}@Codex Auth",
        "service": "Codex Auth",
        "username": user,
        "target": "x",
    }


@pytest.fixture
def codex(clikae):
    write(clikae.home / ".bashrc", "alias codex-w='CODEX_HOME=~/.codex-w codex'\n")
    return write(
        clikae.home / ".codex-w/config.toml", 'cli_auth_credentials_store = "keyring"\n'
    ).parent


@pytest.fixture
def signed_in(codex, keyring):
    keyring.store(**codex_item(codex))
    return codex


def test_the_item_follows_its_folder_with_its_attributes_and_goes_with_it(
    clikae, keyring, signed_in
):
    tanks = clikae.store / "profiles/codex"
    keyring.store(**codex_item(tanks / "w") | {"secret": "stale", "target": "other"})
    assert "its keychain item moves too" in clikae("migrate", "codex", "-f", "-k").out
    assert keyring.items("Codex Auth") == [codex_item(tanks / "w")]
    assert clikae("rename", "codex", "w", "x", "-f").code == 0
    assert keyring.items("Codex Auth") == [codex_item(tanks / "x")]
    assert "for good" in clikae("remove", "codex", "x", "-f").err
    assert keyring.items("Codex Auth") == []


def test_under_auto_an_item_moves_even_beside_a_file(clikae, keyring, signed_in):
    write(signed_in / "config.toml", 'cli_auth_credentials_store = "auto"\n')
    write(signed_in / "auth.json", {})
    clikae("migrate", "codex", "-f", "-k")
    assert keyring.items("Codex Auth") == [codex_item(clikae.store / "profiles/codex/w")]


def test_without_the_flag_the_folder_stays_with_its_login(clikae, keyring, signed_in):
    assert (
        "stays where it is, because its login is in the keychain"
        in clikae("migrate", "codex", "-f").out
    )
    assert keyring.items("Codex Auth") == [codex_item(signed_in)]
    assert not (signed_in.is_symlink())


@pytest.mark.parametrize(
    ("mishap", "words"), [("lock", "keyring is locked"), ("freeze", "did not answer")]
)
def test_a_keyring_that_will_not_serve_leaves_everything(
    clikae, keyring, signed_in, monkeypatch, mishap, words
):
    monkeypatch.setattr(secret_service, "ANSWER_SECONDS", 1 if mishap == "freeze" else 5)
    before = state(clikae.home)
    getattr(keyring, mishap)()
    result = clikae("migrate", "codex", "-f", "-k", check=False)
    assert result.code == 1
    assert result.err.count("\n") == 1
    assert state(clikae.home) == before
    assert words in result.err


def test_with_no_keyring_only_a_login_that_needs_one_is_refused(clikae, codex):
    assert "No keyring can be reached" in clikae("migrate", "codex", "-f", "-k", check=False).err
    write(codex / "config.toml", 'cli_auth_credentials_store = "auto"\n')
    assert "No keyring can be reached" in clikae("migrate", "codex", "-f", "-k", check=False).err
    write(codex / "auth.json", {})
    assert clikae("migrate", "codex", "-f", "-k").code == 0


@pytest.mark.parametrize("moment", ["do-1", "codex/w", ".bashrc"])
def test_a_kill_leaves_one_item_in_the_end_and_no_secret_on_disk(
    clikae, keyring, signed_in, moment
):
    killed_before(moment, ["migrate", "codex", "-f", "-k"])
    assert "made-up" not in str(state(clikae.home))
    assert "Finished" in clikae("tanks").err
    assert keyring.items("Codex Auth") == [codex_item(clikae.store / "profiles/codex/w")]


def test_doctor_sees_an_item_without_unlocking_it(clikae, keyring, signed_in):
    clikae("migrate", "codex", "-f", "-k")
    keyring.lock()
    [finding] = [row for row in clikae("doctor", "--json").json if row["check"] == "keychain"]
    assert finding["subject"] == "codex/w"
    assert finding["ok"] is True


def claude_item(path):
    return f"Claude Code-credentials-{digest(path, 8)}"


@pytest.mark.parametrize("secret", [SECRET, "café", "abcdef", "x" * 3000])
def test_on_macos_claudes_item_moves_through_security(clikae, mac, secret):
    old = claude_item(clikae.claude("work"))
    new = claude_item(clikae.store / "profiles/claude/job")
    write(mac, {f"{old}/dev": {"secret": secret, "-l": old, "-j": 'a "note"'}})
    assert clikae("rename", "claude", "work", "job", "-f").code == 0
    assert json.loads(mac.read_text()) == {
        f"{new}/dev": {"secret": secret, "-l": new, "-j": 'a "note"'}
    }
    arguments = (clikae.root / "security.log").read_text()
    assert secret not in arguments
    assert secret.encode().hex() not in arguments


@pytest.mark.parametrize(
    ("mishap", "words"), [("locked", "is locked"), ("garbles", "give back"), ("long", "too long")]
)
def test_on_macos_a_failed_copy_keeps_the_only_login(clikae, mac, mishap, words):
    items = {
        f"{claude_item(clikae.claude('work'))}/dev": {
            "secret": "x" * (5000 if mishap == "long" else 9)
        }
    }
    write(mac, items)
    write(clikae.root / mishap, "")
    before = state(clikae.home)
    assert words in clikae("rename", "claude", "work", "job", "-f", check=False).err
    assert json.loads(mac.read_text()) == items
    assert state(clikae.home) == before
