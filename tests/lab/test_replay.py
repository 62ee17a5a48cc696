import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from clikae.lab import scratch, tool_hook
from clikae.lab.recording import Fixture, Recording
from clikae.model.conversation import CommandResult
from clikae.sessions import clean
from clikae.sessions.index import Index
from clikae.sessions.sweep import sweep
from tests.harness import snapshot, this_fleet, write


def git(folder, *words):
    command = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=dev",
        "-c",
        "user.email=dev@example.com",
        *words,
    ]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def test_the_copy_holds_todays_files_or_a_commits_and_leads_nowhere_back(clikae, source):
    project = clikae.project
    write(project / "kept.txt", "then")
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "x")
    write(project / "kept.txt", "now")
    (project / "link").symlink_to(project / "kept.txt")
    os.mkfifo(project / "pipe")
    before = snapshot(project)
    today = clikae("replay", source.id, "--at", 3, "--json").json
    copy = Path(today["cwd"])
    assert today["files"] == "today"
    assert today["commit"] is None
    assert today["reply"] == "Second."
    assert (copy / "link").readlink() == copy / "kept.txt"
    assert (copy / "link").read_text() == "now"
    assert git(copy, "remote") == ""
    assert git(copy, "diff", "--name-only") == "kept.txt"
    then = clikae("replay", source.id, "--at", 3, "--commit", "HEAD", "--json").json
    assert then["commit"] == git(project, "rev-parse", "HEAD")
    assert Path(then["cwd"], "kept.txt").read_text() == "then"
    assert snapshot(project) == before
    clikae("replay", source.id, "--at", 3, "--commit", "nowhere", check=False).refuses(
        "no commit 'nowhere'"
    )
    clikae("replay", source.id, "--at", 3, "--commit", "recorded", check=False).refuses(
        "does not record its commit"
    )


def test_the_copy_has_every_branch(clikae, source):
    project = clikae.project
    git(project, "init", "-b", "main")
    git(project, "commit", "--allow-empty", "-m", "x")
    git(project, "update-ref", "refs/remotes/origin/main", "main")
    git(project, "checkout", "-b", "feature")
    write(project / "new", "")
    git(project, "add", ".")
    git(project, "commit", "-m", "y")
    copy = clikae("replay", source.id, "--at", 3, "--json").json["cwd"]
    assert [git(copy, "diff", "--name-only", base) for base in ("main", "origin/main")] == [
        "new",
        "new",
    ]
    assert git(copy, "status", "-sb") == "## feature"
    assert git(copy, "remote") == ""


def test_a_slash_command_that_goes_as_bare_text_is_warned_of(clikae, source):
    def warns(prompt, *flags):
        return (
            "bare text"
            in clikae("replay", source.id, "--at", 3, "--prompt", f"3={prompt}", *flags).err
        )

    assert [warns("/fix it"), warns("/fix it", "--tools", "live"), warns("/etc/hosts is odd")] == [
        True,
        False,
        False,
    ]


def test_a_repository_with_no_commit_is_copied_from_its_top(clikae, source):
    git(clikae.project, "init")
    write(clikae.project / "top.txt", "")
    write(clikae.project / "sub/own.txt", "")
    session = clikae.session(clikae.claude("a"), cwd=clikae.project / "sub").turn("Again.")
    copy = Path(clikae("replay", session.id, "--at", 3, "--json").json["cwd"])
    assert copy.name == "sub"
    assert (copy.parent / "top.txt").exists()


def test_what_cannot_be_copied_or_cannot_apply_is_refused(clikae, source, monkeypatch):
    for cwd, words in ((clikae.home, "holds your home"), (clikae.home / "gone", "is gone")):
        clikae(
            "replay", clikae.session(clikae.claude("a"), cwd=cwd).id, "--at", 1, check=False
        ).refuses(words)
    clikae(
        "replay", source.id, "--at", 3, "--", "--dangerously-skip-permissions", check=False
    ).refuses("--tools live")
    clikae(
        "replay", source.id, "--at", 3, "--tools", "live", "--fixture", "x", check=False
    ).refuses("no use")
    for text, words in (
        ("", "no [[call]]"),
        ("[[call]]\ncomand = 'x'", "'command'?"),
        ("[call]", "[[call]]"),
    ):
        clikae(
            "replay",
            source.id,
            "--at",
            3,
            "--fixture",
            write(clikae.root / "f.toml", text),
            check=False,
        ).refuses(words)
    monkeypatch.setattr(scratch, "MAX_FILES", 1)
    write(clikae.project / "a/b", "")
    clikae("replay", source.id, "--at", 3, check=False).refuses("too big")


def test_a_replay_that_fails_still_reports(clikae, source):
    done = clikae("replay", source.id, "--at", 3, "--prompt", "3=crash", "--json", check=False)
    assert done.code == 1
    assert json.loads(done.out)["outcome"] == "failed"
    assert "it broke" in done.err


def test_replays_stay_out_of_the_list_and_clean_takes_them_with_their_copies(clikae, source):
    report = clikae("replay", source.id, "--at", 3, "--json").json
    write(clikae.store / "lab/replays/killed/project/file", "x")
    assert [one["id"] for one in clikae("sessions", "First", "--json").json] == [source.id]
    assert [one["id"] for one in clikae("sessions", "First", "--lab", "--json").json] == [
        report["id"]
    ]
    fleet = this_fleet()
    offered = clean.candidates(fleet, Index(fleet), clean.Criteria())
    assert {(one.section, one.id) for one in offered} == {("lab", report["id"]), ("lab", "killed")}
    assert "Replays and trials" in clikae("clean", "--dry-run").out
    sweep(fleet, clean.Criteria(), offered)
    assert (
        list((clikae.store / "lab/replays").iterdir())
        == clikae("sessions", "--lab", "--json").json
        == []
    )
    assert source.path.exists()


def test_clean_does_not_tick_a_replay_that_became_work_and_heeds_its_limits(clikae, source):
    idle, resumed, host = (clikae("replay", source.id, "--at", 3, "--json").json for _ in range(3))
    os.utime(next(clikae.store.rglob(f"{resumed['id']}.jsonl")), (time.time() + 1,) * 2)
    clikae.session(clikae.tank("claude/a"), cwd=Path(host["cwd"]))

    def offered(*flags):
        return {
            one["id"]: one["ticked"]
            for one in clikae("clean", "--json", *flags).json
            if one["section"] == "lab"
        }

    assert (
        offered()
        == offered("--older-than", 0)
        == {idle["id"]: True, resumed["id"]: False, host["id"]: False}
    )
    write(Path(idle["cwd"], "big"), "x" * 10**6)
    assert offered("--older-than", 1) == {}
    assert offered("--min-size", 1) == {idle["id"]: True}


@pytest.fixture
def ask(clikae):
    """What a call comes to: a command's output and code, "refused", or None if the engine may run
    it.
    """
    results = [
        (CommandResult("make", text, code), ahead)
        for text, code, ahead in [("old", 1, 0), ("a", 2, 1), ("b", 0, 1)]
    ]
    past = [
        (CommandResult("ls", "first", 0), False),
        (CommandResult("ls", "it's $(latest)\0", 0), False),
    ]
    Recording(clikae.root).create([Fixture("pytest *", "fixed", 5, True)], past + results)

    def decide(tool, **given):
        payload = json.dumps({"tool_name": tool, "tool_input": given, "cwd": str(clikae.project)})
        said = subprocess.check_output(
            tool_hook.command(clikae.root, clikae.project), shell=True, input=payload.encode()
        )
        if not said or "updatedInput" not in (answer := json.loads(said)["hookSpecificOutput"]):
            return "refused" if said else None
        done = subprocess.run(
            answer["updatedInput"]["command"], shell=True, capture_output=True, text=True
        )
        return done.stdout, done.returncode

    return decide


def test_results_come_in_their_recorded_order(ask):
    assert [ask("Bash", command=" make\n") for _ in range(3)] == [("a", 2), ("b", 0), ("b", 0)]
    assert [ask("Bash", command=one) for one in ("ls", "pytest -q", "ls; rm x")] == [
        ("it's $(latest)", 0),
        ("fixed", 5),
        "refused",
    ]


def test_a_file_tool_is_held_inside_the_copy(ask, clikae):
    assert (
        ask("Write", file_path="src/new.py")
        is ask("Read", file_path=".git/HEAD")
        is ask("Glob", pattern="**/*.py")
        is None
    )
    outside = ["../x", "~/x", f"{clikae.project}-2/x", ".git/config", "sub/.GIT/hooks/x"]
    assert {ask("Write", file_path=path) for path in outside} == {"refused"}
    assert (
        ask("Glob", pattern="/etc/*")
        == ask("Grep", pattern="x", path="..")
        == ask("Unknown")
        == "refused"
    )


def test_later_prompts_are_sent_as_patched_until_a_turn_fails(clikae, source):
    source.turn("Third.").turn("Then crash.").turn("Fifth.")

    def sent(*flags):
        runs = clikae.tank("claude/a") / "runs"
        runs.unlink(missing_ok=True)
        done = clikae("replay", source.id, "--at", 3, *flags, "--json", check=False)
        result = json.loads(done.out)
        prompts = [json.loads(line)["prompt"] for line in runs.read_text().splitlines()]
        assert result["later_prompts_sent"] == len(prompts) - 1
        return prompts, result["outcome"]

    assert sent("--through", 7) == (["Second.", "Third."], "completed")
    assert sent("--through", "END") == (["Second.", "Third.", "Then crash."], "failed")
    patched = sent("--through", "end", "--drop", 8, "--prompt", "6=Other.")
    assert patched == (["Second.", "Other.", "Fifth."], "completed")
    for flags, words in (
        (["--through", 2], "from 3 to 11"),
        (["--through", "soon"], "'soon'"),
        (["--through", 7, "--prompt", "8=x"], "not in the branch"),
        (["--through", 7, "--reply", "7=x"], "not a prompt"),
    ):
        clikae("replay", source.id, "--at", 3, *flags, check=False).refuses(words)


def test_a_replay_that_completes_can_still_fail_its_check(clikae, source):
    words = ["replay", source.id, "--at", 3, "--check"]
    assert "The check passes." in clikae(*words, "grep Second").out
    failed = clikae(*words, "echo walnut; false", check=False)
    assert failed.code == 1
    assert "│ walnut" in failed.out
    assert "The replay completed, but the check exited with 1" in failed.err
