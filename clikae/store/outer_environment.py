"""The user's own values of the variables that a launch sets only for its engine.

An engine's tank variable may be one that other programs read too, as XDG_DATA_HOME is. A launch
then saves each value that it replaces, so that what the engine starts can have it back.
"""

from collections.abc import Iterable, Mapping

from clikae.adapters.registry import ENGINES
from clikae.store.store import Store
from clikae.system import paths

_PREFIX = "CLIKAE_OUTER_"  # and the variable's name. An empty value says that it was not set


def saved(names: Iterable[str], environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that record what these are now."""
    return {_PREFIX + name: environment.get(name, "") for name in names}


def restored(store: Store, environment: Mapping[str, str]) -> dict[str, str]:
    """The environment as it was outside any such launch."""
    outer = dict(environment)
    for key in [key for key in environment if key.startswith(_PREFIX)]:
        name = key.removeprefix(_PREFIX)
        outer[name] = outer.pop(key)
        if not outer[name]:
            del outer[name]
    # A user's own alias may point the variable at a tank without saving its earlier value.
    for engine in ENGINES.values():
        name = engine.variable or ""
        if (
            engine.shares_variable
            and name in outer
            and paths.is_inside(outer[name], store.profiles)
        ):
            del outer[name]
    return outer
