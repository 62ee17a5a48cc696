import os
import time

import psutil
import pytest

from tests.harness import write
from tests.tanks.conftest import state, through


@pytest.fixture
def work(clikae):
    """A tank with one of everything that can belong to it."""
    clikae.stand_in("claude")
    tank = clikae.claude("work")
    clikae.claude("work2")
    clikae.session(tank)
    write(clikae.store / "order", "# mine\r\n  Claude/Work  # first\r\nclaude/work2\r\n")
    write(clikae.store / "souls/me/members", "claude/work\tw@example.com\t/m\nclaude/work2\t\t/m\n")
    for name in ("dry/claude/work", "cache/weekly/claude-work", "carry-points/claude/work.jsonl"):
        write(clikae.store / name, "{}\n")
    figures = f'{{"rate_limits": {{"five_hour": {{"used_percentage": 42, "resets_at": {time.time() + 999}}}}}}}'  # noqa: E501
    clikae.spawn("statusline", "--tap", "claude/work", stdin=figures)
    write(
        clikae.store / "config.toml",
        '[tanks."claude/work"]\n\n# about the board\n[board]\ntheme = "x"\n',
    )
    for command in (
        ["alias", "claude/work"],
        ["app", "claude/work"],
        ["app", "claude/work", "-o", "~/Desktop"],
    ):
        assert clikae(*command).code == 0
    return tank


def traces(clikae):
    """The names and lines that speak of claude/work, outside the trash and the backups."""
    paths = [
        path
        for path in clikae.home.rglob("*")
        if not {"Trash", "bak"} & {*str(path).replace(".", "/").split("/")}
    ]
    texts = [
        path.read_text(errors="replace")
        for path in paths
        if path.is_file() and ".sqlite" not in path.name
    ]
    words = " ".join([*map(str, paths), *texts]).lower().replace("work2", "")
    return [mark for mark in ("claude/work", "claude-work", "claude.work") if mark in words]


def test_rename_brings_everything_along(clikae, work):
    before = clikae.fuel()["claude/work"]
    assert before["windows"][0]["used_percent"] == 42
    assert clikae("rename", "claude", "work", "zed", "-f")[::2] == (0, "")
    assert next(iter(clikae.fuel().values())) == before | {"tank": "zed"}
    assert traces(clikae) == []
    assert (
        clikae.store / "order"
    ).read_bytes() == b"# mine\r\n  claude/zed  # first\r\nclaude/work2\r\n"
    assert (
        clikae.store / "souls/me/members"
    ).read_text() == "claude/zed\tw@example.com\t/m\nclaude/work2\t\t/m\n"
    for name in ("dry/claude/zed", "cache/weekly/claude-zed", "carry-points/claude/zed.jsonl"):
        assert (clikae.store / name).read_text() == "{}\n"
    for folder in ("Desktop", ".local/share/applications"):
        assert "'zed'" in (clikae.home / folder / "clikae-claude-zed.desktop").read_text()
    assert through("bash", "claude-zed")["env"]["CLAUDE_CONFIG_DIR"] == str(work.with_name("zed"))
    assert [row["tank"] for row in clikae("sessions", "--json").json] == ["zed"]


def test_a_tank_keeps_its_place_even_if_the_order_never_listed_it(clikae):
    for name in "abc":
        clikae.claude(name)
    clikae("solo", "claude", "c", "client")
    clikae("rename", "claude", "c", "d", "-f")
    assert not (clikae.store / "order").exists()
    clikae("rename", "claude", "a", "z", "-f")
    assert list(clikae.fuel()) == ["claude/z", "claude/b", "claude/d"]
    assert "claude/d  client" in clikae("solo").out


def test_a_new_name_inherits_nothing_from_an_earlier_tank(clikae):
    clikae.codex("a")
    write(clikae.store / "dry/codex/b", f"{int(time.time())}\t\n")
    members = write(clikae.store / "souls/client/members", "codex/b\t\t/m\n")
    clikae("rename", "codex", "a", "b", "-f")
    assert clikae.states() == {"codex/b": "unknown"}
    assert members.read_text() == ""


def test_other_tanks_links_follow_and_other_mentions_are_reported(clikae, work):
    link = work.with_name("work2") / "skills"
    link.symlink_to("../work/projects")
    write(clikae.home / "bin/nightly", f"\nls {work}\n")
    assert (
        "~/bin/nightly:2 still names the old folder"
        in clikae("rename", "claude", "work", "b", "-f").err
    )
    assert link.resolve() == work.with_name("b") / "projects"
    assert "work2/skills leads into this tank" in clikae("remove", "claude", "b").err


@pytest.mark.parametrize(("lead", "end"), [("\ufeff", "\r\n"), ("", "\r")])
def test_settings_as_people_save_them_are_edited_as_they_are_read(clikae, handmade, lead, end):
    write(
        clikae.store / "config.toml", f'{lead}[tanks."claude/a"]{end}path = "~/.claude-work"{end}'
    )
    assert (
        clikae("rename", "claude", "a", "b", "-f").code
        == clikae("remove", "claude", "b", "-f").code
        == 0
    )
    assert clikae("tanks", "--json").json == []


def test_of_a_tank_that_is_a_link_only_the_link_moves_or_goes(clikae):
    real = write(clikae.home / "disk/work/mark", "").parent
    (clikae.tank("codex") / "work").symlink_to(real)
    assert clikae("rename", "codex", "work", "b", "-f").code == 0
    assert os.readlink(clikae.store / "profiles/codex/b") == str(real)
    assert clikae("remove", "codex", "b", "-f").code == 0
    assert (real / "mark").exists()


def test_remove_uses_the_trash_and_leaves_no_entry(clikae, work):
    contents = (work / ".credentials.json").read_bytes()
    assert clikae("rm", "claude", "work", "--force")[::2] == (0, "")
    assert (
        clikae.home / ".local/share/Trash/files/work/.credentials.json"
    ).read_bytes() == contents
    assert traces(clikae) == []
    assert (clikae.store / "config.toml").read_text() == '# about the board\n[board]\ntheme = "x"\n'
    clikae("remove", "claude", "work2", "-f")
    assert not work.parent.exists()


def test_keep_data_removes_only_the_shortcuts(clikae, work, running):
    running(CLAUDE_CONFIG_DIR=str(work))
    before = state(clikae.store)
    assert clikae("remove", "claude", "work", "-f", "--keep-data").code == 0
    assert state(clikae.store) == before
    assert (clikae.home / ".bashrc").read_text() == ""
    assert list(clikae.home.glob("Desktop/*")) == []


def test_removing_an_unknown_tank_succeeds_and_clears_what_it_left(clikae, work):
    assert clikae("remove", "claude", "wrok", "-f").code == 0
    work.rename(clikae.root / "gone")
    assert "left behind" in clikae("remove", "claude", "work", "-f").out
    assert traces(clikae) == []


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("rename claude work work2", "already exists"),
        ("rename claude work default", "already exists"),
        ("rename claude work ../x", "cannot be a tank's name"),
        ("rename claude default x", "--from ~/.claude"),
        ("remove claude default", "cannot be removed"),
        ("remove claude ..", "no claude tank"),
    ],
)
def test_a_refusal_changes_nothing(clikae, work, command, words):
    (clikae.home / ".claude").mkdir()
    before = state(clikae.home)
    clikae(*command.split(), "-f", check=False).refuses(words)
    assert state(clikae.home) == before


@pytest.mark.parametrize("command", ["rename claude work b", "remove claude work"])
class TestBoth:
    def test_without_a_terminal_or_force_nothing_happens(self, clikae, work, command):
        before = state(clikae.home)
        result = clikae.spawn(*command.split())
        assert result.code == 0
        assert state(clikae.home) == before
        assert "--force" in result.err

    @pytest.mark.parametrize("name", [".bashrc", ".clikae/order", ".clikae/profiles/claude"])
    def test_a_read_only_file_stops_it_whole(self, clikae, work, command, name):
        (clikae.home / name).chmod(0o500)
        before = state(clikae.home)
        clikae.spawn_unprivileged(*command.split(), "-f", check=False).refuses(name, "read-only")
        assert state(clikae.home) == before

    def test_the_guard_names_the_process_and_force_does_not_lift_it(
        self, clikae, work, running, command
    ):
        pid = running("say daemon run", CLAUDE_CONFIG_DIR=f"{work}/")
        clikae(*command.split(), "-f", check=False).refuses("in use by", f"(pid {pid})")

    def test_an_idle_daemon_is_told_from_a_session(self, clikae, work, running, command):
        pid = running("daemon", "run", CLAUDE_CONFIG_DIR=str(work))
        clikae(*command.split(), "-f", check=False).refuses(
            "idle daemon", f"{work} claude daemon stop --any", f"kill {pid}"
        )
        write(work / f"sessions/{pid}.json", {"pid": pid})
        clikae(*command.split(), "-f", check=False).refuses("in use by")

    def test_this_shell_counts_and_a_similar_name_does_not(self, clikae, work, running, command):
        clikae.spawn(*command.split(), "-f", CLAUDE_CONFIG_DIR=str(work), check=False).refuses(
            "This shell's CLAUDE_CONFIG_DIR"
        )
        running(CLAUDE_CONFIG_DIR=f"{work}2")
        assert clikae(*command.split(), "-f").code == 0


def test_the_guard_covers_migrate_and_every_kind_of_engine(clikae, handmade, running):
    running(CLAUDE_CONFIG_DIR=str(handmade), KUBECONFIG=f"/a:{clikae.tank('kubectl/k')}/config")
    running("--global-config", str(clikae.tank("vercel/v")))
    assert clikae("migrate", "-n").code == 0
    assert "in use by" in clikae("migrate", "-f", check=False).err
    clikae("remove", "kubectl/k", "-f", check=False).refuses("in use by")
    clikae("remove", "vercel/v", "-f", check=False).refuses("in use by")


def test_an_unusable_trash_touches_nothing(clikae, work):
    write(clikae.home / ".local/share/Trash", "")
    before = state(clikae.home)
    clikae("remove", "claude", "work", "-f", check=False).refuses("trash")
    assert state(clikae.home) == before


def test_a_scan_that_cannot_run_does_not_stop_the_command(clikae, monkeypatch):
    def refuse(*_):
        raise psutil.AccessDenied

    clikae.claude("a")
    monkeypatch.setattr(psutil, "process_iter", refuse)
    assert clikae("rename", "claude", "a", "b", "-f").code == 0
