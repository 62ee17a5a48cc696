"""What every function of the API does first: find its surroundings, and check its consents."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar, cast

from clikae.model.consent import KINDS, ConsentKind, Consents
from clikae.model.reporter import Reporter
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.store.this_process import context_of_this_process
from clikae.text.errors import CodedError, explained

P = ParamSpec("P")
R = TypeVar("R")
PathLike = str | os.PathLike[str]


class _WarningReporter(Reporter):
    """Turns the core's warnings into Python's, and drops the rest."""

    def warn(self, message: str) -> None:
        warnings.warn(str(message), RuntimeWarning, stacklevel=1)


def this_context(cwd: PathLike | None = None) -> Context:
    context = context_of_this_process(_WarningReporter())
    if cwd is None:
        return context
    directory = os.path.realpath(context.absolute(cwd))
    if not os.path.isdir(directory):
        raise CodedError("not_a_directory", directory=cwd)
    return context._replace(cwd=directory)


def open_fleet(cwd: PathLike | None = None) -> Fleet:
    context = this_context(cwd)
    store = Store(context)
    if store.journal.exists():
        from clikae.store.transaction import recover

        recover(store)
    return Fleet(context)


def consents_from(allow: Iterable[str]) -> Consents:
    """A program consents only through `allow`: naming a tank is not enough."""
    kinds = words_from(allow)
    for kind in kinds:
        if kind not in KINDS:
            raise CodedError("unknown_consent", kind=kind, kinds=", ".join(KINDS))
    return Consents(cast(list[ConsentKind], kinds))


def words_from(args: Iterable[PathLike] | PathLike | None) -> list[str]:
    """One string or path is one word, and not a sequence of letters."""
    if isinstance(args, str | os.PathLike):
        return [os.fspath(args)]
    return [os.fspath(word) for word in args or ()]


def raises_clikae_errors(function: Callable[P, R]) -> Callable[P, R]:
    """Make a function raise ClikaeError in place of OSError. A TimeoutError stays as it is."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except TimeoutError:
            raise
        except OSError as error:
            raise explained(error) from error

    return wrapper
