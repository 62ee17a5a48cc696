"""Each response counts once, with the right figures, whichever way its engine records it."""

import json
import time
import uuid

import pytest

from tests.harness import HOUR, Transcript, append, write
from tests.rig.records import GrokSession, Rollout


def total(clikae, *flags):
    found = clikae("usage", "--json", *flags).json["total"]
    return tuple(found[key] for key in ("requests", "input", "output", "cache_read", "cache_write"))


def subagent(parent, place, sent):
    agent = Transcript(parent.path.parents[2], parent.cwd)
    agent.path = agent.path.rename(write(parent.path.parent / place, ""))
    agent.id = parent.id
    usage = {"input_tokens": sent, "output_tokens": 1}
    return agent.prompt("Look.", isSidechain=True).reply(
        "Seen.", "claude-haiku-4-5", str(uuid.uuid4()), usage, isSidechain=True
    )


@pytest.fixture
def talk(clikae):
    return Transcript(clikae.claude("a"), clikae.project).prompt("Hello.")


@pytest.fixture
def thread(clikae):
    thread = Rollout(clikae.codex("a"), clikae.project, marked=False)
    return thread.add("turn_context", model="gpt-5.1-codex").prompt("Hello.")


@pytest.mark.parametrize("read_between", [False, True])
def test_a_streamed_response_counts_once_with_its_largest_figures(clikae, talk, read_between):
    for received in (1, 80, 40):
        talk.paid(100, received, message_id="msg_1", cache_read_input_tokens=7)
        if read_between:
            clikae("sessions")
    assert total(clikae) == (1, 100, 80, 7, 0)


def test_a_response_with_two_request_ids_is_still_one(clikae, talk):
    usage = {"input_tokens": 5, "output_tokens": 1}
    for fields in ({"requestId": "req_1"}, {"requestId": "req_2"}, {}):
        talk.reply("Hi.", "claude-opus-5", "msg_1", usage, **fields)
    assert total(clikae) == (1, 5, 1, 0, 0)


def test_a_rewound_response_was_still_paid_for(clikae, talk):
    start = talk.paid(1).leaf
    talk.prompt("One way.").paid(10)
    talk.leaf = start
    talk.prompt("Another.").paid(100)
    assert total(clikae)[:2] == (3, 111)


def test_subagents_count_under_their_session_at_any_depth(clikae, talk):
    talk.paid(1)
    subagent(talk, f"{talk.id}/subagents/agent-a.jsonl", 10)
    subagent(talk, f"{talk.id}/subagents/workflows/run/agent-b.jsonl", 100)
    subagent(talk, "agent-old.jsonl", 1000)
    assert clikae.usage("session") == {talk.id: 1111}
    assert clikae.usage("model") == {"claude-opus-5": 1, "claude-haiku-4-5": 1110}
    [row] = clikae("sessions", "--json").json
    assert (row["model"], row["context_tokens"]) == ("claude-opus-5", 11)
    assert row["cost"] == clikae.usage("session", figure="cost")[talk.id]


def test_an_advisor_counts_under_its_own_model(clikae, talk):
    own = {"type": "message", "input_tokens": 50, "output_tokens": 5}
    advice = {
        "type": "advisor_message",
        "model": "claude-opus-4-5",
        "input_tokens": 900,
        "output_tokens": 9,
    }
    result = [{"type": "advisor_tool_result", "tool_use_id": "srvtoolu_1", "content": "Go on."}]
    talk.paid(50, 1, message_id="msg_1")
    for _ in range(2):
        talk.paid(100, 10, message_id="msg_1", content=result, iterations=[own, advice, own])
    assert clikae.usage("model") == {"claude-opus-5": 100, "claude-opus-4-5": 900}
    assert total(clikae) == (2, 1000, 19, 0, 0)
    assert clikae("sessions", "--json").json[0]["context_tokens"] == 55


def test_claudes_cache_is_extra_and_codexs_is_part_of_the_input(clikae, talk, thread):
    talk.paid(100, 10, cache_read_input_tokens=60, cache_creation_input_tokens=5)
    thread.counts(100, 10, cached=60)
    assert total(clikae, "--engine", "claude") == (1, 100, 10, 60, 5)
    assert total(clikae, "--engine", "codex") == (1, 40, 10, 60, 0)


@pytest.mark.parametrize("recorded", [False, True])
def test_a_repeated_count_is_skipped_and_two_equal_requests_both_count(clikae, thread, recorded):
    thread.counts(100, recorded=recorded).counts_again()
    clikae("sessions")
    thread.counts_again().counts(100, recorded=recorded).counts_again()
    assert total(clikae) == (2, 200, 20, 0, 0)


def test_a_copy_that_has_only_the_event_is_the_same_response(clikae, thread):
    turn = str(uuid.uuid4())
    thread.add("turn_context", turn_id=turn)
    for _ in range(2):
        thread.counts(100, recorded=True, turn=turn)
    events = [
        line for line in thread.path.read_text().splitlines(True) if "usage_record" not in line
    ]
    write(thread.path.with_name("rollout-copy.jsonl"), "".join(events))
    assert total(clikae)[:2] == (2, 200)


def test_two_threads_with_equal_figures_both_count(clikae, thread):
    thread.counts(100)
    Rollout(clikae.tank("codex/a"), clikae.project).prompt("Hello.").counts(100)
    assert total(clikae)[:2] == (2, 200)


def replaying(clikae, parent, counts, **header):
    """A thread that starts by writing its parent's counts again, all at once."""
    child = Rollout(
        clikae.tank("codex/a"), clikae.project, marked=False, at=parent.at + 60, **header
    )
    for sent in counts:
        child.at -= 1
        child.counts(sent)
    child.at += 5
    return child.prompt("Go on.")


@pytest.mark.parametrize("parent_is_gone", [False, True])
def test_a_fork_does_not_pay_again_for_what_it_replays(clikae, thread, parent_is_gone):
    thread.counts(100).counts(200)
    fork = replaying(clikae, thread, [100, 200], forked_from_id=thread.id).counts(400)
    thread.at += HOUR / 2
    thread.counts(400)  # the same request again, with the same running total as the fork's
    expected = {thread.id: 700, fork.id: 400}
    if parent_is_gone:
        thread.path.unlink()
        del expected[thread.id]
    assert clikae.usage("session") == expected


def test_a_replay_is_known_by_its_figures_however_slowly_it_was_written(clikae, thread):
    thread.counts(100).counts(200)
    fork = Rollout(
        clikae.tank("codex/a"), clikae.project, False, thread.at, forked_from_id=thread.id
    )
    fork.prompt("Hello.").counts(100).counts(200).counts(7)
    assert clikae.usage("session") == {thread.id: 300, fork.id: 7}


def test_codexs_subagents_count_under_the_session_at_the_top(clikae, thread):
    def spawned_by(parent):
        return {"source": {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}}

    thread.counts(1)
    child = replaying(clikae, thread, [1], **spawned_by(thread)).counts(10)
    replaying(clikae, child, [1, 10], **spawned_by(child)).counts(100)
    assert clikae.usage("session") == {thread.id: 111}


def test_an_archived_thread_counts_and_is_not_listed(clikae, thread):
    thread.counts(100)
    thread.path.rename(write(clikae.tank("codex/a") / "archived_sessions" / thread.path.name, ""))
    assert clikae.usage("session") == {thread.id: 100}
    assert clikae("sessions", "--json").json == []


@pytest.mark.parametrize("sample", ["imported-from-claude", "error-context-window", "subagent"])
def test_real_codex_files_count_only_their_responses(clikae, sample):
    path = clikae.codex_sample(clikae.codex("a"), sample)
    responses = path.read_text().count('"type":"token_usage_record"')
    assert total(clikae) == tuple(responses * each for each in (1, 1000, 40, 200, 0))
    assert clikae("usage", "--json").json["skipped"] == 0


def test_groks_turn_is_several_requests_and_its_cache_is_part_of_the_input(clikae):
    def figures(sent, calls):
        return {"inputTokens": sent, "outputTokens": 5, "cachedReadTokens": 30, "modelCalls": calls}

    by_model = {"grok-4.6": figures(100, 3), "grok-4.5": figures(40, 1)}
    usage = figures(140, 4) | {"modelUsage": by_model}
    GrokSession(clikae.grok("a"), clikae.project).prompt("Hi.").add(
        "turn_completed", prompt_id="p", usage=usage
    )
    assert clikae.usage("model") == {"grok-4.6": 70, "grok-4.5": 10}
    assert total(clikae) == (4, 80, 10, 60, 0)


@pytest.mark.parametrize("bad", [-1, None, "12", 1.5, True, 10**12, 10**40, [3]])
def test_a_bad_count_is_skipped_and_reported(clikae, talk, thread, bad):
    talk.paid(1).paid(bad).paid(2)
    thread.counts(10)
    figures = {"input_tokens": bad, "output_tokens": 1}
    thread.add(
        "event_msg",
        type="token_count",
        info={"last_token_usage": figures, "total_token_usage": figures},
    )
    thread.counts(20)
    grok = GrokSession(clikae.grok("a"), clikae.project).prompt("Hi.")
    grok.add("turn_completed", usage={"inputTokens": bad, "outputTokens": 1})
    result = clikae("usage", "--json")
    assert (result.json["total"]["input"], result.json["skipped"]) == (33, 3)
    assert "Skipped 3 records" in result.err


def test_claudes_own_banners_and_imported_history_are_neither_counted_nor_reported(clikae, talk):
    talk.paid(1).limit().add("assistant", message={"role": "assistant", "content": "Imported."})
    result = clikae("usage", "--json")
    assert (result.json["total"]["requests"], result.json["skipped"], result.err) == (1, 0, "")


def test_half_an_emoji_and_spaces_in_the_json_do_not_hide_a_response(clikae, talk, thread):
    talk.paid(1).paid(10, content="Cut \ud83d")
    thread.counts(100)
    for path in (talk.path, thread.path):
        records = map(json.loads, path.read_text().splitlines())
        write(path, "".join(json.dumps(record) + "\r\n" for record in records))
    assert total(clikae)[:2] == (3, 111)


def test_a_line_that_is_still_being_written_counts_when_it_is_whole(clikae, talk, thread):
    talk.paid(1)
    thread.counts(10)
    ends = {}
    for path in (talk.path, thread.path):
        text = path.read_text()
        write(path, text[:-30])
        ends[path] = text[-30:]
    assert total(clikae)[0] == 0
    time.sleep(0.01)
    for path, end in ends.items():
        append(path, end)
    result = clikae("usage", "--json").json
    assert (result["total"]["input"], result["skipped"]) == (11, 0)


@pytest.mark.parametrize("child", ["a\0b", "\ud83d", "../..", ""])
def test_an_odd_id_of_a_subagent_stops_nothing(clikae, child):
    grok = GrokSession(clikae.grok("a"), clikae.project).prompt("Hi.")
    grok.add("subagent_spawned", child_session_id=child)
    grok.add("turn_completed", usage={"inputTokens": 5, "outputTokens": 1})
    grok.add("subagent_finished", child_session_id=child)
    assert total(clikae)[:2] == (1, 5)


@pytest.mark.parametrize("folder", ["api", "api_call"])  # the second looks like a tool call
def test_a_codex_count_has_the_model_of_its_own_turn(clikae, folder):
    rollout = Rollout(clikae.codex("a"), clikae.project)
    for model, sent in (("gpt-5", 100), ("gpt-5-mini", 200)):
        rollout.add("turn_context", cwd=str(clikae.project / folder), model=model)
        rollout.prompt(f"Send {sent}.").counts(sent)
    assert clikae.usage("model", figure="input") == {"gpt-5": 100, "gpt-5-mini": 200}
