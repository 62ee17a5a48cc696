"""Each tank's usage equals what the mocks charged its account, after work on the real engines."""

import json
import shutil
import threading
import time
from collections import Counter

import pytest

from tests.rig.terminal import eventually

FIGURES = ("input", "output", "cache_read", "cache_write")
# Calls that the engines make for themselves, and do not record: summaries, titles and
# suggestions for the next prompt.
UNRECORDED = ("ultra-short dashboard line", "Generate a session title", '"content": "CWD: ')


def is_recorded(charge):
    request = charge.request
    tools = [tool.get("name") for tool in request.get("tools") or []]
    last = json.dumps((request.get("input") or request["messages"])[-1])
    return tools != ["session_title"] and not any(words in last for words in UNRECORDED)


def charged(real):
    found = {}
    for engine, mock in real.mocks.items():
        for charge in filter(is_recorded, mock.charges):
            tokens = Counter({figure: getattr(charge, figure) for figure in FIGURES}, requests=1)
            if engine == "grok":  # it does not tell what was written to the cache from the input
                tokens["input"] += tokens.pop("cache_write")
            found.setdefault(f"{engine}/{charge.who[-1]}", Counter()).update(tokens)
    return found


def counted(clikae):
    result = clikae("usage", "--by", "tank", "--json")
    assert (result.json["skipped"], result.json["unpriced"]) == (0, [])
    return {
        row["tank"]: +Counter({figure: row[figure] for figure in ("requests", *FIGURES)})
        for row in result.json["rows"]
    }


def with_a_subagent(engine):
    if engine == "claude":
        task = {"description": "Look", "subagent_type": "general-purpose"}
        inner = "TOOL Agent " + json.dumps(task | {"prompt": "SAY deep"})
        return "TOOL Agent " + json.dumps(task | {"prompt": inner})
    if engine == "grok":
        return "MOCK:tool spawn_subagent " + json.dumps(
            {"description": "Look", "prompt": "Look.", "background": False}
        )
    call = {"type": "function_call", "namespace": "collaboration", "name": "spawn_agent"}
    return "CALL: " + json.dumps(
        call | {"arguments": json.dumps({"task_name": "kid", "message": "Look."})}
    )


def go_on(clikae, engine, tank, session, prompt, *flags):
    args = ["--resume", session, "-p", prompt, *flags]
    if engine == "codex":
        args = ["exec", "--skip-git-repo-check", *flags, "resume", session, prompt]
    clikae.spawn(engine, tank, "--", *args)


@pytest.fixture(autouse=True)
def tanks(real):
    for engine, mock in real.mocks.items():
        mock.charges_vary = True
        for name in "ab":
            real.tank(engine, name)


def pause_before_the_last_answer(real, engine):
    """So that the subagent has recorded its answer before a headless run ends."""

    def pause(request):
        items = json.loads(request.text or "{}") or {}
        if items.get("input") and items["input"][-1].get("type") == "function_call_output":
            time.sleep(1)

    real.mocks[engine].on_request = pause


@pytest.mark.parametrize(
    ("engine", "other"), [("claude", "codex"), ("codex", "grok"), ("grok", "claude")]
)
def test_each_tank_pays_what_it_was_charged(clikae, real, engine, other):
    pause_before_the_last_answer(real, engine)
    flags = ["--always-approve"] if engine == "grok" else []
    assert real.ask(engine, "a", with_a_subagent(engine), *flags).code == 0
    [session] = [row["id"] for row in clikae("sessions", "--json").json]
    requests = charged(real)[f"{engine}/a"]["requests"]
    assert requests >= 3
    assert clikae.usage("session", figure="requests") == {session: requests}
    real.mocks[engine].on_request = lambda request: None

    for tank in "ba":
        clikae("to", engine, tank, "--session", session, "--no-launch")
        go_on(clikae, engine, tank, session, f"Now on {tank}.")
    imported = clikae(
        "to", other, "b", "--session", session, "--full", "--no-launch", "--json"
    ).json["session"]
    go_on(clikae, other, "b", imported, "Imported.")
    steps = len(clikae("show", session, "--json").json["steps"])
    branch = clikae("branch", session, "--at", steps, "--tank", f"{engine}/b", "--json").json["id"]
    go_on(clikae, engine, "b", branch, "Branched.")

    assert counted(clikae) == charged(real)
    by_session = clikae.usage("session")
    assert set(by_session) == {session, imported, branch}
    # The same, for someone who did all that before there was a history.
    shutil.rmtree(clikae.store / "usage")
    assert counted(clikae) == charged(real)
    assert clikae.usage("session") == by_session


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_the_engines_own_fork_pays_only_for_its_own_turn(clikae, real, engine):
    assert real.ask(engine, "a", "First.").code == 0
    [row] = clikae("sessions", "--json").json
    [first] = filter(is_recorded, real.mocks[engine].charges)
    assert row["model"] == first.model
    assert row["context_tokens"]
    assert row["cost"] > 0
    if engine == "codex":
        clikae.spawn(
            engine, "a", "--", "exec", "--skip-git-repo-check", "fork", row["id"], "Second."
        )
    else:
        go_on(clikae, engine, "a", row["id"], "Second.", "--fork-session")
    shutil.rmtree(clikae.store / "usage")
    assert counted(clikae) == charged(real)
    assert list(clikae.usage("session", figure="requests").values()) == [1, 1]


def test_codexs_compaction_is_counted(clikae, real):
    assert real.ask("codex", "a", "First.").code == 0
    [row] = clikae("sessions", "--json").json
    go_on(clikae, "codex", "a", row["id"], "Second.", "-c", "model_auto_compact_token_limit=100")
    assert charged(real)["codex/a"]["requests"] == 3
    assert counted(clikae) == charged(real)


@pytest.mark.parametrize("ends_in_the_next_turn", [False, True])
def test_groks_subagent_in_the_background_is_counted_once(
    clikae, real, terminal, ends_in_the_next_turn
):
    mock = real.mocks["grok"]
    may_answer = threading.Event()

    def hold_back(request):
        if "Take your time" in request.text and "MOCK:tool" not in request.text:
            may_answer.wait(30)
        elif "Second turn" in request.text:
            may_answer.set()
            time.sleep(1)

    mock.on_request = hold_back
    prompt = 'MOCK:tool spawn_subagent {"description": "Look", "prompt": "Take your time."}'
    screen = terminal()
    screen.run(f"clikae run grok a --always-approve '{prompt}'")
    updates = clikae.tank("grok/a") / "sessions"

    def written(kind):
        return sum(path.read_text().count(f'"{kind}"') for path in updates.rglob("updates.jsonl"))

    eventually(lambda: written("turn_completed"), lambda: screen.screen)
    screen.submit("Second turn.") if ends_in_the_next_turn else may_answer.set()
    eventually(
        lambda: written("subagent_finished") and written("turn_completed") >= 3,
        lambda: screen.screen,
    )
    eventually(lambda: counted(clikae) == charged(real))
    assert len(clikae.usage("session")) == 1
