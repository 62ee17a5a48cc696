"""What the engines' ways of defining an MCP server have in common."""

from __future__ import annotations

from collections.abc import Collection

from clikae.model.json_access import Record, record_at, text_at
from clikae.model.setup import InexpressibleError, Server
from clikae.text.message import Message

_COMMON = ("type", "command", "args", "env", "cwd")


def read(definition: Record, url_key: str, headers_key: str, also: Collection[str] = ()) -> Server:
    """Read a server from an engine's definition of it.

    `also` are keys that the caller reads itself.
    """
    url = text_at(definition, url_key)
    command = text_at(definition, "command")
    args = definition.get("args", [])
    if (
        not (url or command)
        or not isinstance(args, list)
        or definition.get("type") in ("ws", "sdk")
    ):
        raise InexpressibleError(Message("unknown_server_kind"))
    understood = (*_COMMON, url_key, headers_key, *also)
    return Server(
        "stdio" if command else "sse" if definition.get("type") == "sse" else "http",
        command or url or "",
        [str(word) for word in args],
        {name: str(value) for name, value in record_at(definition, "env").items()},
        {name: str(value) for name, value in record_at(definition, headers_key).items()},
        text_at(definition, "cwd"),
        [
            key
            for key, value in definition.items()
            if key not in understood and (key, value) != ("enabled", True)
        ],
    )


def write(server: Server, url_key: str, headers_key: str, *, has_cwd: bool = False) -> Record:
    if server.transport == "sse":
        raise InexpressibleError(Message("sse_transport"))
    if server.cwd and not has_cwd:
        raise InexpressibleError(Message("server_directory"))
    if server.transport == "http":
        return {url_key: server.target} | ({headers_key: server.headers} if server.headers else {})
    optional = {"env": server.env, "cwd": server.cwd}
    return {"command": server.target, "args": server.args} | {
        key: value for key, value in optional.items() if value
    }


def refuse_variables(server: Server) -> None:
    texts = (server.target, *server.args, *server.env.values(), *server.headers.values())
    if any("${" in text for text in texts):
        raise InexpressibleError(Message("server_variable"))
