"""The part of `clikae setup` that adds accounts."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.engine import Engine
from clikae.adapters.registry import plain_engines
from clikae.cli import output, prompts
from clikae.cli.init import make_tank
from clikae.cli.login import sign_in
from clikae.model.tank import Tank
from clikae.ops import identity, tanks
from clikae.ops import share as share_op
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError, as_notice
from clikae.text.message import Message


def add_accounts(fleet: Fleet) -> None:
    engines = [engine for engine in plain_engines() if fleet.context.find_program(engine.name)]
    if not engines:
        output.warn(Message("no_engine_installed"))
        return
    while True:
        fleet = fleet.reloaded()
        output.write()
        has_a_second = any(len(fleet.of(engine.name)) > 1 for engine in engines)
        if not prompts.confirm(Message("ask_add_account"), default=not has_a_second):
            return
        try:
            _add_one(fleet, engines)
        except ClikaeError as error:  # such as a name that is taken, so they can try again
            output.fail(as_notice(error))


def _add_one(fleet: Fleet, engines: Sequence[Engine]) -> None:
    engine = _ask_engine(engines)
    if engine is None:
        return
    name = prompts.ask_for_text(Message("ask_tank_name"))
    if not name:
        return
    creation = tanks.propose_creation(fleet, engine, name)
    folder = _ask_folder(fleet)
    tank = make_tank(fleet, creation, signs_in=True, is_for_client=bool(folder))
    if tank is None:
        return
    if folder:
        _bind(fleet.reloaded(), tank, folder)
    output.write(Message("signing_in", engine=engine.name, words=engine.sign_in))
    sign_in(fleet.reloaded(), tank)


def _ask_engine(engines: Sequence[Engine]) -> Engine | None:
    if len(engines) == 1:
        return engines[0]
    by_name = {engine.name: engine for engine in engines}
    question = Message("ask_engine", names=", ".join(by_name), first=engines[0].name)
    while (answer := prompts.ask(question)) is not None:
        if answer in ("", *by_name):
            return by_name.get(answer, engines[0])
    return None


def _ask_folder(fleet: Fleet) -> str | None:
    question = Message("ask_client_folder")
    while folder := prompts.ask_for_text(question):
        # A folder that is dragged into the terminal comes with quotes or backslashes.
        for spelling in (folder, folder.strip("'\""), folder.replace("\\", "")):
            if fleet.context.absolute(spelling).is_dir():
                return spelling
        output.warn(as_notice(CodedError("not_a_directory", directory=folder)))
    return None


def _bind(fleet: Fleet, tank: Tank, folder: str) -> None:
    output.done(" ".join(identity.bind(fleet, folder, tank)))
    given = share_op.given_to(fleet, tank)
    if given and not prompts.confirm(Message("ask_keep_shared", given=", ".join(given))):
        output.warn(*share_op.withhold_all(fleet, tank))
