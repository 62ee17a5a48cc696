import pytest

from tests.harness import SAMPLES, snapshot, write
from tests.lab.conftest import call


def steps(clikae, session):
    return clikae("show", session, "--json").json["steps"]


def every_sample(clikae):
    for path in (SAMPLES / "claude/transcripts").glob("*.jsonl"):
        clikae.claude_sample(clikae.claude("a"), path.stem)
    for path in (SAMPLES / "codex").glob("*.jsonl"):
        if path.stem != "session_index":
            clikae.codex_sample(clikae.codex("a"), path.stem)
    for name in ("synthesised", "tank-headless", "tank-tui"):
        clikae.grok_sample(name)
    return clikae("sessions", "--all", "--json", "-n", 500).json


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_every_sample_is_cut_and_patched_at_every_step(clikae, engine):
    cuts = 0
    for session in (one for one in every_sample(clikae) if one["engine"] == engine):
        whole = steps(clikae, session["id"])
        for at, step in enumerate(whole[:25], 1):
            expected = [*whole[: at - 1], step | {"text": "new"}]
            patch = [f"--{step['kind']}", f"{at}=new"]
            if step["kind"] == "summary":
                expected = whole[:at]
                patch = []
            elif step["tool"]:
                expected[-1] = step | {"tool": step["tool"] | {"output": "new", "failed": False}}
                patch[0] = "--result"
            made = clikae("branch", session["id"], "--at", at, *patch, "--json")
            assert made.err == "", (
                session["path"],
                at,
            )
            assert steps(clikae, made.json["id"]) == expected, (
                session["path"],
                at,
            )
            cuts += 1
    assert cuts > 10


def test_a_branch_says_where_it_came_from_and_leaves_its_source_alone(clikae, source):
    before = source.path.read_bytes()
    made = clikae("branch", source.id[:8], "--at", 5, "--drop", 4, "--json").json
    assert made | {"id": 0} == {
        "id": 0,
        "engine": "claude",
        "tank": "a",
        "cwd": source.cwd,
        "source": source.id,
        "at": 5,
    }
    assert [step["text"] for step in steps(clikae, made["id"])] == [
        "First.",
        "One.",
        "Second.",
        "Two.",
    ]
    assert f"Branched from {source.id} at step 5" in clikae("show", made["id"]).out
    assert clikae("sessions", "--json").json[0]["title"] == "First. (branch at step 5)"
    assert source.path.read_bytes() == before


@pytest.mark.parametrize("verb", ["branch", "replay"])
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--at 0", "no step 0"),
        ("--at 6", "has 5 steps"),
        ("--at 2 --prompt 3=x", "Step 3 is not in the branch"),
        ("--at 5 --drop 0", "Step 0 is not in the branch"),
        ("--at 5 --prompt 2=x", "is a reply, so it has no prompt"),
        ("--at 5 --reply 4=x", "Patch its result"),
        ("--at 5 --result 1=x", "is a prompt"),
        ("--at 5 --prompt hello", "K=TEXT"),
        ("--at 5 --prompt one=x", "not the number of a step"),
        ("--at 5 --prompt 1=", "empty"),
        ("--at 5 --prompt 1=x --drop 1", "patched twice"),
        ("--at 5 --drop 1", "would not begin with a prompt"),
        ("--at 5 --tank claude/alone", "solo"),
        ("--at 5 --tank gh/work", "holds no conversations"),
    ],
)
def test_a_bad_cut_is_refused_before_anything_is_written_or_spent(
    clikae, source, verb, flags, words
):
    write(clikae.claude("alone") / "clikae-meta/solo", "")
    clikae.tank("gh/work")
    before = snapshot(clikae.store)
    clikae(verb, source.id, *flags.split(), check=False).refuses(words)
    assert snapshot(clikae.store) == before


def test_a_patch_that_the_model_would_never_see_is_refused(clikae, source):
    source.prompt("What went before.", isCompactSummary=True).turn("Third.")
    clikae("branch", source.id, "--at", 8, "--prompt", "1=x", check=False).refuses(
        "summary at step 6"
    )
    long = clikae.session(clikae.claude("a"))
    for _ in range(60):
        call(long.prompt("More."), "cat log", "x" * 15_000)
    clikae.codex("b")
    done = clikae(
        "branch", long.id, "--at", 122, "--prompt", "1=x", "--tank", "codex/b", check=False
    )
    assert done.code == 1
    assert "too far back" in done.err


def test_a_branch_brings_no_limit_to_another_tank(clikae, clock):
    clikae.codex_sample(clikae.codex("a"), "limit-exec")
    clikae.codex("b")
    session = clikae("sessions", "--all", "--json").json[0]["id"]
    made = clikae("branch", session, "--at", len(steps(clikae, session)), "--tank", "b")
    assert "vendor's terms" in made.err
    assert clikae.states() == {"codex/a": "dry", "codex/b": "unknown"}


def test_diff_finds_the_first_step_that_differs_across_engines(clikae, source):
    clikae.codex("b")
    clikae.grok("c")

    def against(*flags):
        return clikae(
            "diff", source.id, clikae("branch", source.id, *flags, "--json").json["id"], "--json"
        ).json

    assert [against("--at", 5, "--tank", tank)["first_divergence"] for tank in "abc"] == [None] * 3
    assert against("--at", 3)["first_divergence"] == 4
    found = against(
        "--at", 5, "--result", "4=[red]\x1b[2J2 passed", "--reply", "5=Fine.", "--tank", "b"
    )
    assert found["first_divergence"] == 4
    assert found["a"]["reply"] == "Two."
    assert found["b"]["reply"] == "Fine."
    assert found["b"]["steps"] == 5
    assert found["b"]["tools"] == {"Bash": 1}
    assert found["b"]["tokens"] is None
    shown = clikae("diff", source.id, found["b"]["id"]).out
    assert [line for line in shown.split("\n") if "1 failed" in line and "[red]2 passed" in line]


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_diff_counts_the_tokens_that_an_engine_recorded(clikae, engine):
    ids = [one["id"] for one in every_sample(clikae) if one["engine"] == engine]
    counted = [clikae("diff", one, one, "--json").json["a"]["tokens"] for one in ids]
    assert any(tokens and tokens["input"] > tokens["output"] > 0 for tokens in counted)


def test_what_cannot_be_cut_in_the_engines_own_records_is_imported(clikae, source):
    source.prompt("Third.").reply(
        [{"type": "tool_use", "id": "unanswered", "name": "Bash", "input": {"command": "ls"}}]
    )
    made = clikae("branch", source.id, "--at", 7, "--result", "7=a.txt", "--json")
    assert "is an import" in made.err
    assert steps(clikae, made.json["id"])[6]["tool"]["output"] == "a.txt"
