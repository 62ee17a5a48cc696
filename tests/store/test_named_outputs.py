"""A flag that names an output never reaches a transcript, a login or the store."""

import os

import pytest

from tests.harness import write

COMMANDS = {
    "handoff": "handoff claude a --out {path}",
    "export": "export {id} -o {path}",
    "experiment": "experiment {plan} --dry-run --html {path}",
}


@pytest.fixture
def session(clikae):
    clikae.stand_in("claude")
    return clikae.session(clikae.claude("a"))


def run(clikae, session, command, path):
    plan = f'session = "{session.id}"\nat = 1\ncheck = "true"\n[[arm]]\nname = "one"\n'
    words = COMMANDS[command].format(
        id=session.id, path=path, plan=write(clikae.root / "plan.toml", plan)
    )
    return clikae.spawn(*words.split(), check=False)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("route", ["itself", "link", "linked folder", "hard link"])
def test_a_transcript_is_refused_by_any_route(clikae, session, command, route):
    path = clikae.project / "out"
    before = session.path.read_bytes()
    if route == "itself":
        path = session.path
    elif route == "link":
        path.symlink_to(session.path)
    elif route == "linked folder":
        path.symlink_to(session.path.parent)
        path /= session.path.name
    else:
        os.link(session.path, path)
    run(clikae, session, command, path).refuses("claude/a")
    assert session.path.read_bytes() == path.read_bytes() == before


def moved_out(path, elsewhere):
    """As in a user's dotfiles: the real thing is elsewhere, and a link is left in its place."""
    path.rename(elsewhere)
    path.symlink_to(elsewhere)
    return elsewhere


PROTECTED = {
    "another engine's transcript": lambda harness, _: harness.codex_sample(
        harness.codex("c"), "normal-tui"
    ),
    "a login": lambda harness, _: harness.codex("c") / "auth.json",
    "an adopted login": lambda harness, _: adopted(harness) / ".credentials.json",
    "the default login": lambda harness, _: (
        harness.claude("d", path=harness.home / ".claude") / ".credentials.json"
    ),
    "the default account": lambda harness, _: write(harness.home / ".claude.json", {}),
    "a tool's login": lambda harness, _: write(harness.home / ".config/gh/hosts.yml", "made up"),
    "the store's settings": lambda harness, _: write(harness.store / "config.toml", "# mine\n"),
    "linked settings": lambda harness, _: moved_out(
        write(harness.store / "config.toml", ""), harness.root / "kept"
    ),
    "a linked login": lambda harness, _: moved_out(
        harness.codex("c") / "auth.json", harness.root / "kept"
    ),
    "a linked transcript": lambda harness, session: moved_out(session.path, harness.root / "kept"),
    "a linked project": lambda harness, session: (
        moved_out(session.path.parent, harness.root / "kept") / session.path.name
    ),
}


def adopted(harness):
    folder = harness.claude("far", path=harness.root / "far")
    assert harness("init", "claude", "far", "--from", folder).code == 0
    return folder


@pytest.mark.parametrize("what", PROTECTED)
def test_other_engines_files_and_the_stores_are_refused(clikae, session, what):
    path = PROTECTED[what](clikae, session)
    before = path.read_bytes()
    run(clikae, session, "export", path).refuses("own files")
    assert path.read_bytes() == before


def test_a_new_file_in_the_store_is_refused(clikae, session):
    run(clikae, session, "export", clikae.store / "order").refuses("store")
    assert not (clikae.store / "order").exists()


def test_ordinary_files_are_still_written(clikae, session):
    worktree = write(clikae.codex("c") / "worktrees/1/api/.git", "gitdir: elsewhere").parent
    replay = write(clikae.store / "lab/replays/1/api/main.py", "").parent
    os.link(write(clikae.project / "old.md", "old"), clikae.project / "twin.md")
    for path in (
        clikae.project / "new.md",
        clikae.project / "old.md",
        worktree / "a.md",
        replay / "a.md",
    ):
        assert run(clikae, session, "handoff", path).code == 0
        assert "walnut" in path.read_text()
