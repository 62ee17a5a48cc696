import os

import pytest

from tests.harness import write
from tests.tanks.conftest import RC, state, through

V = "CLAUDE_CONFIG_DIR"
POSIX = [
    f"""alias cw='{V}="$HOME/my acct" EXTRA=1 claude --model "a b"'""",
    f'''alias cw="{V}=\\"$HOME/my acct\\" EXTRA=1 claude --model 'a b'"''',
    f"""alias cw='EXTRA=1 {V}=~/my\\ acct command claude --model a\\ b'  # work""",
    f"""  alias cw='env "{V}=${{HOME}}/my acct/" EXTRA=1 claude --model '\\''a b'\\'''""",
    f'''alias cw="{V}='$HOME/my acct' EXTRA=$ONE \\\n  claude --model 'a b'"''',
    f"""cw() {{ {V}="$HOME/my acct" EXTRA=1 claude --model 'a b' "$@"; }}""",
    f"""function cw {{\n # work\n export {V}="$HOME"/'my acct'\n  local -x EXTRA=1\n  claude --model 'a b' "$@"\n}}""",  # noqa: E501
]
FISH = [
    f"""alias cw 'env {V}="$HOME/my acct" EXTRA=1 claude --model "a b"'""",
    f'''alias cw="{V}=\\"$HOME/my acct\\" EXTRA=$ONE claude --model 'a b'"''',
    f"""alias cw '{V}=~/my\\ acct EXTRA=1 claude --model \\'a b\\''""",
    f"""function cw -d 'Work'\n  set -lx {V} "$HOME/my acct"\n  EXTRA=1 command claude --model 'a b' $argv\nend""",  # noqa: E501
    f"""function cw; env {V}={{$HOME}}/'my acct' EXTRA=1 claude --model 'a b' $argv; end""",
]


def test_every_usual_spelling_runs_the_same_afterwards(clikae, shell):
    clikae.stand_in("claude")
    forms = list(enumerate(FISH if shell == "fish" else POSIX))
    lines = [form.replace("cw", f"cw{n}", 1).replace("acct", f"acct{n}") for n, form in forms]
    rc = write(clikae.home / RC[shell], "\n".join(["export ONE=1", *lines, "# the end"]))
    for n, _ in forms:
        write(clikae.home / f"my acct{n}/mark", str(n))

    def seen(n):
        run = through(shell, f"cw{n} last")
        return run["argv"], run["env"]["EXTRA"], os.path.normpath(run["env"][V])

    assert [seen(n) for n, _ in forms] == [
        (["--model", "a b", "last"], "1", f"{clikae.home}/my acct{n}") for n, _ in forms
    ]
    result = clikae("migrate", "-f")
    assert result.code == 0
    assert result.err == ""
    for n, _ in forms:
        tank = clikae.store / f"profiles/claude/cw{n}"
        assert seen(n) == (["--model", "a b", "last"], "1", str(tank))
        assert (tank / "mark").read_text() == str(n)
        assert (clikae.home / f"my acct{n}").readlink() == tank
    assert rc.read_text().endswith("# the end")
    assert shell == "fish" or "# work" in rc.read_text()
    assert "No hand-made" in clikae("migrate", "-f").out


@pytest.mark.parametrize(
    "line",
    [
        f"alias cw='{V}=$XDG_CONFIG_HOME/cw claude'",
        f"alias cw='{V}=.cw claude'",
        f"alias cw='{V}=$(pick) claude'",
        f"alias cw='{V}=~/.cw claude",
        f"alias cw='{V}=~/.cw code'",
        f"alias cw='{V}=~/.cw claude' other=ls",
        f"alias cw='{V}=~/.cw claude'; echo hi",
        f"true && alias cw='{V}=~/.cw claude'",
        f"export {V}=~/.cw",
        f'cw() {{ cd ~/w; {V}=~/.cw claude "$@"; }}',
        f'cw() {{ {V}=~/.cw claude "$@"; echo done; }}',
        f'cw() {{ {V}=~/.cw claude --model "$1" "$@"; }}',
        f"cw() {{ {V}=~/.cw claude; }}",
        f"alias cw='{V}=~/.cw claude-monitor'",
    ],
)
def test_a_line_that_is_not_understood_is_reported_and_left(clikae, line):
    write(clikae.home / ".cw/mark", "")
    write(clikae.home / ".zshrc", f"# {V} is below\n{line}\n")
    before = state(clikae.home)
    result = clikae("migrate", "-f")
    assert result.code == 0
    assert result.err.count("\n") == 1
    assert "~/.zshrc:2 is left as it is" in result.err
    assert state(clikae.home) == before


@pytest.mark.parametrize("flags", [["--dry-run", "-f"], []])
def test_the_plan_is_shown_and_nothing_happens_without_a_yes(clikae, handmade, flags):
    before = state(clikae.home)
    result = clikae.spawn("migrate", *flags, stdin="y\n")
    assert result.code == 0
    assert "~/.claude-work moves to ~/.clikae/profiles/claude/work" in result.out
    assert state(clikae.home) == before


def test_on_a_terminal_it_asks(clikae, handmade, terminal):
    screen = terminal()
    screen.run("clikae migrate")
    screen.wait_for("Make 1 tank? [y/N]")
    screen.run("y")
    screen.wait_for("Made claude/work")
    assert handmade.is_symlink()


def test_a_file_login_needs_no_keyring(clikae, handmade):
    assert clikae("migrate", "-f", "--keep-login").code == 0
    assert [row["account"] for row in clikae("tanks", "--json").json] == ["x@example.com"]
    assert [row["tank"] for row in clikae("sessions", "--json").json] == ["work"]
    assert (clikae.store / "version").read_text() == "2\n"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".zshrc", 'export NOTES="$HOME"/.claude-work/notes'),
        (".zshrc", f"alias other='{V}=~/.claude-work claude -c'"),
        ("bin/nightly", f"#!/bin/sh\n{V}=${{HOME}}/.claude-work claude"),
        (".config/Code/User/settings.json", '{"value": "HOME/.claude-work"}'),
        (".claude/settings.json", '{"command": "~/.claude-work/hook.sh"}'),
        (".claude/skills/one", None),
        (".bashrc.d/ai.sh", f"alias other='{V}=~/.claude-work claude'"),
        (".zshrc", f'cl() {{ {V}="$HOME/.claude-$1" claude; }}'),
    ],
)
def test_a_folder_that_something_else_names_stays_where_it_is(clikae, handmade, file, text):
    path = write(clikae.home / file, (text or "").replace('"HOME', f'"{clikae.home}'))
    if text is None:
        path.unlink()
        path.symlink_to(handmade / "projects")
    before = state(handmade)
    assert f"stays where it is, because ~/{file}" in clikae("migrate", "-f").out
    assert state(handmade) == before
    assert (
        clikae.spawn("claude", "work").json["env"][V]
        == through("bash", "claude-work")["env"][V]
        == str(handmade)
    )


def test_a_comment_or_a_longer_name_is_no_mention(clikae, handmade):
    write(
        clikae.home / ".zshrc", "# see ~/.claude-work\nls ~/.claude-work-old ~/.claude-work.bak\n"
    )
    assert "moves to" in clikae("migrate", "-f").out


def test_the_default_home_is_adopted_and_listed_once(clikae):
    clikae.stand_in("claude")
    home = clikae.claude("me", path=clikae.home / ".claude")
    write(clikae.home / ".bashrc", f"alias claude-me='{V}=~/.claude/ claude'\n")
    clikae("solo", "claude", "default", "mine")
    assert "default home" in clikae("migrate", "-f").out
    assert [(row["profile"], row["path"]) for row in clikae("tanks", "--json").json] == [
        ("me", str(home))
    ]
    assert clikae.spawn("me").json["env"][V] == f"{home}/"
    assert "claude/me  mine" in clikae("solo").out


def test_one_alias_in_several_shells_is_one_tank(clikae, handmade):
    write(
        clikae.home / ".zshrc",
        f"# claude dual accounts\nalias claude-work='{V}=~/.claude-work claude'\n",
    )
    function = (
        f"function claude-work --wraps='{V}=x claude'\n  {V}=~/.claude-work claude $argv\nend\n"
    )
    write(clikae.home / ".config/fish/functions/claude-work.fish", function)
    assert clikae("migrate", "-f").err == ""
    assert clikae("rename", "claude/work", "job", "-f").err == ""
    assert {through(shell, "claude-job")["env"][V] for shell in RC} == {
        f"{clikae.store}/profiles/claude/job"
    }
    assert "dual" not in (clikae.home / ".zshrc").read_text()


def test_taken_and_invalid_names_are_skipped_and_a_missing_folder_is_an_empty_tank(
    clikae, handmade
):
    clikae.tank("claude/work")
    with (clikae.home / ".bashrc").open("a") as rc:
        rc.write(f"alias c+='{V}=~/.plus claude'\nalias claude_new='{V}=~/.none claude'\n")
    result = clikae("migrate", "-f")
    assert "the name claude/work is taken" in result.err
    assert "'c+' cannot be a tank's name" in result.err
    assert [row["profile"] for row in clikae("tanks", "--json").json] == ["new", "work"]
    assert through("bash", "claude-work")["env"][V] == str(handmade)


def test_links_and_paths_in_the_folder_still_lead_where_they_did(clikae, handmade):
    write(clikae.home / "dotfiles/CLAUDE.md", "mine")
    (handmade / "CLAUDE.md").symlink_to("../dotfiles/CLAUDE.md")
    (handmade / "absolute").symlink_to(handmade / "projects")
    (handmade / "relative").symlink_to("projects")
    write(
        handmade / "settings.json",
        {"a": "~/.claude-work/a.sh", "b": f"{handmade}/b", "c": f"{handmade}-2/c"},
    )
    assert clikae("migrate", "-f").code == 0
    tank = clikae.store / "profiles/claude/work"
    assert (tank / "CLAUDE.md").read_text() == "mine"
    assert os.readlink(tank / "absolute") == f"{tank}/projects"
    assert os.readlink(tank / "relative") == "projects"
    wanted = (
        f'{{"a": "~/.clikae/profiles/claude/work/a.sh", "b": "{tank}/b", "c": "{handmade}-2/c"}}'
    )
    assert (tank / "settings.json").read_text() == wanted


@pytest.mark.parametrize(
    ("lead", "end"), [(b"\xef\xbb\xbf", b"\n"), (b"# caf\xe9\r\n", b"\r\n"), (b"\n\n\t", b"  \n")]
)
def test_a_file_as_people_save_it_keeps_its_other_bytes(clikae, handmade, lead, end):
    rc = clikae.home / ".bashrc"
    rc.write_bytes(lead + rc.read_bytes().rstrip() + end + b"# \xff last")
    assert clikae("migrate", "-f").code == 0
    assert rc.read_bytes().startswith(lead.rstrip(b"\t") + b"# >>> clikae:claude.work >>>\n")
    assert rc.read_bytes().endswith(b"<<<\n# \xff last")
    assert clikae("remove", "claude", "work", "-f").code == 0
    assert b"clikae" not in rc.read_bytes()


def test_what_no_shell_could_read_is_refused_by_name(clikae, handmade):
    rc = clikae.home / ".bashrc"
    rc.write_bytes(rc.read_text().encode("utf-16"))
    clikae("migrate", "-f", check=False).refuses(str(rc), "UTF-16")


def test_init_from_adopts_any_folder_and_remove_only_forgets_it(clikae, handmade):
    before = state(handmade)
    assert clikae("init", "claude", "old", "--from", "../.claude-work").code == 0
    clikae("init", "claude", "twice", "--from", handmade, check=False).refuses(
        "already the tank claude/old"
    )
    clikae("init", "claude", "old", check=False).refuses("already exists")
    clikae("init", "claude", "x", "--from", "nowhere", check=False).refuses("not a folder")
    assert (
        clikae("solo", "claude", "old").code
        == clikae("rename", "claude", "old", "new", "-f").code
        == 0
    )
    assert clikae.spawn("new").json["env"][V] == str(handmade)
    assert "claude/new" in clikae("solo").out
    assert "untouched" in clikae("remove", "claude", "new", "-f").out
    assert clikae("tanks", "--json").json == []
    assert state(handmade) == before
    assert "claude/" not in (clikae.store / "config.toml").read_text()


def test_an_adopted_default_login_still_runs_with_its_variable_unset(clikae):
    clikae.stand_in("claude")
    clikae.claude("me", path=clikae.home / ".claude")
    assert clikae("init", "claude", "me", "--from", "~/.claude", "--alias").code == 0
    assert [(row["profile"], row["account"]) for row in clikae("tanks", "--json").json] == [
        ("me", "me@example.com")
    ]
    assert V not in clikae.spawn("me", **{V: "/other"}).json["env"]
    assert V not in through("bash", f"export {V}=/other; claude-me")["env"]


def test_an_adopted_folder_that_has_gone_is_not_made_afresh(clikae, handmade):
    clikae("init", "claude", "old", "--from", handmade)
    handmade.rename(clikae.home / "elsewhere")
    clikae.spawn("old", check=False).refuses("is gone", "doctor")


@pytest.mark.parametrize(
    "other", [f"alias claude='{V}=/other claude'", "export -f cw", "review() { cw -p; }"]
)
def test_a_function_stays_one_where_an_alias_would_not_do(clikae, handmade, other):
    function = f'cw() {{ {V}=~/.claude-work claude "$@"; }}'
    lines = [other, function] if "review" in other else [function, other]
    write(clikae.home / ".bashrc", "\n".join(lines))
    assert clikae("migrate", "-f").code == clikae("rename", "claude", "cw", "b", "-f").code == 0
    line = "review" if "review" in other else "bash -c cw" if "export" in other else "cw"
    assert through("bash", line)["env"][V] == f"{clikae.store}/profiles/claude/b"


def test_sourced_files_count_and_here_documents_and_remarks_do_not(clikae, handmade):
    line = (clikae.home / ".bashrc").read_text()
    write(clikae.home / "sh/ai.sh", f"# my claude dual accounts: renew in March\n{line}")
    old = f": <<'OLD'\nalias old='{V}=~/.old claude'\nOLD\n"
    write(clikae.home / ".bashrc", old + '[ -f ~/sh/ai.sh ] && . "$HOME/sh/ai.sh"\n')
    assert "~/.bashrc:2 is left" in clikae("migrate", "-f").err
    assert through("bash", "claude-work")["env"][V] == f"{clikae.store}/profiles/claude/work"
    assert "renew in March" in (clikae.home / "sh/ai.sh").read_text()


def test_a_backup_is_hidden_where_the_shell_would_source_it(clikae, handmade):
    write(clikae.home / ".bashrc.d/ai", (clikae.home / ".bashrc").read_text())
    write(clikae.home / ".bashrc", 'for file in ~/.bashrc.d/*; do . "$file"; done\n')
    clikae("migrate", "-f")
    assert through("bash", "claude-work")["env"][V] == f"{clikae.store}/profiles/claude/work"
