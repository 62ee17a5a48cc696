import json
import os
import time
from unittest.mock import ANY

import pytest

from clikae.system import files
from tests.harness import DAY, HOUR, append, snapshot, write


@pytest.fixture
def dry(clikae):
    """A session in this directory whose tank, claude/a, has run dry. claude/b has no reading."""
    clikae.stand_in("claude", "codex", "grok")
    clikae.claude("b")
    return clikae.session(clikae.claude("a")).limit()


def carry(clikae, *words):
    return clikae(*words, "--no-launch", "--json", check=False)


def test_the_session_and_its_side_files_arrive_and_the_source_is_untouched(clikae, dry):
    a = clikae.tank("claude/a")
    b = clikae.tank("claude/b")
    dry.add("system", slug="brave-otter")
    folder = dry.path.with_suffix("").relative_to(a)
    sides = [
        f"{folder}/subagents/agent-1.jsonl",
        f"{folder}/tool-results/x.txt",
        f"tasks/{dry.id}/1.json",
        f"file-history/{dry.id}/f@v1",
        "plans/brave-otter.md",
    ]
    for side in [*sides, "plans/unrelated.md"]:
        write(a / side, side)
    os.utime(dry.path, (time.time() - 29 * DAY,) * 2)
    before = snapshot(a)

    result = carry(clikae, "to")
    assert result.json == {
        "mechanism": "resume",
        "from": "claude/a",
        "to": "claude/b",
        "session": dry.id,
        "brief": None,
        "argv": ["claude", "--resume", dry.id],
        "context_tokens": None,
        "brief_tokens": ANY,
        "host": None,
        "cwd": str(clikae.project),
    }
    copy = dry.continued_in(b).path
    assert copy.read_bytes() == dry.path.read_bytes()
    assert copy.stat().st_mtime > time.time() - HOUR
    assert copy.stat().st_mode & 0o777 == 0o600
    assert [(b / side).read_text() for side in sides] == sides
    assert not (b / "plans/unrelated.md").exists()
    assert snapshot(a) == before
    assert f"to: claude/a → claude/b (resume {dry.id})" in clikae("status").out


def test_the_engine_starts_in_the_sessions_directory_with_the_arguments(clikae, dry, monkeypatch):
    monkeypatch.chdir(clikae.home)
    seen = clikae.spawn(
        "continue", "claude", "b", "--session", dry.id[:6], "--", "--model", "opus"
    ).json
    assert seen["argv"] == ["--resume", dry.id, "--model", "opus"]
    assert seen["cwd"] == str(clikae.project)
    assert seen["env"]["CLAUDE_CONFIG_DIR"].endswith("/b")


def test_with_json_the_engines_output_stays_off_stdout(clikae, dry):
    result = clikae.spawn("to", "--json")
    assert result.json["to"] == "claude/b"
    assert '"argv": ["--resume"' in result.err


def test_the_terms_are_shown_once_and_only_across_accounts(clikae, dry):
    clikae.claude("twin", account="a")
    assert "terms" not in carry(clikae, "relay", "claude", "a", "twin").err
    assert "terms" in carry(clikae, "relay", "claude", "a", "b").err
    assert "terms" not in carry(clikae, "relay", "claude", "a", "b").err
    assert (clikae.store / "carry-notice-shown").read_text() == ""


def test_the_old_limit_is_not_the_new_tanks_nor_a_forks_and_the_old_tank_keeps_it(clikae, dry):
    carry(clikae, "to")
    there = dry.continued_in(clikae.tank("claude/b"))
    write(there.path.with_stem("a-fork"), there.path.read_bytes(), at=time.time() - HOUR)
    assert clikae.states() == {"claude/a": "dry", "claude/b": "unknown"}
    there.turn("Go on.").limit(DAY)
    assert "claude/a is dry" in carry(clikae, "to", "a").err
    fuel = clikae.fuel()
    assert [row["state"] for row in fuel.values()] == ["dry", "dry"]
    assert fuel["claude/a"]["resets_at"] < fuel["claude/b"]["resets_at"]


def test_an_older_copy_is_replaced_even_if_it_was_opened_or_torn(clikae, dry):
    old = dry.copied_to(clikae.tank("claude/b"))
    old.note("cost-state").note("last-prompt")
    dry.turn("More.")
    for _ in range(2):
        assert "older copy" in carry(clikae, "relay", "claude", "a", "b").err
        assert [path.read_bytes() for path in old.path.parent.iterdir()] == [dry.path.read_bytes()]
        write(old.path, dry.path.read_bytes()[:-40])


def test_a_longer_copy_is_never_overwritten(clikae, dry):
    longer = dry.copied_to(clikae.tank("claude/b")).turn("More.")
    before = longer.path.read_bytes()
    dry.note("cost-state")
    assert "went further" in carry(clikae, "relay", "claude", "a", "b").err
    assert longer.path.read_bytes() == before


@pytest.mark.parametrize("difference", ["turn", "title", "unknown"])
def test_a_diverged_copy_becomes_a_session_of_its_own(clikae, dry, difference):
    b = clikae.tank("claude/b")
    other = dry.copied_to(b)
    {
        "turn": lambda: other.turn("Pecan."),
        "title": lambda: other.note("custom-title", customTitle="Mine"),
        "unknown": lambda: other.note("new-kind"),
    }[difference]()
    write(b / f"tasks/{dry.id}/1.json", "theirs")
    write(clikae.tank("claude/a") / f"tasks/{dry.id}/1.json", "ours")
    before = other.path.read_text()
    dry.turn("Almond.")

    result = carry(clikae, "relay", "claude", "a", "b")
    (kept,) = set(other.path.parent.glob("*.jsonl")) - {other.path}
    assert kept.stem in result.err
    assert kept.read_text() == before.replace(dry.id, kept.stem)
    assert other.path.read_bytes() == dry.path.read_bytes()
    assert [(b / f"tasks/{name}/1.json").read_text() for name in (kept.stem, dry.id)] == [
        "theirs",
        "ours",
    ]


def test_a_carry_that_fails_at_any_write_loses_nothing_and_the_next_finishes_it(
    clikae, dry, monkeypatch
):
    b = clikae.tank("claude/b")
    replacing = files.replacing
    other = dry.copied_to(b).turn("Pecan.")
    write(b / f"tasks/{dry.id}/1.json", "theirs")
    for name in "12":
        write(clikae.tank("claude/a") / f"tasks/{dry.id}/{name}.json", "ours")
    dry.turn("Almond.")
    write(clikae.store / "carry-notice-shown", "")
    allowed = 0

    def one_write_only(path, **options):
        nonlocal allowed
        if b in path.parents and (allowed := allowed - 1) < 0:
            raise OSError(28, "No space left on device", str(path))
        return replacing(path, **options)

    monkeypatch.setattr(files, "replacing", one_write_only)
    while (result := carry(clikae, "relay", "claude", "a", "b")).code:
        assert "No space left" in result.err
        assert "Pecan." in other.path.read_text()
        allowed = 2
    assert sorted("Pecan." in path.read_text() for path in other.path.parent.glob("*.jsonl")) == [
        False,
        True,
    ]
    assert sorted(path.read_text() for path in b.glob("tasks/*/*")) == ["ours", "ours", "theirs"]


def test_an_open_source_is_a_warning_and_an_open_target_a_refusal(clikae, dry):
    status = {"pid": os.getpid(), "sessionId": dry.id, "status": "idle"}
    write(clikae.tank("claude/a") / "sessions/1.json", status)
    assert f"still open on claude/a (process {os.getpid()})" in carry(clikae, "to").err
    dry.turn("More.")
    write(clikae.tank("claude/b") / "sessions/1.json", status)
    carry(clikae, "relay", "claude", "a", "b").refuses("open on claude/b", "Close it")


def test_the_source_is_the_pinned_tank_or_else_the_newest_here(clikae, dry, monkeypatch):
    clikae.claude("c")
    newer = clikae.session(clikae.tank("claude/b"), at=time.time() - 60)
    clikae.session(clikae.tank("claude/a"), cwd=f"{clikae.project}/sub", at=time.time() - 10)
    dry.note("cost-state")  # merely opened, which does not make it newer
    assert carry(clikae, "to", "c").json["session"] == newer.id
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(clikae.tank("claude/a")))
    monkeypatch.setenv("GH_CONFIG_DIR", str(clikae.tank("gh/x")))
    assert carry(clikae, "to", "c").json["session"] == dry.id


def test_the_reserve_prefers_ready_then_no_reading_then_low_around_the_ring(clikae, dry):
    write(
        clikae.store / "order",
        "claude/ready-before\nclaude/a\ncodex/x\nclaude/low\nclaude/b\nclaude/ready-after\n",
    )
    clikae.codex("x")
    clikae.claude("twin", account="a")
    clikae.tank("claude/new")
    clikae.tank("gh/x")
    clikae.session(clikae.claude("home", path=clikae.home / ".claude"), cwd="/x")
    clikae.session(clikae.claude("low"), cwd="/x").limit(DAY, "seven_day_opus")
    for name in ("ready-before", "ready-after"):
        clikae.session(clikae.claude(name), cwd="/x")
    for expected in ("ready-after", "ready-before", "b", "low"):
        assert carry(clikae, "to", "claude", "--fresh").json["to"] == f"claude/{expected}"
        clikae("solo", "claude", expected)
    carry(clikae, "to", "claude").refuses(
        "No tank can take over", "it is back at", "clikae to claude default"
    )
    clikae("solo", "claude", "default", "--off")
    assert carry(clikae, "to").json["to"] == "claude/default"


def test_a_solo_tank_takes_nothing_and_gives_only_when_told(clikae, dry):
    clikae("solo", "claude", "a")
    carry(clikae, "to").refuses("claude/a is solo")
    assert carry(clikae, "to", "b").code == 0
    carry(clikae, "to", "a").refuses("claude/a is solo", "--off")


def test_fresh_copies_nothing(clikae, dry, monkeypatch):
    fresh = carry(clikae, "to", "--fresh").json
    assert fresh["mechanism"] == "fresh"
    assert fresh["session"] is None
    assert fresh["argv"] == ["claude"]
    monkeypatch.chdir(clikae.home)
    result = carry(clikae, "relay", "claude", "a", "b")
    assert result.json["mechanism"] == "fresh"
    assert "nothing to carry" in result.err
    assert not (clikae.tank("claude/b") / "projects").exists()


def test_mistakes_change_nothing(clikae, dry, monkeypatch):
    clikae.tank("gh/x")
    before = snapshot(clikae.store)
    carry(clikae, "to", "a").refuses("already on claude/a")
    carry(clikae, "to", "bb").refuses("Did you mean 'b'?")
    carry(clikae, "to", "gh", "x").refuses("holds no conversations")
    carry(clikae, "to", "--session", "zzz").refuses("No session")
    carry(clikae, "to", "--fresh", "--session", dry.id).refuses("cannot apply")
    carry(clikae, "to", "claude", "b", "hello").refuses("after --")
    carry(clikae, "relay", "claude").refuses("needs a tank")
    (clikae.bin / "claude").unlink()
    assert clikae("to", check=False).code == 127
    monkeypatch.chdir(clikae.home)
    carry(clikae, "to").refuses("No session was recorded in ~", "--session")
    assert snapshot(clikae.store) == before


def test_on_a_terminal_it_shows_and_asks_and_enter_means_no(clikae, dry, terminal):
    clikae.claude("c")
    shell = terminal()
    shell.run("clikae to")
    shell.wait_for("Remember the word walnut.", "From   claude/a", "To     claude/b", "Go ahead?")
    shell.press("Enter")
    shell.wait_for("Nothing was carried")
    assert not list(clikae.tank("claude/b").glob("projects"))

    shell.run("clear; echo again; clikae to --no-launch")
    shell.wait_for("again\n")
    for question, answer in (
        ("Go ahead?", "p"),
        ("Carry to [1-2", "2"),
        ("To     claude/c", "y"),
        ("Press Enter", ""),
    ):
        shell.wait_for(question)
        shell.run(answer)
    shell.wait_for("claude/a → claude/c")


def test_a_carry_sets_right_a_copy_that_something_else_made(clikae, dry):
    dry.copied_to(clikae.tank("claude/b"))
    carry(clikae, "relay", "claude", "a", "b")
    assert clikae.states() == {"claude/a": "dry", "claude/b": "unknown"}
    append(clikae.store / "carry-points/claude/b.jsonl", "{torn")
    assert "carry-points/claude/b.jsonl" in clikae("fuel").err


def test_a_plan_edited_in_the_target_and_a_shell_command_run_there_are_kept(clikae, dry):
    a = clikae.tank("claude/a")
    b = clikae.tank("claude/b")
    other = dry.add("system", slug="otter").copied_to(b)
    write(a / "plans/otter.md", "ours")
    write(b / "plans/otter.md", "edited by hand")
    dry.turn("More.")
    carry(clikae, "relay", "claude", "a", "b")
    assert sorted(path.read_text() for path in b.glob("plans/*")) == ["edited by hand", "ours"]

    other.prompt("<bash-input>make</bash-input>")
    dry.turn("Yet more.")
    carry(clikae, "relay", "claude", "a", "b")
    (kept,) = set(other.path.parent.glob("*.jsonl")) - {other.path}
    assert f'"slug":"otter-{kept.stem[:8]}"' in kept.read_text()
    assert (b / f"plans/otter-{kept.stem[:8]}.md").exists()


def test_a_damaged_line_is_mentioned_and_an_unreadable_tank_passed_over(clikae, dry):
    append(dry.path, '{"type":"user","mess\n')
    clikae.claude("c")
    locked = clikae.tank("claude/b") / "projects"
    locked.mkdir(0)
    result = clikae.spawn_unprivileged("to", "--no-launch", "--", "-p", "Go on")
    locked.chmod(0o700)
    assert "1 damaged line" in result.err
    assert f"clikae claude/c -- --resume {dry.id} -p 'Go on'" in result.out


def test_signed_reasoning_is_kept_byte_for_byte_or_dropped_whole(clikae):
    thought = {"type": "thinking", "thinking": f"About {clikae.project}.", "signature": "c2ln"}
    session = clikae.session(clikae.claude("a"), reply=[thought, {"type": "text", "text": "Done."}])
    other = clikae.claude("b")
    codex = clikae.codex("c")
    assert (
        clikae("to", "b", "--no-launch").code
        == clikae("to", "codex", "--full", "--no-launch").code
        == 0
    )
    branch = clikae("branch", session.id, "--at", 2, "--json").json
    for path in (
        session.continued_in(other).path,
        next(clikae.store.rglob(f"{branch['id']}.jsonl")),
    ):
        assert json.dumps(thought, separators=(",", ":")) in path.read_text()
    assert "c2ln" not in next(codex.rglob("rollout-*")).read_text()


def test_a_state_file_with_a_stale_tail_is_read_and_not_written_back(clikae):
    clikae.session(clikae.claude("a"))
    torn = write(
        clikae.claude("b") / ".claude.json",
        '{"oauthAccount": {"emailAddress": "b@example.com"}}"tail": 1}',
    )
    before = torn.read_bytes()
    assert clikae("to", "b", "--no-launch").code == 0
    assert torn.read_bytes() == before
    assert clikae.fuel()["claude/b"]["account"] == "b@example.com"


def test_a_named_tank_takes_it_even_when_dry(clikae):
    clikae.session(clikae.claude("b"), cwd="/elsewhere").limit()
    clikae.session(clikae.claude("a"))
    done = clikae("to", "b", "--no-launch", "--json")
    assert done.json["to"] == "claude/b"
    assert "claude/b is dry" in done.err


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("claude/b", "The next turn sends about 84k tokens again. A brief would send about"),
        ("codex/b --full", "The next turn sends about 84k tokens again."),
        ("codex/b", "tokens, in place of the session's 84k."),
    ],
)
def test_it_says_how_many_tokens_a_carry_sends(clikae, how, words):
    talk = clikae.session(clikae.claude("a")).prompt("More.")
    talk.paid(1000, 500, cache_read_input_tokens=82_500)
    clikae.claude("b")
    clikae.codex("b")
    brief = clikae("handoff", "claude").out
    result = clikae("to", *how.split(), "--no-launch", "--json")
    assert words in result.err
    assert (result.json["context_tokens"], result.json["brief_tokens"]) == (84_000, len(brief) // 4)
