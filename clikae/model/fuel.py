"""What engines say about quota, and what clikae concludes from it."""

from typing import Literal, NamedTuple

from clikae.model.tank import Account, Tank

MINUTE = 60
HOUR = 3600
DAY = 86400
WEEK = 7 * DAY
LOW_PERCENT = 80

FuelState = Literal["ready", "low", "dry", "signed_out", "unknown"]


def is_weekly(minutes: int | None, model: str | None) -> bool:
    """Whether a window is an account's long one. For some accounts that is a month."""
    return model is None and (minutes or 0) * MINUTE > DAY


class Observation(NamedTuple):
    """One thing that an engine recorded or reported.

    reply: a model answered. limit: a request was turned down for lack of quota. refused: the login
    or the account was turned down. usage: how much of one window is used. failed: a request was
    turned down, and the record does not show whether the account was the cause.
    """

    kind: Literal["reply", "limit", "refused", "usage", "failed"]
    at: float
    source: str
    model: str | None = None  # on a limit or usage, set only if it concerns that model alone
    minutes: int | None = None  # the length of the window
    used_percent: float | None = None
    resets_at: float | None = None
    words: str | None = None
    plan: str | None = None
    organisation: str | None = None  # who served it, where the record says
    # Who ran it, where the file says: an email, an identity, or a folder in a tank.
    made_by: str | None = None
    # On a refusal: it is the account's, so signing in again does not end it.
    whole_account: bool = False

    def holds_at(self, moment: float) -> bool:
        """For a limit: whether it has not reset by then.

        One that names no reset lasts a day, or for the length of its window if that is shorter.
        """
        longest = min(DAY, self.minutes * MINUTE) if self.minutes else DAY
        return moment < (self.resets_at or self.at + longest)

    @property
    def is_about_the_login(self) -> bool:
        """Whether it is a refusal of one tank's token, which says nothing of the account."""
        return self.kind == "refused" and not self.whole_account


class Window(NamedTuple):
    """One quota period, such as five hours or a week, and how much of it is used."""

    minutes: int | None
    model: str | None
    used_percent: float | None
    resets_at: float | None
    history: tuple[tuple[float, float], ...] = ()  # (time, percent used) over the last week

    @property
    def is_weekly(self) -> bool:
        return is_weekly(self.minutes, self.model)

    @property
    def label(self) -> str:
        if not self.minutes:
            return "limit"
        hours = round(self.minutes / 60)  # older codex versions say 299 and 10079 minutes
        if not hours:
            return f"{self.minutes}m"
        return f"{hours}h" if hours % 24 else f"{hours // 24}d"


class Reading(NamedTuple):
    """What is known of one tank's fuel."""

    tank: Tank
    account: Account = Account()
    state: FuelState = "unknown"
    windows: tuple[Window, ...] = ()
    resets_at: float | None = None
    vendor_words: str | None = None
    observed_at: float | None = None
    source: str | None = None
    models_out: tuple[str, ...] = ()
    twins: tuple[str, ...] = ()  # the other tanks on this account
    problems: tuple[str, ...] = ()  # files that could not be read
    renewed_at: float | None = None  # when its week last reset, if it has given no figure since
    by_token: bool = False
    keep_back: int = 0  # the setting: the percentage of each window that is not for automatic use
    allow_billed: bool = False  # the setting: it may be chosen even if that costs money

    @property
    def fullest(self) -> float:
        """The percentage used of the fullest window that holds for every model."""
        general = (window for window in self.windows if window.model is None)
        return max((window.used_percent or 0 for window in general), default=0)

    @property
    def is_on_extra_usage(self) -> bool:
        """Whether its quota is spent, and no limit has stopped it. Then more work may be billed."""
        return self.fullest >= 100 and not self.is_stuck

    @property
    def is_billed(self) -> bool:
        return self.by_token or self.is_on_extra_usage

    @property
    def is_kept_back(self) -> bool:
        """Whether all that is left is the part that the user keeps from automatic use."""
        return self.keep_back > 0 and self.fullest >= 100 - self.keep_back

    @property
    def is_stuck(self) -> bool:
        """Whether the tank is known to be unable to work."""
        return self.state in ("dry", "signed_out")


def condensed(observations: list[Observation]) -> list[Observation]:
    """The observations that still matter, oldest first: the newest of each sort, and usage by the
    hour. The last two hours keep more of it, so that a pace shows soon.
    """
    in_order = sorted(observations, key=lambda seen: seen.at)
    recent = in_order[-1].at - 2 * HOUR if in_order else 0
    newest: dict[object, Observation] = {}
    for seen in in_order:
        window = None
        if seen.kind == "usage":
            step = 5 * MINUTE if seen.at > recent else HOUR
            window = (seen.minutes, step, seen.at // step, seen.used_percent is None)
        newest[
            seen.kind, seen.model, seen.organisation, seen.made_by, seen.whole_account, window
        ] = seen
    return sorted(newest.values(), key=lambda seen: seen.at)
