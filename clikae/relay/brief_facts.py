"""Picking out the facts in a conversation that whoever takes it over needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clikae.adapters import tool_calls
from clikae.model.conversation import Step, ToolCall

# These begin a brief and its parts. A session that started from one is read by them in turn.
TITLE = "# Handoff: "
GOAL = "Goal"
RULES = "The user's standing instructions and corrections"
FILES = "Files changed"
UNANSWERED = "The request that is still unanswered"

GO_ON = "A usage limit cut you off. Go on with my last request, from where the work stands."
GO_ON_AFTER_STOP = "You were interrupted. Go on with my last request, from where the work stands."
TAKE_OVER = "Take over now, as the brief says."  # the prompt that follows a brief

_RULE = re.compile(
    r"\b(?:always|never|don['’]t|do not|must|make sure|from now "
    r"on|instead|rather|prefer|avoid|only|stop|keep"
    r"|remember|shouldn['’]t|no need|(?:that|it)(?:['’]s| is) (?:not|wrong)|actually)\b|, not "
    r"|^\W*(?:no|use)\b"
    r"|不要|不能|不准|必須|必须|一律|永遠|永远|改用|ないで|必ず|禁止|ではなく|하지 마|항상|반드시",
    re.I,
)
_FIRM_RULE = re.compile(
    r"\b(?:always|never|from now on|don['’]t|do not)\b|不要|一律|ないで|必ず|항상", re.I
)
_SENTENCE_END = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)\s+|(?<=[。！])"
_LOG_LINE = re.compile(
    r"\W*(?:\d[\d:./T-]{6,}|(?:ERROR|WARN|WARNING|INFO|FATAL|DEBUG)\b|(?i:error|warning|fatal):)"
)
_SHORTEST_GOAL = 12  # shorter than this is a greeting
_MAX_RULE_LENGTH = 400
_PROSE_SEARCHED = 20_000


class BriefFacts(NamedTuple):
    """The facts that a brief is written from. Each list is oldest first."""

    goal: str | None
    rules: list[str]
    summary: str | None
    plan: str | None
    requests: list[str]  # the prompts after the first
    files: list[str]
    commands: list[tuple[str, ToolCall]]
    tasks: list[str]
    turns: list[Step]
    unanswered: list[str]


def facts_of(steps: Sequence[Step]) -> BriefFacts:
    summary = next((step.text for step in reversed(steps) if step.kind == "summary"), None)
    turns = [
        step
        for step in steps
        if step.kind != "summary" and step.text not in (GO_ON, GO_ON_AFTER_STOP, TAKE_OVER)
    ]
    prompts = [step.text for step in turns if step.kind == "prompt"]
    calls = [step.tool for step in turns if step.tool]
    goal = next(
        (text for text in prompts if len(text) >= _SHORTEST_GOAL), prompts[0] if prompts else None
    )
    rules = _rules(prompts)
    unanswered = _unanswered(turns)
    files = [path for call in calls for path in tool_calls.changed_files(call)]
    if goal and goal.startswith(TITLE):
        earlier = goal
        parts = _parts(goal)
        goal = parts.get(GOAL)
        summary = summary or earlier
        rules = _bullets(parts.get(RULES)) + _rules(text for text in prompts if text is not earlier)
        files = _bullets(parts.get(FILES)) + files
        unanswered = [parts.get(UNANSWERED, "") if text is earlier else text for text in unanswered]
        turns = [step for step in turns if step.text is not earlier]
    rules += filter(None, map(tool_calls.users_answer, calls))
    while turns and turns[-1].kind == "prompt":  # these have a section of their own
        turns.pop()
    return BriefFacts(
        goal=goal,
        rules=list(dict.fromkeys(rules)),
        summary=summary,
        plan=next(filter(None, map(tool_calls.approved_plan, reversed(calls))), None),
        requests=prompts[1:],
        files=list(dict.fromkeys(reversed(files)))[::-1],
        commands=[(command, call) for call in calls for command in tool_calls.commands(call)],
        tasks=tool_calls.open_tasks(calls),
        turns=turns,
        unanswered=[text for text in unanswered if text],
    )


def is_firm(rule: str) -> bool:
    return _FIRM_RULE.search(rule) is not None


def _parts(brief: str) -> dict[str, str]:
    sections = (section.partition("\n") for section in brief.split("\n## ")[1:])
    return {heading: re.sub(r"(?m)^> ?", "", body).strip() for heading, _, body in sections}


def _bullets(part: str | None) -> list[str]:
    return [line.removeprefix("- ") for line in (part or "").split("\n") if line]


def _unanswered(turns: Sequence[Step]) -> list[str]:
    """The last run of prompts, unless a reply ends the session.

    A turn cut off amid its tools is unanswered.
    """
    prompts: list[str] = []
    if turns and turns[-1].kind != "reply":
        for step in reversed(turns):
            if step.kind == "prompt":
                prompts.insert(0, step.text)
            elif prompts:
                break
    return prompts


def _rules(prompts: Iterable[str]) -> list[str]:
    """The user's sentences that forbid, require or correct something."""
    prose = (
        re.sub(r"```.*?(?:```|\Z)", "", prompt[:_PROSE_SEARCHED], flags=re.S) for prompt in prompts
    )
    # A list that a colon introduces is part of that sentence.
    joined = (
        re.sub(r":\n((?: *[-*] .*\n?)+)", lambda found: f": {'; '.join(_items(found[1]))}\n", text)
        for text in prose
    )
    lines = (line for text in joined for line in text.split("\n") if not _LOG_LINE.match(line))
    sentences = (
        part.strip().removeprefix("- ") for line in lines for part in re.split(_SENTENCE_END, line)
    )
    statements = (
        text for text in sentences if 4 <= len(text) <= _MAX_RULE_LENGTH and not text.endswith("?")
    )
    return list(filter(_RULE.search, statements))


def _items(bulleted: str) -> list[str]:
    return [line.lstrip(" -*") for line in bulleted.strip().split("\n")]
