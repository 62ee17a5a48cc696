"""lite as an agent. Its "model" repeats what it is told, unless the tank has a file named `dry`."""

import time
import uuid

from clikae.adapters.abilities.driver import DriverFactory

from . import database

LIMIT = "Out of beans until later"


class LiteDrivers(DriverFactory):
    def start(self, host, listener):
        return LiteDriver(host, listener)


class LiteDriver:
    activity = "idle"

    def __init__(self, host, listener):
        self._host = host
        self._listener = listener
        session_id = host.resumes.id if host.resumes else str(uuid.uuid4())
        self._location = database.location_of(host.tank.path, session_id)
        host.open_interface([])
        host.post(lambda: listener.ready(session_id))

    def send(self, text, *, command):
        self._begin("prompt", text)
        if text.startswith("may I"):
            self._listener.asked("key", "permission", "scribble", {"where_to": "x"})
        else:
            self._host.post(lambda: self._end(f"heard: {text}", ours=True))
        return True

    def offer_mail(self):
        text = self._listener.take_mail() if self.activity == "idle" else None
        if text:
            self._begin("mail", text)
            self._host.post(lambda: self._end("read the mail", ours=False))

    def decide(self, key, decision):
        self._host.post(lambda: self._end(f"allowed: {decision.allowed}", ours=True))

    def interrupt(self):
        self.activity = "idle"
        self._listener.ended("interrupted", "", ours=True)

    def _begin(self, kind, text):
        self.activity = "busy"
        self._listener.began()
        database.append(self._location, kind, text, cwd=self._host.cwd)

    def _end(self, reply, *, ours):
        self.activity = "idle"
        if (self._host.tank.path / "dry").exists():
            database.append(self._location, "limit", LIMIT, resets_at=time.time() + 3600)
            self._listener.ended("failed", "", ours=ours)
        else:
            database.append(self._location, "reply", reply)
            self._listener.ended("completed", reply, ours=ours)

    def poll(self):
        pass

    def on_hook(self, payload, respond):
        respond(0, "")

    def close(self):
        pass
