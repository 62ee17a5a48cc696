"""The reader, and the preview that shares its drawing."""

import json

import pytest

from clikae.board.reading import previews
from clikae.board.screens import reader
from tests.harness import Transcript, write

OPEN = ("G", "space")


@pytest.fixture
def session(clikae):
    clikae.stand_in("claude")
    return Transcript(clikae.claude("a"), clikae.project)


def calls(session, tool, output, *, failed=False, **arguments):
    name = f"toolu_{session.at}"
    session.paid(content=[{"type": "tool_use", "id": name, "name": tool, "input": arguments}])
    session.prompt(
        [{"tool_use_id": name, "type": "tool_result", "content": output, "is_error": failed}]
    )


def style_of(board, text):
    return next(part.style for strip in board.strips for part in strip if text in part.text)


def test_it_renders_markdown_code_diffs_and_folded_calls(clikae, play, session):
    session.prompt("Fix it").reply("It is **done**:\n\n```python\nreturn total\n```")
    path = f"{clikae.project}/tax.py"
    calls(
        session, "Edit", "ok", file_path=path, old_string="a = 1\nb = 2", new_string="a = 1\nb = 3"
    )
    calls(session, "Bash", "a quiet success", command="make lint")
    calls(session, "Bash", "one\ntwo\nthree\nfour\nit broke", failed=True, command="make test")
    calls(session, "Agent", "found it", description="Look around", prompt="Look")

    async def script(board):
        await board.press(*OPEN)
        for words in ("It is done:", "▾ Edit  tax.py  +1 −1", "- b = 2", "+ b = 3", "it broke"):
            assert words in board.text
        assert "✗ Bash  make test  failed" in board.text
        assert "Subagent  Look around" in board.text
        assert style_of(board, "done").bold
        assert style_of(board, "return").color != style_of(board, "total").color
        assert "a quiet success" not in board.text
        await board.press("4", "enter")
        assert "a quiet success" in board.text
        assert "found it" not in board.text
        await board.press("z")
        assert "found it" in board.text
        await board.press("escape")
        assert "Tanks" in board.text

    play(script)


def test_compactions_limits_carries_and_branches_are_marked_in_their_places(clikae, play, session):
    clikae.claude("b")
    session.turn("First").prompt("The story so far", isCompactSummary=True).turn("Second").limit()
    clikae("to", "b", "--no-launch")
    carried = session.continued_in(clikae.tank("claude/b"))
    carried.at += 7200
    carried.turn("Third")

    async def script(board):
        await board.press(*OPEN)
        marks = (
            "First",
            "Compacted",
            "Second",
            "At a limit: You",
            "Carried: claude/a → claude/b",
            "Third",
        )
        assert sorted(marks, key=board.text.index) == list(marks)

    play(script)
    branch = clikae("branch", session.id, "--at", "2", "--json").json["id"]

    async def of_the_branch(board):
        await board.press("/", *branch[:8], "tab", "space")
        assert f"Branched: from session {session.id[:8]}" in board.text

    play(of_the_branch)


def test_a_brief_is_marked_as_a_carry(clikae, play, session):
    session.turn("First")
    clikae.codex("d")
    clikae.stand_in("codex")
    clikae("to", "codex/d", "--no-launch")

    async def script(board):
        await board.press("/", *"tank:d", "tab", "space")
        assert "Carried: claude/a → codex/d" in board.text

    play(script)


@pytest.mark.parametrize("is_large", [False, True])
def test_searching_jumping_and_copying(play, session, monkeypatch, is_large):
    if is_large:
        for module in (reader, previews):
            monkeypatch.setattr(module, "READ_WHOLE_UP_TO_BYTES", 0)
    for number in range(1, 41):
        session.turn(f"Question {number}", f"Answer {number}")
        output = (
            "\n".join([*["filler"] * 90, "a PELICAN \x1b[31mhere"]) if number in (7, 20) else ""
        )
        calls(session, "Bash", output, command=f"echo {number}")

    async def script(board):
        await board.press(*OPEN)
        assert "step 120 of 120" in board.text
        await board.press("[", "[")
        assert "step 115 of" in board.text
        await board.press("g", "]")
        assert "step 4 of" in board.text
        await board.press("/", *"pelican", "enter")
        assert "step 21 of" in board.text
        assert style_of(board, "PELICAN").reverse
        await board.press("n")
        assert "step 60 of" in board.text
        await board.press("n", "N", "Y")
        assert board.app.clipboard.startswith("echo 20\nfiller")
        assert board.app.clipboard.endswith("a PELICAN here")
        await board.press("/", *"flamingo", "enter")
        assert "not in this session" in board.said

    play(script)


def test_the_preview_and_the_reader_open_at_the_match(play, session):
    for number in range(60):
        session.turn(f"Question {number}", "The pelican is here" if number == 20 else "Nothing")

    async def script(board):
        await board.press("/", *"pelican")
        assert "ai   The pelican is here" in board.text
        await board.press("tab", "space")
        assert "step 42 of 120" in board.text

    play(script)


def test_both_follow_a_live_session_until_the_user_scrolls_back(clikae, play, session):
    for number in range(30):
        session.turn(f"Question {number}")
    clikae.open_session(session, "busy")

    async def script(board):
        await board.press("2")
        session.turn("In the preview")
        await board.until("you  In the preview")
        await board.press("space")
        session.turn("In the reader")
        await board.until("you  In the reader")
        await board.press("g")
        session.turn("Unseen")
        await board.until("step 1 of 66")
        await board.press("F")
        assert "you  Unseen" in board.text

    play(script)


def test_markup_escapes_and_links_stay_text(play, session):
    hostile = "[@click=app.quit]x[/] <b>tag</b> \x1b]0;owned\x07\x1b[2J &#x202e; [here](http://evil.example)"
    session.turn(hostile, hostile)
    calls(session, hostile, hostile, failed=True, command=hostile)
    calls(session, "Edit", "", file_path=hostile, old_string=hostile, new_string="")
    session.error(hostile)

    async def script(board):
        for keys in (["G"], ["space"], ["z"]):
            await board.press(*keys)
            assert "[@click=app.quit]x[/] <b>tag</b>" in board.text
            assert not {"\x1b", "\x07", "\u202e"} & set(board.text)
            assert not any(
                part.style and part.style.link for strip in board.strips for part in strip
            )
        assert "here (http://evil.example)" in board.text

    play(script, (200, 50))


def test_branching_and_replaying_start_from_the_cursor(clikae, play, session):
    session.turn("First", "One").turn("Second", "Two")
    replayed = play([*OPEN, "k", "P", "enter"])
    assert replayed.words == ["replay", session.id, "--at=3", "--files=then"]
    branched = play([*OPEN, "2", "b", "enter"])
    steps = clikae("show", branched.words[-1], "--json").json["steps"]
    assert [step["text"] for step in steps] == ["First", "One"]


def test_a_session_that_has_gone_is_an_error_in_place(play, session):
    session.turn("First")

    async def script(board):
        await board.press("G")
        board.app.feeds.sessions._read = lambda: None  # so that the list does not notice
        session.path.unlink()
        await board.press("space")
        assert "No such file" in board.text
        await board.press("j", "enter", "]", "b", "Y", "escape")

    play(script)


PATCH = "*** Begin Patch\n*** Update File: tax.py\n-a = 1\n+a = 2\n*** End Patch"


@pytest.mark.parametrize(
    "arguments",
    [
        {"input": PATCH},
        {"command": ["apply_patch", PATCH]},
        PATCH,
        f"await tools.apply_patch({json.dumps(PATCH)})",
    ],
    ids=["json", "command", "bare", "script"],
)
def test_codexs_patches_are_diffs(clikae, play, arguments):
    thread = "01a2ae2e-b2b6-7ab0-942f-230f211d210d"
    records = [
        {"type": "session_meta", "payload": {"id": thread, "cwd": str(clikae.project)}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Patch it"}},
        {"payload": {"type": "custom_tool_call", "name": "apply_patch", "input": arguments}},
        {"type": "compacted", "payload": {"message": ""}},
    ]
    write(clikae.codex("d") / f"sessions/rollout-2026-01-01T00-00-00-{thread}.jsonl", records)

    async def script(board):
        await board.press(*OPEN)
        for words in ("tax.py  +1 −1", "- a = 1", "+ a = 2", "══ Compacted"):
            assert words in board.text

    play(script)
