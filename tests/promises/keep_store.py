"""Keep this version's store as a fixture, with its answers: `scripts/test
tests/promises/keep_store.py`.
"""

import json
import shutil

from clikae.adapters.claude.slug import slug
from clikae.launch import statusline_recorder
from clikae.model.version import VERSION
from tests.faults import full_home
from tests.faults.full_home import CLAUDE, words_of
from tests.harness import NOW, this_fleet, this_store
from tests.promises.test_stores import STORES, THEIR_HOME, copy_home

USE = (
    "auto safe",
    "lang de",
    f"mark {CLAUDE} --name Mine --pin",
    "init claude kept --from ~/.claude-old",
    "solo claude kept",
    "share settings claude a",
    "share instructions claude a",
    f"to claude b --session {CLAUDE} --no-launch",
    "experiment ~/plan.toml --yes",
)
EXPERIMENT = "experiment ~/plan.toml --dry-run --json"
QUESTIONS = (
    *(
        f"{line} --json"
        for line in ("tanks", "fuel", "status", "share", "bind", "memory status", "mcp list")
    ),
    *(f"{line} --json" for line in ("agent ps", "mail log", "mail rooms", "jobs", "jobs show 1")),
    "usage --by tank --by session --by model --json",
    f"mark {CLAUDE} --json",
    EXPERIMENT,
    "agent events scout",
    "auto",
    "lang",
    "solo",
    "git-id claude a",
)


def test_keep(clikae, clock):
    full_home.move_in(clikae)
    for engine in ("codex", "grok"):  # large, and the engines' own
        shutil.rmtree(clikae.tank(f"{engine}/a") / "sessions")
    shutil.rmtree(clikae.tank("grok/a") / "logs")
    assert [clikae(*words_of(line)).code for line in USE] == [0] * len(USE)
    figures = {"rate_limits": {"five_hour": {"used_percentage": 42, "resets_at": NOW + 3600}}}
    statusline_recorder.record(this_store(), this_fleet().named("claude/b"), figures, NOW)
    branch = clikae("branch", CLAUDE, "--at", 2, "--prompt", "1=Hello", "--json").json["id"]
    lines = (*QUESTIONS, f"show {branch} --json")
    answers = {
        line: (done.json if "--json" in line else done.out)
        for line in lines
        if (done := clikae(*words_of(line)))
    }
    del answers[EXPERIMENT]["copied_at"]  # a file's time, which git does not keep
    shutil.rmtree(clikae.home / ".cache")
    for folder in list(clikae.home.rglob(f"{slug(str(clikae.home))}*")):
        folder.rename(
            folder.with_name(folder.name.replace(slug(str(clikae.home)), slug(THEIR_HOME)))
        )
    shutil.rmtree(STORES / VERSION, ignore_errors=True)
    copy_home(clikae.home, STORES / VERSION, str(clikae.home), THEIR_HOME)
    (STORES / f"{VERSION}.json").write_text(
        json.dumps(answers, indent=1).replace(str(clikae.home), THEIR_HOME) + "\n"
    )
