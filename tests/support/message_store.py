"""A database of sessions, messages and parts, with the indexes that the real one has."""

import json
import sqlite3

PLACE = ".local/share/opencode/opencode.db"
START = 1_772_442_000_000
SCHEMA = """
CREATE TABLE session (
    id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, time_created INTEGER, time_updated INTEGER
);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_updated INTEGER, data TEXT);
CREATE INDEX message_session ON message (session_id, time_created, id);
CREATE INDEX part_message ON part (message_id, id);
CREATE INDEX part_session ON part (session_id)
"""


def text(words, **flags):
    return {"type": "text", "text": words, **flags}


def tool(name, arguments, status="completed", **state):
    return {"type": "tool", "tool": name, "callID": "call", "state": {"status": status, "input": arguments, **state}}


class MessageStore:
    """Each statement commits. Writing a message or a part leaves its session's row alone."""

    def __init__(self, path, journal="WAL"):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.now, self.count = path, START, 0
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = {journal}; {SCHEMA}")

    def tick(self):
        self.now += 1000
        return self.now

    def new_id(self):
        self.count += 1
        return f"{self.count:012}"

    def session(self, name, parent=None):
        row = (name, parent, "/work/shop", name, self.tick(), self.now)
        self.db.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?)", row)

    def say(self, session, role, *parts, at=None, **fields):
        """Add a message, and return the ids of its parts."""
        name, at = self.new_id(), at or self.tick()
        data = json.dumps({"role": role, "time": {"created": at}, **fields})
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (name, session, at, self.now, data))
        rows = [(self.new_id(), name, session, self.now, json.dumps(part)) for part in parts]
        self.db.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?)", rows)
        return [row[0] for row in rows]

    def change(self, part, data):
        update = "UPDATE part SET data = ?, time_updated = ? WHERE id = ?"
        self.db.execute(update, (json.dumps(data), self.tick(), part))

    def ask(self, session, words):
        self.session(session)
        self.say(session, "user", text(words))
