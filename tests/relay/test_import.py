import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import Transcript, append, write
from tests.relay.test_brief import call


def steps(clikae, session):
    found = clikae("show", session, "--json").json["steps"]
    return [
        (step["kind"], step["tool"]["output"] if step["tool"] else step["text"]) for step in found
    ]


def imported(clikae, session, engine):
    getattr(clikae, engine)("x")
    result = clikae("to", engine, "x", "--session", session, "--full", "--no-launch", "--json")
    return result.json["session"], result.err


@pytest.mark.parametrize("route", [["codex"], ["grok"], ["grok", "claude"]], ids="-".join)
def test_the_eight_hard_cases(clikae, route):
    session = clikae.session(clikae.claude("a"), "Half \ud83d and \u2028 apart", "First")
    fork = session.leaf
    session.turn("Rewound", "Gone").leaf = fork
    session.prompt("Go").reply(
        [{"type": "thinking", "thinking": "Private", "signature": "c2ln"}], message_id="m"
    )
    calls = [
        session.reply([{"type": "tool_use", "id": name, "name": name}], message_id="m").leaf
        for name in "AB"
    ]
    for name, parent in (("B", calls[1]), ("A", calls[0])):
        session.leaf = parent
        session.prompt([{"type": "tool_result", "tool_use_id": name, "content": name.lower()}])
    append(
        session.reply([{"type": "tool_use", "id": "C", "name": "C"}]).limit().path,
        '{"type":"user","mess',
    )

    new, report = imported(clikae, session.id, route[0])
    for words in (
        "2 rewound steps",
        "1 banner",
        "1 reasoning block",
        "1 damaged line",
        "1 missing tool result",
    ):
        assert words in report
    for engine in route[1:]:
        new, _ = imported(clikae, new, engine)
    assert steps(clikae, new) == [
        *(("prompt", "Half ? and \u2028 apart"), ("reply", "First"), ("prompt", "Go")),
        *(("tool", "a"), ("tool", "b"), ("tool", "[Interrupted: this call returned no result.]")),
    ]
    for path in clikae.tank(f"{route[-1]}/x").rglob("*.jsonl"):
        text = path.read_text()
        assert text.endswith("\n")
        assert not any(word in text for word in ("Private", "Rewound", "hit your", "\\ud83d"))
        assert all(
            json.loads(line) for line in text.splitlines()
        )  # which would split at a raw U+2028


def test_it_starts_at_the_last_summary_and_is_trimmed_from_the_old_end(clikae):
    write(clikae.store / "config.toml", "carry.import_bytes = 30_000")
    session = (
        clikae.session(clikae.claude("a"), "Ancient")
        .prompt("So far", isCompactSummary=True)
        .turn("Old")
    )
    session.prompt("The long task")
    for number in range(40):
        call(session, "Bash", {"command": "x"}, f"{number} " + "y" * 2000)
    new, report = imported(clikae, session.id, "codex")
    found = steps(clikae, new)
    assert found[:2] == [("summary", "So far"), ("prompt", "The long task")]
    assert found[-1][1][:3] == "39 "
    assert 20_000 < sum(len(text) for _, text in found) <= 30_000
    assert "2 summarised steps" in report
    assert f"{2 + 40 - len(found[2:])} old steps" in report


_TEXTS = st.text(
    st.sampled_from(["a", "b", " ", "\n", "\u2028", "語", '"', "\\", "<", "/"]),
    min_size=1,
    max_size=6,
).filter(str.strip)


@given(st.lists(st.tuples(st.sampled_from(["prompt", "reply", "tool"]), _TEXTS), max_size=6))
def test_any_conversation_survives_the_round_trip(clikae, turns):
    session = Transcript(clikae.claude("a"), clikae.project).prompt("Start")
    for kind, text in turns:
        call(session, "Tool", {"text": text}, text) if kind == "tool" else getattr(session, kind)(
            text
        )
    current = session.id
    for engine in ("codex", "grok", "claude"):
        current, _ = imported(clikae, current, engine)
    assert steps(clikae, current) == [("prompt", "Start"), *turns]
    for path in clikae.store.glob("profiles/*/*/*/**/*.jsonl"):
        path.unlink()


def test_a_long_input_is_cut_and_said_to_be(clikae):
    session = clikae.session(clikae.claude("a"), "# AGENTS.md instructions for you")
    call(session, "MultiEdit", {"file_path": "a", "edits": [{"new_string": "x" * 300_000}] * 2})
    new, report = imported(clikae, session.id, "codex")
    first, _, edit = clikae("show", new, "--json").json["steps"]
    assert first["text"] == "# AGENTS.md instructions for you"
    assert "Dropped: 1 long tool input's middle." in report
    assert len(json.dumps(edit["tool"]["input"])) < 17_000
