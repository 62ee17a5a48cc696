"""What two machines' clikaes say to each other. All of it is checked as it is decoded.

A field may be added, with a default. Any other change needs a new `PROTOCOL`.
"""

from __future__ import annotations

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from clikae.model.consent import Consent, ConsentKind

PROTOCOL = 1

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\Z")]
Text = Annotated[str, Meta(max_length=4096, pattern=r"\A[^\x00]*\Z")]
Figure = Annotated[int, Meta(ge=0, le=10**18)]


class Request(Struct):
    """The first line of a host's input. A file may follow it."""

    protocol: int
    asks: Text
    sender: Text  # the asking machine's name
    time_zone: Text | None = None
    details: Raw = Raw(b"null")


class Reply(Struct):
    """The line after the mark in a host's output. A file may follow it."""

    protocol: int
    version: Text
    machine: Text  # a digest, which shows if a host is the asking machine itself
    error: tuple[Text, Text, Text] | None = None  # its code, its cause and the next step
    warnings: list[str] = []
    details: Raw = Raw(b"null")


class ProjectPlace(Struct):
    """What it takes to find a directory's project on another machine, and to compare the two."""

    root: Text
    inside: Text  # the way from there to the directory
    from_home: Text | None = None  # the root's path, if it is under the home
    remotes: list[Text] = []  # as in "example.com/acme/api"
    commit: Text | None = None
    changes: Text | None = None  # a digest of what is uncommitted, if anything is


class TankEvidence(Struct):
    """One tank, and what its own machine has seen of its fuel."""

    engine: Name
    name: Text
    account: tuple[Text | None, Text | None, Text | None, Text | None]
    observations: Annotated[list[dict[str, Any]], Meta(max_length=5000)]
    has_login: bool = True
    login_written_at: float | None = None
    by_token: bool = False
    is_solo: bool = False
    is_keychain_locked: bool = False
    is_next: bool = False
    why: Text = ""
    problems: list[Text] = []


class FuelEvidence(Struct):
    """A machine's tanks, with the time by its own clock."""

    now: float
    tanks: Annotated[list[TankEvidence], Meta(max_length=1000)]


class SessionSearch(Struct):
    """The options of `clikae sessions`. With a `place`, only the sessions there are wanted."""

    query: str = ""
    place: ProjectPlace | None = None
    is_here_only: bool = False
    is_project: bool = False
    is_lab: bool = False
    engine: str | None = None
    tank: str | None = None
    since: str | None = None
    limit: int = 50


class UsageSearch(Struct):
    """The options of `clikae usage`."""

    by: list[str]
    since: str | None
    until: str | None
    tank: str | None
    engine: str | None
    place: ProjectPlace | None


class UsageRow(Struct):
    """One group's usage. A tank or a session is a pair, and any other value is text."""

    group: list[str | tuple[str, str | bool] | None]
    figures: tuple[Figure, Figure, Figure, Figure, Figure]
    cost: Annotated[float, Meta(ge=0, le=1e15)] | None
    unpriced: list[str]
    title: str | None = None


class Departure(Struct):
    """A session that is about to be carried, as the machine that has it describes it."""

    session: Name
    title: Text
    engine: Name
    tank: Text
    account: Text | None
    place: ProjectPlace | None
    can_travel_whole: bool  # as the engine's own files, and not as an import
    is_solo: bool = False
    bound_to: list[Text | None] | None = None  # the accounts that its directory is bound to
    warnings: list[str] = []


class ArrivalWish(Struct):
    """Where a session is to go on the machine that takes it."""

    departure: Departure
    tank: Text | None  # None for the one on the same account
    cwd: Text | None = None
    will_start: bool = True
    consents: list[ConsentKind] = []


class Arrival(Struct):
    """Where a session would go, and what the user must know and agree to."""

    engine: Name
    tank: Text
    account: Text | None
    cwd: Text
    root: Text  # what takes the place of the project's root
    is_whole: bool
    consents: list[Consent] = []
    warnings: list[str] = []


class Fetch(Struct):
    """A request for a session's files."""

    reference: Text
    arrival: Arrival
    consents: list[ConsentKind] = []


class Arrived(Struct):
    """A session in its new tank."""

    session: Name
    notes: list[str] = []


class JobsWish(Struct):
    """Jobs to queue. Each has the fields of `JobOptions`, and a place unless it names a `cwd`."""

    jobs: list[tuple[dict[str, Any], ProjectPlace | None]]
    consents: list[ConsentKind] | None = None  # None only asks which are needed
    is_from_an_engine: bool = False


class JobsOffer(Struct):
    """What queueing some jobs needs. `accounts` has, for each, those that it could run on."""

    consents: list[Consent]
    accounts: list[list[Text | None]]
