"""`clikae ENGINE [TANK]`, `clikae TANK` and `clikae run`: the fast path, so no click."""

from __future__ import annotations

from typing import NoReturn

from clikae.adapters.registry import SPELLINGS
from clikae.cli import output
from clikae.cli.verbs import ABSENT, VERBS, split_at_dashes
from clikae.fleet.tanks import Fleet
from clikae.launch import plan as plans
from clikae.model.errors import ClikaeError, unknown_name

LAUNCH_HELP = """Usage: clikae ENGINE [TANK] [-- ARGS]
       clikae TANK [-- ARGS]

  Run an engine on a tank. The words after -- go to the engine untouched, and
  the exit code is the engine's own. With no TANK, the engine's only tank is
  used; if it has several, they are listed.

  Inherited variables that would replace the tank's login are removed."""


def launch(argv: list[str]) -> None:
    words, args = split_at_dashes(argv)
    if not words or (words[0].startswith("-") and len(words) == 1):
        raise unknown_name("option", argv[0], ("--help", "--version"), "Run `clikae help`.")
    if words[0] in ABSENT:
        raise ClikaeError(
            f"This version of clikae has no `{words[0]}` command",
            "The bash clikae's works on the same store.",
        )
    if "-h" in words or "--help" in words:
        output.write(LAUNCH_HELP)
        return
    fleet = Fleet()
    engine = SPELLINGS.get(words[0])
    named = 2 if engine and len(words) > 1 and not words[1].startswith("-") else 1
    if engine:
        plans.require_launchable(engine.name)
        tank = fleet.get(engine.name, words[1]) if named == 2 else fleet.only(engine.name)
    else:
        tank = fleet.named(words[0], also=VERBS)
    _refuse_extra(words[:named], words[named:])
    if tank:
        start(plans.plan_launch(fleet, tank, args))
    _offer_tanks(fleet, SPELLINGS[words[0]].name, args)


def _refuse_extra(command: list[str], extra: list[str]) -> None:
    if "--ephemeral" in extra:
        raise ClikaeError("This version of clikae has no --ephemeral", "Launch without it.")
    if extra:
        example = " ".join(["clikae", *command, "--", extra[0], *["…"] * (len(extra) > 1)])
        raise ClikaeError(
            f"Unexpected '{extra[0]}'", f"Put the engine's own arguments after --, as in `{example}`."
        )


def _offer_tanks(fleet: Fleet, engine: str, args: list[str]) -> None:
    tanks = fleet.of(engine)
    if args and tanks:
        raise ClikaeError(
            f"Which {engine} tank is not clear", f"Name one: {', '.join(tank.name for tank in tanks)}."
        )
    if not tanks:
        raise ClikaeError(f"There is no {engine} tank yet", f"Make one with `clikae init {engine} work`.")
    from clikae.fleet.logins import account_of

    output.write(f"Name the {engine} tank to start:")
    output.table(
        (),
        [(f"clikae {engine} {t.name}", (account_of(t).email or "", output.DIM)) for t in tanks],
        indent="  ",
    )


def run(words: list[str]) -> None:
    """Usage: clikae run ENGINE TANK [--] [ARGS]

    Replace this process with the engine, on that tank. Every word after TANK
    goes to the engine.
    """
    if "-h" in words[:2] or "--help" in words[:2]:
        output.usage(run)
        return
    if len(words) < 2 or "--" in words[:2]:
        raise ClikaeError("run needs an engine and a tank", "See `clikae help run`.")
    fleet = Fleet()
    start(plans.plan_launch(fleet, fleet.get(*words[:2]), words[3:] if words[2:3] == ["--"] else words[2:]))


def start(plan: plans.Plan) -> NoReturn:
    for warning in plan.warnings:
        output.warn(warning)
    plans.run(plan)
