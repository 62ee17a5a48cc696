import json
import os
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Model:
    """The SDK's own client, connected to a real `clikae mcp serve`."""

    def __init__(self, portal, client):
        self._portal = portal
        self._client = client

    def _call(self, tool, arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        return result.is_error, result.content[0].text

    def __call__(self, tool, **arguments):
        is_error, text = self._call(tool, arguments)
        assert not is_error, text
        return json.loads(text)

    def refusal(self, tool, **arguments):
        is_error, text = self._call(tool, arguments)
        assert is_error, text
        return text

    @property
    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def found(self, query):
        return [row["title"] for row in self("search_sessions", query=query)["sessions"]]


@pytest.fixture
def model(clikae):
    """Call it with a tank, to get that tank's model."""
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())

        def connect(tank="claude/a", cwd=None, **variables):
            server = StdioServerParameters(
                command=str(clikae.bin / "clikae"),
                args=["mcp", "serve", "--tank", tank],
                env=dict(os.environ) | variables,
                cwd=cwd,
            )
            return Model(
                portal, stack.enter_context(portal.wrap_async_context_manager(Client(server)))
            )

        yield connect
