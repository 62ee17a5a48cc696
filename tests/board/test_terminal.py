"""The board in a real terminal."""

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.events import Key

from clikae.board.paste import WholePastes
from tests.harness import snapshot

# Reports the state of the terminal that it was handed, and any input that was left over.
ENGINE = """#!/bin/bash
echo "started on ${CLAUDE_CONFIG_DIR##*/} with ${*: -2}" >&2
stty -a | grep -qE '(^| )icanon.* echo ' && echo cooked
read -t 1 -r && echo "left over: [$REPLY]"
echo finished
exit 7
"""


@pytest.fixture
def shell(clikae, terminal):
    clikae.stand_in("claude", script=ENGINE)
    clikae.claude("b")
    clikae.session(clikae.claude("a"), "検索の再構築").limit()
    shell = terminal(size=(80, 24))
    shell.run("clikae; echo code $?")
    shell.wait_for("dry · back", "検索の再構築", "q quit")
    return shell


def test_the_terminal_is_handed_over_cleanly(shell):
    assert shell.modes() == "1 1 0"
    shell.press("j", "Enter", "Enter")
    screen = shell.wait_for("started on b", "cooked", "Press Enter to go back")
    assert "left over" not in screen
    assert shell.modes() == "0 0 1"
    shell.press("Enter")
    assert "❯ ○ b" in shell.wait_for("Tanks", "q quit")
    assert shell.modes() == "1 1 0"
    shell.press("q")
    assert shell.wait_for("code 0").count("started on") == 1


def test_r_carries_and_launches(shell):
    shell.press("r")
    shell.wait_for("resume: the whole conversation")
    shell.press("Enter")
    shell.wait_for("vendor's terms")
    shell.press("Enter")
    shell.wait_for("started on b with --resume", "Press Enter")
    shell.press("Enter")
    shell.wait_for("claude/b ", "Tanks")


def test_a_paste_is_never_a_key_and_quitting_leaves_the_facts(clikae, shell):
    before = snapshot(clikae.store)
    shell.paste("]s\rq\x1b[B\r\x03")
    shell.press("?")
    shell.wait_for("A tank is one login")
    shell.press("?")
    shell.wait_for("q quit")
    shell.press("q")
    shell.wait_for("code 0", "claude/a")
    assert snapshot(clikae.store) == before
    assert shell.modes() == "0 0 1"


@given(
    st.lists(st.sampled_from(["q", "\x1b", "\x1b[31m", "\x1b[201", "\r", "\x03", "\x1b[200~"])),
    st.integers(1, 9),
)
def test_no_part_of_a_paste_is_a_key_however_it_arrives(pieces, chunk):
    data = f"j\x1b[200~{''.join(pieces)}\x1b[201~k"
    parser = WholePastes()
    events = [
        event for at in range(0, len(data), chunk) for event in parser.feed(data[at : at + chunk])
    ]
    assert [event.key for event in events if isinstance(event, Key)] == ["j", "k"]


@pytest.mark.parametrize("after_a_launch", [False, True])
def test_being_terminated_restores_the_terminal(shell, after_a_launch):
    if after_a_launch:
        shell.press("j", "Enter")
        shell.wait_for("Press Enter")
        shell.press("Enter")
        shell.wait_for("q quit")
    (board,) = psutil.Process(int(shell.tmux("display", "-p", "#{pane_pid}"))).children()
    board.terminate()
    shell.wait_for("code 143")
    assert shell.modes() == "0 0 1"
