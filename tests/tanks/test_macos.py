"""Keeping house on macOS, with a stand-in for its Keychain."""

import json
import plistlib
import subprocess

import pytest

from tests.harness import write
from tests.tanks.conftest import state, through
from tests.tanks.test_keychain import claude_item, digest

V = "CLAUDE_CONFIG_DIR"
LOGIN = {"secret": "made-up"}


def key_item(path):
    return f"Claude Code-{digest(path, 8)}"


def held(mac):
    return {name: item["secret"] for name, item in json.loads(mac.read_text()).items()}


def in_keychain_only(tank):
    (tank / ".credentials.json").unlink()
    return tank


@pytest.mark.parametrize("flags", [[], ["--keep-login"]])
def test_on_macos_a_claude_folder_stays_so_that_every_path_to_it_signs_in(
    clikae, handmade, mac, flags
):
    items = {f"{claude_item(handmade)}/dev": {"secret": "x" * 5000}}
    write(mac, items)
    assert "stays where it is, because its Keychain login" in clikae("migrate", "-f", *flags).out
    assert json.loads(mac.read_text()) == items
    assert (
        clikae.spawn("claude", "work").json["env"][V]
        == through("bash", "claude-work")["env"][V]
        == str(handmade)
    )


def test_a_console_key_moves_and_goes_with_its_tank(clikae, mac):
    tank = clikae.claude("a")
    write(
        mac,
        {
            f"{key_item(tank)}/dev": {"secret": "key"},
            f"{claude_item(tank)}/dev": {"secret": "servers"},
        },
    )
    assert clikae("rename", "claude", "a", "b", "-f").code == 0
    new = tank.with_name("b")
    assert held(mac) == {f"{key_item(new)}/dev": "key", f"{claude_item(new)}/dev": "servers"}
    assert clikae("remove", "claude", "b", "-f").code == 0
    assert held(mac) == {}


@pytest.mark.parametrize("command", ["init claude b", "rename claude a b -f"])
def test_a_name_does_not_inherit_an_earlier_tanks_key(clikae, mac, command):
    write(mac, {f"{key_item(clikae.claude('a').with_name('b'))}/dev": LOGIN})
    assert "an earlier tank" in clikae(*command.split()).err
    assert held(mac) == {}


def test_removing_a_linked_tank_deletes_the_item_that_is_named_by_the_link(clikae, handmade, mac):
    link = clikae.tank("claude") / "a"
    link.symlink_to(handmade)
    write(mac, {f"{claude_item(link)}/dev": LOGIN, f"{claude_item(handmade)}/dev": LOGIN})
    assert clikae("remove", "claude", "a", "-f").code == 0
    assert list(held(mac)) == [f"{claude_item(handmade)}/dev"]


def test_a_user_name_that_claude_will_not_use(clikae, mac, monkeypatch):
    monkeypatch.setenv("USER", "me@corp")
    tank = clikae.claude("a")
    write(mac, {f"{claude_item(tank)}/claude-code-user": LOGIN})
    assert clikae("rename", "claude", "a", "b", "-f").code == 0
    assert list(held(mac)) == [f"{claude_item(tank.with_name('b'))}/claude-code-user"]


def test_doctor_misses_an_item_only_where_one_is_needed(clikae, mac):
    tanks = {
        name: in_keychain_only(clikae.claude(name))
        for name in ("bedrock", "helper", "console", "lost")
    }
    write(tanks["bedrock"] / "settings.json", {"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}})
    write(tanks["helper"] / "settings.json", {"apiKeyHelper": "cat key"})
    write(mac, {f"{key_item(tanks['console'])}/dev": LOGIN})
    rows = [row for row in clikae("doctor", "--json").json if row["check"] == "keychain"]
    assert {row["subject"]: row["ok"] for row in rows} == {
        "claude/console": True,
        "claude/lost": False,
    }


def test_a_login_too_long_to_move_gets_advice_that_fits_the_command(clikae, mac):
    items = {f"{claude_item(clikae.claude('a'))}/dev": {"secret": "x" * 5000}}
    write(mac, items)
    before = state(clikae.home)
    result = clikae("rename", "claude", "a", "b", "-f", check=False)
    result.refuses("too long", "sign out", "clikae alias claude a --name")
    assert json.loads(mac.read_text()) == items
    assert state(clikae.home) == before

    folder = write(
        clikae.home / ".cx/config.toml", 'cli_auth_credentials_store = "keyring"\n'
    ).parent
    write(clikae.home / ".zshrc", "alias cx='CODEX_HOME=~/.cx codex'\n")
    write(mac, {f"Codex Auth/cli|{digest(folder, 16)}": {"secret": "x" * 5000}})
    assert "Leave out --keep-login" in clikae("migrate", "codex", "-f", "-k", check=False).err
    assert "Made codex/cx" in clikae("migrate", "codex", "-f").out


@pytest.mark.parametrize("command", ["rename codex a b", "remove codex a", "migrate codex -k"])
def test_the_dialog_for_codexs_item_is_announced_before_anything_is_done(clikae, mac, command):
    folders = [clikae.tank("codex/a"), write(clikae.home / ".cx/config.toml", "").parent]
    write(clikae.home / ".zshrc", "alias cx='CODEX_HOME=~/.cx codex'\n")
    write(mac, {f"Codex Auth/cli|{digest(folder, 16)}": LOGIN for folder in folders})
    assert "macOS will ask for your password" in clikae(*command.split()).err
    assert " -g" not in (clikae.root / "security.log").read_text()


@pytest.mark.parametrize(
    ("typed", "signed_in_as"),
    [
        ("~/.claude-work/", "{}/"),
        ("~/.claude-work", "{}/"),
        ("~/.claude-work/", "{}"),
        ("~/link", "{}"),
    ],
)
def test_adoption_keeps_the_spelling_that_has_the_login(clikae, handmade, mac, typed, signed_in_as):
    (clikae.home / "link").symlink_to(handmade)
    write(mac, {f"{claude_item(spelling := signed_in_as.format(handmade))}/dev": LOGIN})
    assert clikae("init", "claude", "old", "--from", typed).code == 0
    assert clikae.spawn("old").json["env"][V] == spelling


@pytest.mark.parametrize(
    ("items", "is_set"), [(["exported"], True), (["exported", "unset"], False), ([], False)]
)
def test_the_default_folder_keeps_its_variable_if_only_that_is_signed_in(
    clikae, mac, items, is_set
):
    clikae.stand_in("claude")
    folder = in_keychain_only(clikae.claude("me", path=clikae.home / ".claude"))
    names = {"exported": claude_item(folder), "unset": "Claude Code-credentials"}
    write(mac, {f"{names[item]}/dev": LOGIN for item in items})
    assert clikae("init", "claude", "me", "--from", "~/.claude").code == 0
    assert clikae.spawn("me").json["env"].get(V) == (str(folder) if is_set else None)


def test_elsewhere_it_keeps_its_variable_if_this_shell_exports_it(clikae):
    clikae.stand_in("claude")
    folder = clikae.claude("me").rename(clikae.home / ".claude")
    assert clikae.spawn("init", "claude", "me", "--from", "~/.claude", **{V: str(folder)}).code == 0
    assert clikae.spawn("me").json["env"][V] == str(folder)
    assert [row["account"] for row in clikae("tanks", "--json").json] == ["me@example.com"]


def test_an_app_names_its_architectures_so_that_it_needs_no_rosetta(clikae, mac):
    assert clikae("app", "--board").code == 0
    facts = plistlib.loads(
        (clikae.home / "Applications/clikae.app/Contents/Info.plist").read_bytes()
    )
    assert facts["LSArchitecturePriority"] == ["arm64", "x86_64"]


def in_login_shell(clikae, line):
    """As Terminal starts bash. The system's profile resets PATH."""
    command = ["bash", "-lic", f"PATH={clikae.bin}\n{line}"]
    return json.loads(
        subprocess.run(command, capture_output=True, text=True, start_new_session=True).stdout
    )


@pytest.mark.parametrize(
    "existing", [[], [".bashrc"], [".profile"], [".bash_login", ".profile"], [".bash_profile"]]
)
def test_bash_gets_its_alias_in_the_file_that_a_login_shell_reads(clikae, mac, existing):
    clikae.stand_in("claude")
    for name in existing:
        write(clikae.home / name, f"export READ={name}\n")
    assert clikae("init", "claude", "a", "--alias").code == 0
    seen = in_login_shell(clikae, "claude-a")["env"]
    assert seen[V] == str(clikae.tank("claude/a"))
    assert seen.get("READ") == next((name for name in existing if name != ".bashrc"), None)


@pytest.mark.parametrize("profile", ["", ". ~/.bashrc\n"])
def test_an_alias_in_a_bashrc_that_is_never_read_is_added_again_with_its_flags(
    clikae, mac, profile
):
    clikae.stand_in("claude")
    line = f"""alias mine='{V}="{clikae.tank("claude/a")}" claude -c'"""
    write(
        clikae.home / ".bashrc", f"# >>> clikae:claude.a >>>\n{line}\n# <<< clikae:claude.a <<<\n"
    )
    rc = write(clikae.home / ".bash_profile", profile)
    assert clikae("alias", "claude", "a").code == 0
    assert in_login_shell(clikae, "mine")["argv"] == ["-c"]
    assert ("alias" in rc.read_text()) == (not profile)
