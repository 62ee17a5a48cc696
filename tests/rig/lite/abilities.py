"""What lite can do, apart from running as an agent."""

import json
import uuid

from clikae.adapters.abilities.fuel import FuelSource
from clikae.adapters.abilities.launch import LaunchRules
from clikae.adapters.abilities.sessions import SessionStore
from clikae.adapters.abilities.setup import SetupFiles
from clikae.adapters.abilities.tools import ToolVocabulary
from clikae.adapters.abilities.writer import SessionWriter
from clikae.adapters.copies import Relation
from clikae.model.agent import mail_in
from clikae.model.fuel import Observation
from clikae.model.setup import InexpressibleError, Table

from . import database


class LiteLaunch(LaunchRules):
    def opens_interface(self, args):
        return True

    def resume_args(self, session, args, carried):
        return ["--session", session.id, *args]

    def with_prompt(self, args, prompt, readable):
        return [*args, prompt]

    def can_resume_with(self, args):
        return True

    def lasting_flags(self, args):
        return []


class LiteFuel(FuelSource):
    storage = database.Database()

    def logs(self, tank):
        return iter(database.sessions_in(tank.path))

    def observe(self, log, lines, memo):
        for record in map(json.loads, lines):
            if record["kind"] == "reply" and not record.get("imported"):
                yield Observation("reply", record["at"], "database")
            elif record["kind"] == "limit":
                yield Observation(
                    "limit",
                    record["at"],
                    "database",
                    resets_at=record["resets_at"],
                    words=record["text"],
                )


class LiteSessions(SessionStore):
    storage = database.Database()

    def list_sessions(self, tank):
        return iter(database.sessions_in(tank.path))

    def id_of(self, location):
        return location.rpartition("#")[2]

    def extend(self, entry, location, records):
        for record in map(json.loads, records):
            entry.cwd = record.get("cwd", entry.cwd)
            entry.updated_at = record["at"]
            if record["kind"] in ("prompt", "reply"):
                entry.messages.append((record["kind"], record["text"]))
            elif record["kind"] == "mail":
                entry.messages += mail_in(record["text"])

    def read(self, location, conversation):
        for number, record in enumerate(map(json.loads, database.bodies(location)), 1):
            conversation.record = number
            if record["kind"] in ("prompt", "reply"):
                conversation.say(record["kind"], record["text"])
            elif record["kind"] == "tool":
                conversation.call(str(number), record["text"], record["input"])
                conversation.answer(str(number), "ok")
            elif record["kind"] == "mail":
                for _, message in mail_in(record["text"]):
                    conversation.receive(message)

    def compare(self, this, other):
        ours = database.bodies(this)
        theirs = database.bodies(other)
        if not theirs:
            return Relation.ABSENT
        if ours == theirs:
            return Relation.SAME
        if ours[: len(theirs)] == theirs:
            return Relation.BEHIND
        return Relation.AHEAD if theirs[: len(ours)] == ours else Relation.DIVERGED


class LiteWriter(SessionWriter):
    can_import = True

    def relation(self, session, target):
        return LiteSessions().compare(
            session.location, database.location_of(target.path, session.id)
        )

    def set_aside(self, session, target):
        raise NotImplementedError("no test lets two copies diverge")

    def copy(self, session, target, replace):
        if (target.path / "refuses").exists():
            raise PermissionError("this tank takes no sessions")
        location = database.location_of(target.path, session.id)
        known = len(database.bodies(location))
        database.append_exactly(location, database.bodies(session.location)[known:])
        return location

    def write_import(self, tank, imported):
        location = database.location_of(tank.path, uuid.uuid4())
        for step in imported.steps:
            if not step.tool:
                # "imported" keeps these replies from counting as this tank's own.
                database.append(location, step.kind, step.text, cwd=imported.cwd, imported=True)
        return location


class LiteSetup(SetupFiles):
    def server_table(self, tank):
        return Table(tank.path / "servers.json", "servers")

    def read_server(self, definition):
        raise InexpressibleError("any server")

    def write_server(self, server):
        raise InexpressibleError("any server")


class LiteTools(ToolVocabulary):
    editors = ("scribble",)
    path_keys = ("where_to",)
