import re

import pytest

from clikae.adapters.registry import ENGINES
from tests.harness import write
from tests.tanks.conftest import RC, state


def problems(clikae):
    rows = clikae("doctor", "--json").json
    assert all(bool(row["remedy"]) != row["ok"] for row in rows)
    return {
        (row["check"], row["subject"]): f"{row['detail']} {row['remedy']}"
        for row in rows
        if not row["ok"]
    }


def install(clikae, engine, version):
    script = (
        f'#!/bin/sh\ntouch "${ENGINES[engine].variable}/litter"; echo "{engine} {version} (abc)"\n'
    )
    clikae.stand_in(engine, script=script)


def test_a_sound_set_up_passes_and_is_left_as_it_was(clikae):
    install(clikae, "claude", ENGINES["claude"].tested)
    clikae.session(clikae.claude("a"))
    clikae("alias", "claude", "a")
    before = state(clikae.home)
    assert problems(clikae) == {}
    assert "All is well" in clikae("doctor").out
    assert state(clikae.home) == before


def test_each_fault_is_found_with_its_remedy(clikae, monkeypatch):
    install(clikae, "claude", "2.0.1")
    install(clikae, "codex", "10.0.0")
    (clikae.claude("a") / "skills").symlink_to("/nowhere")
    clikae.claude("twin", "a")
    clikae.tank("grok/new")
    write(clikae.tank("codex/k") / "config.toml", 'cli_auth_credentials_store = "keyring"')
    clikae("init", "claude", "gone", "--alias")
    (clikae.store / "profiles/claude/gone").rmdir()
    write(clikae.home / ".zshrc", "# >>> clikae:claude.a >>>\n")
    write(clikae.store / "config.toml", "[launch]\ntmux = true\n")
    write(clikae.home / ".local/share/Trash", "")
    (clikae.bin / "tmux").unlink()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-secret")
    wanted = {
        ("engines", "claude"): "older than the tested",
        ("engines", "codex"): "newer than the tested",
        ("engines", "grok"): "not installed",
        ("logins", "grok/new"): "clikae login grok new",
        ("twins", "claude/a, claude/twin"): "dry together",
        ("keys", "ANTHROPIC_API_KEY"): "Unset it",
        ("links", "~/.clikae/profiles/claude/a/skills"): "/nowhere",
        ("aliases", "~/.bashrc:1"): "clikae remove claude gone",
        ("aliases", "~/.zshrc"): "never closed",
        ("keychain", None): "No keyring",
        ("tmux", None): "launch.tmux",
        ("trash", None): "not a writable folder",
    }
    found = problems(clikae)
    assert found.keys() == wanted.keys()
    assert all(words in found[key] for key, words in wanted.items()), found
    assert "made-up-secret" not in str(found)


def test_findings_and_remedies_start_in_one_column(clikae):
    clikae.tank("grok/new")
    lines = clikae("doctor").out.split("\n\n")[0].splitlines()
    margins = {re.match(r"(\[ \w+ \] \w+)? +", line).end() for line in lines}
    assert margins == {len("[ PASS ] variables ")}
    assert any(line.startswith(" ") for line in lines)


def test_a_broken_config_is_a_finding(clikae):
    write(clikae.store / "config.toml", "[")
    assert "not valid TOML" in problems(clikae)["store", "config.toml"]


def test_tab_completes_in_the_real_shell(clikae, shell, terminal):
    session = clikae.session(
        clikae.claude("walnut"), "A title: with $(punctuation)", session_id="5e55" + "1" * 32
    )
    load = (
        "clikae completion fish | source"
        if shell == "fish"
        else f'eval "$(clikae completion {shell})"'
    )
    write(clikae.home / RC[shell], f"{load}\necho loaded\n")
    write(clikae.project / "some-folder/file", "")
    screen = terminal(size=(160, 40))
    screen.run(shell)
    screen.wait_for("loaded")
    for typed, completed in {
        "migr": "migrate",
        "init cod": "init codex",
        "claude wal": "claude walnut",
        "rename -f claude w": "rename -f claude walnut",
        "to claude/w": "to claude/walnut",
        "migrate --keep": "migrate --keep-login",
        "show 5e": f"show {session.id}",
        "to --session 5": f"to --session {session.id}",
        "init claude x --from some-f": "init claude x --from some-folder",
    }.items():
        screen.type(f"clikae {typed}")
        screen.press("Tab")
        screen.type("@")  # so that fish's grey suggestion does not pass for a completion
        screen.wait_for(f"clikae {completed}{'/' if 'folder' in completed else ' '}@")
        screen.press("C-u")


@pytest.mark.parametrize("words", [[], ["tcsh"], ["bash", "zsh"]])
def test_completion_needs_a_shell(clikae, words):
    clikae("completion", *words, check=False).refuses("bash, zsh and fish")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("agent ", "attach"),
        ("agent ask one --", "--no-wait"),
        ("agent start claude ", "a"),
        ("agent start --permissions ", "read-only"),
        ("memory share team claude ", "a"),
        ("auto ", "safe"),
        ("share ", "skills"),
        ("completion ", "zsh"),
    ],
)
def test_completion_follows_the_commands_into_their_subcommands(clikae, typed, offered):
    clikae.claude("a")
    lines = clikae("completion", "--words", *typed.split(" ")).out.splitlines()
    assert offered in [line.partition("\t")[0] for line in lines]
