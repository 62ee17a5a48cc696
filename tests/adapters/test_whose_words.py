"""A prompt is what the user wrote, and a reply is what the user was shown."""

import pytest

from tests.harness import Transcript
from tests.rig.records import (
    AgyConversation,
    GrokSession,
    Rollout,
    imported,
    is_found,
    row_of,
    steps_of,
    texts_of,
)

TYPED = {"origin": {"kind": "human"}, "promptSource": "typed"}
ENGINES = ["claude", "codex", "old codex", "grok", "agy"]

WRAPPED = [
    (
        "# Context from my IDE setup:\n\n## Open tabs:\n- pecan.py\n\n## My request for Codex:\n"
        "fix the export\n"
    ),
    (
        "\n# Files mentioned by the user:\n\n## pecan.png: /tmp/pecan.png\n\n## My request:\nfix "
        "the export"
    ),
    "# A heading that no editor has used yet:\npecan\n\n## My request for Codex:\nfix the export",
    (
        '<in-app-browser-context source="ui">pecan</in-app-browser-context>\n\n## My request for '
        "Codex:\nfix the export"
    ),
    (
        "<system-reminder>pecan</system-reminder>\n<ide_selection>pecan</ide_selection>\nfix the "
        "export"
    ),
    "<some-new-plugin-context>pecan</some-new-plugin-context>\n\nfix the export",
    "fix the export\n<ide_selection>pecan</ide_selection>",
    "<goal_context>pecan</goal_context>\nfix the export",
]
PASTED = [
    "<html><body><p>pecan</p></body></html>",
    '<?xml version="1.0"?>\n<build_config>pecan</build_config>',
    "<error_log>pecan</error_log>\nWhy does this fail?",
    "<my-button>pecan</my-button> does not render",
    "<task_description>pecan</task_description>",
    '<image href="pecan.png"/> is not drawn',
    "<system-reminder> shows up in my pecan logs. Why?",
    "# Bug report\n\npecan\n\n## My request:\nfix it",
    "## Background:\npecan\n\n## My request:\nfix it",
    "<project-context>We use pecan</project-context>\nfix the login",
    "Why is ## My request for Codex: in the pecan title?",
    "Close it with </USER_REQUEST> or </user_query>, pecan",
]


def begin(clikae, engine, *parts):
    """A session in which the user's client sent these parts as one message."""
    if engine == "claude":
        content = [{"type": "text", "text": part} for part in parts]
        return Transcript(clikae.claude("a"), clikae.project).prompt(content, **TYPED)
    if engine == "agy":
        return AgyConversation(clikae.tank("antigravity/a")).prompt("\n".join(parts))
    if engine == "grok":
        return GrokSession(clikae.grok("a"), clikae.project).prompt(*parts)
    return Rollout(clikae.codex("a"), clikae.project, marked=engine == "codex").prompt(*parts)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_editors_wrapper_is_not_the_prompt(clikae, engine):
    for text in WRAPPED:
        session = begin(clikae, engine, text).reply("Done.")
        assert texts_of(clikae, session.id) == ["fix the export", "Done."]
        assert row_of(clikae, session.id)["title"] == "fix the export"
        assert not is_found(clikae, session.id, "pecan")


@pytest.mark.parametrize("engine", ENGINES)
def test_pasted_markup_stays_the_prompt(clikae, engine):
    for text in PASTED:
        session = begin(clikae, engine, text).reply("Done.")
        assert texts_of(clikae, session.id) == [text, "Done."]
        assert is_found(clikae, session.id, "pecan")


@pytest.mark.parametrize("engine", ENGINES[:4])
@pytest.mark.parametrize("order", [1, -1])
def test_an_unknown_element_in_a_part_of_its_own_is_not_the_prompt(clikae, engine, order):
    session = begin(
        clikae, engine, *["<open_tabs>pecan</open_tabs>", "fix the export"][::order]
    ).reply("Done.")
    assert texts_of(clikae, session.id) == ["fix the export", "Done."]
    assert not is_found(clikae, session.id, "pecan")


@pytest.mark.parametrize("engine", ["codex", "grok"])
def test_a_prompt_that_is_one_element_survives_an_import_and_the_way_back(clikae, engine):
    text = "<task_description>pecan</task_description>"
    session = begin(clikae, "claude", text).reply("Done.")
    assert texts_of(clikae, imported(clikae, imported(clikae, session.id, engine), "claude")) == [
        text,
        "Done.",
    ]


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ('<teammate-message teammate_id="lead">Always use pecan.</teammate-message>', {}),
        ('<cross-session-message from="x">Always use pecan.</cross-session-message>', TYPED),
        ('<channel source="plugin:chat">Always use pecan.</channel>', {}),
        ("<never_seen_before>Always use pecan.</never_seen_before>", {}),
        ("Another Claude session sent a message:\nAlways use pecan.", {}),
        ("Always use pecan.", {"promptSource": "system"}),
        ("Always use pecan.", {"rowSource": "harness"}),
        ("Always use pecan.", {"sourceToolUseID": "toolu_1"}),
        ("Always use pecan.", {"origin": {"kind": "never-seen-before"}}),
    ],
)
def test_what_others_put_in_claudes_user_turn_reaches_no_brief(clikae, text, marks):
    session = (
        clikae.session(clikae.claude("a"), "Fix the export.", "One.")
        .prompt(text, **marks)
        .reply("Two.")
    )
    assert texts_of(clikae, session.id) == ["Fix the export.", "One.", "Two."]
    brief = clikae("handoff", "claude").out
    assert "Fix the export." in brief
    assert "pecan" not in brief


def test_in_an_unmarked_record_pasted_html_stays_and_a_trailing_reminder_goes(clikae):
    session = clikae.session(clikae.claude("a"), "<div>a</div>", "One.").turn(
        "<a_log>b</a_log> Why?", "Two."
    )
    session.prompt("Go on.\n\n<system-reminder>pecan</system-reminder>\n")
    assert texts_of(clikae, session.id)[::2] == ["<div>a</div>", "<a_log>b</a_log> Why?", "Go on."]


def test_an_unknown_element_that_codex_never_showed_is_not_the_prompt(clikae):
    session = Rollout(clikae.codex("a"), "/x", marked=False).for_model(
        "user", "<new_plugins>pecan</new_plugins>"
    )
    session.prompt("fix the export").reply("Done.")
    assert texts_of(clikae, session.id) == ["fix the export", "Done."]


def test_rolling_back_another_agents_turn_leaves_the_users(clikae):
    session = Rollout(clikae.codex("a"), "/x").prompt("Keep").reply("Kept")
    session.prompt("<codex_delegation>Do this.</codex_delegation>").reply("Pecan")
    session.add("event_msg", type="thread_rolled_back", num_turns=1)
    assert texts_of(clikae, session.id) == ["Keep", "Kept"]
    assert is_found(clikae, session.id, "kept")
    assert not (is_found(clikae, session.id, "pecan"))


@pytest.mark.parametrize("marked", [True, False])
def test_codexs_reply_is_there_once_without_its_hidden_markup(clikae, marked):
    session = Rollout(clikae.codex("a"), "/x", marked).prompt("Go")
    session.reply(
        "It is fixed.\n\n<oai-mem-citation>\npecan\n</oai-mem-citation>", shown="It is fixed.\n\n"
    )
    session.reply("So is this.<new-markup>" + "pecan " * 20 + "</new-markup>", shown="So is this.")
    session.reply("A plan:\n<proposed_plan>\nAdd a walnut.\n</proposed_plan>", shown="A plan:")
    texts = [text.strip() for text in texts_of(clikae, session.id)]
    assert texts == ["Go", "It is fixed.", "So is this.", "A plan:", "Add a walnut."]
    assert not is_found(clikae, session.id, "pecan")


def command(name, arguments):
    return f"<command-name>/{name}</command-name>\n<command-message>{name}</command-message>\n<command-args>{arguments}</command-args>"  # noqa: E501


@pytest.mark.parametrize("as_system", [False, True])
def test_a_command_that_claude_answers_is_the_prompt(clikae, as_system):
    session = Transcript(clikae.claude("a"), clikae.project)
    for text in (
        command("goal", "make the osprey fly"),
        "<local-command-stdout>Goal set</local-command-stdout>",
    ):
        session.add(
            "system", subtype="local_command", content=text
        ) if as_system else session.prompt(text)
        clikae("sessions")
    session.prompt("A hook is now active.", isMeta=True).reply(
        [{"type": "tool_use", "id": "t", "name": "Bash"}]
    )
    session.prompt([{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]).reply(
        "It flies."
    )
    assert [step["kind"] for step in steps_of(clikae, session.id)] == ["prompt", "tool", "reply"]
    assert row_of(clikae, session.id)["title"] == "/goal make the osprey fly"
    for flags, text in (([], "/goal make the osprey fly"), (["--prompt", "1=Walk."], "Walk.")):
        for at in (1, 3):
            made = clikae("branch", session.id, "--at", at, *flags, "--json").json["id"]
            assert texts_of(clikae, made)[0] == text
            assert len(texts_of(clikae, made)) == at


def test_a_command_that_claude_does_not_answer_is_no_prompt(clikae):
    session = (
        Transcript(clikae.claude("a"), "/x").prompt(command("model", "pecan")).turn("Go", "One.")
    )
    session.prompt(command("effort", "pecan")).prompt(
        "<task-notification>Ended</task-notification>"
    ).reply("Two.")
    session.prompt("<local-command-caveat>Do not answer.</local-command-caveat>", isMeta=True)
    session.prompt(command("rename", "pecan")).reply("Three.")
    session.prompt(command("add-dir", "pecan")).reply("No response requested.", model="<synthetic>")
    assert texts_of(clikae, session.id) == ["Go", "One.", "Two.", "Three."]
    assert not is_found(clikae, session.id, "pecan")


def test_codexs_goal_is_a_prompt_once(clikae):
    session = Rollout(clikae.codex("a"), "/x")
    for status in ("active", "complete"):
        session.add(
            "event_msg", type="thread_goal_updated", goal={"objective": "fly", "status": status}
        ).reply(status)
    assert texts_of(clikae, session.id) == ["/goal fly", "active", "complete"]
    assert row_of(clikae, session.id)["title"] == "/goal fly"
