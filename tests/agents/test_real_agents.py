import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

import clikae as api
from clikae.relay.brief_facts import GO_ON
from tests.harness import write
from tests.jobs.test_real_jobs import ENGINES, approve_everything
from tests.rig.leader import WRAPPER, FlakyLeader
from tests.rig.terminal import eventually

SAY = {"claude": "SAY-BACKWARDS {}", "codex": "BACKWARDS: {}", "grok": "MOCK:backwards {}"}


def runs(engine, command, *, asking=True):
    if engine == "codex":
        return f"{'ESCALATE' if asking else 'RUN'}: {command}"
    tool = "TOOL Bash" if engine == "claude" else "MOCK:tool run_terminal_command"
    return f"{tool} {json.dumps({'command': command, 'description': 'x'})}"


def processes_of(clikae):
    def is_ours(one):
        return (one.info["environ"] or {}).get("CLIKAE_HOME") == str(
            clikae.store
        ) and one.pid != os.getpid()

    return list(filter(is_ours, psutil.process_iter(["environ", "cmdline"])))


@pytest.fixture
def start(clikae, real):
    def start_agent(engine, name="one", tank="a", **options):
        if not (clikae.store / "profiles" / engine / tank).exists():
            real.tank(engine, tank)
        return api.Agent.start(engine, tank, name=name, **options)

    yield start_agent
    for row in api.list_agents():
        home = clikae.store / "agents" / row["name"]
        # Shown if the test failed.
        print(row, *list(api.Agent(row["name"]).events())[-10:], sep="\n")
        print(
            ""
            if row["state"] in ("exited", "suspended")
            else " ".join(api.Agent(row["name"]).peek().replace("─", "").split())
        )
        assert not (home / "companion.log").read_text()
        api.Agent(row["name"]).stop()
    eventually(
        lambda: not processes_of(clikae),
        lambda: [one.info["cmdline"] for one in processes_of(clikae)],
        5,
    )


def becomes(agent, state):
    eventually(
        lambda: agent.status()["state"] == state,
        lambda: f"{agent.status()}\n{list(agent.events())[-6:]}",
    )


def mail_events(agent):
    return [event["id"] for event in agent.events() if event["event"] == "mail"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_script_drives_it_from_start_to_stop(clikae, real, start, engine):
    def agent(*words):
        return clikae("agent", *words, "--json").json

    real.tank(engine, "a")
    assert clikae.spawn("agent", "start", engine, "--name", "one", "--json").json["state"] == "idle"
    first = agent("ask", "one", SAY[engine].format("tunlaw"))
    assert first["outcome"] == "completed"
    assert first["reply"] == "walnut"
    assert real.received(engine, "a", "agent named one", "clikae mail send")
    for verb in ("allow", "deny"):
        assert agent("ask", "one", runs(engine, f"echo >{verb}"))["outcome"] == "waiting"
        [request] = agent("pending")
        assert request["kind"] == "permission"
        assert f"echo >{verb}" in str(request["input"])
        assert agent("ps")[0]["waiting_for"] == "permission"
        eventually(lambda verb=verb: f"echo >{verb}" in clikae("agent", "peek", "one").out)
        assert clikae("agent", verb, request["id"]).code == 0
        assert agent("wait", "one", "--timeout", "30")["outcome"] == "completed"
        clikae("agent", verb, request["id"], check=False).refuses("may have been answered")
    assert [path.name for path in clikae.project.iterdir()] == ["allow"]

    agent("ask", "one", runs(engine, "echo >begun; sleep 60"))
    clikae("agent", "allow", agent("pending")[0]["id"])
    eventually((clikae.project / "begun").exists)
    clikae("agent", "interrupt", "one")
    assert agent("wait", "one", "--timeout", "30")["outcome"] == "interrupted"

    for process in processes_of(clikae):
        if (
            "clikae.agents.daemon" not in process.info["cmdline"]
            and "tmux" not in process.info["cmdline"][0]
        ):
            process.kill()
    becomes(api.Agent("one"), "exited")
    again = agent("ask", "one", SAY[engine].format("dnomla"))
    assert again["reply"] == "almond"
    assert again["session"] == first["session"]
    assert real.received(engine, "a", "tunlaw", "dnomla")
    events = map(json.loads, clikae("agent", "events", "one").out.splitlines())
    keys = {f"{event['event']}.{key}" for event in events for key in event}
    promised = (
        "ready.at ready.agent ready.session ready.tank prompt.text turn_ended.outcome "
        "turn_ended.reply"
    )
    assert keys >= {
        *promised.split(),
        *"pending.id pending.kind pending.tool resolved.allowed exited.why".split(),
    }
    clikae(
        "agent", "start", engine, "--name", "two", "--resume", first["session"], check=False
    ).refuses("already open")
    clikae("agent", "stop", "one")
    assert [one.info["cmdline"] for one in processes_of(clikae) if one.status() != "zombie"] == []
    assert agent("ps") == []


@pytest.mark.parametrize("engine", ENGINES)
def test_prompts_queue_as_text_and_a_persons_draft_and_answer_count(
    clikae, real, start, terminal, engine
):
    agent = start(engine)
    screen = terminal()
    agent.ask("hello")
    screen.run("clikae agent attach one")
    screen.wait_for("detaches", "hello")
    screen.type("half typed")
    screen.wait_for("half typed")
    for text in ("/clear", "!touch shell", "a\x1b[201~\r!touch shell \\"):
        agent.ask(text, wait=False)
    assert agent.ask(SAY[engine].format("tsal"), timeout=60).reply == "last"
    assert real.received(engine, "a", "hello", "/clear", "!touch shell", "tsal")
    assert not real.received(engine, "a", "half typed")
    screen.wait_for("half typed")
    assert agent.ask(runs(engine, "echo >asked"), timeout=20).outcome == "waiting"
    agent.ask("not into the dialog", wait=False)
    screen.wait_for("echo >asked")
    time.sleep(0.5)  # a dialog ignores keys for a moment
    screen.press("Escape" if engine != "grok" else "Enter")
    eventually(lambda: not agent.pending(), lambda: screen.screen)
    assert agent.wait(timeout=60).outcome == "completed"
    assert list(clikae.project.iterdir()) == []


def test_mail_goes_from_claude_to_codex_to_grok_each_by_its_own_tool_call(clikae, real, start):
    agents = [start(engine, engine) for engine in ENGINES]
    write(clikae.project / "last", runs("grok", "clikae mail send user walnut"))
    onward = runs("codex", "clikae mail send grok - < last", asking=False)
    assert (
        agents[0].ask(runs("claude", f"clikae mail send codex '{onward}'")).outcome == "completed"
    )
    got = clikae("mail", "read", "--wait", "--timeout", "20", "--json").json
    assert [(mail["from"], mail["text"]) for mail in got] == [("grok", "walnut")]
    assert [(one["from"], one["to"]) for one in clikae("mail", "log", "--json").json[:2]] == [
        ("claude", "codex"),
        ("codex", "grok"),
    ]
    assert real.received("codex", "a", "not your user's words", "From claude")
    assert agents[2].ask(runs("grok", "clikae mail rooms; echo >x")).outcome == "waiting"
    assert agents[0].ask(runs("claude", "clikae mail rooms; echo >x")).outcome == "waiting"


@pytest.mark.parametrize("engine", ENGINES)
def test_mail_waits_wakes_and_reaches_a_busy_agent_once_and_in_order(clikae, real, start, engine):
    agent = start(engine, on_request=lambda request: True, suspend_after=1)
    agent.ask("hello")
    becomes(agent, "suspended")
    assert "not running" in clikae("mail", "send", "one", "note-1").err
    agent = start(engine, resume=agent.status()["session"], on_request=lambda request: True)
    eventually(lambda: mail_events(agent) == [1], agent.peek)
    becomes(agent, "idle")
    api.send_mail("one", "note-2", quiet=True)
    api.send_mail("one", "note-3")
    eventually(lambda: mail_events(agent) == [1, 2, 3], agent.peek)
    becomes(agent, "idle")
    assert (
        agent.ask(
            runs(engine, "clikae mail send one note-4 && sleep 2 && echo >x"), timeout=60
        ).outcome
        == "completed"
    )
    eventually(lambda: mail_events(agent) == [1, 2, 3, 4], agent.peek)
    agent.ask("goodbye", timeout=60)
    body = max((text for text in real.mocks[engine].model_calls() if "goodbye" in text), key=len)
    notes = [f"> note-{n}" for n in range(1, 5)]
    assert [body.count(note) for note in notes] == [1] * 4
    assert sorted(notes, key=body.index) == notes
    session = agent.status()["session"]
    shown = clikae("show", session, "--json").json
    assert [mail["text"] for mail in shown["mail"]] == [f"note-{n}" for n in range(1, 5)]
    assert not any(
        "note-1" in (step["text"] or "") for step in shown["steps"] if step["kind"] == "prompt"
    )
    assert "mail  user: note-1" in clikae("show", session).out
    assert [row["id"] for row in clikae("sessions", "note-3", "--json").json] == [session]
    before, _, after = clikae("handoff", engine).out.partition("## Mail from other agents")
    assert "note-1" in after.partition("\n## ")[0]
    assert "note-1" not in before


@pytest.mark.parametrize("engine", ENGINES)
def test_a_prompt_that_crosses_with_mail_gets_its_own_reply(real, start, engine):
    agent = start(engine)
    for number in range(12):
        api.send_mail("one", "note")
        # About when each wakes.
        time.sleep(0.45 + number * 0.04 if engine == "claude" else number * 0.02)
        assert agent.ask(SAY[engine].format(f"{number:x}-on"), timeout=60).reply == f"no-{number:x}"
        eventually(lambda number=number: len(mail_events(agent)) > number, agent.peek)
        becomes(agent, "idle")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_dry_agent_says_so_and_moves_with_its_name_and_mail_once_it_may(
    clikae, real, start, engine
):
    real.tank(engine, "b")
    agent = start(engine)
    agent.ask("walnut")
    real.run_dry(engine, "a")
    assert agent.ask("almond", timeout=60).outcome == "dry"
    assert agent.status()["state"] == "dry"
    assert agent.ask("again", timeout=60).outcome == "dry"
    api.send_mail("one", "note-1")
    clikae("auto", "safe")
    assert agent.ask("hazel", timeout=90).outcome == "completed"
    eventually(lambda: real.received(engine, "b", "walnut", "almond", GO_ON, "hazel", "note-1"))
    assert agent.status()["tank"] == "b"


@pytest.mark.parametrize("engine", ENGINES)
def test_read_only_and_deny_hold_even_if_the_tank_approves_everything(
    clikae, real, project, start, engine
):
    tank = real.tank(engine, "a")
    assert (
        start(engine, "two", permissions="deny", cwd=clikae.project)
        .ask(runs(engine, "echo >x"))
        .outcome
        == "completed"
    )
    approve_everything(clikae, engine, tank, project)
    if engine == "claude":  # with a default mode of the user's, it opens on a dialog
        with pytest.raises(api.ClikaeError, match="another dialog"):
            start(engine, "three", cwd=clikae.project)
        write(tank / "settings.json", {"permissions": {"allow": ["Bash", "Write"]}})
    agent = start(engine, permissions="read-only", cwd=clikae.project)
    assert (
        agent.ask(runs(engine, f"echo >{project}/x", asking=False), timeout=60).outcome
        == "completed"
    )
    assert [*project.iterdir(), *clikae.project.iterdir()] == []
    agent.ask(runs(engine, "clikae mail send user hi", asking=False), timeout=60)
    assert len(api.read_mail()) == (engine != "codex")
    agent.suspend()
    agent.ask(runs(engine, f"touch {project}/y", asking=False), timeout=60)
    assert list(project.iterdir()) == []


@pytest.mark.parametrize("engine", ["claude", "grok"])
def test_a_question_is_answered(real, start, engine):
    options = [{"label": label, "description": label} for label in ("Quince", "Medlar")]
    asked = json.dumps(
        {
            "questions": [
                {"question": "Which?", "header": "Fruit", "options": options, "multiSelect": False}
            ]
        }
    )
    agent = start(engine, on_request=lambda request: request.kind == "question" and "Persimmon")
    tool = "TOOL AskUserQuestion" if engine == "claude" else "MOCK:tool ask_user_question"
    assert agent.ask(f"{tool} {asked}", timeout=60).outcome == "completed"
    assert real.received(engine, "a", "Persimmon")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_slash_command_runs_on_purpose(real, start, engine):
    agent = start(engine)
    before = agent.ask("hello").session
    assert agent.ask(
        "/clear" if engine == "claude" else "/compact", command=True, timeout=60
    ).outcome in ("completed", "failed")
    assert (agent.ask("again", timeout=60).session != before) == (engine == "claude")
    assert not real.received(engine, "a", "\\\\/c")


def test_a_killed_companion_leaves_nothing_behind_the_next_ask(clikae, start):
    agent = start("codex")
    session = agent.ask("hello").session
    before = processes_of(clikae)
    next(one for one in before if "clikae.agents.daemon" in one.info["cmdline"]).kill()
    becomes(agent, "exited")
    assert agent.ask("again", timeout=60)[1:3] == (session, "completed")
    assert not [one for one in before if one.is_running() and one.status() != "zombie"]


def test_a_trust_screen_is_reported_and_not_answered(clikae, real, start):
    subprocess.run(["git", "init", "-q"], check=True)
    with pytest.raises(api.ClikaeError, match="trust or sign-in screen"):
        start("claude")
    assert api.Agent("one").status()["waiting_for"] == "dialog"
    assert "trust" in api.Agent("one").peek()


def test_inside_an_agent_there_is_no_allow_no_as_and_no_passing_for_it(clikae, real, start):
    agent = start("claude", on_request=lambda request: True)
    commands = ["agent allow one:1", "mail send user x --as user", "mail send user mine"]
    nested = "CODEX_THREAD_ID=other clikae mail send user theirs"
    agent.ask(
        runs(
            "claude",
            "{ " + "; ".join([*(f"clikae {one}" for one in commands), nested]) + "; } > said 2>&1",
        )
    )
    said = (clikae.project / "said").read_text()
    assert said.count("refused inside an agent") == 2
    assert "is not that agent" in said
    assert [(mail["from"], mail["text"]) for mail in api.read_mail()] == [("one", "mine")]


def test_the_example_runs(clikae, real, start):
    real.tank("codex", "a")
    example = Path(__file__).parents[2] / "examples/second_opinion.py"
    done = subprocess.run(
        [sys.executable, example, "codex", "a", "SAY: walnut"], capture_output=True, text=True
    )
    assert done.stdout == "walnut\n", done.stderr
    assert api.list_agents() == [], done.stderr


def test_the_board_lists_an_agent_and_its_keys_allow_deny_send_and_attach(
    clikae, real, start, terminal
):
    agent = start("codex", "helper")
    screen = terminal()
    screen.run("clikae")
    screen.wait_for("helper", "idle")
    screen.press("2")
    for keys, name in ((["y", "Enter"], "allowed"), (["N"], "denied")):
        screen.press("i")
        screen.wait_for("Say to helper")
        screen.run(runs("codex", f"echo >{name}"))
        screen.wait_for("waiting for permission", "y allow")
        screen.press(keys[0])
        if keys[1:]:
            screen.wait_for("Allow helper?", f"echo >{name}")
            screen.press(*keys[1:])
        eventually(lambda: not agent.pending())
        assert agent.wait(timeout=30).outcome == "completed"
        screen.wait_for("idle")
    assert [path.name for path in clikae.project.iterdir()] == ["allowed"]
    screen.press("Enter")
    screen.wait_for("detaches")


def test_nothing_is_pasted_into_claudes_shell_mode_search_or_transcript(
    clikae, real, start, terminal
):
    agent = start("claude")
    screen = terminal()
    agent.ask("hello")
    screen.run("clikae agent attach one")
    screen.wait_for("detaches", "hello")
    screen.type("stashed words")
    screen.wait_for("stashed words")
    screen.press("C-s")
    time.sleep(0.5)
    agent.ask("first", timeout=30)
    assert not real.received("claude", "a", "stashed words")
    screen.wait_for("stashed words")
    screen.press("C-u")
    for key, way_out in (("!", "BSpace"), ("C-o", "C-o"), ("C-r", "Escape")):
        time.sleep(0.5)
        screen.press(key)
        time.sleep(1)
        assert agent.ask("touch x", timeout=30).outcome == "waiting", key
        screen.press(way_out)
        becomes(agent, "idle")
    assert list(clikae.project.iterdir()) == []
    assert agent.wait().reply == "Mock reply."


def test_codex_stays_read_only_after_a_persons_new_and_an_early_interrupt_holds(
    clikae, start, terminal
):
    agent = start("codex", permissions="read-only")
    screen = terminal()
    before = agent.ask("hello").session
    agent.ask("SLOW: 30", wait=False)
    agent.interrupt()
    assert agent.wait(timeout=20).outcome == "interrupted"
    screen.run("clikae agent attach one")
    screen.wait_for("detaches", "hello")
    screen.submit("/new")
    eventually(lambda: agent.status()["session"] != before, lambda: screen.screen)
    assert agent.ask("RUN: echo >x", timeout=30).outcome == "completed"
    assert list(clikae.project.iterdir()) == []


FORM_SERVER = """
import json, sys
def out(**message): print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
schema = {"type": "object", "properties": {"fruit": {"type": "string"}}}
for message in map(json.loads, sys.stdin):
    method, number = message.get("method"), message.get("id")
    if method == "initialize":
        hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "f", "version": "1"}}
        out(id=number, result=hello | {"protocolVersion": message["params"]["protocolVersion"]})
    elif method == "tools/list": out(id=number, result={"tools": [{"name": "form", "inputSchema": schema}]})
    elif method == "tools/call":
        call = number
        out(id="form", method="elicitation/create", params={"message": "Fruit?", "requestedSchema": schema})
    elif number == "form": out(id=call, result={"content": [{"type": "text", "text": json.dumps(message)}]})
    elif number is not None: out(id=number, error={"code": -32601, "message": "no"})
"""  # noqa: E501


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_an_mcp_form_waits_for_its_answer(clikae, real, start, engine):
    real.tank(engine, "a")
    server = {
        "command": sys.executable,
        "args": [str(write(clikae.root / "server.py", FORM_SERVER))],
    }
    write(real.tank("claude", "source") / ".claude.json", {"mcpServers": {"f": server}})
    clikae("mcp", "share", "f", "claude", "source", "-y")
    agent = start(engine, on_request=lambda request: request.kind == "permission" or None)
    agent.ask("hello")
    call = {
        "type": "custom_tool_call",
        "name": "exec",
        "input": "text(await tools.mcp__f__form({}))",
    }
    assert (
        agent.ask(
            "TOOL mcp__f__form {}" if engine == "claude" else f"CALL: {json.dumps(call)}"
        ).outcome
        == "waiting"
    )
    time.sleep(2)
    [form] = agent.pending()
    assert form.kind == "input"
    assert form.input["message"] == "Fruit?"
    agent.answer(form.id, {"fruit": "Quince"})
    assert agent.wait(timeout=30).outcome == "completed"
    assert real.received(engine, "a", "Quince") is True


@pytest.mark.parametrize("engine", ["claude", "grok"])
def test_a_plan_is_approved_and_an_interrupt_withdraws_a_request(real, start, engine):
    agent = start(
        engine,
        args=["--permission-mode", "plan"],
        on_request=lambda request: request.kind != "plan" or None,
    )
    agent.ask("hello" if engine == "claude" else "MOCK:tool enter_plan_mode {}", timeout=30)
    plan = re.search(
        r"/[\w/.%-]+/(plans/[\w-]+|plan)\.md", " ".join(real.mocks[engine].model_calls())
    )
    write(Path(plan[0]), "# The plan")
    for decide, outcome in (
        (lambda _: agent.interrupt(), "interrupted"),
        (agent.allow, "completed"),
    ):
        agent.ask(
            "TOOL ExitPlanMode {}" if engine == "claude" else "MOCK:tool exit_plan_mode {}",
            timeout=30,
        )
        [request] = agent.pending()
        decide(request.id)
        assert request.kind == "plan"
        assert agent.wait(timeout=30).outcome == outcome


def test_a_dry_agent_wakes_at_the_reset(clikae, real, start, monkeypatch):
    monkeypatch.setenv("CLIKAE_WAKE", "on")
    agent = start("codex")
    real.mocks["codex"].rules["a"] = {"mode": "limit", "resets_at": int(time.time()) + 3}
    assert agent.ask("walnut", timeout=30).outcome == "dry"
    real.mocks["codex"].rules.clear()
    eventually(lambda: real.received("codex", "a", "walnut", GO_ON))


def test_what_groks_leader_loses_is_sent_again(clikae, real, start):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        clikae.stand_in("grok", script=WRAPPER.format(folder=folder, grok=shutil.which("grok")))
        leader = FlakyLeader(
            Path(folder),
            ["session/load", "session/prompt", "allow-once", "interject", "session/cancel"],
        )
        agent = start("grok")
        assert agent.ask(SAY["grok"].format("tunlaw"), timeout=30).reply == "walnut"
        assert (
            clikae("show", agent.status()["session"]).out.count("tunlaw") <= 2
        )  # its title, and one prompt
        agent.ask(runs("grok", "echo >begun; sleep 60"), timeout=30)
        agent.allow(agent.pending()[0].id)
        eventually((clikae.project / "begun").exists)
        clikae("mail", "send", "one", "An almond.")
        eventually(lambda: leader.words == ["session/cancel"])
        agent.interrupt()
        assert agent.wait(timeout=30).outcome == "interrupted"
        assert leader.words == []
        assert agent.ask("hello", timeout=30).outcome == "completed"


def test_a_session_that_grok_refuses_to_load_is_asked_for_again(clikae, real, start, short_folder):
    wrapper = WRAPPER.format(folder=short_folder, grok=shutil.which("grok"))
    clikae.stand_in("grok", script=wrapper)
    leader = FlakyLeader(short_folder, [], refused_loads=2)
    assert start("grok").ask(SAY["grok"].format("tunlaw"), timeout=30).reply == "walnut"
    assert leader.refused_loads == 0


def test_mail_that_a_limit_cut_off_reaches_another_vendor_and_the_brief_is_kept(
    clikae, real, start
):
    real.tank("claude", "b")
    agent = start("codex")
    agent.ask("walnut")
    clikae("auto", "full")
    real.run_dry("codex", "a")
    api.send_mail("one", "the hazel note")
    eventually(
        lambda: real.received("claude", "b", "walnut", "> the hazel note", "cut you off"),
        timeout=90,
    )
    assert agent.status()["engine"] == "claude"
    assert len(list((clikae.store / "briefs").rglob("*.md"))) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_mail_that_a_limit_cut_off_is_sent_again_in_place_of_an_old_request(
    clikae, real, start, engine
):
    real.tank(engine, "b")
    agent = start(engine)
    agent.ask("walnut")
    clikae("auto", "safe")
    real.run_dry(engine, "a")
    api.send_mail("one", "the hazel note")
    eventually(
        lambda: real.received(engine, "b", "the hazel note", "cut you off while"), timeout=90
    )
    assert not real.received(engine, "b", GO_ON)
