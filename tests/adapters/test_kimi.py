"""kimi's records and command line, with no real program."""

import re
import time
import uuid

import pytest

from clikae.adapters.kimi.layout import group_name
from tests.harness import HOUR, append, write


def record(kind, ago=60, **fields):
    return {"type": kind, "agentId": "main", **fields, "time": int((time.time() - ago) * 1000)}


def message(text, kind="user", **origin):
    content = [{"type": "text", "text": text}]
    sent = {"role": "user", "content": content, "origin": {"kind": kind, **origin}}
    return record("context.append_message", message=sent)


def reply(text):
    part = {"type": "text", "text": text}
    return record("context.append_loop_event", event={"type": "content.part", "part": part})


def paid(ago, **counts):
    usage = {"inputOther": 100, "output": 10, **counts}
    return record("usage.record", ago, model="kimi-code/kimi-for-coding", usage=usage)


def failed(words, ago=30, name="APIStatusError"):
    error = {"code": "provider.auth_error", "name": name, "message": words}
    return record("turn.ended", ago, reason="failed", error=error)


def session(clikae, records, **state):
    folder = clikae.kimi("a") / "sessions" / group_name(str(clikae.project))
    folder /= f"session_{uuid.uuid4()}"
    write(folder / "state.json", {"cwd": str(clikae.project), **state})
    return write(folder / "agents/main/wire.jsonl", records)


def said(clikae):
    return [step["text"] for step in clikae("show", "--json").json["steps"]]


def test_what_is_a_step_and_what_is_not(clikae):
    wire = session(
        clikae,
        [
            record("profile.bind", systemPrompt="pecan"),
            message("Fix the walnut"),
            message("Today is pecan day", "injection"),
            record("agent.message.appended", message={"message": {"role": "user"}}),
            paid(50),
            reply("Fixed."),
            record("context.apply_compaction", summary="So far, nuts."),
            message(
                "All of the pecan skill", "skill_activation", trigger="user-slash", skillName="lint"
            ),
            message("Try the almond"),
            reply("Tried."),
        ],
    )
    write(wire.parents[1] / "agent-0/wire.jsonl", [message("Look for pecans"), paid(40)])
    kept = ["Fix the walnut", "Fixed.", "So far, nuts.", "/lint"]
    assert said(clikae) == [*kept, "Try the almond", "Tried."]
    assert clikae("sessions", "almond", "--json").json[0]["step"] == 5
    append(wire, [record("context.undo", count=1), message("Try the hazel")])
    assert said(clikae) == [*kept, "Try the hazel"]
    assert clikae("sessions", "hazel", "--json").json[0]["step"] == 5
    for word in ("almond", "pecan"):
        assert clikae("sessions", word, "--json").json == []
    assert clikae.usage("session") == {wire.parents[2].name: 200}


@pytest.mark.parametrize(
    ("ending", "state"),
    [
        (failed("403 You've reached your 5-hour usage limit."), "dry"),
        (failed("403 You've reached your usage limit for this billing cycle."), "dry"),
        (failed("403 Your credit balance is insufficient"), "dry"),
        (failed("429 Account suspended due to insufficient balance."), "dry"),
        (failed("403 You've reached your concurrent request limit"), "ready"),
        (failed("429 Rate limit exceeded."), "ready"),
        (failed("The grant is invalid", name="OAuthUnauthorizedError"), "signed_out"),
        (reply("403 You've reached your 5-hour usage limit."), "ready"),
    ],
    ids=range(8),
)
def test_a_limit_is_told_from_a_login_error_by_its_words(clikae, ending, state):
    session(clikae, [message("Hello"), paid(50), ending | {"time": time.time() - 30}])
    assert clikae.states() == {"kimi/a": state}


@pytest.mark.parametrize(("window", "state"), [("5-hour", "unknown"), ("weekly (7-day)", "dry")])
def test_a_limit_with_no_reset_lasts_no_longer_than_its_window(clikae, window, state):
    session(clikae, [failed(f"403 You've reached your {window} usage limit.", ago=6 * HOUR)])
    assert clikae.states() == {"kimi/a": state}


def test_which_tanks_are_signed_out(clikae):
    clikae.kimi("a")
    clikae.tank("kimi/new")
    [tokens] = clikae.kimi("refused").glob("credentials/*")
    write(tokens, {"access_token": "", "refresh_token": ""})
    assert clikae.states() == {
        "kimi/a": "unknown",
        "kimi/new": "signed_out",
        "kimi/refused": "signed_out",
    }


def test_a_launch_removes_another_model_and_its_key(clikae):
    clikae.stand_in("kimi")
    clikae.kimi("a")
    variables = {"KIMI_MODEL_NAME": "x", "KIMI_MODEL_API_KEY": "y", "KIMI_MODEL_TEMPERATURE": "0"}
    seen = clikae.spawn("kimi", "a", **variables).json["env"]
    assert variables.keys() & seen.keys() == {"KIMI_MODEL_TEMPERATURE"}


def test_a_tank_named_kimi_keeps_its_name(clikae):
    clikae.stand_in("claude", "kimi")
    old = clikae.claude("kimi")
    new = clikae.kimi("work")
    for args in ([], ["--no-tmux"], ["--model", "x"], ["--", "-p", "Hello"]):
        result = clikae.spawn("kimi", *args)
        assert result.json["env"]["CLAUDE_CONFIG_DIR"] == str(old)
        assert "also an engine" in result.err
    for words in (["kimi", "work"], ["kimi/work"]):
        assert clikae.spawn(*words).json["env"]["KIMI_CODE_HOME"] == str(new)
    assert [row["engine"] for row in clikae("fuel", "kimi", "--json").json] == ["claude"]
    assert "also an engine" in clikae("use", "kimi").err
    line = clikae("statusline", "kimi")
    assert ("kimi" in line.out, line.err) == (True, "")

    session_id = clikae.session(clikae.claude("a")).id
    for word, mechanism in (("kimi", "resume"), ("kimi/work", "brief")):
        result = clikae("to", word, "--session", f"{session_id}@a", "--no-launch", "--json")
        assert result.json["mechanism"] == mechanism
        assert ("also an engine" in result.err) == (word == "kimi")


def test_the_label_of_its_ids_is_not_taken_for_an_id(clikae):
    ids = [session(clikae, [message(text)]).parents[2].name for text in ("A session", "Other")]
    assert clikae("show", "session", "--json").json["id"] == ids[0]
    assert ids[1][:16] in clikae("sessions").out
    assert clikae("show", ids[1][:16], "--json").json["id"] == ids[1]
    assert [row["id"] for row in clikae("sessions", ids[1], "--json").json] == ids[1:]


@pytest.mark.parametrize(("state", "mode"), [({}, "manual"), ({"lastPrompt": "Hello"}, "auto")])
def test_any_launch_makes_a_headless_session_ask_and_leaves_a_persons_choice(clikae, state, mode):
    clikae.stand_in("kimi")
    wire = session(clikae, [record("permission.set_mode", mode="auto"), message("Hello")], **state)
    clikae.spawn("kimi", "a")
    assert re.findall(r'"mode":"(\w+)"', wire.read_text())[-1] == mode
