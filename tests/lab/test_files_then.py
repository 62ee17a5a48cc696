import random
import subprocess
from pathlib import Path

import pytest

from clikae.lab.files.history import FileHistory
from clikae.sessions.index import Index
from clikae.sessions.spooled_transcript import read_full_transcript
from tests.harness import git, snapshot, this_fleet, write
from tests.lab.conftest import ENGINE
from tests.lab.editing import Editing, files_in
from tests.rig.records import Rollout

FILES = {"a.py": "one\ntwo\nthree\n", "b.py": "b\n", "kept.txt": "kept\n"}


@pytest.fixture(autouse=True)
def engine(clikae):
    clikae.stand_in("claude", script=ENGINE)


def then(clikae, session, step):
    """The files that a replay starts from, and what it says of them."""
    result = clikae("replay", session.id, "--at", step, "--files", "then", "--json").json
    assert result["files"] == "then"
    uncertain = {file["path"]: file["taken_from"] for file in result["rebuilt"]["uncertain"]}
    return files_in(Path(result["cwd"])), result["rebuilt"]["exact"], uncertain


def history_of(session_id, project):
    return FileHistory(read_full_transcript(Index(this_fleet()).by_id(session_id)), project)


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("has_results", [True, False])
def test_later_edits_are_undone_and_the_checkout_is_left_alone(clikae, in_git, has_results):
    session = Editing(clikae, FILES, in_git=in_git, has_results=has_results)
    step = session.edit("a.py", "one", "1")
    session.edit("a.py", "two", "2")
    session.write("new/deep/c.py", "c\n")
    before = snapshot(clikae.project)
    files, exact, uncertain = then(clikae, session, step)
    assert files == session.after[step]
    assert "a.py" in exact
    # Without a record or git, nothing says that the write did not replace a file.
    assert uncertain == ({} if in_git or has_results else {"new/deep/c.py": "edits"})
    assert snapshot(clikae.project) == before


def test_the_default_is_todays_files_with_a_warning_if_the_session_went_on_to_change_them(clikae):
    session = Editing(clikae, FILES)
    edit = session.edit("a.py", "one", "1")
    command = session.shell("make", {"b.py": "made\n"})
    session.shell("ls")
    for step, flags, warns in (
        (1, [], True),
        (edit, [], True),
        (command, [], False),
        (1, ["--files", "today"], False),
    ):
        done = clikae("replay", session.id, "--at", step, *flags, "--json")
        assert ("--files then" in done.err) == warns
        assert files_in(Path(done.json["cwd"])) == session.after[-1]
    clikae(
        "replay", session.id, "--at", 1, "--files", "then", "--commit", "HEAD", check=False
    ).refuses("A commit has its own files")


def test_what_a_command_changed_comes_from_git_before_it_and_is_exact_after_it(clikae):
    session = Editing(clikae, {**FILES, "run.sh": "#!/bin/sh\n"})
    (clikae.project / "run.sh").chmod(0o755)
    session._commit(session.transcript.at - 40)
    step = session.shell("make", {"b.py": "made\n", "run.sh": None})
    session.reply()
    files, exact, uncertain = then(clikae, session, 1)
    assert files == session.after[1]
    assert (exact, uncertain) == ([], {"b.py": "git", "run.sh": "git"})
    assert then(clikae, session, step) == (session.after[step], [], {})
    said = clikae("replay", session.id, "--at", 1, "--files", "then")
    assert "A shell command or a person may have changed b.py, run.sh: taken from git" in said.err
    assert {path.stat().st_mode & 0o100 for path in clikae.store.rglob("run.sh")} == {0o100}


def test_uncommitted_work_from_before_the_session_is_kept(clikae):
    session = Editing(clikae, FILES)
    for name in ("a.py", "b.py", "untracked.py"):
        write(clikae.project / name, "one\nmine\n", at=session.transcript.at - 20)
    expected = files_in(clikae.project)
    session.edit("a.py", "one", "1", keeps_original=False)
    session.edit("untracked.py", "one", "1", keeps_original=False)
    assert then(clikae, session, 1) == (expected, ["a.py", "untracked.py"], {})


def test_work_after_the_session_is_taken_back_as_far_as_git_can(clikae):
    session = Editing(clikae, FILES)
    step = session.edit("a.py", "one", "1")
    session.reply()
    for name in ("a.py", "b.py", "added.py"):
        write(clikae.project / name, "rewritten\n")
    git("add", ".", cwd=clikae.project)
    git("commit", "-m", "Later", cwd=clikae.project)
    write(clikae.project / "check.sh", "true\n")
    result = clikae("replay", session.id, "--at", step, "--files", "then", "--json").json
    assert files_in(Path(result["cwd"])) == session.after[step] | {"check.sh": b"true\n"}
    assert result["rebuilt"]["exact"] == ["a.py"]
    assert result["rebuilt"]["uncertain"] == [
        {"path": "added.py", "taken_from": "git"},
        {"path": "b.py", "taken_from": "git"},
        {"path": "check.sh", "taken_from": "today"},
    ]
    status = subprocess.check_output(["git", "status", "--short"], cwd=result["cwd"], text=True)
    assert status.split() == ["M", "a.py", "??", "check.sh"]


def test_a_commit_during_the_session_shows_what_a_command_had_changed_by_then(clikae):
    session = Editing(clikae, FILES)
    session.shell("make", {"b.py": "second\n"})
    session.commit()
    step = session.reply()
    session.prompt("Again.")
    session.shell("make", {"b.py": "third\n"})
    assert then(clikae, session, step)[0] == session.after[step]


def test_line_ends_are_the_files_own(clikae):
    session = Editing(clikae, {"w.txt": "one\r\ntwo\r\n"}, in_git=False)
    step = session.edit("w.txt", "one\ntwo", "1\n1b\ntwo")
    session.edit("w.txt", "two\n", "", keeps_original=False)
    assert then(clikae, session, 1) == (session.after[1], ["w.txt"], {})
    assert then(clikae, session, step) == (session.after[step], ["w.txt"], {})


def test_a_recorded_path_outside_the_project_is_never_written(clikae):
    outside = clikae.home / "outside"
    session = Editing(clikae, FILES)
    write(outside / "linked.txt", "old\n")
    (clikae.project / "link").symlink_to(outside)
    for name in (str(outside / "a.txt"), "../outside/b.txt", "link/linked.txt", ".git/hooks/x"):
        session.write(name, "first\n")
    step = session.reply()
    for name in (str(outside / "a.txt"), "../outside/b.txt", "link/linked.txt", ".git/hooks/x"):
        session.write(name, "second\n")
    before = snapshot(outside)
    for at in (1, step):
        done = clikae("replay", session.id, "--at", at, "--files", "then", "--json")
        assert len(done.json["rebuilt"]["outside"]) == 4
        assert "outside the project" in done.err
        assert not Path(done.json["cwd"], ".git/hooks/x").exists()
        assert snapshot(outside) == before
    assert not list(clikae.store.rglob("b.txt"))


def test_a_folder_that_has_become_a_link_is_not_followed(clikae):
    outside = clikae.home / "outside"
    session = Editing(clikae, {"lib/a.py": "a\n"})
    session.reply()
    (clikae.project / "lib/a.py").unlink()
    (clikae.project / "lib").rmdir()
    write(outside / "a.py", "theirs\n")
    (clikae.project / "lib").symlink_to(outside)
    assert then(clikae, session, 1)[0] == {"lib/a.py": b"a\n"}
    assert files_in(outside) == {"a.py": b"theirs\n"}


def test_a_patch_with_no_record_of_its_result_is_read_from_its_text(clikae):
    write(clikae.project / "moved.py", "keep\nnew\n")
    write(clikae.project / "added.py", "added\n")
    rollout = Rollout(clikae.codex("a"), clikae.project).prompt("Go.")
    patch = (
        "*** Begin Patch\n*** Add File: added.py\n+added\n*** Update File: a.py\n"
        "*** Move to: moved.py\n@@ def f():\n keep\n-old\n+new\n*** End Patch"
    )
    call = {"call_id": "1", "name": "apply_patch"}
    rollout.add("response_item", type="custom_tool_call", input=patch, **call)
    rollout.add("response_item", type="custom_tool_call_output", output="Success.", **call)
    history = history_of(rollout.id, clikae.project)
    before = {path: history.after(path, 1).data for path in history.paths}
    assert before == {"a.py": b"keep\nold\n", "added.py": None, "moved.py": None}


@pytest.mark.parametrize("seed", range(12))
def test_a_file_that_is_called_exact_is_exact(clikae, seed):
    """With no command that writes, every file must be right. With some, those called exact."""
    chance = random.Random(seed)
    commands_write = seed % 2
    names = ["a.txt", "b.txt", "c.txt"]
    start = {name: "".join(f"{name} {n}\nsame\n" for n in range(8)) for name in names}
    session = Editing(clikae, start, in_git=seed % 3 > 0)
    for number in range(30):
        name = chance.choice(names)
        text = (clikae.project / name).read_text()
        lines = [line for line in text.splitlines(keepends=True) if text.count(line) == 1]
        action = chance.random()
        if action < 0.55 and lines:
            new = chance.choice(["", "same\n", f"edit {number}\n"])
            session.edit(name, chance.choice(lines), new, keeps_original=chance.random() < 0.3)
        elif action < 0.65:
            session.write(name, f"written {number}\nsame\nend {number}\n")
        elif action < 0.9:
            changes = {name: f"{text}command {number}\n"} if commands_write else {}
            session.shell(chance.choice(["make", f"echo >> {name}"]), changes)
        else:
            session.reply()
            session.prompt("Go on.")
    history = history_of(session.id, clikae.project)
    exact = 0
    for step, files in enumerate(session.after):
        for path in history.paths:
            version = history.after(path, step)
            exact += version.is_exact
            if version.is_exact or not commands_write:
                assert version.data == files[path], (step, path)
    assert exact > len(session.after)


def test_a_change_that_was_put_back_is_not_called_exact(clikae):
    session = Editing(clikae, FILES)
    step = session.shell("sed -i s/b/bad/ b.py", {"b.py": "bad\n"})
    last = session.shell("git checkout b.py", {"b.py": "b\n"})
    assert then(clikae, session, step)[2] == {"b.py": "git"}
    assert then(clikae, session, last)[2] == {}


def test_a_file_that_a_command_removed_is_not_called_new(clikae):
    session = Editing(clikae, FILES)
    write(clikae.project / "notes.txt", "mine\n", at=session.transcript.at - 20)
    session.shell("rm notes.txt", {"notes.txt": None})
    session.write("notes.txt", "new\n")
    assert "notes.txt" in then(clikae, session, 1)[2]


def test_a_commit_shows_what_a_command_did_to_an_edited_file(clikae):
    session = Editing(clikae, FILES)
    session.edit("a.py", "one", "1")
    session.shell("black .", {"a.py": "formatted\n"})
    step = session.commit()
    session.reply()
    write(clikae.project / "a.py", "rewritten later\n")
    assert then(clikae, session, step)[0] == session.after[step]


def test_a_partial_clone_fetches_nothing(clikae):
    session = Editing(clikae, FILES)
    session.shell("make", {"b.py": "made\n"})
    session.commit()
    remote = clikae.home / "remote.git"
    git("clone", "--bare", str(clikae.project), str(remote), cwd=clikae.home)
    git("config", "uploadpack.allowFilter", "true", cwd=remote)
    clone = clikae.home / "clone"
    git("clone", "--filter=blob:none", f"file://{remote}", str(clone), cwd=clikae.home)
    before = snapshot(clone / ".git/objects")
    assert not history_of(session.id, clone).after("b.py", 1).is_exact
    assert snapshot(clone / ".git/objects") == before
