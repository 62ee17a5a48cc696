"""Finding a bad step and replaying it with a fix, on the real engines."""

import json
import os
import time
from pathlib import Path

import pytest

from tests.harness import git, snapshot, write
from tests.jobs.test_real_jobs import ENGINES
from tests.lab.editing import files_in
from tests.lab.test_files_then import history_of
from tests.lab.test_real_lab import calls, creates, record, runs, steps


def patch(body):
    return calls("codex", "apply_patch", patch=f"*** Begin Patch\n{body}\n*** End Patch")


def changes(engine, path, old, new):
    """The prompt that has the model replace one line. claude wants a file read first."""
    if engine == "codex":
        return patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}")
    if engine == "grok":
        return calls(engine, "search_replace", file_path=str(path), old_string=old, new_string=new)
    edit = calls(engine, "Edit", file_path=str(path), old_string=old, new_string=new)
    return f"{calls(engine, 'Read', file_path=str(path))}\n{edit}"


def start_project(project, files):
    for name, content in files.items():
        write(project / name, content, at=time.time() - 60)
    git("init", cwd=project)
    git("add", ".", cwd=project)
    git("commit", "-m", "First", cwd=project)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_bad_edit_is_found_and_replayed_with_a_fix_to_the_end(clikae, real, engine):
    project = clikae.project
    start_project(project, {"sums.txt": "".join(f"todo {n}\n" for n in range(7))})
    count = 5 if engine == "claude" else 7  # so that there are at least 20 steps
    prompts = [changes(engine, project / "sums.txt", f"todo {n}", f"ok {n}") for n in range(count)]
    fix = prompts[2]
    prompts[2] = changes(engine, project / "sums.txt", "todo 2", "wrong 2")
    session = record(real, engine, *prompts)
    recorded = steps(clikae, session)
    assert len(recorded) >= 20
    before = snapshot(project)
    check = "! grep wrong sums.txt"

    found = clikae("bisect", session, "--check", check, "--json").json
    bad = recorded[found["first_bad_step"] - 1]
    assert "wrong 2" in json.dumps(bad["tool"]["input"])
    assert found["rebuilt"]["uncertain"] == []
    assert real.mocks[engine].model_calls() == []

    turn = max(one["n"] for one in recorded[: bad["n"]] if one["kind"] == "prompt")
    words = ["replay", session, "--at", turn, "--prompt", f"{turn}={fix}", "--check", check]
    today = clikae(*words, "--json", check=False)
    assert (today.code, json.loads(today.out)["check_passed"]) == (1, False)
    assert "--files then" in today.err
    fixed = clikae(*words, "--files", "then", "--through", "end", "--json").json
    assert (fixed["outcome"], fixed["check_passed"]) == ("completed", True)
    assert fixed["later_prompts_sent"] == count - 3
    expected = (project / "sums.txt").read_text().replace("wrong", "ok")
    assert Path(fixed["cwd"], "sums.txt").read_text() == expected
    assert snapshot(project) == before

    compared = clikae("diff", session, fixed["id"], "--json").json
    assert [row["a"] for row in compared["steps"]] == [row["b"] for row in compared["steps"]]
    assert {turn, bad["n"]} <= {row["a"] for row in compared["steps"] if not row["same"]}
    [file] = compared["files"]
    assert (file["path"], file["exact"]) == ("sums.txt", True)
    assert [line for line in file["diff"] if line[0] in "+-"] == ["-wrong 2", "+ok 2"]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_files_after_each_turn_are_rebuilt_from_the_engines_own_records(
    clikae, real, engine, monkeypatch
):
    monkeypatch.setenv("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING", "true")  # as in its interface
    project = clikae.project
    long = "".join(f"\tline {n};\n" for n in range(3000))
    start = {"a.txt": "one\ntwo", "crlf.txt": "one\r\ntwo\r\n", "long.txt": long, "d.txt": "d\n"}
    for name, content in start.items():
        write(project / name, content, at=time.time() - 60)
    prompts = [
        changes(engine, project / "a.txt", "two", "2"),
        changes(engine, project / "crlf.txt", "two", "2"),
        changes(engine, project / "long.txt", "\tline 77;", "\tline 78;"),
        creates(engine, project / "new.txt"),
        changes(engine, project / "long.txt", "\tline 99;", ""),
        changes(engine, project / "a.txt", "one", "1"),
    ]
    if engine == "codex":
        moving = "*** Update File: a.txt\n*** Move to: b.txt\n@@\n-1\n+I"
        prompts.append(patch(f"*** Delete File: d.txt\n{moving}"))
    seen = []
    session = record(real, engine, *prompts, after_each=lambda: seen.append(files_in(project)))
    assert len({str(files) for files in seen}) == len(prompts)
    history = history_of(session, project)
    ends = [one["n"] for one in steps(clikae, session) if one["kind"] == "reply"]
    first = {name: content.encode() for name, content in start.items()}
    for step, files in zip([0, *ends], [first, *seen], strict=True):
        rebuilt = {path: history.after(path, step).data for path in history.paths}
        assert rebuilt == {path: files.get(path) for path in history.paths}, step
    assert set(history.paths) >= {"a.txt", "crlf.txt", "long.txt", "new.txt"}


def test_claudes_own_copy_shows_what_a_command_made_of_a_file(clikae, real, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING", "true")
    path = clikae.project / "a.txt"
    # claude makes its copy while it waits for the model, which a mock does not make it do.
    prompts = ["SLEEP 0.3\n" + runs("claude", f"echo {n} >> a.txt") for n in ("second", "third")]
    session = record(real, "claude", creates("claude", path), *prompts)
    last_prompt = [one["n"] for one in steps(clikae, session) if one["kind"] == "prompt"][-1]
    version = history_of(session, clikae.project).after("a.txt", last_prompt)
    assert (version.data, version.is_exact) == (b"walnut\nsecond\n", True)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_arms_instructions_take_the_place_of_the_projects(clikae, real, engine):
    name = "CLAUDE.md" if engine == "claude" else "AGENTS.md"
    write(clikae.project / name, "Always think of a quince.\n")
    write(clikae.home / "other.md", "Always think of a medlar.\n")
    session = record(real, engine, "Hello.", "And now?")
    plan = write(
        clikae.home / "plan.toml",
        f"""session = "{session}"\nat = 3\nrepeats = 1\ncheck = "echo checked"
        [[arm]]\nname = "own"\n[[arm]]\nname = "other"\ninstructions = "other.md"\n""",
    )
    found = clikae("experiment", plan, "--yes", "--json").json
    sent = [body for body in real.mocks[engine].model_calls() if "And now?" in body]
    fruits = {("quince" in body, "medlar" in body) for body in sent} - {(False, False)}
    assert fruits == {(True, False), (False, True)}
    for arm, trial in zip(found["arms"], found["trials"], strict=True):
        assert arm["tokens"]["output"] > 0
        assert "And now?" in Path(trial["transcript"]).read_text()
        assert Path(trial["check_log"]).read_text() == "checked\n"
    assert os.listdir(clikae.project) == [name]
