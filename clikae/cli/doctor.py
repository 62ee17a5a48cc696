"""`clikae doctor`."""

from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.request import this_context
from clikae.model.formatting import count
from clikae.tanks.doctor import examine
from clikae.text.message import Message


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the engines, logins, aliases, bindings, links, keychain, tmux and trash.

    It changes nothing but the cache, and asks the keychain only whether an item is there. The exit
    code is 0 whatever it finds.
    """
    findings = list(examine(this_context()))
    if as_json:
        rows = (
            {"check": check, "ok": finding.remedy is None, **finding._asdict()}
            for check, finding in findings
        )
        output.as_json([row | {"subject": row["subject"] or None} for row in rows])
        return
    width = max(len(check) for check, _ in findings)
    for check, (subject, detail, remedy) in findings:
        tag, colour = ("[ WARN ]", output.YELLOW) if remedy else ("[ PASS ]", output.GREEN)
        name = f" {check:<{width}} "
        output.write((tag, colour), (name, output.DIM), f"{subject}: " if subject else "", detail)
        if remedy:
            output.write(" " * len(tag + name), (remedy, output.BOLD))
    problems = sum(finding.remedy is not None for _, finding in findings)
    output.write(
        Message("doctor_found_problems", things=count(problems, "thing"))
        if problems
        else Message("doctor_all_well")
    )
