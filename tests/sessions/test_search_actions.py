"""Searching the commands that were run and the files that were touched, and narrowing by field."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clikae as api
from clikae.adapters.registry import ENGINES
from clikae.model.conversation import Conversation
from clikae.model.index_entry import IndexEntry
from tests.faults import full_home
from tests.harness import SAMPLES, Transcript, lines, repository, this_fleet, write
from tests.rig.records import AgyConversation, GrokSession, Rollout


def found(clikae, *words):
    return [row["title"] for row in clikae("sessions", *words, "--json").json]


@pytest.fixture
def work(clikae):
    """Three sessions, the oldest first."""
    a = clikae.claude("a")
    talk = Transcript(a, clikae.project).turn(
        "Talk", "We should run alembic on tax.py, see file:///etc/motd"
    )
    talk.prompt("And cmd:ls is a search.", gitBranch="maintenance")
    done = Transcript(a, clikae.project, at=talk.at + 60).turn("Done", "I will.")
    done.uses("Bash", command="alembic  upgrade head").uses(
        "Edit", file_path=f"{clikae.project}/models/Tax.py"
    )
    done.prompt("Thanks.", gitBranch="feature/tax-table")
    other = Transcript(clikae.claude("b"), clikae.home / "shop", at=talk.at + 120).prompt("Other")
    other.uses("Read", file_path="/srv/syntax.py").reply(
        "Read it.", "claude-haiku-4-5", gitBranch="main"
    )
    return talk, done, other


@pytest.mark.parametrize(
    ("words", "titles"),
    [
        (["alembic"], ["Talk", "Done"]),  # in prose first, though that one is older
        (["upgrade", "thanks"], ["Done"]),
        (["upgrade head"], ["Done"]),
        (["project"], []),  # the session's own directory is not part of a file's name
        (["cmd:alembic"], ["Done"]),
        (["CMD:Upgrade Head"], ["Done"]),
        (['cmd:"head upgrade"'], []),
        (["cmd:tax.py"], []),
        (["file:tax.py"], ["Done"]),
        (["file:models/tax.py"], ["Done"]),
        (["file:./models/tax.py"], ["Done"]),
        (["file:~/project/models/tax.py"], ["Done"]),
        (["file:models/"], ["Done"]),
        (["file:/srv/syntax.py"], ["Other"]),
        (["file:/syntax.py"], []),
        (["file:tax.py", "file:syntax.py"], []),
        (["file:tax.py", "thanks"], ["Done"]),
        (["branch:tax-table"], ["Done"]),
        (["branch:main"], ["Other"]),
        (["project:shop"], ["Other"]),
        (["project:."], ["Done", "Talk"]),
        (["tank:b"], ["Other"]),
        (["tank:claude/a", "tank:b"], ["Other", "Done", "Talk"]),
        (["model:haiku"], ["Other"]),
        (["model:opus", "alembic"], ["Talk", "Done"]),
        (["file:///etc/motd"], ["Talk"]),
        (['"cmd:ls"'], ["Talk"]),
        (["cmd:ls"], []),
        (["file:%", "cmd:'", "branch:(", "project:\\"], []),
    ],
)
def test_a_search_finds(clikae, work, words, titles):
    assert found(clikae, *words) == titles


def test_each_hit_names_its_step(clikae, work):
    def hits(query):
        return [
            (row["step"], row["matched_in"], row["snippet"][:20])
            for row in api.find_sessions(query)
        ]

    assert hits("upgrade") == hits('cmd:"upgrade head"') == [(3, "command", "alembic upgrade head")]
    assert hits("file:tax.py") == [(4, "file", "models/Tax.py")]
    assert hits("thanks") == [(5, "text", "Thanks.")]
    assert "step 3, ran: alembic upgrade head" in clikae("sessions", "upgrade").out


def test_a_project_is_named_by_its_repository(clikae):
    tree = clikae.home / "tree"
    repository(clikae.project, tree)
    clikae.session(clikae.claude("a"), "In a worktree", cwd=tree)
    assert (
        found(clikae, "project:project")
        == found(clikae, f"project:{clikae.project}")
        == ["In a worktree"]
    )


def test_each_engines_commands_and_files_are_found(clikae):
    patch = "*** Begin Patch\n*** Update File: src/a.py\n*** End Patch"
    script = (
        'text(await tools.exec_command({"cmd": "cd docs && sed -n \'1,40p\' b.md && make lint"}))'
    )
    codex = Rollout(clikae.codex("a"), clikae.project).prompt("codex")
    codex.add(
        "response_item", type="custom_tool_call", name="apply_patch", input=patch, call_id="1"
    )
    codex.add("response_item", type="custom_tool_call", name="exec", input=script, call_id="2")
    codex.call(json.dumps({"command": ["bash", "-lc", "cargo test"]}))
    grok = (
        GrokSession(clikae.grok("a"), clikae.project).prompt("grok").call({"command": "make lint"})
    )
    grok.add("tool_call", toolCallId="2", title="read_file", rawInput={"target_file": "src/a.py"})
    calls = [
        {"name": "run_command", "args": {"CommandLine": '"cargo test"'}},
        {"name": "view_file", "args": {"AbsolutePath": '"/p/docs/b.md"'}},
    ]
    AgyConversation(clikae.tank("antigravity/a")).prompt("agy").add(
        "MODEL", "PLANNER_RESPONSE", tool_calls=calls
    )
    for word, engines in {
        f"file:{clikae.project}/src/a.py": {"codex", "grok"},
        "file:docs/b.md": {"codex", "agy"},
        "file:1,40p": set(),
        "cmd:lint": {"codex", "grok"},
        "cmd:cargo test": {"codex", "agy"},
    }.items():
        assert set(found(clikae, word)) == engines, word


def test_a_rewound_command_is_not_found(clikae):
    talk = clikae.session(clikae.claude("a"))
    start = talk.leaf
    talk.prompt("One way.").uses("Bash", command="rm -r build").reply("Gone.")
    assert found(clikae, "cmd:rm")
    talk.leaf = start
    talk.prompt("Another.").uses("Bash", command="make clean")
    assert not found(clikae, "cmd:rm")
    assert clikae("sessions", "cmd:make", "--json").json[0]["step"] == 4


def test_a_carried_session_is_found_once(clikae, work):
    work[1].copied_to(clikae.tank("claude/b")).turn("Now alembic is done.").uses(
        "Bash", command="pytest"
    )
    for word, tank in (("cmd:upgrade", "b"), ("upgrade", "b"), ("pytest", "b")):
        assert [row["tank"] for row in clikae("sessions", word, "--json").json] == [tank]
    assert found(clikae, "alembic") == ["Done", "Talk"]
    assert found(clikae, "tank:a") == ["Done", "Talk"]


def test_show_and_resume_turn_to_commands_only_when_no_prose_matches(clikae, work):
    talk, done, _ = work
    clikae.stand_in("claude")
    for word, session in (("alembic", talk), ("upgrade", done), ("file:tax.py", done)):
        assert clikae("show", word, "--json").json["id"] == session.id
        assert session.id in clikae.spawn("resume", word).json["argv"]
    assert "Matched at step 3, ran: alembic" in clikae("show", "upgrade").out


def test_show_alone_is_this_directorys_newest(clikae, work, monkeypatch):
    assert clikae("show", "--json").json["title"] == "Done"
    monkeypatch.chdir(clikae.home)
    clikae("show", check=False).refuses("No session")


def test_show_lists_the_sessions_when_several_match(clikae, work):
    result = clikae("show", "model:opus", check=False)
    assert (result.code, "Talk" in result.out, "Done" in result.out) == (1, True, True)
    clikae("show", "model:opus", "--json", check=False).refuses("3 sessions")
    clikae("show", "unheard", "of", check=False).refuses("the words 'unheard of'")


def assert_numbered_as_in_show(engine, location):
    adapter = ENGINES[engine].sessions
    entry = IndexEntry()
    adapter.extend(entry, location, adapter.storage.read_since(location))
    conversation = Conversation()
    adapter.read(location, conversation)
    indexed = [
        (kind, text if kind in ("prompt", "reply") else "")
        for kind, text in entry.messages
        if kind != "mail"
    ]
    assert indexed == [
        (step.kind, step.text if step.kind != "summary" else "") for step in conversation.steps
    ], location


def test_the_index_numbers_the_steps_of_real_sessions_as_show_does(clikae):
    full_home.move_in(clikae)
    for path in (SAMPLES / "claude/transcripts").glob("*.jsonl"):
        clikae.claude_sample(clikae.tank("claude/a"), path.stem)
    for path in (SAMPLES / "codex").glob("*.jsonl"):
        if "session_meta" in path.read_text()[:200]:
            clikae.codex_sample(clikae.tank("codex/a"), path.stem)
    logs = [
        (tank.engine, log.location)
        for tank in this_fleet().ai_tanks
        for log in ENGINES[tank.engine].sessions.list_sessions(tank)
    ]
    assert len(logs) > 20
    for log in logs:
        assert_numbered_as_in_show(*log)


@given(
    st.lists(
        st.sampled_from(["turn", "call", "two calls", "rewind", "repeat", "summary", "limit"]),
        max_size=12,
    )
)
def test_and_of_any_mix_of_calls_rewinds_and_repeats(clikae, events):
    talk = Transcript(clikae.tank("claude/a"), clikae.project).prompt("Start.").paid()
    turns = [talk.leaf]
    for number, event in enumerate(events):
        if event == "turn":
            turns.append(talk.prompt(f"Ask {number}.").paid(content=f"Answer {number}.").leaf)
        elif event == "call":
            talk.uses("Bash", command=f"echo {number}")
        elif event == "two calls":
            calls = [f"toolu_{number}_{half}" for half in "ab"]
            asked = [
                talk.paid(
                    content=[{"type": "tool_use", "id": call, "name": "Bash"}],
                    message_id=f"msg_{number}",
                ).leaf
                for call in calls
            ]
            for call, talk.leaf in zip(calls, asked, strict=True):
                talk.prompt([{"tool_use_id": call, "type": "tool_result"}], toolUseResult={})
        elif event == "rewind":
            del turns[max(1, len(turns) - 1) :]
            talk.leaf = turns[-1]
            talk.prompt(f"Again {number}.").paid()
        elif event == "repeat":
            records = list(map(json.loads, talk.path.read_text().splitlines()))
            write(talk.path, lines(records + records[-3:]))
        elif event == "summary":
            talk.prompt("So far.", isCompactSummary=True)
        else:
            talk.limit()
    assert_numbered_as_in_show("claude", str(talk.path))


def test_an_id_that_is_gone_does_not_show_a_session_that_mentions_it(clikae, work):
    gone = work[0].id
    work[0].path.unlink()
    work[1].prompt(f"See {gone} and {gone}@a.")
    for word in (gone, gone[:13], f"{gone}@a"):
        assert (
            json.loads(clikae("show", word, "--json", check=False).out)["error"]["code"]
            == "unknown_session"
        )


def test_the_end_of_a_long_command_is_found(clikae, work):
    work[1].uses("Bash", command="cat > x <<END\n" + "line\n" * 5000 + "END\nmake docs")
    assert found(clikae, "cmd:make docs") == ["Done"]
