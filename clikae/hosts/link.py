"""Asking another machine's clikae. `ops/host_server.py` is the other end."""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Generic, NamedTuple, TypeVar

import msgspec

from clikae.model.host_messages import PROTOCOL, Reply, Request
from clikae.model.plain_text import one_line, shorten
from clikae.store.fleet import Fleet
from clikae.store.settings import Host
from clikae.system import ssh
from clikae.text.errors import ClikaeError, CodedError, explained, with_guess
from clikae.text.message import Message

T = TypeVar("T")

MARK = b"clikae-reply\n"  # a shell's start-up files may print before it
MAX_MESSAGE_BYTES = 32 * 2**20
MAX_FILE_BYTES = 2 * 2**30
_MAX_WARNINGS = 5
_NOT_FOUND = 127
_SSH_FAILED = 255


class SameMachineError(CodedError):
    """The host is this machine, as when several share one list of hosts."""


class Answer(NamedTuple, Generic[T]):
    """What one host said, or why it said nothing."""

    host: Host
    details: T | None
    problem: ClikaeError | None


def own_name() -> str:
    return os.uname().nodename.partition(".")[0] or "localhost"


def own_digest(fleet: Fleet) -> str:
    root = fleet.store.root
    identity = (os.uname().nodename, str(root), root.stat().st_ino if root.exists() else 0)
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]


def listed(fleet: Fleet) -> list[Host]:
    hosts = fleet.settings.hosts()
    if not hosts:
        raise CodedError("no_hosts", path=fleet.settings.path)
    return hosts


def named(fleet: Fleet, name: str) -> Host:
    hosts = {host.name: host for host in listed(fleet)}
    if name not in hosts:
        raise with_guess(CodedError("host_not_listed", host=name[:60]), name, hosts)
    return hosts[name]


def command_on(host: Host, words: Sequence[str]) -> str:
    return f"{host.command} {shlex.join(words)}"


class Link:
    """The way to one host's clikae. Its warnings go to `warn`, or else straight to the user."""

    def __init__(
        self, fleet: Fleet, host: Host, warn: Callable[[str], object] | None = None
    ) -> None:
        self.fleet = fleet
        self.host = host
        self._warn = warn or fleet.context.reporter.warn
        self.machine: str | None = None  # the host's digest, once it has replied

    def ask(
        self,
        asks: str,
        details: object,
        shape: type[T],
        *,
        sends: IO[bytes] | None = None,
        receives: IO[bytes] | None = None,
    ) -> T:
        """The host's answer, in that shape. A file can be sent after the request, or received."""
        if self.fleet.context.find_program("ssh") is None:
            raise CodedError("ssh_missing")
        encoded = msgspec.Raw(encode(details))
        request = Request(PROTOCOL, asks, own_name(), _time_zone(self.fleet), encoded)
        reply = _exchange(self.host, request, sends, receives)
        self.machine = reply.machine
        _raise_if_refused(self.fleet, self.host, reply)
        for warning in reply.warnings[:_MAX_WARNINGS]:
            self._warn(remark_of(self.host, warning))
        try:
            return msgspec.json.decode(reply.details, type=shape)
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise nonsense_from(self.host, str(error)) from None


def _exchange(
    host: Host, request: Request, sends: IO[bytes] | None, receives: IO[bytes] | None
) -> Reply:
    argv = ssh.command_line(host.name, command_on(host, ["hosts", "serve"]), host.timeout)
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(encode(request) + b"\n")
        if sends:
            shutil.copyfileobj(sends, given)
        given.seek(0)
        # A carry may have to read a large session before it has anything to say.
        seconds = host.timeout * (6 if sends or receives else 1)
        most_bytes = MAX_MESSAGE_BYTES + (MAX_FILE_BYTES if receives else 0)
        ending = ssh.run(argv, given, printed, seconds=seconds, most_bytes=most_bytes)
        printed.seek(0)
        reply = _reply_in(host, printed, ending, seconds)
        if receives:
            shutil.copyfileobj(printed, receives)
            receives.seek(0)
    return reply


def encode(value: object) -> bytes:
    """One line of JSON. A message from the catalogue goes as its text."""
    try:
        return msgspec.json.encode(value, enc_hook=str)
    except UnicodeEncodeError:  # as in a folder whose name is not UTF-8
        raise CodedError("not_sendable") from None


def _time_zone(fleet: Fleet) -> str | None:
    """So that a host's "today" is this machine's."""
    zone = fleet.context.environment.get("TZ")
    with suppress(OSError):
        zone = zone or os.readlink("/etc/localtime").partition("zoneinfo/")[2]
    return zone or None


def _reply_in(host: Host, printed: IO[bytes], ending: ssh.Ending, seconds: int) -> Reply:
    said = shorten(one_line(ending.last_error), 200).rstrip(".")
    if ending.code == "too slow":
        raise CodedError("host_too_slow", host=host.name, seconds=seconds)
    if ending.code == "too long":
        raise CodedError("host_said_too_much", host=host.name)
    if ending.code == _SSH_FAILED:
        raise CodedError("host_unreachable", host=host.name, reason=said or "ssh failed")
    if ending.code == _NOT_FOUND:
        raise CodedError("host_has_no_clikae", host=host.name, command=host.command)
    lines = iter(lambda: printed.readline(MAX_MESSAGE_BYTES), b"")
    if not any(line.endswith(MARK) for line in lines):
        if said.startswith("[ FAIL ]"):  # one from before `clikae hosts`
            raise CodedError("host_of_other_version", host=host.name)
        raise nonsense_from(host, said or Message("no_reply"))
    try:
        line = next(lines, b"")
        if msgspec.json.decode(line, type=dict).get("protocol") != PROTOCOL:
            raise CodedError("host_of_other_version", host=host.name)
        return msgspec.json.decode(line, type=Reply)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise nonsense_from(host, str(error)) from None


def nonsense_from(host: Host, why: str) -> ClikaeError:
    """The error for a reply that is not what was asked for."""
    return CodedError("host_makes_no_sense", host=host.name, why=shorten(why, 200))


def _raise_if_refused(fleet: Fleet, host: Host, reply: Reply) -> None:
    if reply.machine == own_digest(fleet):
        raise SameMachineError("host_is_this_machine", host=host.name)
    if reply.error:
        code, cause, next_step = map(one_line, reply.error)
        error = CodedError("on_host", host=host.name, cause=cause, next_step=next_step)
        error.code = code
        raise error


def remark_of(host: Host, words: str) -> Message:
    return Message("note_from_host", host=host.name, note=shorten(one_line(words), 600))


def ask_each(
    fleet: Fleet, hosts: Sequence[Host], ask_one: Callable[[Link], T]
) -> Iterator[Answer[T]]:
    """Start asking them all at once. The answers come in the hosts' order.

    This machine is left out, and so is one that has answered already under another name.
    """
    warnings: dict[Host, list[str]] = {host: [] for host in hosts}
    links = [Link(fleet, host, warnings[host].append) for host in hosts]
    answers: dict[Link, Answer[T]] = {}

    def work(link: Link) -> None:
        try:
            answers[link] = Answer(link.host, ask_one(link), None)
        except SameMachineError:
            pass
        except (ClikaeError, OSError) as error:
            answers[link] = Answer(link.host, None, explained(error))

    # Not a pool, whose threads would keep the process waiting after Ctrl-C.
    threads = [threading.Thread(target=work, args=[link], daemon=True) for link in links]
    for thread in threads:
        thread.start()

    def in_order() -> Iterator[Answer[T]]:
        heard = set()
        for link, thread in zip(links, threads, strict=True):
            thread.join()
            answer = answers.get(link)
            if answer and answer.problem:
                yield answer
            elif answer and link.machine not in heard:
                heard.add(link.machine)
                for warning in warnings[link.host]:
                    fleet.context.reporter.warn(warning)
                yield answer

    return in_order()
