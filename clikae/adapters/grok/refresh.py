"""grok's agent reads the account's billing with no model call and no session."""

from __future__ import annotations

import time

from clikae.adapters.grok.fuel import usage
from clikae.model.fuel import Observation
from clikae.model.tank import Tank
from clikae.system.stdio_rpc import StartEngine


def ask(tank: Tank, start: StartEngine) -> list[Observation]:
    with start(["agent", "stdio"]) as grok:
        grok.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        return [usage(grok.request("_x.ai/billing", {}), time.time(), "refresh")]
