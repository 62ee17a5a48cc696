"""Each engine's files, read into steps."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import SAMPLES, Transcript, append, write


def only(clikae):
    (row,) = clikae("sessions", "--all", "--json").json
    return row, clikae("show", row["id"], "--json").json["steps"]


def brief(steps):
    return [
        f"{step['tool']['name']}→{step['tool']['output']}" if step["tool"] else step["text"]
        for step in steps
    ]


def found(clikae, word):
    return bool(clikae("sessions", word, "--json").json)


def test_claude(clikae):
    clikae.claude_sample(clikae.claude("a"), "normal")
    row, steps = only(clikae)
    assert row["title"] == "walnut work"
    assert row["recap"] == "Mock reply."
    assert row["cwd"] == "/home/dev/proj"
    assert [(step["n"], step["kind"]) for step in steps[:5]] == list(
        enumerate(["prompt", "reply", "prompt", "tool", "reply"], 1)
    )
    assert steps[3]["tool"] == {
        "name": "Bash",
        "input": {"command": "echo hello"},
        "output": "hello",
        "failed": False,
    }
    assert sum(step["kind"] == "prompt" for step in steps) == 4
    assert "4  tool  Bash  echo hello\n         │ hello\n" in clikae("show", "normal").out


def test_claudes_banners_and_own_prompts_are_left_out(clikae):
    clikae.claude_sample(clikae.claude("a"), "limit-then-recovered")
    steps = only(clikae)[1]
    assert not any("limit" in text.lower() for text in brief(steps))
    assert not found(clikae, "hit your")


def test_claudes_steps_before_a_compaction_stay(clikae):
    session = clikae.session(clikae.claude("a"), "Before", "Early")
    before = session.leaf
    session.leaf = None
    session.add("system", subtype="compact_boundary", logicalParentUuid=before)
    session.prompt("So far", isCompactSummary=True).turn("After", "Late")
    assert [(step["kind"], step["text"]) for step in only(clikae)[1]][1:4] == [
        ("reply", "Early"),
        ("summary", "So far"),
        ("prompt", "After"),
    ]


@pytest.mark.parametrize("to_start", [False, True])
def test_a_rewound_branch_is_neither_shown_nor_found(clikae, to_start):
    session = Transcript(clikae.claude("a"), "/x")
    fork = session.leaf if to_start else session.turn("Keep", "Kept").leaf
    session.turn("Pecan", "Rewound")
    assert found(clikae, "pecan")
    session.leaf = fork
    session.turn("Almond", "Live")
    assert brief(only(clikae)[1]) == ["Keep", "Kept"] * (not to_start) + ["Almond", "Live"]
    assert found(clikae, "pecan") is False
    assert found(clikae, "almond") is True


def test_parallel_results_are_kept_though_the_chain_runs_through_one(clikae):
    session = Transcript(clikae.claude("a"), "/x").prompt("Go")
    calls = [
        session.reply([{"type": "tool_use", "id": name, "name": name}], message_id="m").leaf
        for name in "AB"
    ]
    for name, parent in (("B", calls[1]), ("A", calls[0])):
        session.leaf = parent
        session.prompt(
            [
                {
                    "type": "tool_result",
                    "tool_use_id": name,
                    "content": [{"type": "text", "text": name.lower()}],
                }
            ]
        )
    session.reply("Done")
    assert brief(only(clikae)[1]) == ["Go", "A→a", "B→b", "Done"]


def test_cycles_and_a_torn_line_lose_nothing_else(clikae):
    session = Transcript(clikae.claude("a"), "/x")
    session.leaf = "b"
    session.prompt("One", uuid="a").add("assistant", uuid="b", message={"content": "Two"})
    append(session.path, '{"type":"user","uuid":"lost","mess\n')
    session.leaf = "lost"
    session.prompt("Three", uuid="c", parentUuid="c")
    assert brief(only(clikae)[1]) == ["One", "Two", "Three"]


def test_a_prompt_typed_while_claude_works_is_a_prompt(clikae):
    session = clikae.session(clikae.claude("a"), "One", "Two")
    for mode, text in (("prompt", "Also this"), ("task-notification", "A task ended")):
        session.add(
            "attachment", attachment={"type": "queued_command", "commandMode": mode, "prompt": text}
        )
    session.reply("Three")
    assert brief(only(clikae)[1]) == ["One", "Two", "Also this", "Three"]
    assert found(clikae, "also") is True


@pytest.mark.parametrize(
    ("name", "kinds", "first"),
    [
        ("normal-tui", "prompt reply prompt tool reply", "What is in this repo?"),
        ("limit-tui", "prompt reply prompt", "What is in this repo?"),
        ("injected-context", "prompt tool reply reply", "RUN: echo hi"),
        ("synthesised-legacy", "prompt reply prompt reply", "What is the codeword?"),
        ("synthesised-paginated", "prompt reply prompt reply", "What is the codeword?"),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_codex(clikae, name, kinds, first, packed):
    path = clikae.codex_sample(clikae.codex("a"), name)
    if packed:
        write(path.with_suffix(".jsonl.zst"), zstandard.compress(path.read_bytes()))
        path.unlink()
    row, steps = only(clikae)
    assert " ".join(step["kind"] for step in steps) == kinds
    assert row["title"] == first
    assert row["cwd"] == "/home/dev/proj"
    assert not found(clikae, "environment_context")


def test_codexs_title_is_kept_outside_the_rollout(clikae):
    clikae.codex_sample(clikae.codex("a"), "normal-tui")
    only(clikae)
    write(
        clikae.tank("codex/a") / "session_index.jsonl",
        (SAMPLES / "codex/session_index.jsonl").read_bytes(),
    )
    assert only(clikae)[0]["title"] == "Mock generated title"


def test_codexs_oldest_format_has_no_envelope(clikae):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    records = [
        {"id": "old-thread", "timestamp": "2025-05-01T00:00:00Z", "instructions": None},
        message("user", "<environment_context>\n<cwd>/old</cwd>\n</environment_context>"),
        *(message("user", "Again") for _ in range(2)),
        {"type": "function_call", "name": "shell", "arguments": "{}", "call_id": "1"},
        {"type": "function_call_output", "call_id": "1", "output": "ok"},
        message("user", "Undone"),
        {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}},
    ]
    write(clikae.codex("a") / "sessions/rollout-2025-05-01-old.jsonl", records)
    row, steps = only(clikae)
    assert row["id"] == "old-thread"
    assert row["cwd"] == "/old"
    assert brief(steps) == ["Again", "Again", "shell→ok"]
    assert not found(clikae, "undone")


@pytest.mark.parametrize("missing", [None, "updates.jsonl", "chat_history.jsonl"])
def test_grok(clikae, missing):
    tank = clikae.grok_sample("tank-tui")
    write(
        tank / "sessions/x/empty/summary.json",
        (SAMPLES / "grok/empty-session.summary.json").read_bytes(),
    )
    if missing:
        next(tank.rglob(missing)).unlink()
    row, steps = only(clikae)
    assert row["title"] == "Pelican notes"
    assert row["cwd"] == "/home/dev/proj"
    assert " ".join(step["kind"] for step in steps) == "prompt reply prompt tool reply prompt"
    assert brief(steps)[0] == "Remember the word pelican"
    assert brief(steps)[3] == "list_dir→- /home/dev/proj/\n"


def test_groks_chunks_join_across_two_reads_and_a_rename_is_noticed(clikae):
    path = next(clikae.grok_sample("tank-tui").rglob("updates.jsonl"))
    for chunk in ("wal", "nut"):
        append(
            path,
            [
                {
                    "params": {
                        "update": {
                            "sessionUpdate": "agent_message_chunk",
                            "content": {"text": chunk},
                        }
                    }
                }
            ],
        )
        steps = only(clikae)[1]
    assert steps[-1]["text"] == "walnut"
    assert found(clikae, "walnut") is True
    summary = path.with_name("summary.json")
    write(
        summary,
        json.loads(summary.read_text()) | {"generated_title": "Renamed"},
        at=path.stat().st_mtime + 1,
    )
    assert only(clikae)[0]["title"] == "Renamed"


def test_agy(clikae):
    home = clikae.tank("antigravity/a") / "antigravity-cli"
    conversation = "11111111-2222-4333-8444-555555555555"
    write(
        home / f"brain/{conversation}/.system_generated/logs/transcript.jsonl",
        (SAMPLES / "agy/transcript.jsonl").read_bytes(),
    )
    write(home / "history.jsonl", (SAMPLES / "agy/history.jsonl").read_bytes())
    row, steps = only(clikae)
    assert row["title"] == "Explain the README"
    assert row["cwd"] == "/home/dev/proj"
    assert brief(steps) == [
        "Explain the README",
        "view_file→# proj",
        "It only has a heading.",
        "Expand it",
    ]
    assert steps[1]["tool"]["input"] == {"AbsolutePath": "/home/dev/proj/README.md"}
    with closing(sqlite3.connect(home / "conversation_summaries.db")) as database, database:
        database.execute(
            "CREATE TABLE conversation_summaries (conversation_id, title, workspace_uris)"
        )
        database.execute(
            "INSERT INTO conversation_summaries VALUES (?, 'Named', '[\"file:///a%20b\"]')",
            [conversation],
        )
    assert [only(clikae)[0][key] for key in ("title", "cwd")] == ["Named", "/a b"]


_JUNK = st.sampled_from(
    [None, 7, -1, 1e300, True, "", "\ud83d", [], [None], [{}], {}, {"type": []}]
)
_PLACES = {
    "claude/transcripts/normal.jsonl": "claude/a/projects/x/s.jsonl",
    "claude/transcripts/limit-opus.jsonl": "claude/a/projects/x/s.jsonl",
    "codex/limit-tui.jsonl": "codex/a/sessions/s.jsonl",
    "codex/normal-tui.jsonl": "codex/a/sessions/s.jsonl",
    "grok/tank-tui/logs/unified.jsonl": "grok/a/logs/unified.jsonl",
    "grok/synthesised/updates.jsonl": "grok/a/sessions/x/s/updates.jsonl",
    "agy/transcript.jsonl": (
        "antigravity/a/antigravity-cli/brain/s/.system_generated/logs/transcript.jsonl"
    ),
}


@given(st.sampled_from(sorted(_PLACES)), _JUNK, st.randoms(use_true_random=True))
def test_no_field_of_the_wrong_type_breaks_a_reader(clikae, sample, junk, chance):
    def spoil(value):
        if chance.random() < 0.08:
            return junk
        if isinstance(value, dict):
            return {key: spoil(item) for key, item in value.items()}
        return [spoil(item) for item in value] if isinstance(value, list) else value

    write(clikae.tank("grok/a") / "sessions/x/s/summary.json", {})
    path = write(
        clikae.store / "profiles" / _PLACES[sample],
        [spoil(json.loads(line)) for line in (SAMPLES / sample).open()],
    )
    assert clikae("fuel").code == 0
    for row in clikae("sessions", "--all", "--json").json:
        assert clikae("show", row["id"]).code == 0
    path.unlink()
