"""The rules that turn observations into a reading. They touch no file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from clikae.model.fuel import (
    HOUR,
    LOW_PERCENT,
    MINUTE,
    WEEK,
    Observation,
    Reading,
    Window,
    is_weekly,
)
from clikae.model.tank import Login, Tank

_SAME_PERIOD_SECONDS = 300  # a reset given as "in N seconds" wobbles from one reading to the next


def judge(
    tank: Tank, login: Login, own: Sequence[Observation], twins: Sequence[Observation], now: float
) -> Reading:
    """The reading of one tank.

    A limit belongs to the account, so the twins' observations count. A refused login is the tank's
    own.
    """
    of_the_account = [other for other in twins if not other.is_about_the_login]
    seen = sorted([*own, *of_the_account], key=lambda observation: observation.at)
    limits = [_with_reset(limit, seen) for limit in _unanswered_limits(seen)]
    running = [limit for limit in limits if limit.holds_at(now)]
    plan = login.account.plan or next(
        (observation.plan for observation in reversed(seen) if observation.plan), None
    )
    windows = _windows(seen, running, now)
    reading = Reading(
        tank,
        login.account._replace(plan=plan),
        windows=windows,
        renewed_at=_renewed_at(seen, now),
        by_token=login.by_token,
    )

    if login.missing:
        return reading._replace(state="signed_out")
    refusal = _refusal_of_account(seen, now) or _refusal_of_login(login, own, now)
    if refusal:
        return _citing(reading, refusal)._replace(state="signed_out")
    dry = next((limit for limit in running if limit.model is None), None)
    if dry:
        return _citing(reading, dry)._replace(state="dry")
    if running:
        models_out = tuple(limit.model for limit in running if limit.model)
        return _citing(reading, max(running, key=lambda observation: observation.at))._replace(
            state="low", models_out=models_out
        )

    evidence = _newest(
        observation
        for observation in seen
        if observation.at > now - WEEK and _tells_of_fuel(observation)
    )
    lapsed = next((limit for limit in limits if limit.model is None and not limit.resets_at), None)
    if evidence is None or (lapsed and lapsed.at >= evidence.at):
        return reading._replace(windows=()) if evidence is None else reading
    # The figures on show are only as fresh as their own source, even if a reply came since.
    shown = {
        (window.model, window.minutes) for window in windows if window.used_percent is not None
    }
    figures = (
        observation
        for observation in seen
        if observation.used_percent is not None
        and (observation.model, observation.minutes) in shown
    )
    evidence = _newest(figures) or evidence
    low = any((window.used_percent or 0) >= LOW_PERCENT for window in windows)
    if not low and (failure := _unexplained_failure(seen, now)):
        return _citing(reading, failure._replace(resets_at=None)) if failure.words else reading
    return reading._replace(
        state="low" if low else "ready", observed_at=evidence.at, source=evidence.source
    )


def _newest(observations: Iterable[Observation]) -> Observation | None:
    return max(observations, key=lambda observation: observation.at, default=None)


def _renewed_at(seen: Sequence[Observation], now: float) -> float | None:
    """When the week reset, if all that is on record about it is from before then."""
    last = _newest(
        observation
        for observation in seen
        if observation.resets_at and is_weekly(observation.minutes, observation.model)
    )
    return last.resets_at if last and last.resets_at and last.resets_at <= now else None


def _tells_of_fuel(observation: Observation) -> bool:
    """A good reply, a figure, or a limit whose reset has come."""
    return (
        observation.kind == "reply"
        or observation.used_percent is not None
        or (observation.kind == "limit" and bool(observation.resets_at))
    )


def _citing(reading: Reading, observation: Observation) -> Reading:
    return reading._replace(
        resets_at=observation.resets_at,
        vendor_words=observation.words,
        observed_at=observation.at,
        source=observation.source,
    )


def _unanswered_limits(seen: Sequence[Observation]) -> list[Observation]:
    """The newest limit on the account and on each model, unless a good reply has followed it."""
    limits: dict[str | None, Observation] = {}
    for observation in seen:
        if observation.kind == "limit":
            before = limits.get(observation.model)
            # A later record of the same limit may not repeat its reset.
            if (
                observation.resets_at is None
                and before
                and (before.resets_at or 0) > observation.at
            ):
                observation = observation._replace(
                    resets_at=before.resets_at, minutes=before.minutes
                )
            limits[observation.model] = observation
        elif observation.kind == "reply" and limits:
            served = (observation.model or "").lower()
            limits = {
                model: limit
                for model, limit in limits.items()
                if model and model.lower() not in served
            }
    return list(limits.values())


def _with_reset(limit: Observation, seen: Sequence[Observation]) -> Observation:
    """A limit that names its window but no reset takes the reset from that window's figures."""
    if limit.resets_at or not limit.minutes:
        return limit
    figure = _newest(
        observation
        for observation in seen
        if (observation.model, observation.minutes) == (limit.model, limit.minutes)
        and 0 < (observation.resets_at or 0) - limit.at <= limit.minutes * MINUTE
    )
    return limit._replace(resets_at=figure.resets_at) if figure else limit


def _refusal_of_account(seen: Sequence[Observation], now: float) -> Observation | None:
    """A refusal of the whole account that no reply has followed.

    A lapsed account still renews its token and may still give figures, so only being served ends
    this.
    """
    last = _newest(
        observation
        for observation in seen
        if observation.kind in ("reply", "limit") or observation.whole_account
    )
    return last if last and last.whole_account and last.at > now - WEEK else None


def _unexplained_failure(seen: Sequence[Observation], now: float) -> Observation | None:
    """A failure that may have been about the account, with no reply since.

    Until one comes, it is not known to work.
    """
    last = _newest(
        observation for observation in seen if observation.kind in ("reply", "limit", "failed")
    )
    return (
        last
        if last and last.kind == "failed" and now < (last.resets_at or last.at + WEEK)
        else None
    )


def _refusal_of_login(login: Login, own: Sequence[Observation], now: float) -> Observation | None:
    last = _newest(
        observation
        for observation in own
        if observation.kind in ("refused", "reply", "limit") or observation.source == "refresh"
    )
    if last is None or not last.is_about_the_login:
        return None
    return last if last.at > max(now - WEEK, login.written_at or 0) else None


def same_period(observation: Observation, other: Observation) -> bool:
    return abs((observation.resets_at or 0) - (other.resets_at or 0)) < _SAME_PERIOD_SECONDS


def _windows(
    seen: Sequence[Observation], running: Sequence[Observation], now: float
) -> tuple[Window, ...]:
    latest: dict[tuple[str | None, int | None], Observation] = {}
    history: dict[tuple[str | None, int | None], list[tuple[float, float]]] = {}
    for observation in seen:
        if observation.kind == "usage":
            key = (observation.model, observation.minutes)
            # The server sometimes leaves a figure out, and then the period's earlier one stands.
            if (
                observation.used_percent is not None
                or key not in latest
                or not same_period(observation, latest[key])
            ):
                latest[key] = observation
            if observation.used_percent is not None and observation.at > now - WEEK:
                history.setdefault(key, []).append((observation.at, observation.used_percent))
    latest = {
        key: observation
        for key, observation in latest.items()
        if now < _end_of(observation) and (observation.at > now - WEEK or running)
    }
    for limit in running:
        key = (limit.model, limit.minutes)
        figure = latest.get(key)
        outdated = figure and figure.at < limit.at and (figure.used_percent or 0) < 100
        if outdated or (figure is None and (limit.minutes or limit.model)):
            latest[key] = limit  # it names the window, but gives no figure
    return tuple(
        Window(
            observation.minutes,
            observation.model,
            observation.used_percent,
            observation.resets_at,
            tuple(history.get(key, ())),
        )
        for key, observation in sorted(
            latest.items(), key=lambda item: (item[0][0] or "", item[0][1] or 0)
        )
    )


def _end_of(usage: Observation) -> float:
    return usage.resets_at or usage.at + (usage.minutes * 60 if usage.minutes else 5 * HOUR)
