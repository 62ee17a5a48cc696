"""`clikae statusline`. It runs at every prompt, so it does without click."""

from __future__ import annotations

import os
import sys
import time

from clikae.adapters.registry import SPELLINGS
from clikae.cli import output
from clikae.cli.request import this_context
from clikae.model import formatting
from clikae.model.fuel import Reading, Window
from clikae.model.tank import Tank
from clikae.ops import which_tank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message


def statusline(words: list[str]) -> None:
    """Usage: clikae statusline [ENGINE [TANK] | TANK] [--waiting]

    Print one short line, a tank and its fuel, for a shell prompt or a tmux bar.

    With no tank named, it is the one that this shell is pinned to, else the
    one bound here, else the one set by `clikae use`, else the default login, else
    the first in the burn order.

    --waiting adds how many sessions are waiting for you, if any are.
    """
    if words[:1] == ["--tap"] and len(words) == 2:
        return _tap(words[1])
    if "-h" in words or "--help" in words:
        return output.usage(statusline)
    counts_waiting = "--waiting" in words
    words = [word for word in words if word != "--waiting"]
    if len(words) > 2 or any(word.startswith("-") for word in words):
        raise CodedError("statusline_usage", words=words[-1])
    from clikae.fuel.read import read_fuel

    fleet = Fleet(this_context())
    lines = [
        " · ".join([_line(reading), *_about_bindings(fleet, reading.tank)])
        for reading in read_fuel(fleet, _tanks(fleet, words))
    ]
    if counts_waiting:
        from clikae.ops.ps import count_waiting

        waiting = count_waiting(fleet)
        lines += [Message("sessions_waiting", count=waiting)] if waiting else []
    return output.write("  ".join(lines))


def _tanks(fleet: Fleet, words: list[str]) -> list[Tank]:
    if len(words) == 2:
        return [fleet.get(*words)]
    if words and (words[0] not in SPELLINGS or fleet.tanks_hiding(words[0])):
        return [fleet.named(words[0])]
    return which_tank.for_status_line(fleet, SPELLINGS[words[0]].name if words else None)


def _line(reading: Reading) -> str:
    if reading.state == "dry":
        back = (
            f" until {formatting.clock(reading.resets_at, time.time())}"
            if reading.resets_at
            else ""
        )
        return f"{reading.tank.key} dry{back}"
    figures = formatting.usage(reading) if reading.state in ("ready", "low") else ""
    parts = [figures, *(f"{model} out" for model in reading.models_out)]
    return (
        f"{reading.tank.key} "
        f"{' · '.join(filter(None, parts)) or formatting.STATE_WORDS[reading.state]}"
    )


def _about_bindings(fleet: Fleet, tank: Tank) -> list[str]:
    """A remark, if this directory or the tank is bound."""
    here = bindings.keys_at(fleet, fleet.context.cwd)
    if tank.key in here:
        return [Message("remark_bound")]
    if here:
        return [Message("remark_bound_to_other", tanks=", ".join(here))]
    folders = bindings.kept_for(fleet, tank)
    if folders:
        return [Message("remark_only_for", folders=", ".join(map(formatting.place, folders)))]
    return []


def _tap(key: str) -> None:
    """Called by the engine, with its status line's JSON on stdin."""
    from clikae.launch import statusline_recorder
    from clikae.system.jsonl import parse

    payload = sys.stdin.buffer.read()
    parts = [key]
    # Whatever is wrong with the store, the user's own status line still runs.
    with log.ignoring(ClikaeError, OSError):
        fleet = Fleet(this_context())
        tank = fleet.named(key)
        for seen in statusline_recorder.record(
            fleet.store, tank, parse(payload) or {}, time.time()
        ):
            window = Window(seen.minutes, seen.model, seen.used_percent, seen.resets_at)
            parts.append(f"{window.label} {formatting.percent(window)}")
        parts += _about_bindings(fleet, tank)
    command = os.environ.get("CLIKAE_OWN_STATUS_LINE")
    if command:
        import subprocess

        sys.exit(subprocess.run(command, shell=True, input=payload, check=False).returncode)
    output.write(" · ".join(parts))
