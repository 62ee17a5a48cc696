"""Choosing the tank for an AI engine that is started with none named.

The order is: the tank that holds the session, the shell's pin, the directory's binding, the tank
set by `clikae use`, the default login, and the best by fuel.
"""

from __future__ import annotations

import os
import time
from collections.abc import Sequence

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.launch.environment import overriding
from clikae.launch.plan import would_use_a_public_model
from clikae.model.intent import LATEST
from clikae.model.tank import Tank
from clikae.store import bindings, usual_tanks
from clikae.store.fleet import Fleet
from clikae.system import paths
from clikae.text.errors import CodedError
from clikae.text.message import Message


class Choice:
    """A tank to start on, and why.

    If a binding speaks against it, `conflict` says how, and `bound` is what the binding would
    start.
    """

    def __init__(self, tank: Tank, why: Message) -> None:
        self.tank = tank
        self.why = why
        self.session_directory: str | None = None  # of the session that is to be resumed
        self.conflict: str | None = None
        self.bound: Choice | None = None

    @property
    def is_obvious(self) -> bool:
        """Whether someone who typed `clikae ENGINE` needs no word on it."""
        return self.why.code in ("why_bound", "why_only") and not self.conflict


class NoTank:
    """The choice to run the engine unchanged. `remarks` say why, where that is not obvious."""

    def __init__(self, *remarks: str) -> None:
        self.remarks = remarks


def for_plain_command(fleet: Fleet, engine: Engine, args: Sequence[str]) -> Choice | NoTank:
    """What to do when the user types the engine's own command."""
    variables = callers_own_payer(fleet, engine)
    choice = None if variables else _Start(fleet, engine, args, is_plain=True).choose()
    if choice:
        return choice
    _refuse_a_stale_pin(fleet, engine)
    remarks: list[str] = []
    if variables:
        remarks.append(Message("runs_as_set", names=", ".join(variables)))
    elif fleet.of(engine.name):
        remarks.append(Message("runs_on_no_tank"))
    bound = bindings.keys_at(fleet, fleet.context.cwd)
    if bound:
        remarks.append(Message("binding_not_applied", tanks=", ".join(bound)))
    return NoTank(*remarks)


def for_named_engine(fleet: Fleet, engine: Engine, args: Sequence[str]) -> Choice | None:
    """What `clikae ENGINE` starts. None if no tank may be chosen."""
    return _Start(fleet, engine, args, is_plain=False).choose()


def refuse_a_public_model(fleet: Fleet, tank: Tank, args: Sequence[str]) -> None:
    """Check a tank that the user did not name, before it is started."""
    if would_use_a_public_model(fleet, tank, args):
        how = ENGINES[tank.engine].how_to_sign_in(tank)
        raise CodedError("chosen_tank_is_signed_out", tank=tank.key, next_step=how)


def _refuse_a_stale_pin(fleet: Fleet, engine: Engine) -> None:
    """The engine would make the folder again, as a new tank that is signed out."""
    folder = fleet.pointer(engine)
    if folder and not os.path.exists(folder) and paths.is_inside(folder, fleet.store.profiles):
        raise CodedError("stale_pin", path=folder, variable=engine.variable)


def callers_own_payer(fleet: Fleet, engine: Engine) -> list[str]:
    """The variables by which the caller has chosen who pays, if that is not a tank."""
    environment = fleet.context.environment
    names = overriding(engine, environment, fleet.settings.keep_env)
    chosen = [name for name in names if environment[name].lower() not in ("", "0", "false")]
    if fleet.pointer(engine) and not fleet.pinned_exactly(engine):
        chosen.append(str(engine.variable))
    return chosen


class _Start:
    """One request to start an engine. `is_plain` says that it is by the engine's own command."""

    def __init__(
        self, fleet: Fleet, engine: Engine, args: Sequence[str], *, is_plain: bool
    ) -> None:
        self._fleet = fleet
        self._engine = engine
        self._args = args
        self._is_plain = is_plain
        self._intent = engine.launch.intent_of(args)
        self._is_work = self._intent.purpose == "work"
        self._tanks = fleet.of(engine.name)
        self._pinned = fleet.pinned_exactly(engine)
        self._default = next((tank for tank in self._tanks if tank.is_default), None)
        self._directory = fleet.context.cwd
        if self._intent.directory:
            self._directory = str(fleet.context.absolute(self._intent.directory))
        self._bound_keys = bindings.keys_at(fleet, self._directory)

    def choose(self) -> Choice | None:
        holder = self._holder()
        if holder:
            return self._checked(holder)
        if self._pinned:
            pinned = self._checked(Choice(self._pinned, Message("why_pinned")))
            # A script's `clikae ENGINE` has always gone by the binding.
            is_a_script = not (self._is_plain or self._fleet.context.has_terminal)
            return pinned.bound if is_a_script and pinned.bound else pinned
        bound = self._bound()
        if bound:
            return bound
        used = self._used()
        only = None if used or self._is_plain else self._only()
        if only:
            # `clikae ENGINE` has always meant this one, with a warning if a binding is against it.
            return only
        choice = used or self._default_login() or self._best() or self._last_resort()
        return choice and self._checked(choice)

    def _holder(self) -> Choice | None:
        if self._intent.session is None or len(self._tanks) < 2:
            return None
        from clikae.sessions.holder import session_meant

        groups = [[self._pinned] if self._pinned else [], self._tanks]
        if self._intent.session == LATEST:  # the latest that a binding allows, if there is one
            allowed = [tank for tank in self._tanks if not self._objection(tank, [self._directory])]
            groups.insert(1, allowed)
        session = session_meant(self._fleet, self._engine, self._args, self._directory, groups)
        if session is None:
            return None
        choice = Choice(session.tank, Message("why_holder"))
        choice.session_directory = session.cwd
        return choice

    def _bound(self) -> Choice | None:
        by_key = {tank.key: tank for tank in self._tanks}
        bound = [by_key[key] for key in self._bound_keys if key in by_key]
        if not bound:
            return None
        used = usual_tanks.tank_for(self._fleet, self._engine.name)
        tank = used if used and used in bound else bound[0]
        return self._with_fuel(Choice(tank, Message("why_bound")))

    def _used(self) -> Choice | None:
        if usual_tanks.is_best(self._fleet, self._engine.name):
            return self._best()
        tank = usual_tanks.tank_for(self._fleet, self._engine.name)
        if tank and self._is_free(tank):
            return self._with_fuel(Choice(tank, Message("why_used")))
        return None

    def _only(self) -> Choice | None:
        tank = self._fleet.only(self._engine.name)
        if tank and self._is_free(tank):
            return Choice(tank, Message("why_only", engine=tank.engine))
        return None

    def _default_login(self) -> Choice | None:
        """One that is signed out takes no work, but is still the one to manage, or sign in to."""
        from clikae.store.logins import is_signed_out

        tank = self._default
        if tank is None or not self._is_free(tank):
            return None
        if self._is_work and is_signed_out(self._fleet, tank):
            return None
        return self._with_fuel(Choice(tank, Message("why_default")))

    def _best(self) -> Choice | None:
        """The best by fuel. If none has any, the one that comes back first."""
        if not self._is_work:
            return None
        from clikae.fuel import next_tank
        from clikae.fuel.read import read_fuel

        offered = [
            tank for tank in filter(next_tank.in_rotation, self._tanks) if self._is_free(tank)
        ]
        readings = read_fuel(self._fleet, offered)
        best = next_tank.Chooser.of(self._fleet, may_bill=False).best_first(readings)
        if best:
            if self._fleet.follows_burn_order:
                return Choice(best[0].tank, Message("why_first_in_order"))
            return Choice(best[0].tank, Message("why_best"))
        first = next_tank.first_back(readings)
        return first and Choice(first.tank, Message("why_first_back"))

    def _last_resort(self) -> Choice | None:
        """The plain command must start somewhere, and without clikae that is the default login."""
        if not self._is_plain:
            return None
        if self._default:
            return Choice(self._default, Message("why_default"))
        only = None if self._is_work else self._only()
        return only if only and not only.tank.solo else None

    def _with_fuel(self, choice: Choice) -> Choice:
        """The choice, or the reserve if its quota is spent."""
        # Reading fuel takes time, and most bindings leave nowhere else to go.
        candidates = self._bound_keys or [tank.key for tank in self._tanks]
        if len(candidates) < 2 or not self._is_work or self._intent.session is not None:
            return choice
        from clikae.fuel import next_tank
        from clikae.fuel.read import read_fuel
        from clikae.model import formatting
        from clikae.store import boundaries

        [own] = read_fuel(self._fleet, [choice.tank])
        if own.state == "dry":
            state = formatting.verdict(own, time.time())
        elif own.is_on_extra_usage and not own.allow_billed:
            state = str(next_tank.billing_of(own))
        else:
            return choice
        readings = boundaries.within_reach(
            self._fleet, choice.tank, read_fuel(self._fleet, self._tanks), self._directory
        )
        chooser = next_tank.Chooser.of(self._fleet, may_bill=False)
        reserves = chooser.reserves(readings, choice.tank)
        if not reserves:
            return Choice(choice.tank, Message("why_no_reserve", why=choice.why, state=state))
        return Choice(reserves[0].tank, Message("why_reserve", tank=choice.tank.key, state=state))

    def _is_free(self, tank: Tank) -> bool:
        """Whether the tank is not kept for other directories."""
        return tank.key in self._bound_keys or not bindings.kept_for(self._fleet, tank)

    def _objection(self, tank: Tank, directories: Sequence[str | None]) -> str | None:
        """What a binding has against that tank for work in those directories."""
        if not self._fleet.settings.bindings:
            return None
        from clikae.store import boundaries

        # The user chose a pinned tank, so its own binding does not count against it.
        check = boundaries.binding_against if tank == self._pinned else boundaries.against_choosing
        boundary = check(self._fleet, tank, directories)
        return boundary.reason if boundary else None

    def _checked(self, choice: Choice) -> Choice:
        """The choice, with any binding that is against it. Managing a tank sends no work there."""
        is_plainly_fine = choice.tank.key in self._bound_keys or (
            choice.tank == self._pinned and not self._bound_keys
        )
        if self._is_work and (choice.session_directory or not is_plainly_fine):
            directories = [self._directory, choice.session_directory]
            choice.conflict = self._objection(choice.tank, directories)
        if choice.conflict and self._intent.session is None:
            choice.bound = self._bound()
        return choice
