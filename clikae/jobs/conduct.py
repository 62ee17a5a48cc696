"""One question, put to several tanks at once, read-only."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from clikae.adapters.registry import ENGINES, SPELLINGS
from clikae.jobs.run import Run, new_run_id
from clikae.jobs.work import check_prompt
from clikae.model.job import Task
from clikae.model.plain_text import encodable
from clikae.model.tank import Tank
from clikae.store import global_login
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_out
from clikae.store.store import is_name
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError, explained

MAX_LEGS = 32

_STATUSES = {
    "dry": "DRY",
    "signed_out": "SIGNEDOUT",
    "timed_out": "TIMEOUT",
    "refused": "FAILED",
    "failed": "FAILED",
}


@dataclass
class Leg:
    """One tank's part in a `conduct`, and how it went."""

    engine: str
    tank: str
    status: str | None = None  # None while it runs
    detail: str | None = None
    caveat: str | None = None
    run: Run | None = None
    seconds: float = 0
    output_bytes: int = 0

    def output_in(self, folder: Path) -> Path:
        return folder / f"{self.engine}-{self.tank}.txt"


def legs_named(words: Sequence[str]) -> list[Leg]:
    legs: list[Leg] = []
    if not 0 < len(words) <= MAX_LEGS:
        raise CodedError("wrong_number_of_legs", max_legs=MAX_LEGS)
    for word in words:
        engine, _, tank = word.strip().partition("/")
        if not (is_name(engine) and is_name(tank)) or len(word) > 200:
            raise CodedError("bad_leg", word=word[:80])
        leg = Leg(SPELLINGS[engine].name if engine in SPELLINGS else engine, tank)
        if leg in legs:
            raise CodedError("leg_named_twice", word=word)
        legs.append(leg)
    return legs


def prepare(fleet: Fleet, legs: Sequence[Leg], task: Task) -> None:
    """Give each leg its run, or else its status."""
    fleet.store.check_writable()
    for leg in legs:
        tank = next((tank for tank in fleet.of(leg.engine) if tank.name == leg.tank), None)
        leg.status, leg.detail = _obstacle(fleet, leg, tank)
        if tank and not leg.status:
            check_prompt(tank.engine, task.prompt)
            try:
                run_id = new_run_id(tank, "conduct")
                command = ENGINES[tank.engine].headless.command(tank, task, run_id)
                leg.run = Run(fleet, tank, run_id, command)
                leg.caveat = command.caveat
            except (ClikaeError, OSError) as error:
                leg.status = "FAILED"
                leg.detail = explained(error).cause


def _obstacle(fleet: Fleet, leg: Leg, tank: Tank | None) -> tuple[str | None, str | None]:
    if tank is None or not tank.path.is_dir():
        return "NOTANK", None
    if not SPELLINGS[leg.engine].is_ai:
        return "NORECIPE", None
    if fleet.context.find_program(leg.engine) is None:
        return "NOPATH", None
    if not global_login.is_in_use(fleet, tank):
        active = fleet.pinned(SPELLINGS[leg.engine])
        return "NOTACTIVE", active and active.name
    return "SIGNEDOUT" if is_signed_out(fleet, tank) else None, None


def conduct(
    legs: Sequence[Leg],
    folder: Path,
    timeout: float | None,
    pattern: re.Pattern[str] | None,
    show: Callable[[], None],
) -> None:
    stop = threading.Event()

    def play(leg: Leg) -> None:
        answer = ""
        run = leg.run
        if run:
            verdict = run.to_end(timeout, lambda: not stop.is_set(), pattern)
            answer = (
                run.run_output.answer
                if verdict.outcome == "done" and not run.run_output.declined
                else ""
            )
            leg.seconds = time.time() - run.started
            leg.detail = verdict.words or run.run_output.declined
            leg.status = _STATUSES.get(verdict.outcome) or (
                "CAPTURED" if answer.strip() else "EMPTY"
            )
        text = encodable(answer.rstrip("\n")) + "\n" if answer.strip() else ""
        leg.output_bytes = len(text.encode())
        files.write_text(leg.output_in(folder), text, durable=False)
        files.write_text(
            leg.output_in(folder).with_suffix(".status"), f"{leg.status}\n", durable=False
        )

    with ThreadPoolExecutor(len(legs)) as pool:
        try:
            playing = [pool.submit(play, leg) for leg in legs]
            while wait(playing, 0.2).not_done:
                show()
        finally:
            stop.set()
    for future in playing:
        future.result()
