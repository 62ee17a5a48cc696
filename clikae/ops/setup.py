"""What `clikae setup` offers. Each offer says what it would change, and is made only if due."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.adapters.registry import plain_engines
from clikae.model.consent import Consents
from clikae.model.formatting import place
from clikae.model.fuel import DAY
from clikae.model.setup import Retention, Shareable
from clikae.model.tank import Tank
from clikae.ops import mcp as mcp_op
from clikae.ops import own_server as own_server_op
from clikae.ops import preferences, share, starting_tank, tanks
from clikae.ops.mcp import ServerOffer
from clikae.relay import tos_notice
from clikae.sharing import items, mcp, own_server, sync
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_out
from clikae.store.transaction import perform
from clikae.system import config_edit, files, shell_scripts, shellrc
from clikae.system.changes import Changes
from clikae.tanks import shell_integration
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message

_KEEP_DAYS = 36500


class Offer(NamedTuple):
    """One thing that setup can do. `apply` does it, and returns any warnings."""

    question: str
    changes: list[str]
    apply: Callable[[], Sequence[str]]
    is_recommended: bool = True


def steps(shell: str) -> list[Callable[[Fleet], Iterator[Offer]]]:
    """Each gives its offers for the fleet as the earlier steps have left it."""
    return [
        partial(_shell_integration, shell=shell),
        _first_logins,
        _moving_at_a_limit,
        _keeping_sessions,
        *(partial(_bringing_over, engine=engine) for engine in plain_engines()),
        _own_server,
    ]


def shell_notes(fleet: Fleet, shell: str) -> list[str]:
    """What keeps the user's shell, or one of its commands, from the integration."""
    if shell not in shell_scripts.SHELLS:
        return [Message("unknown_shell", shell=shell or "SHELL is not set")]
    notes: list[str] = [
        Message("own_definition_left", where=where, engine=engine)
        for engine, where in shell_integration.own_definitions(shell).items()
    ]
    for engine in plain_engines():
        names = ", ".join(starting_tank.callers_own_payer(fleet, engine))
        if names:
            notes.append(Message("shell_chooses_payer", names=names, engine=engine.name))
    return notes


def _shell_integration(fleet: Fleet, shell: str) -> Iterator[Offer]:
    if shell not in shell_scripts.SHELLS or shell_integration.own_line(shell):
        return
    own = shell_integration.own_definitions(shell)
    engines = [engine.name for engine in plain_engines() if engine.name not in own]

    def plan(current: Fleet, changes: Changes) -> None:
        shell_integration.plan(current, changes, shell, engines)

    def apply() -> list[str]:
        shell_scripts.make_marker_folder()
        return perform(fleet, "setup", plan)

    changes = Changes()
    plan(fleet, changes)
    if not (engines and changes.steps()):
        return
    rc = shellrc.rc_file(shell)
    script = place(shell_integration.script_path(fleet.store, shell))
    lines: list[str] = [Message("change_write_script", script=script)]
    if changes.text(rc) != files.read_exactly(rc):
        lines.append(
            Message(
                "change_add_line",
                path=place(rc),
                line=shell_integration.line_for(fleet.store, shell),
            )
        )
    yield Offer(Message("offer_shell", engines=", ".join(engines), shell=shell), lines, apply)


def _first_logins(fleet: Fleet) -> Iterator[Offer]:
    for tank in fleet.ai_tanks:
        has_others = len(fleet.of(tank.engine)) > 1
        if tank.standby and has_others and not is_signed_out(fleet, tank):
            change = Message("change_first_login", tank=tank.key, path=place(tank.path))
            question = Message("offer_first_login", engine=tank.engine)
            yield Offer(question, [change], partial(tanks.set_solo, fleet, tank, None))


def _moving_at_a_limit(fleet: Fleet) -> Iterator[Offer]:
    def apply() -> list[str]:
        preferences.set_autonomy(fleet.store, "safe", Consents(["terms"]))  # the offer showed them
        return []

    if fleet.store.autonomy == "ask" and len(fleet.ai_tanks) > 1:
        change = Message("change_autonomy")
        yield Offer(Message("offer_autonomy"), [change, tos_notice.notice()], apply)


def _keeping_sessions(fleet: Fleet) -> Iterator[Offer]:
    for engine in plain_engines():
        settings = engine.setup.shareables().get("settings")
        for document in settings.documents if settings else ():
            if document.retention:
                yield from _raising_retention(fleet, engine, document.file, document.retention)


def _raising_retention(
    fleet: Fleet, engine: Engine, file: str, retention: Retention
) -> Iterator[Offer]:
    """It is not offered for a tank whose user has chosen a period."""
    paths = [
        tank.path / file
        for tank in fleet.of(engine.name)
        if tank.path.is_dir() and engine.sessions.lifetime(tank) == retention.default_days * DAY
    ]

    def apply() -> list[str]:
        fleet.store.check_writable()
        problems = []
        for path in paths:
            try:
                config_edit.edit(
                    path,
                    lambda values: values.update({retention.key: _KEEP_DAYS}),
                    lock=engine.setup.config_lock,
                )
            except (ClikaeError, OSError) as error:
                problems.append(str(explained(error)))
        return problems

    if paths:
        changes: list[str] = [
            Message("change_retention", setting=retention.key, days=_KEEP_DAYS, path=place(path))
            for path in paths
        ]
        question = Message("offer_retention", engine=engine.name, days=int(retention.default_days))
        yield Offer(question, changes, apply)


def _bringing_over(fleet: Fleet, engine: Engine) -> Iterator[Offer]:
    """The first login's set-up, for the other tanks. A bound tank is left out."""
    source = next((tank for tank in fleet.of(engine.name) if tank.is_default), None)
    if source is None or source.solo or bindings.kept_for(fleet, source):
        return
    receivers = [
        tank for tank in mcp.targets(fleet) if tank != source and not bindings.kept_for(fleet, tank)
    ]
    same_engine = [tank for tank in receivers if tank.engine == engine.name]
    if not same_engine:
        return
    wanted = [
        item
        for item, shareable in engine.setup.shareables().items()
        if _has(source, shareable)
        if not sync.was_shared_or_unshared(fleet, engine.name, item)
    ]
    servers = _unshared_servers(fleet, source)
    harmless = [offer for offer in servers if not mcp.why_secret(offer.server)]
    changes: list[str] = []
    if wanted:
        changes.append(
            Message("change_share_items", items=", ".join(wanted), tanks=_keys(same_engine))
        )
    if harmless:
        changes.append(_giving_servers(harmless, receivers))
    if changes:
        question = Message("offer_bring_over", source=source.key)
        yield Offer(question, changes, partial(_share, fleet, source, wanted, harmless))
    for offer in servers:
        secret = mcp.why_secret(offer.server)
        if secret:
            question = Message("offer_secret_server", server=offer.server.name, secret=secret)
            apply = partial(_share, fleet, source, [], [offer])
            yield Offer(
                question, [_giving_servers([offer], receivers)], apply, is_recommended=False
            )


def _has(tank: Tank, shareable: Shareable) -> bool:
    """A file of which the item is only a few keys, such as the settings, does not show that."""
    own_files = tuple(document for document in shareable.documents if not document.only)
    return any(
        path.exists() for path in items.inputs(shareable._replace(documents=own_files), tank)
    )


def _unshared_servers(fleet: Fleet, source: Tank) -> list[ServerOffer]:
    try:
        shared = {server.name for server in mcp.shared(fleet.store)}
        names = [name for name in mcp.servers_of(source) if name not in shared]
        names = [name for name in names if not own_server.is_in(source, name)]
        return [mcp_op.propose(fleet, name, source.engine, source.name) for name in names]
    except ClikaeError as error:  # the rest can still be brought over
        fleet.context.reporter.warn(str(error))
        return []


def _giving_servers(servers: Sequence[ServerOffer], receivers: Sequence[Tank]) -> Message:
    names = ", ".join(offer.server.name for offer in servers)
    return Message("change_share_servers", names=names, tanks=_keys(receivers))


def _keys(some_tanks: Sequence[Tank]) -> str:
    return ", ".join(tank.key for tank in some_tanks)


def _share(
    fleet: Fleet, source: Tank, wanted: Sequence[str], servers: Sequence[ServerOffer]
) -> list[str]:
    warnings = []
    for item in wanted:
        try:
            for synced in share.share(fleet, source, item, Consents()):
                warnings += synced.messages
        except ClikaeError as error:  # the other items can still be shared
            warnings.append(str(error))
    for offer in servers:
        for delivery in mcp_op.apply(fleet, offer, Consents(["other_account"])):
            if not delivery.reached:
                warnings.append(
                    Message("tank_skipped", tank=delivery.tank.key, remark=delivery.remark)
                )
    return warnings


def _own_server(fleet: Fleet) -> Iterator[Offer]:
    """It is not offered again once the user has installed it, or has taken it out."""

    def apply() -> list[str]:
        deliveries = own_server_op.install(fleet, Consents(), other_vendors=False)
        missed = (one for one in deliveries if not one.reached)
        return [Message("tank_skipped", tank=one.tank.key, remark=one.remark) for one in missed]

    receivers = own_server_op.receivers(fleet)
    if receivers and fleet.settings.own_server().is_installed is None:
        change = Message("change_own_server", tanks=_keys(receivers))
        yield Offer(Message("offer_own_server"), [change], apply, is_recommended=False)


def files_to_undo(fleet: Fleet) -> list[Path]:
    """The start-up files and the scripts that hold the shell integration."""
    scripts = [shell_integration.script_path(fleet.store, shell) for shell in shell_scripts.SHELLS]
    return [*shell_integration.plan_removal(fleet, Changes()), *filter(Path.exists, scripts)]


def undo(fleet: Fleet) -> list[str]:
    """Take the shell integration out. Returns what the user should be told."""
    return perform(fleet, "setup --undo", shell_integration.plan_removal)


def own_lines() -> list[str]:
    """A note for each line by which the user loads the integration themselves."""
    places = dict.fromkeys(filter(None, map(shell_integration.own_line, shell_scripts.SHELLS)))
    return [Message("own_line_stays", where=where) for where in places]
