"""The context of a command, and the fleet that it works on."""

from __future__ import annotations

from clikae.cli import output
from clikae.model.reporter import Reporter
from clikae.store import binding_notice
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.problems import problems_of
from clikae.store.store import Store
from clikae.store.this_process import context_of_this_process
from clikae.system import log
from clikae.text.errors import ClikaeError


class TerminalReporter(Reporter):
    """Shows the core's warnings, notes and progress on stderr."""

    def warn(self, message: str) -> None:
        output.warn(message)

    def done(self, message: str) -> None:
        output.done(message, to_stderr=True)

    def note(self, message: str) -> None:
        output.err(message)

    def progress(self, message: str) -> None:
        output.status(message)

    def alert(self) -> None:
        output.bell()


def this_context() -> Context:
    return context_of_this_process(TerminalReporter())


def this_store() -> Store:
    return Store(this_context())


def open_fleet() -> Fleet:
    """The fleet, after a warning for each thing in the store that cannot be understood."""
    fleet = Fleet(this_context())
    output.warn(*map(str, problems_of(fleet)))
    binding_notice.show_if_due(fleet)
    return fleet


def open_store() -> Store:
    """The store alone, for a command that works even if the settings cannot be read."""
    try:
        return open_fleet().store
    except ClikaeError as error:
        log.swallowed(error)
        return this_store()
