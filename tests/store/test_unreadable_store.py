"""What cannot be read or understood in the store is never taken for something that is not there."""

import os
import subprocess
import tomllib

import pytest

from tests.harness import write


@pytest.fixture
def dry(clikae):
    """Tank a has run dry in the project, and b and acme have fuel."""
    clikae.stand_in("claude")
    tanks = {name: clikae.claude(name) for name in ("a", "b", "acme")}
    write(clikae.store / "order", "claude/a\nclaude/b\nclaude/acme\n")
    clikae.session(tanks["a"]).limit()
    return tanks


@pytest.fixture
def lock():
    """Takes away all rights to a file or folder, as one `sudo` can."""
    locked = []

    def take_rights(path):
        locked.append(path)
        path.chmod(0)

    yield take_rights
    for path in locked:
        path.chmod(0o700)


def holders(clikae):
    return sorted(
        path.parts[-4] for path in clikae.store.glob("profiles/claude/*/projects/*/*.jsonl")
    )


def bind_by_hand(clikae, line):
    write(clikae.store / "config.toml", f"[bindings]\n{line}\n")


def test_a_tank_whose_solo_mark_cannot_be_read_neither_gives_nor_takes(clikae, dry, lock):
    assert clikae("solo", "claude", "a").code == 0
    lock(dry["a"] / "clikae-meta")
    result = clikae.spawn_unprivileged("to", "--no-launch", check=False)
    assert result.code == 1
    assert holders(clikae) == ["a"]
    assert "clikae-meta/solo: permission denied, so claude/a counts as solo" in result.err
    assert clikae.spawn_unprivileged("solo", "claude", "a", "--off", check=False).code == 1

    other = clikae.session(dry["b"])
    assert (
        clikae.spawn_unprivileged("to", "a", "--session", other.id, "--no-launch", check=False).code
        == 1
    )
    assert holders(clikae) == ["a", "b"]
    launch = clikae.spawn_unprivileged("claude", "a")
    assert launch.code == 0
    assert "git's own identity is used" in launch.err


def test_notes_on_a_disk_that_is_gone_make_a_tank_solo(clikae, dry):
    (dry["a"] / "clikae-meta").symlink_to(clikae.root / "unmounted/notes")
    result = clikae("to", "--no-launch", check=False)
    assert result.code == 1
    assert holders(clikae) == ["a"]
    assert "claude/a counts as solo" in result.err


def test_nothing_is_taken_back_while_a_solo_mark_cannot_be_read(clikae, dry, lock):
    write(dry["a"] / "CLAUDE.md", "Use tabs.\n")
    clikae("share", "instructions", "claude", "a")
    lock(write(dry["a"] / "clikae-meta/git-identity", "").parent)
    write(dry["a"] / "CLAUDE.md", "Use spaces.\n")
    assert clikae.spawn_unprivileged("claude", "b").code == 0
    assert "Use tabs." in (dry["b"] / "CLAUDE.md").read_text()


def test_a_solo_mark_in_the_settings_holds_for_any_tank(clikae, dry):
    write(clikae.store / "config.toml", '[tanks."claude/a"]\nsolo = true\n')
    clikae("to", "--no-launch", check=False).refuses("claude/a is solo")
    clikae("solo", "claude", "a", "--off")
    assert clikae("to", "--no-launch").code == 0


@pytest.mark.parametrize("table", ["a", '"Claude/A"', '"claude a"'])
def test_a_solo_mark_under_a_misspelt_key_is_refused(clikae, dry, table):
    write(clikae.store / "config.toml", f"[tanks.{table}]\nsolo = true\n")
    clikae("to", "--no-launch", check=False).refuses("should be", "claude/a")


@pytest.mark.parametrize("folder", [".", "profiles", "profiles/claude"])
def test_a_folder_of_tanks_that_cannot_be_read_is_named(clikae, dry, lock, folder):
    lock(clikae.store / folder)
    for command in ("tanks", "fuel", "sessions", "claude b", "home"):
        clikae.spawn_unprivileged(*command.split(), check=False).refuses(
            "Cannot read", ".clikae", "permission denied"
        )


def test_a_tank_that_is_a_link_to_a_disk_that_is_gone_is_not_offered_to_be_made(clikae, dry):
    (clikae.store / "profiles/claude/far").symlink_to(clikae.root / "unmounted/far")
    clikae("claude", "far", check=False).refuses("unmounted/far, which is gone")


@pytest.mark.parametrize("word", ["acme", " Claude/Acme ", "claude acme"])
def test_a_binding_holds_however_its_tank_is_written(clikae, dry, word):
    bind_by_hand(clikae, f'"~/project/" = ["{word}"]')
    assert clikae("bind", "--json").json[0]["tanks"] == ["claude/acme"]
    assert clikae.spawn("claude").json["env"]["CLAUDE_CONFIG_DIR"] == str(dry["acme"])
    assert clikae("to", "--no-launch").code == 0
    assert holders(clikae) == ["a", "acme"]


@pytest.mark.parametrize(
    ("word", "why"),
    [
        ("acme", "could be claude/acme or codex/acme"),
        ("acne", "is not a tank"),
        ("claud/b", "is not"),
    ],
)
def test_a_binding_that_is_not_understood_is_named_and_lets_nothing_move(clikae, dry, word, why):
    clikae.codex("acme")
    bind_by_hand(clikae, f'"~/project" = ["{word}"]')
    for command in (["bind"], ["claude", "b"]):
        assert f"lists '{word}', which {why}" in clikae.spawn(*command).err
    assert clikae("to", "--no-launch", check=False).code == 1
    assert holders(clikae) == ["a"]


@pytest.mark.parametrize(
    ("directory", "tanks"),
    [
        ("project", ["acme"]),
        ("$HOME/project", ["acme"]),
        ("~/pro*", ["acme"]),
        ("~/project ", ["acme"]),
        ("~", []),
    ],
)
def test_a_binding_that_could_never_hold_is_refused_by_name(clikae, dry, directory, tanks):
    bind_by_hand(clikae, f'"{directory}" = {tanks}')
    clikae("to", "--no-launch", check=False).refuses(f'the binding "{directory}"')


def test_a_misspelt_table_of_bindings_is_refused(clikae, dry):
    write(clikae.store / "config.toml", '[binding]\n"~/project" = ["acme"]\n')
    clikae("to", "--no-launch", check=False).refuses("should be spelt 'bindings'")


def test_a_binding_follows_a_rename_and_removing_its_last_tank_says_so(clikae, dry):
    bind_by_hand(clikae, '"~/project" = ["acme", "claude/b"]')
    assert clikae("rename", "claude", "acme", "client", "-f").code == 0
    assert clikae("bind", "--json").json[0]["tanks"] == ["claude/client", "claude/b"]
    assert "no longer bound" not in clikae("remove", "claude", "b", "-f").err
    assert (
        "claude/client is the last tank that ~/project is bound to"
        in clikae("remove", "claude", "client", "-f").err
    )


@pytest.fixture
def two_spellings(clikae):
    """Gives a folder a second name that is not a link, as a Mac's disk does."""
    mounted = []

    def make(on_disk, typed):
        on_disk = clikae.home / on_disk
        typed = clikae.home / typed
        on_disk.mkdir()
        if not typed.exists():
            typed.mkdir()
            if subprocess.run(["mount", "--bind", on_disk, typed], capture_output=True).returncode:
                pytest.skip("mounting a folder needs the namespaces of tests/rig/sealed")
            mounted.append(typed)
        return on_disk, typed

    yield make
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize("names", [("Code", "code"), ("cafe\u0301", "caf\u00e9")])
def test_a_binding_holds_under_another_spelling_of_its_directory(clikae, dry, two_spellings, names):
    on_disk, typed = two_spellings(*names)
    assert clikae("bind", "claude", "acme", typed).code == 0
    (on_disk / "api").mkdir()
    os.chdir(on_disk / "api")
    assert clikae.spawn("claude").json["env"]["CLAUDE_CONFIG_DIR"] == str(dry["acme"])
    assert clikae("bind", "--off", on_disk).code == 0
    assert tomllib.loads((clikae.store / "config.toml").read_text())["bindings"] == {}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_an_order_that_is_not_utf8_is_named_and_left_alone(clikae, dry, encoding):
    data = "# café\nclaude/b\n".encode(encoding)
    path = write(clikae.store / "order", data)
    for command in (["tanks"], ["fuel"], ["claude", "b"]):
        result = clikae.spawn(*command)
        assert result.code == 0
        assert f"Cannot read {path}: it is not UTF-8 text" in result.err
    assert path.read_bytes() == data


@pytest.mark.parametrize("content", ["saef\n", "safe\n".encode("utf-16")])
def test_an_autonomy_that_is_not_understood_is_named_and_counts_as_ask(clikae, content):
    write(clikae.store / "autonomy", content)
    result = clikae("auto")
    assert result.out.split()[0] == "ask"
    assert "autonomy" in result.err
    assert "counts as 'ask'" in result.err


def test_a_store_whose_version_cannot_be_read_is_not_changed(clikae, dry, lock):
    lock(write(clikae.store / "version", "3\n"))
    clikae.spawn_unprivileged("auto", "full", check=False).refuses("version: permission denied")


def test_a_memory_group_whose_members_cannot_be_read_is_named_at_a_launch(clikae, dry, lock):
    clikae("memory", "share", "ours", "claude", "b")
    lock(clikae.store / "souls/ours/members")
    launch = clikae.spawn_unprivileged("claude", "b")
    assert launch.code == 0
    assert "members: permission denied, so no shared memory is used" in launch.err


def test_on_macos_a_write_is_flushed_through_the_drives_cache(clikae, monkeypatch):
    calls = []
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", lambda descriptor, command: calls.append(command))
    assert clikae("auto", "ask").code == 0
    assert calls == [51]
