"""The tutorial's commands are typed into a terminal, with the real claude."""

import re
from pathlib import Path

from tests.rig.terminal import eventually

TUTORIAL = Path(__file__).parents[1] / "docs/tutorial.md"
PROMPT = "ready$"
HITS_THE_LIMIT = 'claude -c -p "What was the word?"'
# What the reader is told to do while a command runs: wait for some text, then type.
ANSWERS = {
    "clikae demo": [("Add the tax table", "q")],
    "clikae login claude work": [("Paste code here", "code#state\n")],
    "clikae to": [
        ("Go ahead?", "y\n"),
        ("shift+tab", "Tell me again\n"),
        ("claude/work · 5h", "/exit\n"),
    ],
    "clikae": [("Continue in", "q")],
}


def commands():
    """Each with the lines of output that the tutorial shows."""
    for block in re.findall(r"(?s)```console\n(.*?)```", TUTORIAL.read_text()):
        for example in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = example.splitlines()
            yield command, shown


def pattern_of(line):
    """Ids, times and the widths of columns vary, and "…" stands for anything."""
    pattern = ""
    for part in re.split(r"(…|\b[0-9a-f]{8}\b|(?:\b[A-Z][a-z]{2} )?\d[\d:.hmdsk ]*| +)", line):
        varies = part == "…" or re.search(r"\d", part)
        pattern += ".*?" if varies else " +" if part.isspace() else re.escape(part)
    return pattern


def test_each_command_prints_what_the_tutorial_shows(clikae, real, sign_in_service, terminal):
    clikae.claude("me", path=clikae.home / ".claude")
    (clikae.home / ".bashrc").write_text(f"PS1='{PROMPT} '\n")
    sign_in_service.account = "work"
    shell = terminal(size=(120, 100))
    for command, shown in commands():
        if command == HITS_THE_LIMIT:
            real.run_dry("claude", "me")
        shell.run("clear")
        eventually(lambda: shell.screen.strip() == PROMPT, lambda: shell.screen)
        shell.run(command)
        screens = ""
        for text, typed in ANSWERS.get(command, []):
            screens += shell.wait_for(text)
            if command == "clikae to" and typed != "y\n":  # into claude's interface
                shell.submit(typed.strip())
            else:
                shell.type(typed)
        eventually(lambda: shell.screen.count(PROMPT) == 2, lambda: shell.screen)
        screens += shell.screen
        for line in shown:
            assert re.search(pattern_of(line), screens), f"{line}\n{screens}"
    assert real.received("claude", "work", "walnut", "Tell me again")
