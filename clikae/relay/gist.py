"""What matters in a conversation to whoever takes it over."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clikae.adapters import effects
from clikae.model.session import Step, ToolCall
from clikae.relay.policy import GO_ON

# These begin a brief and its parts. A session that started from one is read by them in turn.
TITLE = "# Handoff: "
GOAL = "Goal"
RULES = "The user's standing instructions and corrections"
UNANSWERED = "The request that is still unanswered"

_RULE = re.compile(
    r"\b(?:always|never|don['’]t|do not|must|make sure|from now on|instead|rather|prefer|avoid|only|stop|keep"
    r"|remember|shouldn['’]t|no need|not|wrong|actually|without)\b|^\W*(?:no|use)\b"
    r"|不要|不能|不准|必須|必须|一律|永遠|永远|改用|ないで|必ず|禁止|ではなく|하지 마|항상|반드시",
    re.I,
)
_FIRM_RULE = re.compile(r"\b(?:always|never|from now on|don['’]t|do not)\b|不要|一律|ないで|必ず|항상", re.I)
_MAX_RULE_LENGTH = 400
_PROSE_SEARCHED = 20_000


class Gist(NamedTuple):
    """Each list is oldest first."""

    goal: str | None
    rules: list[str]
    summary: str | None
    requests: list[str]  # the prompts after the first
    files: list[str]
    commands: list[tuple[str, ToolCall]]
    tasks: list[str]
    turns: list[Step]
    unanswered: list[str]


def gist_of(steps: Sequence[Step]) -> Gist:
    summary = next((step.text for step in reversed(steps) if step.kind == "summary"), None)
    turns = [step for step in steps if step.kind != "summary" and step.text != GO_ON]
    prompts = [step.text for step in turns if step.kind == "prompt"]
    goal, rules, unanswered = next(iter(prompts), None), _rules(prompts), _unanswered(turns)
    if goal and goal.startswith(TITLE):
        earlier, parts = goal, _parts(goal)
        goal, summary = parts.get(GOAL), summary or earlier
        rules = [rule.removeprefix("- ") for rule in parts.get(RULES, "").split("\n") if rule] + _rules(prompts[1:])
        unanswered = [parts.get(UNANSWERED, "") if text is earlier else text for text in unanswered]
        turns = [step for step in turns if step.text is not earlier]
    calls = [step.tool for step in turns if step.tool]
    newest_first = dict.fromkeys(path for call in reversed(calls) for path in effects.changed_files(call))
    return Gist(
        goal=goal,
        rules=list(dict.fromkeys(rules)),
        summary=summary,
        requests=prompts[1:],
        files=list(reversed(newest_first)),
        commands=[(command, call) for call in calls for command in effects.commands(call)],
        tasks=effects.open_tasks(calls),
        turns=turns,
        unanswered=[text for text in unanswered if text],
    )


def is_firm(rule: str) -> bool:
    return _FIRM_RULE.search(rule) is not None


def _parts(brief: str) -> dict[str, str]:
    sections = (section.partition("\n") for section in brief.split("\n## ")[1:])
    return {heading: re.sub(r"(?m)^> ?", "", body).strip() for heading, _, body in sections}


def _unanswered(turns: Sequence[Step]) -> list[str]:
    """The last run of prompts, unless a reply ends the session. A turn cut off amid its tools is unanswered."""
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
    prose = (re.sub(r"```.*?(?:```|\Z)", "", prompt[:_PROSE_SEARCHED], flags=re.S) for prompt in prompts)
    sentences = (part.strip() for text in prose for part in re.split(r"(?<=[.!?])\s+|(?<=[。！])|\n", text))
    statements = (text for text in sentences if 4 <= len(text) <= _MAX_RULE_LENGTH and not text.endswith("?"))
    return list(filter(_RULE.search, statements))
