"""Asking kimi for its figures, through the server that `kimi web` runs. No model is called."""

from __future__ import annotations

import time

from clikae.model.fuel import Observation
from clikae.model.json_access import instant_at, number_at, record_at, text_at
from clikae.model.tank import Tank
from clikae.system import files, loopback
from clikae.system.stdio_rpc import StartEngine

_WINDOW_MINUTES = {"limit5h": 300, "limit7d": 10_080}


def figures(tank: Tank, start: StartEngine) -> list[Observation]:
    port = loopback.free_port()
    with start(["web", "--no-open", "--port", str(port)]) as kimi:
        # The token goes to no other program that may have taken the port meanwhile.
        kimi.wait_for_line(f"{loopback.HOST}:{port}".encode())
        token = (files.read_text(tank.path / "server.token") or "").strip()  # it is not the login's
        server = loopback.LocalServer(port, f"Bearer {token}")
        usage = server.get("/api/v1/oauth/usage", kimi.seconds_left)
        user = server.get("/api/v1/oauth/userinfo", kimi.seconds_left)
    plan = text_at(user, "data", "userInfo", "userLevelName")
    now = time.time()
    found = []
    for name, minutes in _WINDOW_MINUTES.items():
        window = record_at(usage, "data", "quota", "usages", name)
        used = number_at(window, "usedRatio")
        if used is not None:
            percent = round(100 * used, 1)
            resets_at = instant_at(window, "resetAt")
            found.append(
                Observation("usage", now, "refresh", None, minutes, percent, resets_at, plan=plan)
            )
    return found
