"""A supervised session's move to the tank that `clikae to` asked for, once its engine has ended."""

from __future__ import annotations

from clikae.failover.at_limit import AtLimit
from clikae.failover.limit_watcher import LimitWatcher
from clikae.failover.questions import LimitQuestions
from clikae.fuel import next_tank
from clikae.fuel.read import read_fuel
from clikae.launch.plan import LaunchPlan
from clikae.model.consent import Consent, ConsentError, Consents
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay.brief_facts import GO_ON
from clikae.sessions.supervisors import MoveRequest
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError, with_next_step


class MoveRequestedError(Exception):
    """Raised to end a question or a wait at a limit, because a request has come."""


def move_as_requested(
    fleet: Fleet,
    session: Session,
    request: MoveRequest,
    at_limit: AtLimit,
    questions: LimitQuestions,
) -> LaunchPlan:
    """The launch on the target. It is an error if the move is not made."""
    target = fleet.named(request.target)
    asks = request.is_from_engine

    def agrees(consent: Consent) -> bool:
        if consent.kind == "terms":
            return questions.accept_terms(pause=False)
        return asks and questions.agree_to_request(consent.reason)

    if asks and not all(map(questions.agree_to_request, billing_reasons(fleet, target))):
        raise CodedError("move_declined")
    # Work that a limit cut off goes on. After a turn that ended well, the next word is the user's.
    prompt = GO_ON if LimitWatcher.of(session).poll() else None
    consents = Consents([] if asks else request.consents, agrees)
    try:
        plan = at_limit.carry(target, consents, "to", "import" if request.full else None, prompt)
    except ConsentError as error:
        raise with_next_step(error, "") from None
    if plan is None:
        raise CodedError("target_could_not_take_it", target=target.key)
    return plan


def billing_reasons(fleet: Fleet, target: Tank) -> list[str]:
    """What to ask before a model's request reaches a billed tank, unless its setting allows it."""
    [reading] = read_fuel(fleet, [target])
    warnings = [] if reading.allow_billed else next_tank.billing_warnings(reading)
    return [warning.removesuffix(".") for warning in warnings]
