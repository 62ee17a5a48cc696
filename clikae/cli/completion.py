"""Tab completion.

The scripts only pass the words on, and work in the bash 3.2 of macOS, which click's do not.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from clikae.adapters.registry import ENGINES, SPELLINGS, ai_engines
from clikae.cli import output
from clikae.cli.request import this_context
from clikae.cli.verbs import LAUNCH_FLAGS, VERBS, Verb
from clikae.model.plain_text import shorten
from clikae.store.fleet import Fleet
from clikae.system import log, shell_scripts
from clikae.text.errors import ClikaeError, CodedError

if TYPE_CHECKING:
    import click

Offers = dict[str, str]  # a word, and what it is

_MAX_SESSIONS = 100
_MAX_ENDED_JOBS = 100


def completion(words: list[str]) -> None:
    """Usage: clikae completion bash|zsh|fish|pwsh

    Print a script that completes commands, options, engines, tanks and session ids.
    Put one of these in your start-up file:

      eval "$(clikae completion bash)"
      eval "$(clikae completion zsh)"
      clikae completion fish | source
      clikae completion pwsh | Out-String | Invoke-Expression
    """
    if words[:1] == ["--words"] and words[1:]:
        with log.ignoring(ClikaeError):
            for word, meaning in _offers(words[1:-1], words[-1]).items():
                if word.startswith(words[-1]):
                    output.write(f"{word}\t{shorten(meaning, 60)}".rstrip())
    elif "-h" in words or "--help" in words:
        output.usage(completion)
    elif len(words) == 1 and words[0] in shell_scripts.SHELLS:
        output.verbatim(shell_scripts.completion(words[0]).rstrip())
    else:
        raise CodedError("completion_usage")


def _offers(before: list[str], current: str) -> Offers:
    """What could follow the words that have been typed. `current` is the one being typed."""
    if "--" in before:  # the rest is the engine's
        return {}
    if not before:
        return _verbs() | _targets(current)
    verb = VERBS.get(before[0])
    if verb is None:
        if current.startswith("-"):
            return dict.fromkeys(LAUNCH_FLAGS, "")
        return _tanks_of(before[0]) if len(before) == 1 else {}
    if verb.takes == "shell":
        return dict.fromkeys(shell_scripts.SHELLS, "") if len(before) == 1 else {}
    if verb.fast:
        return _names(verb.takes, _operands(before[1:], {})[0], current)
    return _click_offers(verb, before, current)


def _click_offers(verb: Verb, before: list[str], current: str) -> Offers:
    import click

    from clikae.cli.command_group import find_command

    command, words = find_command(before)
    visible = [
        param for param in command.params if isinstance(param, click.Option) and not param.hidden
    ]
    options = {
        name: option for option in visible for name in (*option.opts, *option.secondary_opts)
    }
    operands, awaiting_value = _operands(words, options)
    if awaiting_value:
        return _values(awaiting_value, current)
    if current.startswith("-"):
        return {
            name: option.help or "" for name, option in options.items() if name.startswith("--")
        }
    if isinstance(command, click.Group):
        context = click.Context(command)
        inner = {
            name: command.get_command(context, name) for name in command.list_commands(context)
        }
        return {
            name: one.get_short_help_str(60)
            for name, one in inner.items()
            if one and not (one.hidden or operands)
        }
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    if arguments and isinstance(arguments[0].type, click.Choice) and not operands:
        return dict.fromkeys(arguments[0].type.choices, "")
    for position, argument in enumerate(arguments):
        metavar = argument.metavar or ""
        if metavar == "[JOB]..." or (metavar == "JOB" and not operands):
            return _jobs()
        is_a_tank = metavar.lstrip("[").startswith("ENGINE [TANK]") or (
            metavar.startswith("[ENGINE] [TANK]") and not verb.takes
        )
        if is_a_tank and len(operands) >= position:
            return _names("tank", operands[position:], current)
    return _names(verb.takes, operands, current)


def _operands(
    words: list[str], options: dict[str, click.Option]
) -> tuple[list[str], click.Option | None]:
    """The words that are not options or their values, and the option whose value comes next."""
    operands: list[str] = []
    awaiting_value = None
    for word in words:
        if awaiting_value:
            awaiting_value = None
        elif word in options and not options[word].is_flag:
            awaiting_value = options[word]
        elif not word.startswith("-"):
            operands += word.split("/", 1)
    return operands, awaiting_value


def _names(takes: str, operands: list[str], current: str) -> Offers:
    if operands:
        return _tanks_of(operands[0]) if takes in ("tank", "target") and len(operands) == 1 else {}
    match takes:
        case "session":
            return _sessions(current)
        case "target":
            return _targets(current)
        case "verb":
            return _verbs()
        case "tank" if "/" in current:
            return _targets(current)
        case "engine" | "tank" | "new tank":
            return _engines()
    return {}


def _values(option: click.Option, current: str) -> Offers:
    if option.name == "session_id":
        return _sessions(current)
    if option.metavar == "JOB":
        return _jobs()
    if "--engine" in option.opts:
        return {engine.name: "engine" for engine in ai_engines()}
    if {"--leg", "--tank", "--to"} & {*option.opts}:
        return {tank.key: "" for tank in Fleet(this_context()).by_name}
    return dict.fromkeys(getattr(option.type, "choices", ()), "")


def _verbs() -> Offers:
    return {verb.name: verb.summary for verb in VERBS.values()}


def _engines() -> Offers:
    return dict.fromkeys(ENGINES, "engine")


def _tanks_of(engine: str) -> Offers:
    return (
        {tank.name: tank.key for tank in Fleet(this_context()).of(SPELLINGS[engine].name)}
        if engine in SPELLINGS
        else {}
    )


def _targets(current: str) -> Offers:
    tanks = Fleet(this_context()).by_name
    if "/" in current:
        return {tank.key: "" for tank in tanks}
    names = [tank.name for tank in tanks]
    return {tank.name: tank.key for tank in tanks if names.count(tank.name) == 1} | _engines()


def _jobs() -> Offers:
    from clikae.ops.jobs import stored

    jobs, _ = stored(Fleet(this_context()), _MAX_ENDED_JOBS)
    names = {job.name: job.state for job in jobs if re.fullmatch(r"[\w.-]+", job.name)}
    return {str(job.id): job.name for job in jobs} | names


def _sessions(prefix: str) -> Offers:
    from clikae.sessions.index import Filter, Index

    found = Index(Fleet(this_context())).sessions(
        Filter(id_prefix=prefix.partition("@")[0]), _MAX_SESSIONS
    )
    return {session.reference: session.title for session in found}
