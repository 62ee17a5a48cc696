"""clikae's Python API: the names in `__all__`. Every other module and name is internal."""

__all__ = [
    "Agent",
    "ClikaeError",
    "Reply",
    "Request",
    "find_sessions",
    "list_agents",
    "list_tanks",
    "read_fuel",
    "read_mail",
    "read_session",
    "send_mail",
]

TYPE_CHECKING = False  # `typing` is too slow an import for a package that every launch loads
if TYPE_CHECKING:
    from clikae.api import (
        Agent,
        ClikaeError,
        Reply,
        Request,
        find_sessions,
        list_agents,
        list_tanks,
        read_fuel,
        read_mail,
        read_session,
        send_mail,
    )


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'clikae' has no attribute '{name}'")
    return getattr(__import__("clikae.api", fromlist=[name]), name)
