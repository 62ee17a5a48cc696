"""The HTTP server that opencode runs on loopback when it is given a port."""

from __future__ import annotations

import base64
from collections.abc import Mapping

from clikae.adapters.opencode import database, layout, models
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.tank import Tank
from clikae.system.loopback import LocalServer

PASSWORD = "OPENCODE_SERVER_PASSWORD"


class Server(LocalServer):
    """The server of one opencode process, which has that environment."""

    def __init__(self, tank: Tank, port: int, environment: Mapping[str, str]) -> None:
        user = environment.get("OPENCODE_SERVER_USERNAME") or "opencode"
        login = f"{user}:{environment.get(PASSWORD, '')}".encode(errors="replace")
        super().__init__(port, f"Basic {base64.b64encode(login).decode()}")
        self._tank = tank

    def is_up(self) -> bool:
        try:
            # While it starts, it takes connections that it never answers.
            return bool(record_at(self.get("/global/health", timeout=0.5)).get("healthy"))
        except OSError:
            return False

    def prompt(self, session_id: str, text: str, model: str | None = None) -> None:
        """Begin a turn, or queue one. A leading slash is plain text here."""
        body: Record = {"parts": [{"type": "text", "text": text}]}
        model = model or self._replacement_model(session_id)
        if model:
            body["model"] = models.as_record(model)
        self.post(f"/session/{session_id}/prompt_async", body)

    def _replacement_model(self, session_id: str) -> str | None:
        """The server knows best which providers there are, and has a default for each."""
        location = layout.location_of(layout.database_of(self._tank), session_id)
        provider = models.provider_of(database.last_message(location))
        offered = self.get("/config/providers")
        names = [text_at(one, "id") for one in records_at(offered, "providers")]
        if provider is None or provider in names:
            return None
        defaults = (f"{name}/{model}" for name, model in record_at(offered, "default").items())
        return models.replacement(self._tank, location) or next(defaults, None)
