"""`clikae usage`: its groups, filters, prices and three forms of output."""

import csv
import io
import time
from datetime import date, datetime

import pytest

import clikae as api
from tests.harness import DAY, HOUR, Transcript, repository, write
from tests.rig.records import Rollout

MILLION = 1_000_000


@pytest.fixture
def spend(clikae):
    """One response, in a session of its own."""

    def spend(sent=100, received=0, *, at=None, tank="a", cwd=None, **options):
        at = datetime.fromisoformat(at).timestamp() if isinstance(at, str) else at
        talk = Transcript(clikae.claude(tank), cwd or clikae.project, at=at and at - 2)
        return talk.prompt(f"Spend {sent}.").paid(sent, received, **options)

    return spend


def cost(clikae):
    return clikae("usage", "--json").json["total"]["cost"]


def test_json_has_all_history_by_day_and_the_table_the_last_30_days(clikae, spend, clock):
    spend(1000, at="2026-11-25T12:00")
    spend(2000, at="2026-11-26T00:00")
    spend(8000, at="2026-12-25T12:00")
    found = clikae("usage", "--json").json
    figures = {
        "requests": 1,
        "input": 1000,
        "output": 0,
        "cache_read": 0,
        "cache_write": 0,
        "cost": 0.005,
    }
    assert found["rows"][0] == {"day": "2026-11-25", **figures, "unpriced": []}
    assert found["total"] == figures | {"requests": 3, "input": 11000, "cost": 0.055}
    assert found == api.read_usage()
    assert (
        api.read_usage(since=date(2026, 11, 26), until=datetime(2026, 12, 1))["total"]["input"]
        == 2000
    )
    shown = clikae("usage")
    _, first, second, total, recent, note = shown.out.splitlines()
    assert (first[:10], second[:10], total.split()[:2]) == (
        "2026-11-26",
        "2026-12-25",
        ["Total", "2"],
    )
    assert second.count("█") == 4 * first.count("█") > 0
    assert "estimate" in note
    assert "last 30 days" in recent


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("UTC", {"2026-11-30": 11}),
        ("Asia/Kathmandu", {"2026-11-30": 1, "2026-12-01": 10}),
        ("Pacific/Auckland", {"2026-12-01": 11}),
    ],
)
def test_days_are_local_wherever_they_were_counted(clikae, spend, zone, name, days):
    spend(1, at="2026-11-30T18:14:59Z")
    spend(10, at="2026-11-30T18:15:00Z")
    clikae("sessions")
    zone(name)
    assert clikae.usage("day") == days
    assert clikae.usage("month") == {day[:7]: sent for day, sent in days.items()}
    assert clikae.usage("week") == {"2026-11-30": 11}


@pytest.mark.parametrize(
    ("flags", "sent"),
    [
        ("--since 2026-11-30", 1110),
        ("--until 2026-11-30", 111),
        ("--since 2026-11 --until 2026-11", 111),
        ("--since 2026-11-30T10:05", 1100),
        ("--until 2026-11-30T10:05", 11),
        ("--since 2026-11-30T10:01 --until 2026-11-30T10:03", 10),
        ("--since 2026-11-30T10:03 --until 2026-11-30T10:04", 0),
        ("--since 2026-11-30T09:50 --until 2026-11-30T10:03", 10),
    ],
)
def test_times_are_exact_and_a_last_day_is_included(clikae, spend, flags, sent):
    for tokens, at in (
        (1, "11-29T23:59"),
        (10, "11-30T10:02"),
        (100, "11-30T10:07"),
        (1000, "12-01T00:00"),
    ):
        spend(tokens, at=f"2026-{at}")
    assert clikae("usage", "--json", *flags.split()).json["total"]["input"] == sent


def test_groupings_nest_in_the_order_given_with_the_dearest_first(clikae, spend):
    spend(1, tank="a")
    spend(20, tank="b", model="claude-haiku-4-5")
    spend(300, tank="b")
    rows = api.read_usage(["tank", "Model"])["rows"]
    assert [(row["tank"], row["model"], row["input"]) for row in rows] == [
        ("claude/b", "claude-opus-5", 300),
        ("claude/b", "claude-haiku-4-5", 20),
        ("claude/a", "claude-opus-5", 1),
    ]


def test_a_project_is_a_repository_with_its_folders_and_worktrees(clikae, spend):
    tree = clikae.home / "tree"
    repository(clikae.project, tree)
    (clikae.project / "src").mkdir()
    for sent, cwd in (
        (1, clikae.project),
        (10, clikae.project / "src"),
        (100, tree),
        (1000, clikae.home),
    ):
        spend(sent, cwd=cwd)
    Rollout(clikae.codex("a"), tree).prompt("Hi.").counts(10_000)
    assert clikae.usage("project") == {str(clikae.project): 10_111, str(clikae.home): 1000}
    assert clikae.usage("engine", "--project") == {"claude": 111, "codex": 10_000}
    assert clikae.usage("engine", "--project", tree, "--tank", "claude/a") == {"claude": 111}
    assert clikae.usage("engine", "--project", "~", "--tank", "a") == {"claude": 1000}
    assert api.read_usage("tank", project=tree, engine="codex")["total"]["input"] == 10_000


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--by colour", "day, week"),
        ("--since soon", "soon"),
        ("--until 2026-13", "2026-13"),
        ("--since today --until yesterday", "Swap"),
        ("--tank nobody", "nobody"),
        ("--engine gh", "gh"),
        ("--engine agy", "does not record"),
        ("--tank agy/x", "does not record"),
        ("--csv --json", "together"),
        ("--window --by day", "--window"),
    ],
)
def test_what_cannot_apply_is_refused(clikae, spend, flags, words):
    spend()
    clikae.tank("antigravity/x")
    clikae("usage", *flags.split(), check=False).refuses(words)


def test_with_nothing_on_record_no_store_is_made(clikae):
    assert clikae("usage", "--json").json["total"]["cost"] == 0
    assert (
        "No usage is on record for ~/project/api since" in clikae("usage", "--project", "api").err
    )
    assert not clikae.store.exists()


@pytest.mark.parametrize(
    ("options", "dollars"),
    [
        ({"sent": 100_000}, 0.5),
        ({"received": 100_000}, 2.5),
        ({"cache_read_input_tokens": 100_000}, 0.05),
        ({"cache_creation_input_tokens": 100_000}, 0.625),
        (
            {
                "cache_creation_input_tokens": 100_000,
                "cache_creation": {
                    "ephemeral_1h_input_tokens": 60_000,
                    "ephemeral_5m_input_tokens": 40_000,
                },
            },
            0.6 + 0.25,
        ),
        ({"sent": 100_000, "model": "claude-opus-4-5-20251101"}, 0.5),
        ({"sent": 100_000, "model": "claude-sonnet-4-20250514"}, 0.3),
        ({"sent": 200_000, "model": "claude-sonnet-4-5"}, 0.6),
        ({"sent": 200_001, "model": "claude-sonnet-4-5"}, 1.200006),
    ],
)
def test_each_kind_of_token_has_its_own_price(clikae, spend, options, dollars):
    spend(**{"sent": 0, "model": "claude-opus-4-5", "at": "2026-01-10T12:00"} | options)
    assert cost(clikae) == pytest.approx(dollars)


def test_many_short_requests_do_not_add_up_to_a_long_ones_price(clikae, spend):
    model = "claude-sonnet-4-5"
    spend(150_000, model=model, at="2026-01-10T12:00").paid(150_000, 0, model=model)
    assert cost(clikae) == pytest.approx(0.9)


def test_fast_mode_costs_more_even_if_only_a_later_record_shows_it(clikae, spend):
    talk = spend(100_000, message_id="msg_1")
    usual = cost(clikae)
    talk.paid(100_000, 0, message_id="msg_1", speed="fast")
    assert cost(clikae) > usual


@pytest.mark.parametrize("model", ["house-model-1", "claude-opus-4-50", "claude-sonnet-4-5-tuned"])
def test_a_model_with_no_price_is_never_free(clikae, spend, model):
    spend(1000, model=model)
    assert cost(clikae) is None
    spend(1000)
    found = clikae("usage", "--by", "model", "--json").json
    assert {row["model"]: row["cost"] for row in found["rows"]} == {
        model: None,
        "claude-opus-5": 0.005,
    }
    assert (found["unpriced"], found["total"]["cost"]) == ([model], 0.005)
    shown = clikae("usage", "--by", "model").out
    assert " unpriced " in shown
    assert ">$0.01" in shown


def test_the_settings_give_and_replace_prices_for_all_history(clikae, spend):
    spend(MILLION, MILLION, model="house-1.5", cache_read_input_tokens=MILLION)
    spend(MILLION, MILLION)
    clikae("usage")
    write(
        clikae.store / "config.toml",
        '[prices."House-1.5"]\ninput = 1\noutput = 2.5\n[prices.claude-opus-5]\noutput = 0\n',
    )
    assert clikae.usage("model", figure="cost") == {"house-1.5": 4.5, "claude-opus-5": 5}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[prices.x]\ninput = -1", "prices.x.input"),
        ('[prices.x]\ninput = "3"', "prices.x.input"),
        ("[prices.x]\ninput = nan", "prices.x.input"),
        ("[prices.x]\ninputs = 3", "cache_read"),
        ("[prices.gpt-5.1]\ninput = 3", "quotes"),
    ],
)
def test_a_mistake_in_a_price_is_named_and_stops_nothing_else(clikae, spend, text, words):
    spend()
    write(clikae.store / "config.toml", text)
    clikae("usage", check=False).refuses(words)
    assert len(clikae("sessions", "--json").json) == 1


def test_a_known_model_on_another_day_does_not_load_the_price_library(clikae, spend):
    spend(model="claude-opus-4-5", at="2026-01-10T12:00")
    first = cost(clikae)
    spend(model="claude-opus-4-5", at="2026-03-10T12:00")
    again = clikae.spawn("usage", "--json", PYTHONPROFILEIMPORTTIME="1")
    assert "genai_prices" not in again.err
    assert again.json["total"]["cost"] == pytest.approx(2 * first)


def test_a_price_that_changed_holds_only_for_its_own_days(clikae, spend):
    spend(MILLION, model="o3", at="2025-05-01T12:00")
    assert cost(clikae) == pytest.approx(10)
    spend(MILLION, model="o3", at="2025-07-01T12:00")
    assert cost(clikae) == pytest.approx(10 + 2)


def test_a_warm_report_does_not_load_the_price_library(clikae, spend):
    spend()
    loads = [clikae.spawn("usage", PYTHONPROFILEIMPORTTIME="1").err for _ in range(2)]
    assert ["genai_prices.data" in text for text in loads] == [True, False]


@pytest.mark.parametrize("name", ["=SUM(A1)", "+1", "-1", "@cmd", "\t=1", '=1,"2"\n=3'])
def test_no_cell_of_the_csv_is_a_formula(clikae, spend, name):
    spend(cwd=name, model=name).note("custom-title", customTitle=name)
    text = clikae("usage", "--by", "project", "--by", "model", "--by", "session", "--csv").out
    [row] = csv.DictReader(io.StringIO(text))
    plain = " ".join(name.split())
    assert [row[key] for key in ("project", "model", "title", "unpriced")] == [f"'{plain}"] * 4
    assert (row["input"], row["cost"]) == ("100", "")


def test_a_window_lists_the_sessions_that_spent_it(clikae, spend):
    now = time.time()
    recent = spend(1, at=now - 2.9 * HOUR)
    earlier = spend(10, at=now - 3.1 * HOUR)
    spend(100, at=now - 3 * DAY)
    spend(100, at=now + 400 * DAY)
    unread = spend(1000, at=now - 4.9 * HOUR, tank="b")
    clikae.figures("claude/a", five_hours=42, week=17, hours_left=120)  # 3 hours and 2 days in
    found = clikae("usage", "--window", "--json").json
    assert [(row["tank"], row["window"], row["session"]) for row in found["rows"]] == [
        ("claude/a", "5h", recent.id),
        ("claude/a", "7d", earlier.id),
        ("claude/a", "7d", recent.id),
        ("claude/b", "5h", unread.id),
        ("claude/b", "7d", unread.id),
    ]
    assert [window["used_percent"] for window in found["windows"]] == [42, 17, None, None]
    assert found["total"]["input"] == 1011
    shown = clikae("usage", "--window").out
    for words in ("5h window, 42% used", "Spend 10.", "no reset is known", "from elsewhere"):
        assert words in shown
    assert len(clikae("usage", "--window", "--csv", "--tank", "b").out.splitlines()) == 3


def test_a_dry_tank_comes_last_with_what_its_twin_spent(clikae, spend):
    spend(1000, tank="z")
    spend(2000).limit()
    twin = clikae.claude("twin", account="a")
    Transcript(twin, clikae.project, at=time.time() - 2 * HOUR).prompt("Hi.").paid(9000, 0)
    assert clikae("usage", "--window").out.startswith("claude/z ")
    shown = clikae("usage", "--window", "--tank", "a").out
    assert shown.startswith("claude/a  dry")
    assert "claude/twin spent another 9.0k tokens" in shown
    assert shown.count("Spend 2000.") == 1


def test_the_bars_are_left_out_where_they_do_not_fit(clikae, spend, terminal):
    spend(5000)
    screen = terminal(size=(44, 24))
    screen.run("clikae usage --by session")
    rows = [line for line in screen.wait_for("last 30").splitlines() if "$0.03" in line]
    assert len(rows) == 2
    assert all(len(row) <= 44 and row.endswith("$0.03") for row in rows)


def test_the_table_fits_a_narrow_terminal(clikae, spend, terminal):
    spend(5000, cwd=clikae.home / ("long" * 30)).note("custom-title", customTitle="検索" * 50)
    screen = terminal(size=(80, 24))
    screen.run("clikae usage --by project --by session")
    screen.wait_for("last 30 days")
    assert any(
        line.startswith("…") and "$0.03" in line and line.endswith("█")
        for line in screen.screen.splitlines()
    )
