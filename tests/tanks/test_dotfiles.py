"""Start-up files in the shapes that people write them.

Every alias and function must run as it did.
"""

import os
import subprocess

import pytest

from tests.harness import write
from tests.tanks.conftest import RC, state, through

V = "CLAUDE_CONFIG_DIR"
ALIAS = f"alias cw='{V}=~/.claude-work claude --verbose'\n"


def seen(shell, line, variable=V):
    """The arguments that the engine got, and the folder that it was pointed at."""
    run = through(shell, line)
    return run["argv"], run["env"].get(variable)


@pytest.mark.parametrize(
    ("shell", "definition", "name"),
    [
        ("bash", f"alias claude-own='{V}=~/.claude claude --model opus'", "claude-own"),
        ("bash", f'claude() {{ {V}=~/.claude command claude --model opus "$@"; }}', "claude"),
        (
            "zsh",
            f'own() {{\n  {V}="$HOME/.claude" \\\n    command claude --model opus "$@"\n}}',
            "own",
        ),
        ("zsh", f'alias claude="{V}=~/.claude/ claude --model opus"', "claude"),
        (
            "fish",
            f"function claude\n  set -lx {V} ~/.claude\n  command claude --model opus $argv\nend",
            "claude",
        ),
    ],
    indirect=["shell"],
)
def test_what_names_the_default_folder_runs_as_before(clikae, shell, definition, name):
    clikae.stand_in("claude")
    clikae.claude("me", path=clikae.home / ".claude")
    rc = write(clikae.home / RC[shell], f"{definition}\n")
    before = seen(shell, f"{name} last")
    assert before[0] == ["--model", "opus", "last"]
    assert "Made claude/" in clikae("migrate", "-f", "-k").out
    assert seen(shell, f"{name} last") == before
    assert definition in rc.read_text()


def test_the_default_logins_own_alias_outlives_the_adoption_of_its_folder(clikae):
    clikae.stand_in("claude")
    clikae.claude("me", path=clikae.home / ".claude")
    clikae("alias", "claude", "default")
    rc = clikae.home / ".bashrc"
    write(
        rc,
        rc.read_text().replace(" claude'", " claude -c'") + f"alias own='{V}=~/.claude claude'\n",
    )
    assert clikae("migrate", "-f").code == 0
    assert seen("bash", "claude-default") == (["-c"], None)
    assert seen("bash", "own") == ([], f"{clikae.home}/.claude")
    assert all(row["ok"] for row in clikae("doctor", "--json").json if row["check"] == "aliases")


def test_adopting_the_default_login_keeps_its_alias(clikae):
    clikae.stand_in("claude")
    clikae.claude("me", path=clikae.home / ".claude")
    clikae("alias", "claude", "default")
    assert clikae("init", "claude", "me", "--from", "~/.claude").code == 0
    assert seen("bash", "claude-default") == ([], None)


@pytest.mark.parametrize(
    ("engine", "variable", "folder"),
    [
        ("codex", "CODEX_HOME", ".codex"),
        ("grok", "GROK_HOME", ".grok"),
        ("gh", "GH_CONFIG_DIR", ".config/gh"),
    ],
)
def test_so_does_another_engines_default_folder(clikae, engine, variable, folder):
    clikae.stand_in(engine)
    (clikae.home / folder).mkdir(parents=True)
    write(clikae.home / ".bashrc", f"alias own='{variable}=~/{folder} {engine} --flag'\n")
    assert f"Made {engine}/own" in clikae("migrate", engine, "-f", "-k").out
    assert seen("bash", "own", variable) == (["--flag"], f"{clikae.home}/{folder}")


@pytest.mark.parametrize(
    ("shell", "text", "line"),
    [
        (
            "bash",
            f'cw() {{ export {V}=~/.claude-work; claude "$@"; }}',
            "cw >/dev/null; claude --verbose",
        ),
        ("bash", f'cw() {{ {V}=~/.claude-work claude "$@"; }}', "run=cw; $run --verbose"),
        ("zsh", f"cw() {{ {V}=~/.claude-work claude $@ }}", "X=1 noglob cw --verbose"),
        (
            "fish",
            f"function cw\n set -gx {V} ~/.claude-work\n claude $argv\nend",
            "cw >/dev/null; claude --verbose",
        ),
        ("zsh", f'flags=(-c --verbose)\nalias cw="{V}=~/.claude-work claude $flags[2]"', "cw"),
        ("bash", f'two=--verbose\nalias cw="{V}=~/.claude-work claude ${{one:-${{two}}}}"', "cw"),
        (
            "bash",
            f"alias claude-cw='{V}=~/.claude-work claude'\nalias c='claude-cw --verbose'",
            "c",
        ),
    ],
    indirect=["shell"],
)
def test_a_definition_does_all_that_it_did_after_a_move_and_a_rename(
    clikae, handmade, shell, text, line
):
    (clikae.home / ".bashrc").unlink()
    write(clikae.home / RC[shell], f"{text}\n")
    assert seen(shell, line) == (["--verbose"], str(handmade))
    assert clikae("migrate", "-f").code == 0
    assert seen(shell, line) == (["--verbose"], f"{clikae.store}/profiles/claude/cw")
    assert clikae("rename", "claude", "cw", "job", "-f").code == 0
    assert seen(shell, line) == (["--verbose"], f"{clikae.store}/profiles/claude/job")


def test_a_function_in_profile_can_still_be_read_by_sh(clikae, handmade):
    (clikae.home / ".bashrc").unlink()
    write(
        clikae.home / ".profile",
        f'cw() {{ {V}=~/.claude-work claude "$@"; }}\nreview() {{ cw -p; }}\n',
    )
    assert clikae("migrate", "-f").code == 0
    assert seen("sh", ". ~/.profile; review") == (["-p"], f"{clikae.store}/profiles/claude/cw")


@pytest.mark.parametrize("shell", ["fish"], indirect=True)
def test_a_fish_function_stays_in_its_own_file_with_its_helpers(clikae, handmade, shell):
    (clikae.home / ".bashrc").unlink()
    text = (
        f"function flags\n  echo --verbose\nend\nfunction cw\n  {V}=~/.claude-work claude (flags) "
        "$argv\nend\n"
    )
    real = write(clikae.home / "dotfiles/cw.fish", text)
    folder = clikae.home / ".config/fish/functions"
    folder.mkdir(parents=True)
    (folder / "cw.fish").symlink_to(real)
    assert clikae("migrate", "-f").code == 0
    assert seen("fish", "cw") == (["--verbose"], f"{clikae.store}/profiles/claude/cw")


@pytest.mark.parametrize(
    "line",
    [
        f"alias cw='ssh -t box {V}=~/.claude-work claude'",
        f"alias cw='docker run -e {V}=/home/node/.claude image claude'",
        f"alias cw='sudo -u other {V}=/home/other/.claude claude'",
        f"alias cw='{V}=~/.claude-work claude -p '$'a\\tb'",
    ],
)
def test_a_line_that_a_rewrite_could_break_is_left(clikae, handmade, line):
    write(clikae.home / ".bashrc", f"{line}\n")
    before = state(clikae.home)
    assert "~/.bashrc:1 is left as it is" in clikae("migrate", "-f").err
    assert state(clikae.home) == before


def test_rename_never_drops_the_flags_of_an_alias_that_it_cannot_read(clikae):
    clikae.stand_in("claude")
    clikae("init", "claude", "a", "--alias")
    rc = clikae.home / ".bashrc"
    write(rc, rc.read_text().replace(" claude'", f" claude --note {V}'"))
    assert clikae("rename", "claude", "a", "b", "-f").code == 0
    assert seen("bash", "claude-b") == (["--note", V], f"{clikae.store}/profiles/claude/b")


@pytest.mark.parametrize(
    ("shell", "sourcing", "file"),
    [
        ("bash", 'for f in ~/.config/sh/*.sh; do . "$f"; done', ".config/sh/ai.sh"),
        ("bash", 'for f in ~/sh/*\ndo\n  [ -r "$f" ] && source "$f"\ndone', "sh/ai"),
        (
            "bash",
            'for file in ~/.{path,extra}; do [ -f "$file" ] && source "$file"; done',
            ".extra",
        ),
        ("bash", 'for file in ~/.bash_x*; do source "$file"; done', ".bash_xtra"),
        ("bash", 'export DOTFILES="$HOME/my dots"\nsource "${DOTFILES}/ai.sh"', "my dots/ai.sh"),
        ("bash", 'source "${XDG_CONFIG_HOME:-$HOME/.config}/ai.sh"', ".config/ai.sh"),
        ("bash", 'here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\n. "$here/sh/ai"', "sh/ai"),
        (
            "bash",
            'parts=(\n  env\n  ai\n)\nfor p in "${parts[@]}"; do source ~/sh/$p.sh; done',
            "sh/ai.sh",
        ),
        ("bash", "for f in $(find ~/sh -name '*.sh'); do source $f; done", "sh/deep/ai.sh"),
        ("bash", 'include() { [ -f "$1" ] && source "$1"; }\ninclude ~/sh/ai', "sh/ai"),
        ("zsh", "for f (~/.zsh/**/*.zsh(N)) source $f", ".zsh/deep/ai.zsh"),
        (
            "zsh",
            "typeset -U all\nall=($HOME/dots/*/*.zsh)\nfor f in ${all:#*/x.zsh}; source $f",
            "dots/ai/a.zsh",
        ),
        ("fish", "set -l dots ~/dots\nfor f in $dots/*.fish\n  source $f\nend", "dots/ai.fish"),
        ("fish", "source $__fish_config_dir/ai.fish", ".config/fish/ai.fish"),
    ],
    indirect=["shell"],
)
def test_a_sourced_file_is_followed_and_its_backup_is_never_sourced(
    clikae, handmade, shell, sourcing, file
):
    (clikae.home / ".bashrc").unlink()
    write(clikae.home / RC[shell], f"{sourcing}\n")
    write(clikae.home / file, ALIAS)
    assert seen(shell, "cw") == (["--verbose"], str(handmade))
    assert clikae("migrate", "-f").code == clikae("rename", "claude", "cw", "job", "-f").code == 0
    assert seen(shell, "cw") == (["--verbose"], f"{clikae.store}/profiles/claude/job")


def test_a_zdotdir_that_is_not_exported_is_followed(clikae, handmade):
    (clikae.home / ".bashrc").unlink()
    write(clikae.home / ".zshenv", 'ZDOTDIR="$HOME/.config/zsh"\n')
    write(clikae.home / ".config/zsh/.zshrc", ALIAS)
    assert clikae("migrate", "-f").code == 0
    assert seen("zsh", "cw") == (["--verbose"], f"{clikae.store}/profiles/claude/cw")


def test_a_file_that_is_only_named_is_not_taken_for_a_start_up_file(clikae, handmade):
    loops = 'for f in ~/old/*; do ls "$f"; done\nfor f in ~/sh/*; do . "$f"; done\n'
    write(clikae.home / ".bashrc", f"{loops}# source ~/old/ai\n. ~/old/$(uname)\nfind . ~/old/ai\n")
    write(clikae.home / "old/ai", ALIAS)
    assert "No hand-made" in clikae("migrate", "-f").out


def test_a_file_that_sources_itself_or_a_pipe_does_not_hang(clikae, handmade):
    os.mkfifo(clikae.home / "pipe")
    write(clikae.home / ".bashrc", f"{ALIAS}source ~/.bashrc\nsource ~/pipe\nsource ~/**/**/**/x\n")
    done = subprocess.run(["clikae", "migrate", "-n"], capture_output=True, text=True, timeout=60)
    assert "moves to" in done.stdout
