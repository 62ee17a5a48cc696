import json
import subprocess
from pathlib import Path

import pytest

import clikae as api
from tests.harness import snapshot, write
from tests.rig import chat
from tests.rig.records import steps_of

PROGRAMS = Path(__file__).parents[1] / "rig/frameworks"
PYTHON = Path(__file__).parents[2] / ".engines/frameworks/bin/python"
ASKING = "\n".join(
    ["SAY Looking.", chat.tool("weather", city="Oslo"), chat.tool("weather", city="Atlantis")]
)


def outline(clikae, session_id):
    return [
        (step["tool"]["input"], step["tool"]["failed"]) if step["tool"] else step["text"]
        for step in steps_of(clikae, session_id)
    ]


def message(role, *parts):
    parts = [{"type": "text", "content": one} if isinstance(one, str) else one for one in parts]
    return {"role": role, "parts": parts}


def typed(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    if isinstance(value, dict):
        pairs = [{"key": key, "value": typed(item)} for key, item in value.items()]
        return {"kvlistValue": {"values": pairs}}
    return {"stringValue": value}


def span(number, sent, received, *, trace="t1", parent="", operation="chat"):
    attributes = {
        "gen_ai.operation.name": operation,
        "gen_ai.input.messages": sent,
        "gen_ai.output.messages": received,
    }
    return {
        "traceId": trace,
        "spanId": f"s{number}",
        "parentSpanId": parent,
        "startTimeUnixNano": str(number),
        "attributes": typed(attributes)["kvlistValue"]["values"],
    }


def trace_file(clikae, *spans):
    return write(clikae.home / "t.json", {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


@pytest.mark.parametrize("framework", ["pydantic_ai", "langgraph"])
def test_a_real_frameworks_trace_becomes_a_session_that_goes_on(clikae, real, framework):
    def record(content):
        path = clikae.home / f"{content}.json"
        url = f"{real.mocks['opencode'].url}/v1"
        program = [PYTHON, PROGRAMS / f"with_{framework}.py", url, path, content]
        subprocess.run([*program, ASKING, "SAY Bye."], check=True)
        return path

    real.tank("claude", "a")
    done = clikae("import", record("content"), "--to", "claude/a", "--json")
    made = done.json["id"]
    assert outline(clikae, made) == [
        ASKING,
        "Looking.",
        ({"city": "Oslo"}, False),
        ({"city": "Atlantis"}, True),
        "Mock reply.",
        "SAY Bye.",
        "Bye.",
    ]
    assert "1 system prompt" in done.err
    branch = clikae("branch", made, "--at", 3, "--result", "3=Rain", "--json").json["id"]
    assert clikae("diff", made, branch, "--json").json["first_divergence"] == 3
    assert clikae.spawn("resume", made, "--", "-p", "And now?").code == 0
    assert real.received("claude", "a", "Sunny in Oslo", "No such city.", "And now?")
    without = record("none")
    before = snapshot(clikae.store)
    clikae("import", without, "--to", "claude/a", check=False).refuses(
        "none.json was recorded without content"
    )
    assert snapshot(clikae.store) == before


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_an_export_comes_back_with_the_same_steps(clikae, source, engine):
    getattr(clikae, engine)("b")
    path = clikae.home / "run.json"
    clikae("export", source.id, "-o", path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    made = api.import_session(path, f"{engine}/b")
    assert (made["engine"], made["tank"], made["cwd"]) == (engine, "b", str(clikae.project))
    assert clikae("diff", source.id, made["id"], "--json").json["first_divergence"] is None
    assert clikae.usage("tank") == {}


def test_repeated_history_is_read_once_and_a_subagents_is_left_out(clikae):
    clikae.claude("a")
    yes, done = message("user", "Yes."), message("assistant", "Done.")
    path = trace_file(
        clikae,
        span(1, [yes], []),
        span(2, [yes], [done]),
        span(3, [], [], operation="execute_tool"),
        span(4, [message("user", "Inner.")], [done], parent="s3"),
        span(5, [yes, done, yes], [done]),
        span(6, [done, yes], [message("assistant", {"type": "blob"}, "Enough.")]),
    )
    made = clikae("import", path, "--to", "claude/a", "--json").json
    assert outline(clikae, made["id"]) == ["Yes.", "Done.", "Yes.", "Done.", "Yes.", "Enough."]
    assert made["lost"][0] == "Dropped: 1 subagent's request, 1 attachment."


def test_the_newest_of_several_conversations_is_taken_unless_one_is_named(clikae):
    clikae.claude("a")
    answer = [message("assistant", "Done.")]
    path = trace_file(
        clikae,
        span(2, [message("user", "Newer.")], answer, trace="bbb"),
        span(1, [message("user", "Older.")], answer, trace="aaa"),
    )
    words = ["import", path, "--to", "claude/a", "--json"]
    newest = clikae(*words)
    assert outline(clikae, newest.json["id"])[0] == "Newer."
    assert "--conversation takes another: aaa" in newest.err
    assert outline(clikae, clikae(*words, "--conversation", "aa").json["id"])[0] == "Older."
    clikae(*words, "--conversation", "c", check=False).refuses("aaa, bbb")


@pytest.mark.parametrize(
    "content",
    [
        "",
        "# Notes\n",
        b"\x0a\xff\x00\x12",
        "[1, 2]",
        '{"name": "package"}',
        '{"steps": [{"run": "make"}]}',
        '{"steps": []}',
        '{"resourceSpans": [{"scopeSpans": [{"spans": [{"name": "GET /"}]}]}]}',
        '{"resourceSpans": 7}',
        '{"resourceSpans": [{"scopeSpans": [',
        "[" * 100_000,
    ],
    ids=lambda content: repr(content)[:30],
)
def test_any_other_file_is_refused_by_name_and_makes_nothing(clikae, content):
    clikae.claude("a")
    path = write(clikae.home / "strange.json", content)
    before = snapshot(clikae.store)
    clikae("import", path, "--to", "claude/a", check=False).refuses("strange.json")
    assert snapshot(clikae.store) == before


def test_boundaries_hold(clikae):
    clikae.claude("a")
    clikae.claude("b")
    export = {"steps": [{"kind": "prompt", "text": "Hello."}]}
    path = write(clikae.home / "run.json", json.dumps(export))
    clikae("bind", "claude", "a")
    with pytest.raises(api.ClikaeError, match="leave_boundary"):
        api.import_session(path, "claude/b")
    clikae("solo", "claude", "b")
    clikae("import", path, "--to", "claude/b", check=False).refuses("solo")


def imported_steps(clikae, path):
    done = clikae("import", path, "--to", "claude/a", "--json")
    steps = steps_of(clikae, done.json["id"])
    return [step["tool"]["output"] if step["tool"] else step["text"] for step in steps], done.err


def test_calls_with_no_id_or_the_same_id_keep_their_results(clikae):
    clikae.claude("a")
    hello, end = message("user", "Hello."), message("assistant", "End.")

    def call(**given):
        return {"type": "tool_call", "name": "weather", "arguments": {}, **given}

    def result(text, **given):
        return message("tool", {"type": "tool_call_response", "response": text, **given})

    both = message("assistant", call(), call())
    one = message("assistant", call(id="0"))
    for spans in (
        [span(1, [hello], [both]), span(2, [hello, both, result("Sun"), result("Rain")], [end])],
        [
            span(1, [hello], [one]),
            span(2, [result("Sun", id="0")], [one]),
            span(3, [result("Rain", id="0")], [end]),
        ],
    ):
        steps, _ = imported_steps(clikae, trace_file(clikae, *spans))
        assert steps == ["Hello.", "Sun", "Rain", "End."]


def test_the_calls_that_the_vendor_ran_itself_are_counted_as_left_out(clikae):
    clikae.claude("a")
    searches = [{"type": "server_tool_call", "id": name, "name": "search"} for name in "ab"]
    asked = span(1, [message("user", "Hello.")], [message("assistant", *searches, "Hi.")])
    steps, said = imported_steps(clikae, trace_file(clikae, asked))
    assert steps == ["Hello.", "Hi."]
    assert "2 server-side tool calls" in said


def test_a_request_recorded_twice_is_read_once_and_one_made_twice_is_read_twice(clikae):
    clikae.claude("a")
    asked, answered = [message("user", "Hello.")], [message("assistant", "Hi.")]
    nested = trace_file(clikae, span(1, asked, answered), span(2, asked, answered, parent="s1"))
    assert imported_steps(clikae, nested)[0] == ["Hello.", "Hi."]
    twice = trace_file(clikae, span(1, asked, answered), span(2, asked, answered))
    assert imported_steps(clikae, twice)[0] == ["Hello.", "Hi."] * 2


def test_the_trace_of_a_run_that_crashed_is_read_as_far_as_it_goes(clikae):
    clikae.claude("a")
    failed = span(1, [message("user", "Hello.")], []) | {"status": {"code": 2, "message": "Full"}}
    path = trace_file(clikae, failed)
    path.write_text(f"{path.read_text()}\n{path.read_text()[:50]}")
    steps, said = imported_steps(clikae, path)
    assert steps == ["Hello."]
    assert "last line is cut off" in said
    assert "last request failed: Full" in said
