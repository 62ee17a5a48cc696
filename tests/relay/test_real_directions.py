"""Carrying between the real engines."""

import os

import pytest
import zstandard

from clikae.adapters.claude.slug import slug
from clikae.system.stdio_rpc import Exchange
from tests.conftest import LONG
from tests.faults import forks
from tests.harness import append, snapshot, write
from tests.rig import chat, xai
from tests.rig.terminal import eventually

ENGINES = ("claude", "codex", "grok", "opencode", "kimi")
RUNS_A_COMMAND = {
    "claude": ['TOOL Bash {"command": "echo pe$((1+1))can"}', "--allowedTools", "Bash"],
    "codex": ["RUN: echo pe$((1+1))can"],
    "grok": [
        'MOCK:tool run_terminal_command {"command": "echo pe$((1+1))can", "description": "d"}',
        "--always-approve",
    ],
    "opencode": [chat.runs("opencode", "echo pe$((1+1))can")],
    "kimi": [chat.runs("kimi", "echo pe$((1+1))can")],
}


def newest(clikae):
    return clikae("sessions", "--json").json[0]


def said(clikae, session):
    return [
        (step["kind"], step["text"])
        for step in clikae("show", session, "--json").json["steps"]
        if not step["tool"]
    ]


def with_tool_work(clikae, real, engine):
    real.tank(engine, "a")
    real.ask(engine, "a", "Remember the walnut")
    real.go_on(engine, "a", newest(clikae)["id"], *RUNS_A_COMMAND[engine])
    real.go_on(engine, "a", newest(clikae)["id"], "Thank you")
    return newest(clikae)["id"]


def targets_for(source):
    """opencode and kimi are slow to start, so only the long run sends them every engine's work."""
    slow = () if LONG or source == "claude" else {"opencode", "kimi"} - {source}
    return [target for target in ENGINES if target not in slow]


@pytest.mark.timeout(300)
@pytest.mark.parametrize("source", ENGINES)
def test_every_engines_model_receives_the_conversation(clikae, real, source):
    session = with_tool_work(clikae, real, source)
    real.run_dry(source, "a")
    if source == "opencode":  # at a plan's limit it would sleep, and this ends at once
        real.mocks[source].rules["fake.a"] = "gocredits"
    assert real.go_on(source, "a", session, "Now the almond").code == 1
    before = snapshot(clikae.tank(f"{source}/a"))

    states = {f"{source}/a": "dry"}
    for target in targets_for(source):
        for mechanism in ["resume"] if source == target else ["brief", "import"]:
            real.tank(target, mechanism)
            flags = ["--session", f"{session}@a", "--json", *["--full"] * (mechanism == "import")]
            prompt = real.headless(target, "Carry on")
            result = clikae.spawn("to", target, mechanism, *flags, "--", *prompt).json
            assert result["mechanism"] == mechanism
            assert "walnut" not in str(result["argv"])
            heard = ("Remember the walnut", "pe2can", "Now the almond", "Carry on")
            assert real.received(target, mechanism, *heard), (target, mechanism)
            states[f"{target}/{mechanism}"] = "ready"
    assert clikae.states() == states
    after = snapshot(clikae.tank(f"{source}/a"))
    records = (".jsonl", ".db", ".db-wal")
    assert all(after[path] == data for path, data in before.items() if path.suffix in records)


@pytest.mark.parametrize("target", ENGINES)
def test_an_import_is_listed_and_shown_by_the_target_and_proves_no_fuel(
    clikae, real, terminal, target
):
    source = clikae.session(clikae.claude("source"), "An old prompt", "An old reply")
    source.prompt("The summary of hazels", isCompactSummary=True).prompt(
        "Half an emoji \ud83d and a \u2028 separator"
    )
    source.reply(
        [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make walnuts"}}]
    )
    source.prompt([{"type": "tool_result", "tool_use_id": "1", "content": "cracked"}])
    source.reply(
        [
            {"type": "text", "text": "They are ready."},
            {"type": "tool_use", "id": "2", "name": "a.b", "input": {"x": "\udcb2"}},
        ]
    )
    source.note("custom-title", customTitle="Nut work")
    if target == "claude":  # by way of codex, since an import is between engines
        real.tank("codex", "via")
        clikae("to", "codex", "via", "--full", "--no-launch")
    real.tank(target, "b")
    session = clikae("to", target, "b", "--full", "--no-launch", "--json").json["session"]
    assert clikae.states()[f"{target}/b"] == "unknown"

    shell = terminal()
    if target == "grok":
        assert "Nut work" in clikae.spawn("grok", "b", "--", "sessions", "list").out
    if target in ("grok", "opencode", "kimi"):
        shell.run(f"clikae resume {session}")
    else:
        shell.run(f"clikae {target} b -- {'resume' if target == 'codex' else '--resume'}")
        shell.wait_for("Nut work")
        shell.submit("Nut")
        if target == "claude":
            shell.press("Enter")
    shell.wait_for("They are ready.", "Half an emoji")
    shell.wait_for({"claude": "shell command", "codex": "Ran a_b"}.get(target, "make walnuts"))
    shell.submit("And the almond?")
    eventually(
        lambda: real.received(
            target, "b", "hazels", "make walnuts", "cracked", "Interrupted", "And the almond?"
        ),
        lambda: shell.screen,
    )
    assert not real.received(target, "b", "An old prompt")


def test_a_round_trip_keeps_every_prompt_and_reply(clikae, real):
    session = with_tool_work(clikae, real, "claude")
    expected = said(clikae, session)
    for engine in ("codex", "grok", "claude"):
        real.tank(engine, "b")
        session = clikae.spawn(
            "to", engine, "b", "--full", "--json", "--", *real.headless(engine, f"Now in {engine}")
        ).json["session"]
        *history, prompt, reply = said(clikae, session)
        assert history == expected
        assert prompt == ("prompt", f"Now in {engine}")
        assert reply[0] == "reply"
        expected += [prompt, reply]
    assert real.received("claude", "b", "walnut", "pe2can", "Now in codex", "Now in grok")


@pytest.mark.parametrize("name", ["my.app_v2 (x) 日本🎉", "long/" * 45 + "é"], ids=["odd", "long"])
def test_the_folder_for_a_directory_is_the_one_claude_uses(clikae, real, monkeypatch, name):
    folder = clikae.home / name
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    tank = real.tank("claude", "a")
    real.ask("claude", "a", "walnut")
    assert os.listdir(tank / "projects") == [slug(str(folder))]
    real.tank("grok", "b")
    session = newest(clikae)["id"]
    if len(name) > 200:
        assert "too long to import" in clikae("to", "grok", "--full", check=False).err
        real.ask("grok", "b", "Hello")
    clikae.spawn("to", "grok", "--session", session, "--full", "--", "-p", "Go on")
    assert real.received("grok", "b", "walnut", "Go on")


@pytest.mark.parametrize("engine", ["codex", "grok"])
def test_there_and_back_and_then_diverged(clikae, real, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    real.ask(engine, "a", "walnut")
    session = newest(clikae)["id"]

    def relay(source, target, prompt):
        result = clikae.spawn(
            "relay",
            engine,
            source,
            target,
            "--session",
            session,
            "--",
            *real.headless(engine, prompt),
        )
        assert result.code == 0, result.err
        return result.err

    relay("a", "b", "pecan")
    assert "older copy" in relay("b", "a", "almond")
    assert real.received(engine, "a", "walnut", "pecan", "almond")
    real.go_on(engine, "b", session, "cashew")
    kept = relay("a", "b", "hazel").partition("is now session ")[2][:36]
    assert real.received(engine, "b", "almond", "hazel") is True
    assert real.received(engine, "b", "cashew", "hazel") is False
    assert real.go_on(engine, "b", kept, "brazil").code == 0
    assert real.received(engine, "b", "walnut", "cashew", "brazil")
    assert "older copy" in relay("b", "a", "macadamia")
    assert real.received(engine, "a", "walnut", "hazel", "macadamia")


def shown_by_codex(tank, thread, revert_to=None):
    with Exchange(
        ["codex", "app-server"], os.environ | {"CODEX_HOME": str(tank)}, ".", 30
    ) as codex:
        codex.request(
            "initialize",
            {
                "clientInfo": {"name": "test", "version": "0"},
                "capabilities": {"experimentalApi": True},
            },
        )
        found = codex.request("thread/resume", {"threadId": thread})["thread"]
        if revert_to:
            codex.request(
                "thread/revert",
                {"threadId": thread, "beforeTurnId": found["turns"][revert_to]["id"]},
            )
    return found["name"], [
        item["content"][0]["text"]
        for turn in found["turns"]
        for item in turn["items"]
        if item["type"] == "userMessage"
    ]


def test_codexs_chain_packed_files_and_title_are_carried(clikae, real):
    a = real.tank("codex", "a")
    b = real.tank("codex", "b")
    real.ask("codex", "a", "one")
    thread = newest(clikae)["id"]
    real.go_on("codex", "a", thread, "pecan")
    clikae.spawn("to", "b", "--", *real.headless("codex", "almond"))
    shown_by_codex(a, thread, revert_to=1)
    real.go_on("codex", "a", thread, "two")
    clikae.spawn("codex", "a", "--", "exec", "--skip-git-repo-check", "fork", thread, "three")
    fork = newest(clikae)["id"]
    append(
        a / "session_index.jsonl",
        [
            {"id": one, "thread_name": "Nuts", "updated_at": "2026-01-01T00:00:00Z"}
            for one in (fork, thread)
        ],
    )
    for path in list(a.glob("sessions/*/*/*/*.jsonl")):
        write(path.with_suffix(".jsonl.zst"), zstandard.compress(path.read_bytes()))
        path.unlink()

    c = real.tank("codex", "c")
    for name, tank in (("b", b), ("c", c)):
        assert (
            clikae.spawn(
                "relay",
                "codex",
                "a",
                name,
                "--session",
                fork,
                "--",
                *real.headless("codex", "four"),
            ).code
            == 0
        )
        assert shown_by_codex(tank, fork) == ("Nuts", ["one", "two", "three", "four"])
        assert clikae("sessions", "four", "--tank", name, "--json").json[0]["title"] == "Nuts"
    assert shown_by_codex(b, thread)[1] == ["one", "pecan", "almond"]
    clikae("relay", "codex", "a", "b", "--session", thread, "--no-launch")
    assert shown_by_codex(b, thread) == ("Nuts", ["one", "two"])


def test_a_codex_thread_with_a_writer(clikae, real, terminal):
    real.tank("codex", "a")
    real.tank("codex", "b")
    shell = terminal()
    shell.run("clikae codex a -- 'SAY: walnut'")
    shell.wait_for("• walnut")
    result = clikae.spawn("to", "b", "--", *real.headless("codex", "pecan"))
    assert result.code == 0
    assert "still open on codex/a" in result.err
    clikae("relay", "codex", "b", "a", "--no-launch", check=False).refuses(
        "open on codex/a", "Close it"
    )


def test_rejected_reasoning_is_explained_and_a_brief_offered(clikae, real, terminal):
    real.tank("codex", "a")
    real.tank("codex", "b")
    write(clikae.store / "carry-notice-shown", "")
    real.ask("codex", "a", "walnut")
    real.mocks["codex"].rules["b"] = {"strict": True}
    result = clikae.spawn("to", "b", "--", *real.headless("codex", "Go on"), check=False)
    assert result.code == 1
    assert "encrypted reasoning" in result.err
    assert "clikae handoff codex" in result.err

    shell = terminal()
    shell.run("clikae relay codex a b -y -- 'Go on'")
    shell.wait_for("invalid_encrypted_content")
    shell.submit("/quit")
    shell.wait_for("encrypted reasoning", "from a brief")
    shell.run("y")
    shell.wait_for("Reply from b to: Take over")
    assert real.received("codex", "b", "# Handoff", "walnut")


def test_an_account_check_ends_the_carry(clikae, real):
    real.tank("codex", "a")
    config = real.tank("codex", "b") / "config.toml"
    config.write_text(
        config.read_text().replace("[features]", "[features]\ncli_resume_account_check = true")
    )
    real.ask("codex", "a", "walnut")
    result = clikae.spawn("to", "b", "--", *real.headless("codex", "Go on"), check=False)
    assert result.code == 1
    assert "different ChatGPT account" in result.err
    assert "the carry ends here" in result.err
    assert "from a brief" not in result.err
    assert real.mocks["codex"].model_calls("b") == []
    assert (
        '"creator_account_id":"acct-a"' in next(config.parent.glob("sessions/*/*/*/*")).read_text()
    )


def test_groks_compaction_summary_reaches_the_brief(clikae, real, monkeypatch):
    tank = real.tank("grok", "a")
    message = xai.message
    real.ask("grok", "a", "walnut")
    session = {"sessionId": newest(clikae)["id"]}
    monkeypatch.setattr(
        xai, "message", lambda _: message(f"<summary>{'We spoke of nuts. ' * 90}</summary>")
    )
    with Exchange(
        ["grok", "agent", "stdio"], os.environ | {"GROK_HOME": str(tank)}, ".", 30
    ) as grok:
        grok.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        grok.request("session/load", {**session, "cwd": str(clikae.project), "mcpServers": []})
        grok.request(
            "session/prompt", {**session, "prompt": [{"type": "text", "text": "/compact"}]}
        )
        eventually(
            lambda: (
                [kind for kind, _ in said(clikae, session["sessionId"])]
                == ["prompt", "reply", "summary"]
            )
        )
    assert "We spoke of nuts." in clikae("handoff", "grok").out.partition("## Latest summary")[2]


@pytest.mark.parametrize("packed", [False, True])
def test_codex_still_resumes_its_own_copy_after_a_killed_carry(clikae, real, packed):
    _ = real.tank("codex", "a")
    b = real.tank("codex", "b")
    real.ask("codex", "a", "walnut")
    thread = newest(clikae)["id"]
    clikae.spawn("to", "b", "--", *real.headless("codex", "pecan"))
    real.go_on("codex", "a", thread, "almond")
    for path in list(b.glob("sessions/*/*/*/*.jsonl")) * packed:
        write(path.with_suffix(".jsonl.zst"), zstandard.compress(path.read_bytes()))
        path.unlink()
    relay = ["relay", "codex", "a", "b", "--session", thread, "--no-launch"]
    forks.killed_before(f"{thread}_*.jsonl", relay)
    assert real.go_on("codex", "b", thread, "hazel").code == 0
    assert real.received("codex", "b", "pecan", "hazel")
    assert [row["id"] for row in clikae("sessions", "hazel", "--json").json] == [thread]
    assert clikae(*relay).code == 0
    assert shown_by_codex(b, thread)[1] == ["walnut", "almond"]
    assert clikae("sessions", "hazel", "--json").json
