"""agy's checkpoints and errors. The records are reconstructed from public reports."""

import pytest

from tests.rig.records import AgyConversation, imported, steps_of, texts_of

OPENING = (
    "{{ CHECKPOINT 0 }}\n**Earlier parts were truncated.**\n\n# USER Objective:\nA title\n\n# "
    "User Requests\n1. Go"
)


@pytest.fixture
def session(clikae):
    return AgyConversation(clikae.tank("antigravity/a")).prompt("Go")


@pytest.mark.parametrize(
    "checkpoint", [OPENING, OPENING.replace(" 0 ", " 1 "), "Of a form not seen before"]
)
def test_a_checkpoint_that_sums_up_nothing_drops_nothing(clikae, session, checkpoint):
    session.reply("First work").add("SYSTEM", "CHECKPOINT", content=checkpoint).prompt(
        "More"
    ).reply("Done")
    assert texts_of(clikae, imported(clikae, session.id, "claude")) == [
        "Go",
        "First work",
        "More",
        "Done",
    ]


@pytest.mark.parametrize(
    "checkpoint", [OPENING + "\n\n# Previous Session Summary:\nIt works.", "{{ CHECKPOINT 2 }} So"]
)
def test_a_real_summary_stands_for_what_came_before(clikae, session, checkpoint):
    session.reply("First work").add("SYSTEM", "CHECKPOINT", content=checkpoint).prompt("More")
    assert texts_of(clikae, imported(clikae, session.id, "claude")) == [checkpoint, "More"]


def test_each_call_gets_its_own_result(clikae, session):
    session.calls("view_file", "list_dir", "run_command").add(
        "SYSTEM", "ERROR_MESSAGE", error="No such file"
    )
    session.add("MODEL", "LIST_DIRECTORY", content="a.txt")
    session.add("SYSTEM", "ERROR_MESSAGE", error="API error (attempt 1): 503")
    session.add("MODEL", "RUN_COMMAND", content="\tThe command failed with exit code: 1")
    assert [
        (step["tool"]["output"], step["tool"]["failed"])
        for step in steps_of(clikae, session.id)[1:]
    ] == [
        ("No such file", True),
        ("a.txt", False),
        ("\tThe command failed with exit code: 1", True),
    ]


def test_input_from_anyone_but_the_user_is_no_prompt(clikae, session):
    session.add("USER_IMPLICIT", "USER_INPUT", content="The user opened a file.").reply("Done")
    assert texts_of(clikae, session.id) == ["Go", "Done"]
