"""What the user chose on the board. It is done once the terminal has been given back."""

from __future__ import annotations

from typing import NamedTuple

from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.route import Source


class Launch(NamedTuple):
    tank: Tank

    @property
    def program(self) -> str:
        return self.tank.engine


class Resume(NamedTuple):
    session: Session

    @property
    def program(self) -> str:
        return self.session.tank.engine


class CarryTo(NamedTuple):
    source: Source
    target: Tank

    @property
    def program(self) -> str:
        return self.target.engine


Outcome = Launch | Resume | CarryTo
