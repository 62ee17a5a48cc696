"""A bound tank takes its own directories' work, and no other."""

import json
import shutil

import pytest

import clikae as api
from tests.harness import git, repository, write


@pytest.fixture
def acme(clikae):
    """A client's repository and tank. The current directory is personal work, on a dry tank."""
    folder = repository(clikae.home / "acme/api", clikae.root / "far/fix")
    clikae.stand_in("claude", "codex")
    clikae.claude("acme")
    clikae.session(clikae.claude("personal")).limit()
    clikae("bind", "claude", "acme", folder.parent)
    return folder


def bound_at(clikae, monkeypatch, directory):
    monkeypatch.chdir(directory)
    return clikae("status", "claude", "--json").json[0]["bound"]


def test_personal_work_never_goes_to_a_clients_tank_by_itself(clikae, acme):
    clikae("to", "--no-launch", check=False).refuses("claude/acme is only for work in ~/acme")
    with pytest.raises(api.ClikaeError, match="claude/personal: dry"):
        api.pick_tank()
    clikae.codex("acme")
    clikae("bind", "codex", "acme", acme)
    clikae("to", "codex", "--no-launch", check=False).refuses("codex/acme is only for work in")
    clikae("agent", "start", "codex", check=False).refuses("acme")

    assert "may also be chosen" in clikae("bind", "--shared", "claude", "acme", acme.parent).out
    assert clikae("to", "--no-launch", "--json").json["to"] == "claude/acme"


def test_sharing_is_kept_apart_from_the_released_format_and_follows_the_tank(clikae, acme):
    clikae("bind", "--shared", "claude", "acme", acme.parent)
    assert f'[bindings]\n"{acme.parent}" = ["claude/acme"]' in config(clikae)
    clikae("rename", "claude", "acme", "client", "-f")
    assert clikae("bind", "--json").json[0]["shared"] == ["claude/client"]
    assert "claude/client (shared)" in clikae("status").out

    assert "not chosen for work outside" in clikae("bind", "claude", "client", acme).out
    clikae("to", "--no-launch", check=False).refuses("only for work in ~/acme/api")
    clikae("bind", "--off", acme.parent)
    clikae("bind", "--shared", "claude", "client", acme)
    clikae("remove", "claude", "client", "-f")
    assert "claude/client" not in config(clikae)


def config(clikae):
    return (clikae.store / "config.toml").read_text()


def test_a_binding_covers_the_projects_worktrees_wherever_they_are(clikae, acme, monkeypatch):
    far = clikae.root / "far/fix"
    clikae("bind", "claude", "personal", clikae.home)
    git("worktree", "add", "--detach", clikae.project / "hotfix", cwd=acme)
    (far / "src").mkdir()
    for worktree in (far, far / "src", clikae.project / "hotfix", repository(far / "nested")):
        assert bound_at(clikae, monkeypatch, worktree) == ["claude/acme"], worktree

    library = repository(clikae.home / "library", acme.parent / "library-fix")
    assert bound_at(clikae, monkeypatch, acme.parent / "library-fix") == ["claude/acme"]
    assert bound_at(clikae, monkeypatch, library) == ["claude/personal"]
    shutil.rmtree(far)
    far.mkdir()
    assert bound_at(clikae, monkeypatch, far) == []


def test_a_binding_made_in_a_worktree_covers_the_others(clikae, monkeypatch):
    shop = repository(clikae.home / "shop", clikae.root / "one", clikae.root / "two")
    clikae.claude("a")
    clikae("bind", "claude", "a", clikae.root / "one")
    assert bound_at(clikae, monkeypatch, shop) == ["claude/a"]
    assert bound_at(clikae, monkeypatch, clikae.root / "two") == ["claude/a"]


def test_the_owner_of_an_earlier_binding_is_told_once(clikae):
    clikae.claude("acme")
    write(clikae.store / "config.toml", '[bindings]\n"~/project" = ["claude/acme"]\n')
    before = config(clikae)
    assert f"clikae bind --shared claude acme {clikae.project}" in clikae("fuel").err
    assert clikae("fuel").err == ""
    assert config(clikae) == before


def test_a_first_binding_brings_no_news_of_a_change(clikae, acme):
    assert clikae("fuel").err == ""


def test_a_named_carry_across_a_binding_warns(clikae, acme):
    done = clikae("to", "acme", "--no-launch")
    assert "claude/acme is only for work in ~/acme" in done.err
    assert "claude/personal → claude/acme" in done.out


def test_a_solo_source_does_not_hide_the_binding(clikae, acme, terminal):
    clikae("solo", "claude", "personal")
    shell = terminal()
    shell.run("clikae to acme --no-launch --yes")
    shell.wait_for("claude/personal is solo", "claude/acme is only for work in ~/acme")
    assert "only for work in ~/acme" in clikae("to", "acme", "--no-launch").err


def test_on_a_terminal_a_named_carry_across_a_binding_asks(clikae, acme, terminal):
    clikae.codex("acme")
    clikae("bind", "codex", "acme", acme)
    shell = terminal()
    shell.run("clikae to codex acme --no-launch")
    shell.wait_for("codex/acme is only for work in ~/acme/api", "[y/N]")
    shell.run("")
    shell.wait_for("Nothing was carried")
    assert not (clikae.store / "history").exists()


def test_a_bound_tank_is_given_what_is_shared_only_on_a_yes(clikae, acme):
    personal = clikae.tank("claude/personal")
    write(personal / "CLAUDE.md", "My diary.")
    state = json.loads((personal / ".claude.json").read_text())
    write(personal / ".claude.json", state | {"mcpServers": {"notes": {"command": "serve"}}})
    other = clikae.claude("other")
    client = clikae.tank("claude/acme")

    def has_them(tank):
        text = "".join(path.read_text() for path in tank.iterdir() if path.is_file())
        return "My diary" in text, "notes" in text

    commands = (["share", "instructions"], ["mcp", "share", "notes"])
    for words in commands:
        assert "Add --yes" in clikae(*words, "claude", "personal").err
    clikae.spawn("claude", "acme")  # a launch catches up with all that is shared
    assert (has_them(other), has_them(client)) == ((True, True), (False, False))
    for words in commands:
        clikae(*words, "claude", "personal", "--yes")
        assert clikae(*words, "claude", "personal").err == ""
    assert has_them(client) == (True, True)


def test_on_a_terminal_sharing_with_a_bound_tank_asks(clikae, acme, terminal):
    write(clikae.tank("claude/personal") / "CLAUDE.md", "My diary.")
    clikae("share", "instructions", "claude", "personal", "--yes")
    clikae.claude("twin", "acme")
    clikae("memory", "share", "mine", "claude", "twin")
    shell = terminal()
    shell.run("clikae share instructions claude personal; clikae memory share mine claude acme")
    shell.wait_for("Give it claude/personal's instructions too?")
    shell.run("n")
    shell.wait_for("would have one memory")
    shell.run("n")
    shell.wait_for_shell()
    given = clikae.tank("claude/acme") / "CLAUDE.md"
    assert not given.exists() or "diary" not in given.read_text()
    assert clikae("memory", "status", "claude", "acme", "--json").json[0]["group"] is None


def test_status_the_status_line_and_doctor_show_bindings(clikae, acme, monkeypatch):
    stray = clikae.session(clikae.tank("claude/personal"), cwd=clikae.root / "far/fix")
    clikae.session(clikae.tank("claude/acme"), cwd=acme)
    assert clikae("statusline", "acme").out.endswith(" · ~/acme only\n")
    monkeypatch.chdir(acme)
    assert "This directory is bound to claude/acme" in clikae("status").out
    assert clikae("statusline").out == "claude/acme ready · bound\n"
    assert "here is bound to claude/acme" in clikae("statusline", "personal").out
    assert clikae.spawn("statusline", "--tap", "claude/acme", stdin="{}").out.endswith("bound\n")
    binding, strays = (row for row in clikae("doctor", "--json").json if row["check"] == "bindings")
    assert (binding["subject"], binding["ok"]) == ("~/acme", True)
    assert (strays["subject"], strays["ok"]) == ("claude/personal", False)
    assert "1 session" in strays["detail"]
    assert stray.id in strays["detail"]


def test_a_twin_of_a_bound_tank_and_a_binding_from_above_are_named(clikae, acme):
    clikae.claude("twin", "acme")
    assert "claude/twin is on the same account" in clikae("bind", "claude", "acme", acme).err
    assert "is on the account of claude/acme" in clikae("doctor").out
    clikae("bind", "--off", clikae.root / "far/fix", check=False).refuses("~/acme/api covers it")


def test_a_bound_tank_that_joins_the_fleet_later_is_given_nothing(clikae, acme):
    write(clikae.tank("claude/personal") / "CLAUDE.md", "My diary.")
    clikae("solo", "claude", "acme")
    clikae("share", "instructions", "claude", "personal")
    clikae("solo", "claude", "acme", "--off")
    assert not (clikae.tank("claude/acme") / "CLAUDE.md").exists()
