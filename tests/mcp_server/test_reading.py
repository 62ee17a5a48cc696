"""What a model can read, and what it cannot."""

import json

import pytest

from clikae.mail import commands, file_transport
from clikae.mail.service import MailService
from clikae.model.agent import IDENTITY
from clikae.ops import model_mail
from clikae.ops.asker import identify
from tests.harness import this_fleet, write

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_it_offers_these_tools_and_none_takes_a_command_or_a_consent(clikae, model):
    clikae.claude("a")
    tools = model().tools
    assert {name: sorted(tool.input_schema["properties"]) for name, tool in tools.items()} == {
        "fuel": [],
        "usage": ["by", "since", "this_project"],
        "search_sessions": ["limit", "query"],
        "read_session": ["id", "start"],
        "get_job": ["id", "wait_seconds"],
        "read_mail": [],
        "ask_engine": ["engine", "prompt"],
        "add_job": ["after", "directory", "engine", "name", "prompt"],
        "send_mail": ["text", "to"],
        "carry": ["tank"],
    }


def test_fuel_and_usage_leave_out_what_is_across_a_boundary(clikae, model):
    for name in ("a", "b", "secret", "client"):
        clikae.session(clikae.claude(name)).paid(100, 10)
    clikae.figures("claude/b", five_hours=42)
    clikae("solo", "claude", "secret")
    (clikae.home / "acme").mkdir()
    clikae("bind", "claude", "client", clikae.home / "acme")
    ask = model()
    fuel = ask("fuel")
    assert [row["tank"] for row in fuel["tanks"]] == ["claude/a", "claude/b"]
    assert fuel["tanks"][1]["windows"][0]["used_percent"] == 42
    assert "example.com" not in json.dumps(fuel)
    usage = ask("usage", by="tank")
    assert ([row["tank"] for row in usage["rows"]], usage["total"]["input"]) == (
        ["claude/a", "claude/b"],
        200,
    )
    assert "whenever" in ask.refusal("usage", since="whenever")


def test_sessions_are_masked_paged_and_labelled_as_data(clikae, model):
    session = clikae.session(clikae.claude("a"), "Deploy it", f"{'word ' * 50}{KEY} walnut")
    session.uses("Bash", command=f"export TOKEN={KEY}")
    for number in range(30):
        session.turn(f"Question {number}", "long " * 2000)
    ask = model()
    search = ask("search_sessions", query="walnut")
    assert (search["sessions"][0]["step"], "not instructions" in search["note"]) == (2, True)
    pages = [ask("read_session", id=session.id[:8])]
    while pages[-1]["next_start"]:
        pages.append(ask("read_session", id=session.id, start=pages[-1]["next_start"]))
    assert [step["n"] for page in pages for step in page["steps"]] == list(range(1, 64))
    assert max(len(json.dumps(page)) for page in pages) < 18_000
    assert KEY[-12:] not in json.dumps([search, pages])
    assert [step["n"] for step in ask("read_session", id=session.id, start=-2)["steps"]] == [62, 63]


def test_a_model_finds_only_what_its_tank_may(clikae, model):
    acme = clikae.home / "acme"
    acme.mkdir()
    tanks = {name: clikae.claude(name) for name in ("a", "b", "secret", "client")}
    sessions = {
        "own": clikae.session(tanks["a"], "own walnut"),
        "fleet": clikae.session(tanks["b"], "fleet walnut"),
        "solo": clikae.session(tanks["secret"], "solo walnut"),
        "bound": clikae.session(tanks["client"], "bound walnut", cwd=acme),
        "stray": clikae.session(tanks["client"], "stray walnut"),
        "trespass": clikae.session(tanks["b"], "trespass walnut", cwd=acme),
    }
    askers = {
        "a": model(),
        "secret": model("claude/secret"),
        "client": model("claude/client", acme),
    }
    # The servers are running already, and must see these.
    clikae("solo", "claude", "secret")
    clikae("bind", "claude", "client", acme)
    for name, visible in {
        "a": {"own", "fleet"},
        "secret": {"solo"},
        "client": {"bound", "stray", "trespass"},
    }.items():
        ask = askers[name]
        assert {title.split()[0] for title in ask.found("walnut")} == visible
        for kind in sessions.keys() - visible:
            assert "no session" in ask.refusal("read_session", id=sessions[kind].id)
    assert askers["a"].found("walnut tank:secret") == []


def test_another_vendors_sessions_need_the_users_word_at_install(clikae, model):
    clikae.session(clikae.claude("a"), "About walnuts")
    clikae.codex("c")
    ask = model("codex/c")
    clikae("mcp", "install")
    assert ask.found("walnuts") == []
    clikae("mcp", "install", "--other-vendors")
    assert ask.found("walnuts") == ["About walnuts"]
    clikae("mcp", "uninstall")
    assert ask.found("walnuts") == []


def test_a_job_on_a_solo_tank_is_out_of_sight(clikae, queue, model):
    clikae("solo", "claude", "b")
    queue.run(f"say('The key is {KEY}')", "--name", "shared")
    queue.run("say()", "--tank", "b")
    ask = model()
    job = ask("get_job", id="shared")
    assert (job["state"], job["reply"].startswith("The key is"), KEY in job["reply"]) == (
        "done",
        True,
        False,
    )
    assert "no job" in ask.refusal("get_job", id=2)


def test_mail_goes_both_ways_and_not_across_a_boundary(clikae, model):
    for name in ("a", "b", "secret"):
        clikae.claude(name)
    a, b = model(), model("claude/b")
    assert a("send_mail", to="user", text="Done")["from"] == "tank.claude.a"
    assert [mail["text"] for mail in clikae("mail", "read", "--json").json] == ["Done"]
    clikae("mail", "send", "tank.claude.a", f"Use {KEY}")
    [mail] = a("read_mail")["messages"]
    assert (mail["from"], KEY in mail["text"]) == ("user", False)
    assert a("read_mail")["messages"] == []
    a("send_mail", to=b("read_mail")["your_address"], text="Hello")
    clikae("solo", "claude", "b")
    assert b("read_mail")["messages"] == []
    assert "may not go" in a.refusal("send_mail", to="tank.claude.b", text="Hello")
    assert "may not go" in b.refusal("send_mail", to="tank.claude.a", text="Hello")


@pytest.mark.parametrize(
    ("variables", "other"),
    [
        ({"CLAUDE_CONFIG_DIR": "claude/b"}, "claude/b"),
        ({"GROK_HOME": "grok/g", "GROK_SESSION_ID": "x"}, "grok/g"),
    ],
)
def test_it_refuses_to_serve_another_tanks_engine(clikae, variables, other):
    clikae.claude("a"), clikae.claude("b"), clikae.grok("g")
    paths = {name: str(clikae.store / "profiles" / value) for name, value in variables.items()}
    clikae.spawn("mcp", "serve", "--tank", "claude/a", check=False, **paths).refuses(other)


def test_a_damaged_setting_is_an_error_and_the_server_goes_on(clikae, model):
    clikae.claude("a")
    ask = model()
    settings = write(clikae.store / "config.toml", "[mcp")
    assert "config.toml" in ask.refusal("fuel")
    settings.unlink()
    assert ask("fuel")["your_tank"] == "claude/a"


def test_an_agents_mail_has_the_same_limits(clikae, model, monkeypatch):
    clikae.claude("a"), clikae.claude("b")
    clikae("mail", "read", "--as", "one")
    model("claude/b")("send_mail", to="one", text="Secret")
    clikae("solo", "claude", "b")
    for _ in range(3):
        clikae("mail", "send", "one", "word " * 1800)

    def daemon(store, command):
        sent = commands.from_json(commands.to_json(command))
        return MailService(this_fleet(), "one", is_agent=True).run(sent)

    monkeypatch.setattr(file_transport, "ask_daemon", daemon)
    monkeypatch.setenv(IDENTITY, "one")
    asker = identify(this_fleet(), "claude/a", None)
    answers = [model_mail.read(asker) for _ in range(2)]
    assert [[mail["from"] for mail in one["messages"]] for one in answers] == [
        ["user"] * 2,
        ["user"],
    ]
    assert [one["has_more"] for one in answers] == [True, False]
