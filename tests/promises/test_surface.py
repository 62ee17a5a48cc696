"""What programs may rely on.

A line may be added to surface.txt, and a released one is never taken out.
"""

import dataclasses
import inspect
import json
from pathlib import Path
from typing import is_typeddict

import click

import clikae as package
from clikae.cli.launch import RELEASE_FLAG
from clikae.cli.verbs import LAUNCH_FLAGS, VERBS, load
from clikae.store.transaction import STEP_KINDS
from clikae.usage.report import GROUPINGS
from scripts.reference import commands_of
from tests.faults import forks, full_home
from tests.faults.full_home import CLAUDE, CODEX, JOBS

PINNED = Path(__file__).with_name("surface.txt")
PRINT_JSON = {
    **{line: line for line in "tanks status info fuel clean share bind doctor use".split()},
    **{
        line: line
        for line in ("memory status", "mcp list", "agent ps", "mail log", "mail rooms", "mail read")
    },
    "sessions": "sessions --all",
    "usage": "usage " + " ".join(f"--by {grouping}" for grouping in GROUPINGS),
    "usage --window": "usage --window",
    "mark": f"mark {CLAUDE}",
    "branch": f"branch {CLAUDE} --at 4 --prompt 1=Hello",
    "show": f"show {CLAUDE}",
    "diff": f"diff {CODEX} {CLAUDE}",
    "to": f"to claude b --session {CLAUDE} --no-launch",
    "import": "import ~/run.json --to codex/a",
    "jobs": "jobs",
    "jobs show": "jobs show 1",
    "jobs events": "jobs events",
    "mail send": "mail send scout hello",
    **{line.split()[0]: line.removesuffix(" --json") for line in JOBS},
    "experiment --list": "experiment --list",
}


def commands():
    yield from (f"launch {flag}" for flag in (*LAUNCH_FLAGS, RELEASE_FLAG))
    for word, verb in VERBS.items():
        if word != verb.name:
            yield f"alias {word} of {verb.name}"
            continue
        for words, command in commands_of(word, load(verb)):
            yield f"command {words}"
            for place, one in enumerate(getattr(command, "params", ())):
                is_option = isinstance(one, click.Option)
                names = [*one.opts, *one.secondary_opts] if is_option else [f"word {place + 1}"]
                needs = " required" * one.required + " VALUE" * (is_option and not one.is_flag)
                yield from (f"command {words} {name}{needs}" for name in names)
                yield from (
                    f"command {words} {names[-1]}={choice}"
                    for choice in getattr(one.type, "choices", ())
                )


def keys_of(value, path):
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(
        (".tools", ".input", ".deliveries")
    ):  # those keys are data
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys_of(item, f"{path}.{key}")


def json_keys(clikae):
    full_home.move_in(clikae)
    for name, line in PRINT_JSON.items():
        done = forks.run(f"{line} --json")
        assert done.json, line
        yield from keys_of(done.json, f"json {name} ")
        if name == "branch":
            yield from keys_of(clikae("show", done.json["id"], "--json").json, "json show ")
    yield from keys_of(json.loads(clikae("export", CLAUDE, "--format", "json").out), "json export ")
    yield from (f"json agent ask .{key}" for key in package.Reply._fields)
    yield from (f"json agent pending [].{key}" for key in package.Request._fields)


def python_names():
    for name in package.__all__:
        value = getattr(package, name)
        if is_typeddict(value):
            yield f"python {name}"
            yield from (f"python {name}[{key}]" for key in value.__annotations__)
            continue
        owners = [
            owner
            for owner in getattr(value, "__mro__", [value])
            if owner.__module__.startswith("clikae")
        ]
        keys = [key for owner in owners for key in vars(owner) if not key.startswith("_")]
        inner = {f"{name}.{key}": getattr(value, key) for key in keys}
        for path, member in {name: value, **inner}.items():
            yield f"python {path}"
            for place, one in enumerate(
                inspect.signature(member).parameters.values() if callable(member) else ()
            ):
                where = "keyword" if one.kind is one.KEYWORD_ONLY else place
                yield f"python {path}({one.name}) {where}" + " required" * (
                    one.default is one.empty
                )


def stored_steps():
    return (
        f"journal {kind.stored_name()}({', '.join(one.name for one in dataclasses.fields(kind))})"
        for kind in STEP_KINDS
    )


def test_the_public_surface_is_as_pinned(clikae):
    offered = {*commands(), *json_keys(clikae), *python_names(), *stored_steps()}
    pinned = set(PINNED.read_text().splitlines())
    # What was required may become optional.
    still_taken = offered | {f"{line} required" for line in offered}
    still_taken |= {line.replace(" VALUE", " required VALUE") for line in offered}
    assert sorted(pinned - still_taken) == [], "programs may rely on these"
    assert not offered - pinned, "add these to surface.txt:\n" + "\n".join(sorted(offered - pinned))
