import subprocess
from pathlib import Path

import pytest

from clikae.relay import brief as briefs
from clikae.relay.brief_facts import GO_ON, TAKE_OVER
from clikae.sessions import updater
from tests.harness import SAMPLES, Transcript, write
from tests.rig.records import Rollout


def call(session, name, arguments, output="ok", failed=False):
    key = f"call{session.at}"
    session.reply([{"type": "tool_use", "id": key, "name": name, "input": arguments}])
    return session.prompt(
        [{"tool_use_id": key, "type": "tool_result", "content": output, "is_error": failed}]
    )


def sections(text):
    return dict(part.split("\n", 1) for part in text.split("\n## ")[1:])


@pytest.fixture
def work(clikae):
    clikae.stand_in("claude", "grok")
    clikae.codex("x")
    clikae.grok("x")
    session = clikae.session(clikae.claude("a"), "Fix the login redirect. Never touch the schema.")
    session.prompt("Summary: the cookie is late.", isCompactSummary=True)
    session.turn("No, use tabs instead. Always run the linter. Is it not odd?")
    call(session, "Edit", {"file_path": f"{clikae.project}/auth.py"})
    call(session, "Write", {"file_path": "refused.py"}, failed=True)
    call(session, "Bash", {"command": "make test"}, "x" * 9000 + "2 tests failed", failed=True)
    todos = [
        {"content": "Set the cookie", "status": "completed"},
        {"content": "Rerun CI", "status": "pending"},
    ]
    call(session, "TodoWrite", {"todos": todos})
    return session.reply("Nearly there.").prompt("Deploy with API_KEY=hunter2hunter2 now.").limit()


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_a_brief_has_every_part_from_any_engine(clikae, work, engine):
    subprocess.run(["git", "init", "-qb", "fix/login"], check=True)
    write(clikae.project / "auth.py", "")
    if engine != "claude":
        clikae("to", engine, "--full", "--no-launch")
    text = clikae("handoff", engine).out
    parts = sections(text)
    assert engine != "claude" or "Fix the login redirect." in parts["Goal"]
    rules = parts["The user's standing instructions and corrections"]
    assert "- No, use tabs instead.\n- Always run the linter.\n" in rules
    assert "odd" not in rules
    assert "the cookie is late" in parts["Latest summary"]
    assert parts["Files changed"] == "- auth.py\n"
    assert all(
        words in parts["Commands, and how they ended"]
        for words in ("`make test`: FAILED", "2 tests failed")
    )
    assert parts["Open tasks"] == "- [ ] Rerun CI\n"
    assert "fix/login" in parts["Git"]
    assert "?? auth.py" in parts["Git"]
    assert "Nearly there." in parts["Recent turns"]
    assert parts["The request that is still unanswered"] == "> Deploy with API_KEY=[masked] now.\n"
    assert "hunter2" not in text
    assert "hit your limit" not in text
    assert "clikae show " in parts["Left out"]


@pytest.mark.parametrize(
    ("name", "arguments", "section", "expected"),
    [
        (
            "exec",
            'await tools.exec_command({cmd: "ls \\"a b\\""})',
            "Commands, and how they ended",
            '`ls "a b"`: ok',
        ),
        (
            "shell",
            {"command": ["bash", "-lc", "make"]},
            "Commands, and how they ended",
            "`make`: ok",
        ),
        ("run_command", {"CommandLine": "make"}, "Commands, and how they ended", "`make`: ok"),
        (
            "exec",
            'tools.apply_patch("*** Begin Patch\\n*** Update File: a b.py\\n@@")',
            "Files changed",
            "- a b.py\n",
        ),
        ("apply_patch", "*** Begin Patch\n*** Add File: new.py\n+x", "Files changed", "- new.py\n"),
        ("search_replace", {"file_path": "g.py"}, "Files changed", "- g.py\n"),
        (
            "write_to_file",
            {"TargetFile": "/b/task.md", "CodeContent": "- [x] One\n- [/] Two"},
            "Open tasks",
            "] Two (in",
        ),
        ("update_plan", {"plan": [{"step": "Ship", "status": "pending"}]}, "Open tasks", "] Ship"),
        (
            "exec",
            'tools.update_plan({plan:[{step:"Ship",status:"pending"}]})',
            "Open tasks",
            "] Ship",
        ),
        ("TaskCreate", {"subject": "Ship"}, "Open tasks", "] Ship"),
    ],
)
def test_each_engines_tools_are_understood(clikae, name, arguments, section, expected):
    call(clikae.session(clikae.claude("a")), name, arguments)
    assert expected in sections(clikae("handoff", "claude").out)[section]


def test_out_of_agy(clikae):
    home = clikae.tank("antigravity/g") / "antigravity-cli"
    write(
        home / "brain/c1/.system_generated/logs/transcript.jsonl",
        (SAMPLES / "agy/transcript.jsonl").read_bytes(),
    )
    write(home / "cache/last_conversations.json", {str(clikae.project): "c1"})
    clikae.stand_in("claude")
    clikae.claude("a")
    prompt = Path(clikae("to", "claude", "--no-launch", "--json").json["brief"]).read_text()
    assert "Explain the README" in prompt
    assert sections(prompt)["The request that is still unanswered"] == "> Expand it\n"
    session = clikae("to", "claude", "--session", "c1", "--full", "--no-launch", "--json").json[
        "session"
    ]
    assert len(clikae("show", session, "--json").json["steps"]) == 4


@pytest.mark.parametrize("budget", [2000, 9000, 32000])
def test_it_fits_its_budget_and_keeps_what_lasts_from_the_skimmed_part(clikae, monkeypatch, budget):
    monkeypatch.setattr(briefs, "_DETAILED_BYTES", 50_000)
    monkeypatch.setenv("CLIKAE_HANDOFF_CONTEXT_CHARS", str(budget))
    session = Transcript(clikae.claude("a"), clikae.project).prompt("目標\n" * 9000 + "Never push.")
    call(session, "Edit", {"file_path": "early.py"})
    for number in range(300):
        call(
            session.prompt(f"Only step {number}. " + "長" * 500),
            "Bash",
            {"command": "長" * 500},
            "長" * 500,
        ).reply("x\n" * 500)
    text = clikae("handoff", "claude").out
    assert budget // 2 < len(text.encode()) <= budget
    assert (
        "Never push." in sections(text)["Goal"],
        "early.py" in text,
        " steps, " in sections(text)["Left out"],
    ) == (True,) * 3


@pytest.mark.parametrize("engine", ["codex", "grok"])
def test_a_brief_becomes_a_session_and_is_in_no_argument(clikae, work, engine):
    done = clikae("to", engine, "--json", "--no-launch").json
    assert done["mechanism"] == "brief"
    assert done["session"] in done["argv"]
    assert done["argv"][-1] == TAKE_OVER
    (step,) = clikae("show", done["session"], "--json").json["steps"]
    assert step["text"] == Path(done["brief"]).read_text()
    assert Path(done["brief"]).stat().st_mode & 0o777 == 0o600
    assert len(" ".join(done["argv"])) < 150


def test_with_flags_for_a_new_session_the_prompt_names_a_file_that_is_alone_in_its_folder(
    clikae, work
):
    clikae("to", "codex", "--session", work.id, "--no-launch")
    done = clikae(
        "to", "grok", "--session", work.id, "--json", "--no-launch", "--", "--worktree"
    ).json
    brief = Path(done["brief"])
    assert done["session"] is None
    assert str(brief) in done["argv"][-1]
    assert len(done["argv"][-1]) < 400
    assert list(brief.parent.iterdir()) == [brief]


def test_handoff_saves_and_summarises_only_when_told(clikae, work, monkeypatch):
    clikae.stand_in("llm", "ollama", script="#!/bin/sh\necho uninvited\n")
    plain = clikae("handoff", "claude", "a").out
    clikae("handoff", "claude", "--out", "brief.md")
    assert Path("brief.md").read_text() == plain
    assert "uninvited" not in plain
    assert clikae("handoff", "claude", "--summarizer", "grep -o 'Rerun CI'").out.startswith(
        "Rerun CI\n"
    )
    monkeypatch.setenv("CLIKAE_HANDOFF_SUMMARIZER", "exit 3")
    failed = clikae("handoff", "claude")
    assert failed.out == plain
    assert "summariser failed" in failed.err
    seen = clikae.spawn(
        "handoff", "claude", "--to", "grok/x", "--summarizer", "echo Short", "--", "-p", "And hurry"
    ).json
    assert seen["argv"][-1] == f"--single={TAKE_OVER}\n\nThe user adds: And hurry"
    assert clikae("show", seen["argv"][1], "--json").json["steps"][0]["text"].startswith("Short")


def test_flags_that_cannot_apply_across_engines_are_refused(clikae, work):
    clikae("to", "grok", "-y", check=False).refuses("-y is for a carry within one engine")
    clikae("to", "grok", "--fresh", check=False).refuses("--fresh is for a carry within one engine")
    clikae("to", check=False).refuses("another vendor", "clikae to codex x")
    clikae.claude("b")
    clikae("to", "b", "--full", check=False).refuses("--full is for a carry to another engine")
    clikae("handoff", "claude", "--", "-p", check=False).refuses("Add --to")
    assert not (clikae.store / "history").exists()


def test_bare_to_asks_before_another_vendor_and_a_named_one_does_not(clikae, work, terminal):
    write(clikae.store / "carry-notice-shown", "")
    shell = terminal()
    shell.run("clikae to --no-launch; clikae to grok --no-launch; echo over $?")
    shell.wait_for("brief: a new session", "Go ahead?")
    shell.run("n")
    shell.wait_for("Nothing was carried", "claude/a → grok/x as a brief", "over 0")


def test_a_brief_of_a_session_that_began_with_one_keeps_the_first_goal(clikae, work):
    first = clikae("handoff", "claude").out
    Transcript(clikae.claude("b"), clikae.project, at=work.at + 60).prompt(first).prompt(
        TAKE_OVER
    ).limit().prompt(GO_ON).limit()
    before = sections(first)
    after = sections(clikae("handoff", "claude", "b").out)
    for heading in (
        "Goal",
        "The user's standing instructions and corrections",
        "The request that is still unanswered",
    ):
        assert after[heading] == before[heading]
    assert "Rerun CI" in after["Latest summary"]


def test_the_users_words_are_found_wherever_they_are_and_logs_are_not_taken_for_them(clikae):
    session = clikae.session(clikae.claude("a"), "hi")
    session.turn(
        "Move us to Postgres.\nNever edit:\n- schema.rb\n- seeds.rb\nDo not run e.g. "
        "db:reset.\nwarning: do not use pip"
    )
    call(session, "ExitPlanMode", {"plan": "1. Dump\n2. Load"})
    call(
        session,
        "Edit",
        {"file_path": "a"},
        "The user doesn't want to proceed. To tell you how, the user said:\nLeave a be",
        True,
    )
    call(session, "AskUserQuestion", {}, '"Which host?"="staging"')
    parts = sections(clikae("handoff", "claude").out)
    assert parts["Goal"][:22] == "> Move us to Postgres."
    assert parts["The approved plan"] == "> 1. Dump\n> 2. Load\n"
    rules = [
        "Never edit: schema.rb; seeds.rb",
        "Do not run e.g. db:reset.",
        "Leave a be",
        '"Which host?"="staging"',
    ]
    assert parts["The user's standing instructions and corrections"] == "".join(
        f"- {rule}\n" for rule in rules
    )


def test_codexs_wrapping_is_taken_off_a_commands_output(clikae):
    session = clikae.codex_sample(clikae.codex("a"), "normal-tui").stem[-36:]
    assert "- `cat README.md`: ok: hello\n" in clikae("handoff", "codex", "--session", session).out


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_huge_session_is_not_indexed_for_its_brief_and_is_counted_later(
    clikae, monkeypatch, engine
):
    if engine == "claude":
        talk = Transcript(clikae.claude("a"), clikae.project).prompt("First.").paid(1)
        talk.note("ai-title", aiTitle="A title").prompt("x" * 3_000_000).paid(10)
    else:
        talk = Rollout(clikae.codex("a"), clikae.home).prompt("First.").counts(1)
        talk.add("turn_context", cwd=str(clikae.project)).prompt("x" * 3_000_000).counts(10)
    talk.prompt("Last.")
    monkeypatch.setattr(updater, "_HUGE_BYTES", 2**20)
    from_outline = clikae("handoff", engine).out
    assert not (clikae.store / "usage").exists()
    assert clikae.usage("session") == {talk.id: 11}
    assert clikae("handoff", engine).out == from_outline


def test_another_engines_tank_is_suggested_in_a_form_that_every_command_takes(clikae):
    clikae.session(clikae.claude("a")).prompt("Hello").reply("Hi")
    clikae.codex("c")
    clikae("to", "c", check=False).refuses("Did you mean codex/c?")
