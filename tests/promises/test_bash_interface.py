"""Every command, flag, variable and JSON key of the bash clikae works, or says in one line what to
use.
"""

import os
from pathlib import Path

import pytest

from tests.faults import forks, full_home
from tests.faults.conftest import Scene
from tests.faults.full_home import CLAUDE
from tests.harness import write

WORK = f"""
    home | dashboard | claude a | default | claude | claude a --ephemeral -- -p x
    run claude a -p x | run claude a -- -p x
    agy | antigravity b | agy b -- -p x | agy --release | agy default --release
    init claude n --alias | init agy b | rm claude b -f | remove claude b --force --keep-data | remove claude b
    rm gh none | rename claude b n -f | rename claude b n --force | alias claude b --name cb | env claude a | env gh a
    app claude a -f -o ~/apps | app claude a --force --out ~/apps | app --board
    git-id claude a | git-id claude a --unset | git-id claude b --name N --email E
    tanks -p | list --paths | ls --json | status | status claude --json
    to b -y | continue claude b --yes -- -p x | to b --fresh | to b --session {CLAUDE} | to codex a
    relay claude a b -y --session {CLAUDE} -- -p x | relay claude a b --fresh
    handoff claude | handoff claude a --out ~/brief.md --summarizer cat | handoff claude a --to codex/a -- --oss
    resume | resume {CLAUDE} -- -p x | resume ask-tank | resume ask-tank always
    clean -d -o 1 -m 0 | resume cleanup --dry-run --older-than 1 --min-size 0 | auto | auto full | lang | lang en-US
    lang ja-JP
    watch claude a --check | watch antigravity --check | wake | wake status | wake off | wake claude b
    burn claude b --artifact out --prompt work --add-dir . --to a --timeout 9 --fresh --allow-active
    burn claude b --artifact out --prompt-file ~/prompt --no-reroute
    conduct --leg claude/b --prompt-file ~/prompt --add-dir . --out-dir ~/answers --timeout 9
    memory share team claude b -y | memory share team --yes | memory status claude a --json | solo claude a not mine
    solo gh a --off | mcp share docs | mcp share docs claude a | mcp unshare docs claude | mcp list claude
    migrate -n | migrate claude --dry-run | migrate -f -k | migrate --force --keep-login | migrate codex
    info --json | doctor | adapters | demo | help | help to | -h | --help | version | -v | --version
"""  # noqa: E501
SAY_WHAT_TO_USE = {
    "memory isolate": "clikae solo",
    "wake --watch claude a clikae-claude-a": "clikae wake on",
    "wake --sit clikae-claude-a 1800000000": "clikae wake on",
    "app claude a -t iterm2": "is for macOS",
    "agy b --release": "Switch to it first",
    "env agy b": "clikae agy b",
}
KEYS = {
    "tanks": "cli profile account path",
    "status": "cli state profile account envVar envValue",
    "info": "version installRoot profileStore shellRc platform adapters profiles",
    "memory status": "cli tank group account solo inconsistent dispatchable",
    "burn claude b --artifact out --prompt work": "ok engine tank artifact artifact_bytes reason reset rerouted_from "  # noqa: E501
    "elapsed_s run_id",
    "conduct --leg claude/b --prompt x": "out_dir captured dry other legs",
}


@pytest.fixture
def scene(clikae):
    full_home.move_in(clikae)
    write(clikae.home / "prompt", "work\n")
    write(clikae.store / "lang", "ko-KR\n")
    return Scene(clikae)


def test_every_line_works(clikae, scene):
    for line in filter(str.strip, WORK.replace("\n", "|").split("|")):
        scene.restore()
        pin = (
            {"CLAUDE_CONFIG_DIR": str(clikae.tank("claude/a"))}
            if line.split()[0] in ("to", "continue")
            else {}
        )
        result = forks.run(line, lambda pin=pin: os.environ.update(pin))
        assert result.code == 0, (line, result)


def test_the_rest_say_what_to_use(clikae, scene):
    for line, words in SAY_WHAT_TO_USE.items():
        forks.run(line).refuses(words)
    assert clikae("lang").out.startswith("ko-KR ")
    assert (clikae.store / "lang").read_text() == "ko-KR\n"


def test_the_json_keys_are_there(clikae, scene):
    for line, keys in KEYS.items():
        printed = clikae(*line.split(), "--json").json
        assert set(keys.split()) <= set(printed[0] if isinstance(printed, list) else printed), line
    assert {"engine", "tank", "status", "detail", "output", "output_bytes"} <= set(
        printed["legs"][0]
    )


def test_doctor_names_each_variable_that_has_no_effect(clikae, monkeypatch):
    names = [
        f"CLIKAE_{name}"
        for name in "AGY_KEYCHAIN AGY_LOG_HEAD_BYTES HANDOFF_AUTOLOCAL HANDOFF_LINES REF REPO_URL "
        "RESUME_DEBUG "
        "TX_HEAD_LINES TX_TAIL_BYTES UPDATE_RETRY UPDATE_TTL".split()
    ]
    for name in names:
        monkeypatch.setenv(name, "1")
    named = [
        row["subject"] for row in clikae("doctor", "--json").json if "no effect" in row["detail"]
    ]
    assert sorted(named) == names
    assert all(
        f"`{name}`" in (Path(__file__).parents[2] / "docs/from-bash.md").read_text()
        for name in named
    )


def test_an_engine_gets_the_variables_that_hooks_look_for(clikae, scene):
    clikae.stand_in("agy")
    given = clikae.spawn("agy", "default", "--", "-p", "x").json["env"]
    assert {
        "CLIKAE_HOME",
        "CLIKAE_BIN",
        "CLIKAE_ROOT",
        "CLIKAE_VERSION",
        "CLIKAE_DISPATCH",
    } <= given.keys()
    assert "CLIKAE_DISPATCH" not in clikae.spawn("run", "agy", "default").json["env"]
