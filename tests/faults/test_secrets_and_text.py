"""A marker in every login never leaves it, and hostile words stay words."""

import json
import re

import click
import pytest

from clikae.cli.verbs import VERBS, load
from scripts.reference import commands_of
from tests.faults import forks, full_home
from tests.faults.conftest import Scene
from tests.faults.full_home import EVERY_COMMAND, MARKER, logins
from tests.tanks.conftest import through

STARTS = {"subprocess.Popen": 2, "os.exec": 2, "os.posix_spawn": 2}
HOSTILE = (
    "\x1b]0;x\x07\x1b[2J\x9b1m\u202e\r[/b][@click=app.quit]<script>x</script> {0} %s "
    "$(touch pwned) `touch pwned`; touch pwned ' \" \\ '); DROP TABLE files; --"
)


def test_the_list_has_every_command():
    wanted = {
        f"{words} "
        for verb in VERBS.values()
        for words, command in commands_of(verb.name, load(verb))
        if not isinstance(command, click.Group)
    }
    assert [
        start for start in wanted if not any(f"{line} ".startswith(start) for line in EVERY_COMMAND)
    ] == []


@pytest.mark.parametrize("state", ["sound", "cut short", "of the wrong shape"])
def test_no_token_reaches_an_output_a_file_or_an_argument(clikae, home, state, some, tally):
    held_in = [
        path
        for path in clikae.home.rglob("*")
        if path.is_file() and MARKER.encode() in path.read_bytes()
    ]
    for path in held_in if state != "sound" else ():
        text = path.read_text()
        path.write_text(text.rstrip("}") if state == "cut short" else json.dumps([text]))
    scene = Scene(clikae)
    before = logins(clikae.home)
    assert len(before) == len(set(before)) == 21
    for line in EVERY_COMMAND if state == "sound" else some(EVERY_COMMAND, 20):
        scene.restore()
        result, starts = forks.watching(line, STARTS)
        assert forks.is_orderly(result), (
            line,
            result,
        )
        assert MARKER not in str((result, starts)), (
            line,
            result,
        )
        assert logins(clikae.home) + logins(clikae.root / "tmp") == before, line
        tally("commands watched for a token")


def test_escapes_markup_and_shell_syntax_stay_text(clikae, tally):
    full_home.move_in(clikae, HOSTILE)
    scene = Scene(clikae)
    shown = 0
    for line in EVERY_COMMAND:
        scene.restore()
        result = forks.run(line)
        assert forks.is_orderly(result), (line, result)
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", result.out + result.err), (
            line,
            result,
        )
        assert not ("html" in line and "<script>x" in result.out)
        assert not list(clikae.root.rglob("pwned")), line
        shown += "$(touch pwned)" in result.out + result.err
        tally("commands given hostile text")
    assert shown > 25


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_hostile_store_path_is_only_a_path_to_a_real_shell(clikae, monkeypatch, shell):
    store = clikae.home / "$(touch pwned) `touch pwned`; touch pwned ' \" \\ ! * é"
    (clikae.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    monkeypatch.setenv("CLIKAE_HOME", str(store))
    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    clikae.stand_in("claude")
    assert (
        clikae("init", "claude", "a", "--alias").code
        == clikae("rename", "claude", "a", "b", "-f").code
        == 0
    )
    for typed in ("claude-b", 'eval "$(clikae env claude b)"; claude'):
        assert through(shell, typed)["env"]["CLAUDE_CONFIG_DIR"] == f"{store}/profiles/claude/b"
    assert not list(clikae.root.rglob("pwned"))
