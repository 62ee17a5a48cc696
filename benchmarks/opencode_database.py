"""A made-up opencode database: the tables, columns and indexes of 1.19.5 that clikae reads."""

import itertools
import json
import sqlite3
import time

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, slug TEXT, directory TEXT, title TEXT,
    version TEXT, tokens_input INT, tokens_output INT, revert TEXT, model TEXT,
    time_created INT, time_updated INT);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INT, time_updated INT,
    data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_created INT,
    time_updated INT, data TEXT);
CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT);
CREATE TABLE event (id TEXT PRIMARY KEY, type TEXT, data TEXT);
CREATE INDEX message_session ON message (session_id, time_created, id);
CREATE INDEX part_session ON part (session_id);
"""
TOKENS = {"input": 1000, "output": 30, "reasoning": 10, "cache": {"read": 200, "write": 0}}
_numbers = itertools.count(1)


def new_id(prefix):
    return f"{prefix}_{next(_numbers):012x}MadeUpLetters0"


class Database:
    """It stays open, as a running opencode's does, and each change is committed at once."""

    def __init__(self, tank):
        self.path = tank / "opencode/opencode.db"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.connection.executescript(SCHEMA)

    def insert(self, table, *values):
        places = ", ".join("?" * len(values))
        self.connection.execute(f"INSERT INTO {table} VALUES ({places})", values)

    def session(self, cwd, title="New session - 2026", *, parent=None, at=None, session_id=None):
        at = int((at or time.time() - 3600) * 1000)
        return Session(self, session_id or new_id("ses"), str(cwd), title, parent, at)


class Session:
    def __init__(self, database, session_id, cwd, title, parent, at):
        self.id = session_id
        self.message_id = None
        self._database = database
        self._at = at
        facts = (parent and parent.id, "slug", cwd, title, "1.19.5", 0, 0, None, None, at, at)
        database.insert("session", self.id, *facts)

    def add(self, info, *parts):
        self._at += 1000
        at = self._at
        self.message_id = new_id("msg")
        info = {"time": {"created": at, "completed": at}, **info}
        self._database.insert("message", self.message_id, self.id, at, at, json.dumps(info))
        for part in parts:
            row = (new_id("prt"), self.message_id, self.id, at, at, json.dumps(part))
            self._database.insert("part", *row)
        update = (
            "UPDATE session SET time_updated = ?, tokens_input = tokens_input + 1000 WHERE id = ?"
        )
        self._database.connection.execute(update, [at, self.id])
        return self

    def prompt(self, text, *more):
        return self.add({"role": "user"}, {"type": "text", "text": text}, *more)

    def answer(self, *parts, **info):
        facts = {"role": "assistant", "providerID": "opencode-go", "modelID": "mock"}
        steps = [{"type": "step-start"}, *parts, {"type": "step-finish"}]
        return self.add({**facts, "tokens": TOKENS, "finish": "stop", **info}, *steps)

    def reply(self, text, **info):
        return self.answer({"type": "text", "text": text}, **info)

    def uses(self, tool, arguments, output="ok"):
        state = {"status": "completed", "input": arguments, "output": output}
        return self.answer({"type": "tool", "tool": tool, "callID": new_id("call"), "state": state})
