"""However a file repeats, compacts or rewinds its records, each live step is there once, in order,
and is found.
"""

import json
import random
import shutil

import pytest

from tests.conftest import LONG
from tests.harness import Transcript, append, write
from tests.rig.records import (
    AgyConversation,
    GrokSession,
    Rollout,
    imported,
    is_found,
    steps_of,
    texts_of,
)


class Story:
    """A session that is made up at random, with the steps that it should be read as."""

    def __init__(self, session, chance):
        self.session = session
        self.chance = chance
        self.steps = []
        self.words = []
        self.turns = []

    def word(self, kind):
        self.words.append(f"{kind}{len(self.words)}z")
        self.steps.append(self.words[-1])
        return self.words[-1]

    def turn(self):
        self.turns.append((len(self.steps), self.place()))
        self.session.prompt(self.word("prompt"))
        for _ in range(self.chance.randrange(3)):
            self.call()
        self.session.reply(self.word("reply"))

    def place(self):
        return None

    def call(self):
        self.session.call(self.word("tool"))

    def repeat(self):
        lines = self.session.path.read_text().splitlines(keepends=True)
        start = self.chance.randrange(len(lines))
        copies = lines[start : self.chance.randint(start + 1, len(lines))]
        append(self.session.path, "".join(copies))
        return copies

    def rewind(self):
        number = self.chance.randrange(len(self.turns))
        length, place = self.turns[number]
        self.go_back(place, len(self.turns) - number)
        del self.steps[length:], self.turns[number:]
        self.turn()

    def events(self):
        return [self.turn, self.turn, self.repeat, self.rewind]


class ClaudeStory(Story):
    def place(self):
        return self.session.leaf

    def call(self):
        name = self.word("tool")
        self.session.reply(
            [{"type": "tool_use", "id": name, "name": "Bash", "input": name}], message_id=name
        )
        self.session.prompt(
            [{"tool_use_id": name, "type": "tool_result", "content": "ok"}], toolUseResult={}
        )
        self.attach()

    def attach(self):
        self.session.add("attachment", attachment={"type": "date"})

    def go_back(self, place, turns):
        self.session.add("system", subtype="turn_duration").leaf = place
        if len(self.turns) > turns and self.chance.random() < 0.5:
            self.chance.choice([self.attach, self.shell_command])()

    def shell_command(self):
        self.session.prompt("<bash-input>ls</bash-input>").prompt("<bash-stdout>a</bash-stdout>")

    def misplaced_shell_command(self):
        self.session.leaf = json.loads(self.session.path.read_text().partition("\n")[0])["uuid"]
        self.shell_command()

    def compact(self):
        if self.chance.random() < 0.7:
            self.session.leaf = json.loads(self.repeat()[-1])["uuid"]
            if self.chance.random() < 0.5:
                self.session.add("system", subtype="stop_hook_summary")
        before = self.session.leaf
        self.session.leaf = None
        self.session.add("system", subtype="compact_boundary", logicalParentUuid=before)
        self.session.prompt(self.word("summary"), isCompactSummary=True)

    def events(self):
        return [
            *super().events(),
            self.compact,
            self.compact,
            self.attach,
            self.misplaced_shell_command,
        ]


class CodexStory(Story):
    def go_back(self, place, turns):
        self.session.add("event_msg", type="thread_rolled_back", num_turns=turns)

    def compact(self):
        history = [
            {"type": "message", "role": "user", "content": [{"text": word}]} for word in self.steps
        ]
        self.session.add("compacted", message=self.word("summary"), replacement_history=history)

    def events(self):
        return [*super().events(), self.compact]


class GrokStory(Story):
    def place(self):
        return self.session.prompts

    def go_back(self, place, turns):
        self.session.add("rewind_marker", target_prompt_index=place).prompts = place


class AgyStory(Story):
    def call(self):
        self.session.calls("shell").add("MODEL", "GENERIC", content="ok")
        self.steps.append({})

    def events(self):
        return [self.turn, self.repeat]


def told(clikae, engine, chance):
    if engine == "claude":
        story = ClaudeStory(Transcript(clikae.claude("a"), clikae.project), chance)
        if chance.random() < 0.5:
            story.attach()
    elif engine == "codex":
        story = CodexStory(Rollout(clikae.codex("a"), clikae.project), chance)
    elif engine == "grok":
        story = GrokStory(GrokSession(clikae.grok("a"), clikae.project), chance)
    else:
        story = AgyStory(AgyConversation(clikae.tank("antigravity/a")), chance)
    story.turn()
    for _ in range(chance.randint(3, 9)):
        chance.choice(story.events())()
    return story


def index_as_it_grows(clikae, path, chance):
    content = path.read_bytes()
    write(path, b"")
    for end in [*sorted(chance.sample(range(len(content)), chance.randrange(6))), len(content)]:
        with path.open("ab") as file:
            file.write(content[file.tell() : end])
        clikae("sessions")


@pytest.mark.parametrize(
    ("engine", "seeds"), [("claude", 40), ("codex", 12), ("grok", 12), ("agy", 4)]
)
def test_each_step_is_there_once_in_order_and_is_found(clikae, engine, seeds):
    for seed in range(seeds * (20 if LONG else 1)):
        chance = random.Random(seed)
        story = told(clikae, engine, chance)
        session = story.session
        index_as_it_grows(clikae, session.path, chance)
        assert texts_of(clikae, session.id) == story.steps, seed
        searched = [word for word in story.words if word.startswith(("prompt", "reply"))]
        found = [word for word in searched if is_found(clikae, session.id, word)]
        assert found == [word for word in searched if word in story.steps], seed

        if story.steps[-1].startswith(
            "summary"
        ):  # an import of a summary alone would not be listed
            story.turn()
        summaries = [n for n, step in enumerate(story.steps) if str(step).startswith("summary")]
        copy = texts_of(
            clikae, imported(clikae, session.id, "grok" if engine == "codex" else "codex")
        )
        copy = [step.get("input", step) if isinstance(step, dict) else step for step in copy]
        assert copy == story.steps[max(summaries, default=0) :], seed
        if engine in ("claude", "codex"):
            at = chance.randint(1, len(story.steps))
            made = clikae("branch", session.id, "--at", at, "--json")
            assert made.err == "", seed
            assert texts_of(clikae, made.json["id"]) == story.steps[:at], seed
        brief = clikae("handoff", engine, "--session", session.id).out
        assert [step for step in story.steps if str(step).startswith("reply")][-1] in brief, seed
        assert not any(word in brief for word in story.words if word not in story.steps), seed
        shutil.rmtree(clikae.store / "profiles")


def test_a_shell_command_that_hangs_on_the_first_record_loses_nothing(clikae):
    session = Transcript(clikae.claude("a"), clikae.project).add(
        "attachment", attachment={"type": "hook_success"}
    )
    first = session.leaf
    session.turn("One", "Two").turn("Three", "Four").leaf = first
    session.prompt("<bash-input>ls</bash-input>").prompt("<bash-stdout>a</bash-stdout>")
    assert texts_of(clikae, imported(clikae, session.id, "codex")) == [
        "One",
        "Two",
        "Three",
        "Four",
    ]


def test_search_follows_the_window_that_wrote_last(clikae):
    session = clikae.session(clikae.claude("a"), "Start", "Shared")
    fork = session.leaf
    first_window = session.turn("Almond", "One").leaf
    session.leaf = fork
    session.turn("Pecan", "Two")
    assert not (is_found(clikae, session.id, "almond"))
    assert is_found(clikae, session.id, "pecan")
    session.leaf = first_window
    session.turn("Again", "Three")
    assert texts_of(clikae, session.id) == ["Start", "Shared", "Almond", "One", "Again", "Three"]
    assert is_found(clikae, session.id, "almond")
    assert not (is_found(clikae, session.id, "pecan"))


def test_a_second_answer_to_a_prompt_replaces_the_first(clikae):
    session = Transcript(clikae.claude("a"), "/x").prompt("Go")
    prompt = session.leaf
    session.reply("Pecan", message_id="1").leaf = prompt
    session.reply("Almond", message_id="2")
    assert texts_of(clikae, session.id) == ["Go", "Almond"]
    assert not (is_found(clikae, session.id, "pecan"))


def test_the_same_words_said_twice_are_two_steps(clikae):
    sessions = (
        Transcript(clikae.claude("a"), "/x"),
        Rollout(clikae.codex("a"), "/x"),
        GrokSession(clikae.grok("a"), "/x"),
    )
    for session in (*sessions, AgyConversation(clikae.tank("antigravity/a"))):
        session.prompt("Go on").reply("Done").prompt("Go on").reply("Done")
        assert len(steps_of(clikae, session.id)) == 4


def test_an_import_keeps_what_a_compaction_kept_word_for_word(clikae):
    session = clikae.session(clikae.claude("a"), "Old", "Summed up").prompt("Recent")
    kept = {"preservedSegment": {"headUuid": session.leaf}}
    before = session.reply("Kept").leaf
    session.leaf = None
    session.add(
        "system", subtype="compact_boundary", logicalParentUuid=before, compactMetadata=kept
    )
    session.prompt("So far", isCompactSummary=True).turn("New", "Last")
    assert texts_of(clikae, imported(clikae, session.id, "codex")) == [
        "So far",
        "Recent",
        "Kept",
        "New",
        "Last",
    ]
