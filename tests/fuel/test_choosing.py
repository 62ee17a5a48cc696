"""Which tank takes over, and why."""

import json
import time

import pytest
import time_machine

import clikae as api
from tests.harness import DAY, write


@pytest.fixture
def tanks(clikae):
    """The work is on `a`, which is dry."""
    for name in "bcd":
        clikae.claude(name)
    clikae.session(clikae.claude("a")).limit()


def configure(clikae, text):
    write(clikae.store / "config.toml", text)


def chosen(clikae):
    """The next tank, on which `fuel`, the API and `to` must agree."""
    [marked] = [key for key, row in clikae.fuel().items() if row["next"]]
    assert api.pick_tank() == marked
    assert f"to {marked}" in clikae().out
    return marked.removeprefix("claude/")


@pytest.mark.parametrize(
    ("b", "c", "best"),
    [
        ({"week": 79}, {"week": 2}, "c"),
        ({"five_hours": 79}, {"five_hours": 2}, "c"),
        ({"week": 2, "hours_left": 160}, {"week": 60, "hours_left": 10}, "c"),
        ({"week": 85, "hours_left": 1}, {"week": 70, "hours_left": 160}, "c"),
        ({"five_hours": 90, "hours_left": 1}, {"week": 70}, "c"),
        ({"week": 10}, {"week": 20}, "b"),
    ],
)
def test_the_best_tank_has_the_most_quota_for_each_hour_left(clikae, tanks, b, c, best):
    clikae.figures("claude/b", **b)
    clikae.figures("claude/c", **c)
    assert chosen(clikae) == best
    assert clikae("to", "--no-launch", "--json").json["to"] == f"claude/{best}"


def test_a_tank_that_is_not_in_use_is_preferred(clikae, tanks):
    clikae.figures("claude/b", week=10)
    clikae.figures("claude/c", week=50)
    clikae.open_session(clikae.session(clikae.tank("claude/b"), cwd=clikae.home))
    assert chosen(clikae) == "c"
    assert "in use" in clikae.fuel()["claude/b"]["why"]


def test_a_week_that_has_reset_counts_as_whole(clikae):
    clikae.claude("b")
    clikae.claude("c")
    clikae.figures("claude/b", week=60, hours_left=160)
    clikae.figures("claude/c", week=70, hours_left=1)
    with time_machine.travel(time.time() + DAY):
        assert api.pick_tank() == "claude/c"
        assert "100% of its week lapses in 6d" in clikae("fuel", "--why").out


def test_an_arranged_order_is_kept_and_a_setting_switches(clikae, tanks):
    clikae.figures("claude/b", week=79)
    clikae.figures("claude/c", week=2)
    configure(clikae, '[fuel]\nchoose_by = " Order"')
    assert chosen(clikae) == "b"
    configure(clikae, "")
    clikae("rename", "claude", "d", "0", "-f")
    assert chosen(clikae) == "c"
    assert list(clikae.fuel())[-1] == "claude/0"
    write(clikae.store / "order", "claude/a\nclaude/b\n")
    assert chosen(clikae) == "b"
    configure(clikae, '[fuel]\nchoose_by = "quota"')
    assert chosen(clikae) == "c"


def test_what_is_kept_back_is_only_for_use_by_name(clikae):
    clikae.session(clikae.claude("a")).limit()
    clikae.claude("b")
    clikae.claude("twin", "b")
    clikae.figures("claude/b", week=70)
    configure(clikae, '[tanks."claude/b"]\nkeep_back = 30')
    clikae("to", "--no-launch", check=False).refuses("kept back", "clikae to claude/b")
    assert clikae.fuel()["claude/b"]["why"] == "its last 30% is kept back"
    configure(clikae, '[tanks."claude/b"]\nkeep_back = 29')
    assert chosen(clikae) == "b"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[tanks."claude/b"]\nkeep_back = 101', "0 to 100"),
        ('[tanks."claude/b"]\nkeep_back = true', "0 to 100"),
        ('[tanks."claude/b"]\nkeep_back = "20%"', "whole number"),
        ('[tanks."claude/b"]\nkeep-back = 20', "keep_back"),
        ("[tanks.b]\nkeep_back = 20", "claude/b"),
        ('[fuel]\nchoose_by = "best"', '"quota" or "order"'),
    ],
)
def test_a_setting_that_would_not_hold_is_refused(clikae, tanks, text, words):
    configure(clikae, text)
    clikae("fuel", check=False).refuses(words)


@pytest.mark.parametrize("order", ["", "claude/a\nclaude/b\n"])
@pytest.mark.parametrize("how", ["extra usage", "by the token"])
def test_a_billed_tank_comes_last_and_a_move_to_it_says_so(clikae, how, order):
    clikae.session(clikae.claude("a")).limit()
    billed = clikae.claude("b")
    if how == "extra usage":
        clikae.figures("claude/b", five_hours=100, hours_left=1)
    else:
        write(billed / "settings.json", {"apiKeyHelper": "print-key"})
    clikae.claude("c")
    clikae.figures("claude/c", week=99)
    if order:
        write(clikae.store / "order", order)
    assert chosen(clikae) == "c"
    clikae("solo", "claude", "c")
    assert how in clikae("fuel").out
    assert how in clikae("to", "--no-launch").err


def test_each_engines_keys_are_known_to_be_billed(clikae):
    write(clikae.tank("claude/key") / ".claude.json", {"primaryApiKey": "made-up"})
    write(clikae.tank("codex/key") / "auth.json", {"OPENAI_API_KEY": "made-up"})
    write(clikae.tank("grok/key") / "auth.json", {"xai::api_key": {"key": "made-up"}})
    write(clikae.claude("plan") / "settings.json", {"env": {"CLAUDE_CODE_OAUTH_TOKEN": "made-up"}})
    clikae.codex("plan")
    clikae.grok("plan")
    billed = [key for key, row in clikae.fuel().items() if "by the token" in row["why"]]
    assert billed == ["claude/key", "codex/key", "grok/key"]


def test_fuel_says_why(clikae, tanks):
    clikae.figures("claude/b", week=17, hours_left=33)
    clikae("solo", "claude", "c")
    clikae("bind", "claude", "d", clikae.root / "tmp")
    why = dict(line.split(None, 1) for line in clikae("fuel", "--why").out.splitlines())
    assert why == {
        "claude/a": "dry",
        "claude/b": "next  83% of its week lapses in 1d 9h, or 2.52% an hour",
        "claude/c": "it is solo",
        "claude/d": f"claude/d is only for work in {clikae.root / 'tmp'}",
    }
    assert "ready · next" in clikae("fuel", "b").out


def test_check_exits_1_if_there_is_no_fuel(clikae, tanks):
    assert clikae("fuel", "--check") == clikae("fuel", "--check", "claude", "b") == (0, "", "")
    clikae("fuel", "--check", "a", check=False).refuses("claude/a is dry")
    clikae("fuel", "--check", "nobody", check=False).refuses("nobody")
    clikae("solo", "claude", "b")
    clikae("bind", "claude", "c", clikae.root / "tmp")
    clikae.session(clikae.tank("claude/d")).limit()
    done = clikae("fuel", "--check", "--json", check=False)
    assert (done.code, len(json.loads(done.out))) == (1, 4)
    assert clikae("fuel", "--check", "claude/c").code == 0


@pytest.mark.parametrize("table", ['tanks."claude/wrok"', "tanks.claude.b"])
def test_a_table_for_no_tank_is_named(clikae, tanks, table):
    configure(clikae, f"[{table}]\nkeep_back = 20")
    assert "has no effect" in clikae("fuel").err


def test_the_table_drops_the_plan_and_the_account_before_it_wraps(clikae, terminal):
    clikae.claude("personal")
    clikae.figures("claude/personal", five_hours=42, week=17)
    for width, heading in (
        (160, "TANK ACCOUNT PLAN USED SEEN STATE"),
        (100, "TANK USED SEEN STATE"),
    ):
        shell = terminal(size=(width, 24))
        shell.run("clikae fuel")
        lines = shell.wait_for("5h 42%").splitlines()
        assert heading.split() in map(str.split, lines)
        assert max(map(len, lines)) <= width
