"""The API's agents and mail."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

from clikae.agents import client
from clikae.agents.client import AgentClient, OnRequest
from clikae.api.common import (
    PathLike,
    consents_from,
    open_fleet,
    raises_clikae_errors,
    this_context,
    words_from,
)
from clikae.mail import commands
from clikae.model.agent import Autonomy, Permissions
from clikae.ops import agent_from_session, agent_move, agents, mail
from clikae.store.store import Store
from clikae.text.errors import CodedError
from clikae.text.message import Message


class Agent(AgentClient):
    """A named session in the engine's own interface.

    It outlives this process, unless it is used in a `with`. `on_request` is called, during `ask`
    and `wait`, for each thing that the agent waits for. It returns True to allow, False to deny,
    the answers to questions, the fields of a form, or None to leave it to a person.
    """

    def __init__(self, name: str, *, on_request: OnRequest | None = None) -> None:
        super().__init__(Store(this_context()), name, on_request)

    @classmethod
    @raises_clikae_errors
    def start(
        cls,
        engine: str | None = None,
        tank: str | None = None,
        *,
        name: str | None = None,
        resume: str | None = None,
        permissions: Permissions = "ask",
        args: Sequence[str] = (),
        cwd: PathLike | None = None,
        suspend_after: float | None = None,
        on_request: OnRequest | None = None,
        auto: Autonomy | None = None,
        trust: bool = False,
        from_session: str | None = None,
        full: bool = False,
        allow: Iterable[str] = (),
    ) -> Self:
        """Start an agent, and return when it is ready.

        `from_session` is the `--from` of `clikae agent start`. With it, `engine` can be left out.
        """
        consents = consents_from(allow)
        fleet = open_fleet(cwd)
        options = agents.AgentOptions(
            tank, name, resume, permissions, words_from(args), suspend_after, auto, trust, full
        )
        if from_session is not None:
            words = [word for word in (engine, tank) if word]
            proposal = agent_from_session.propose(fleet, from_session, words, options)
            agent_from_session.start(fleet, proposal, consents)
            for warning in proposal.carry.warnings if proposal.carry else ():
                fleet.context.reporter.warn(warning)
            record = proposal.record
        else:
            record = agents.propose(fleet, engine, options)
            agents.start(fleet, record, consents)
        return cls(record.name, on_request=on_request)

    @raises_clikae_errors
    def move(
        self, to: str | None = None, *, full: bool = False, allow: Iterable[str] = ()
    ) -> dict[str, Any]:
        """Move it to the tank `to`, or to the reserve, as `clikae agent move --json` does."""
        consents = consents_from(allow)
        fleet = open_fleet()
        proposal = agent_move.propose(fleet, self.name, [] if to is None else [to], full=full)
        agent_move.apply(fleet, self.name, proposal, consents)
        for warning in proposal.warnings:
            fleet.context.reporter.warn(warning)
        return self.status()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"


@raises_clikae_errors
def list_agents() -> list[dict[str, Any]]:
    """Every agent that has not been stopped, as in `clikae agent ps --json`."""
    return [agent.status() for agent in client.listed(Store(this_context()))]


@raises_clikae_errors
def send_mail(
    to: str,
    text: str,
    *,
    quiet: bool = False,
    sender: str | None = None,
    wait: bool = False,
    timeout: float | None = None,
) -> dict[str, Any]:
    """As in `clikae mail send --json`. `sender` is its `--as`.

    With `wait` the result also has the `answer`. If none comes in time, it raises TimeoutError.
    """
    if timeout is not None and not wait:
        raise CodedError("timeout_without_wait")
    context = this_context()
    receipt = mail.send(context, to, text, quiet=quiet, name=sender, wait=wait)
    if not wait:
        return receipt
    answer = mail.await_answer(context, receipt["id"], timeout=timeout, name=sender)
    if answer is None:
        raise TimeoutError(Message("mail_unanswered", id=receipt["id"]))
    return receipt | {"answer": answer}


@raises_clikae_errors
def read_mail(name: str | None = None, *, peek: bool = False) -> list[dict[str, Any]]:
    """Unread mail, as in `clikae mail read --json`. `name` is its `--as`."""
    return list(mail.run(this_context(), commands.Read(peek), name))
