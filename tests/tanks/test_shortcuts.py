import json
import plistlib
import re
import subprocess

import pytest

from tests.harness import write
from tests.tanks.conftest import state, through

AWKWARD = 'o\'brien "$x" `y` \\z! 100%'


@pytest.mark.parametrize("store", ["o'brien's store", AWKWARD])
def test_an_alias_runs_in_the_real_shell_and_survives_a_rename(clikae, shell, monkeypatch, store):
    root = clikae.home / store
    monkeypatch.setenv("CLIKAE_HOME", str(root))
    clikae.stand_in("claude", "vercel")
    for command in ("init claude a --alias", "init vercel a", "alias vercel a --name v"):
        assert clikae(*command.split()).code == 0
    assert through(shell, "claude-a")["env"]["CLAUDE_CONFIG_DIR"] == f"{root}/profiles/claude/a"
    for engine in ("claude", "vercel"):
        assert clikae("rename", engine, "a", "b", "-f")[::2] == (0, "")
    assert through(shell, "claude-b")["env"]["CLAUDE_CONFIG_DIR"] == f"{root}/profiles/claude/b"
    assert through(shell, "v deploy")["argv"] == [
        "--global-config",
        f"{root}/profiles/vercel/b",
        "deploy",
    ]


def test_the_file_is_backed_up_and_its_link_and_mode_survive(clikae):
    clikae.tank("claude/a")
    real = write(clikae.home / "dotfiles/bashrc", "# mine")
    real.chmod(0o640)
    rc = clikae.home / ".bashrc"
    rc.symlink_to(real)
    for _ in range(2):
        assert clikae("alias", "claude", "a").code == 0
    [backup] = clikae.home.glob(".bashrc.clikae.bak.*")
    assert backup.read_text() == "# mine"
    assert backup.stat().st_mode & 0o777 == 0o640
    assert real.stat().st_mode & 0o777 == 0o640
    assert rc.is_symlink()
    assert real.read_text().count("alias") == 1


def test_a_new_name_keeps_the_flags_and_a_taken_one_is_refused(clikae, handmade):
    clikae("migrate", "-f")
    clikae.tank("claude/other")
    assert clikae("alias", "claude", "work", "--name", "w").code == 0
    assert through("bash", "w")["argv"] == ["--verbose"]
    clikae("alias", "claude", "other", "--name", "w", check=False).refuses("taken", "~/.bashrc:2")
    for name in ("a b", "x;y", "-x", "if", ""):
        clikae("alias", "claude", "other", "--name", name, check=False).refuses(
            "cannot be an alias's name"
        )


@pytest.mark.parametrize(
    "command", ["alias claude a", "init claude b --alias", "rename claude a b -f", "rm claude a -f"]
)
def test_a_block_that_is_never_closed_is_reported_and_nothing_is_touched(clikae, command):
    clikae.tank("claude/a")
    text = (
        "\n# >>> clikae:claude.a >>>\nprecious\n# >>> clikae:claude.a >>>\nx\n# <<< "
        "clikae:claude.a <<<\n"
    )
    rc = write(clikae.home / ".bashrc", text)
    before = state(clikae.home)
    clikae(*command.split(), check=False).refuses(f"{rc}:2", "never closed")
    assert state(clikae.home) == before


def test_a_block_that_no_shell_could_read_is_mended(clikae):
    clikae.stand_in("claude")
    tank = clikae.tank("claude/a")
    line = """alias mine='CLAUDE_CONFIG_DIR="/o'brien" claude'"""
    write(
        clikae.home / ".bashrc", f"# >>> clikae:claude.a >>>\n{line}\n# <<< clikae:claude.a <<<\n"
    )
    assert "clikae alias claude a --name mine" in clikae("doctor").out
    clikae("alias", "claude", "a", "--name", "mine")
    assert through("bash", "mine")["env"]["CLAUDE_CONFIG_DIR"] == str(tank)


@pytest.mark.desktop
@pytest.mark.linux
def test_a_desktop_entry_is_valid_and_starts_the_tank(clikae, shell, monkeypatch):
    root = clikae.home / AWKWARD
    monkeypatch.setenv("CLIKAE_HOME", str(root))
    clikae.stand_in("claude")
    clikae("init", "claude", "a")
    assert clikae("app", "claude", "a").code == clikae("app", "--board").code == 0
    entries = sorted((clikae.home / ".local/share/applications").iterdir())
    assert [entry.name for entry in entries] == ["clikae-claude-a.desktop", "clikae.desktop"]
    subprocess.run(["desktop-file-validate", *entries], check=True)
    command = (
        re.search("Exec=(.*)", entries[0].read_text())[1].replace("\\\\", "\\").replace("%%", "%")
    )
    monkeypatch.delenv("CLIKAE_HOME")
    assert through("sh", command)["env"]["CLAUDE_CONFIG_DIR"] == f"{root}/profiles/claude/a"


def test_app_refuses_what_cannot_apply(clikae):
    clikae.tank("claude/a")
    clikae("app", "claude", "a")
    clikae("app", "claude", "a", check=False).refuses("--force")
    assert clikae("app", "claude", "a", "-f").code == 0
    clikae("app", "claude", "a", "--board", check=False).refuses("either")
    clikae("app", "--board", "-t", "ghostty", check=False).refuses("macOS")


def test_on_macos_an_app_opens_the_chosen_terminal_and_follows_a_rename(clikae, mac, monkeypatch):
    clikae.stand_in("claude", "open")
    tank = clikae.tank("claude/a")
    monkeypatch.setenv("TERM_PROGRAM", "iTerm.app")
    assert clikae("app", "claude", "a").code == 0
    monkeypatch.delenv("TERM_PROGRAM")
    assert clikae("rename", "claude", "a", "b", "-f").code == 0
    [app] = (clikae.home / "Applications").iterdir()
    assert app.name == "claude (b).app"
    program = plistlib.loads((app / "Contents/Info.plist").read_bytes())["CFBundleExecutable"]
    *options, script = json.loads(subprocess.check_output([app / "Contents/MacOS" / program]))[
        "argv"
    ]
    assert options == ["-a", "iTerm"]
    write(clikae.home / ".bash_profile", f"PATH={clikae.bin}\n")
    assert through("sh", f"'{script}'")["env"]["CLAUDE_CONFIG_DIR"] == str(tank.with_name("b"))


@pytest.mark.parametrize(("lead", "tail"), [("if true; then", "fi"), ("false &&", "")])
def test_removing_a_block_leaves_the_shell_code_around_it_whole(clikae, handmade, lead, tail):
    rc = clikae.home / ".bashrc"
    write(rc, f"{lead}\n{rc.read_text()}{tail}\nexport MINE=1\n")
    assert clikae("migrate", "-f").code == clikae("remove", "claude", "work", "-f").code == 0
    assert through("bash", "claude")["env"]["MINE"] == "1"


def test_what_the_user_made_of_a_block_is_kept(clikae):
    clikae("init", "claude", "a", "--alias")
    rc = clikae.home / ".bashrc"
    write(
        rc,
        rc.read_text()
        .replace("claude-a=", "mine=")
        .replace(" claude'", " npx other'\nexport MINE=1"),
    )
    assert clikae("rename", "claude", "a", "b", "-f").code == 0
    assert "The alias mine is in" in clikae("alias", "claude", "b").out
    assert """claude/b" npx other'""" in rc.read_text()
    clikae("remove", "claude", "b", "-f")
    assert rc.read_text() == "export MINE=1\n"


def test_the_users_own_alias_is_not_shadowed_in_silence(clikae, handmade):
    clikae("init", "claude", "a", "--alias")
    assert "still claude-a" in clikae("rename", "claude", "a", "work", "-f").err
    assert through("bash", "claude-work")["argv"] == ["--verbose"]
    clikae("remove", "claude", "work", "-f")
    assert "another alias named claude-work" in clikae("init", "claude", "work", "--alias").err
