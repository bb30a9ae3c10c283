"""One listener: the project that it works in, what it remembers, and what it has been told."""

from __future__ import annotations

import os
import sqlite3
import zlib

from backtrail.errors import BacktrailError
from backtrail.store.database import ARCHIVE, format_of, is_prepared
from backtrail.store.injections import open_injections
from backtrail.store.migrations import MIGRATIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from backtrail.hooks.payload import Payload
    from backtrail.machine import Machine
    from backtrail.render.remarks import Remark

PATIENCE = 0.2  # seconds to wait for a locked archive
COMPACTED = 0  # the key whose time is that of the last compaction


class Conversation:
    """A sub-agent has a context of its own, so it is a listener of its own."""

    def __init__(self, payload: Payload, machine: Machine) -> None:
        self.payload, self.machine = payload, machine
        self.db = _archive(machine.store)
        self.said = open_injections(machine.store)
        self.listener = f"{payload.session} {payload.subagent}"
        self.told = self._told()
        self.settled: set[int] = set()  # questions that need not be looked into again

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
        self.said.close()

    def knows(self, *words: str) -> bool:
        return key(*words) in self.told

    def settle(self, *words: str) -> None:
        self.settled.add(key(*words))

    def news(self) -> str:
        """A condition on the table `place`: the turn is not one that the listener remembers."""
        rows = self.db.execute("SELECT id FROM session WHERE name = ?", (self.payload.session,))
        own = ",".join(str(session) for (session,) in rows)
        if self.payload.subagent:
            return f"NOT (place.session IN ({own}) AND place.turn != place.head)"
        held = f"SELECT 1 FROM sighting WHERE sighting.turn = place.head AND sighting.session IN ({own})"
        return f"(coalesce(place.at < {self.told.get(COMPACTED, 0)}, 0) OR NOT EXISTS ({held}))"

    def compacted(self) -> None:
        """The listener has lost its earlier turns, and with them what it was told."""
        self.told = {COMPACTED: self.machine.now()}
        with self.said:
            self.said.execute("BEGIN IMMEDIATE")
            self.said.execute("DELETE FROM told WHERE listener = ?", (self.listener,))
            self.said.execute("INSERT INTO told VALUES (?, ?, ?)", (self.listener, COMPACTED, self.machine.now()))

    def tell(self, remarks: list[Remark]) -> str:
        """The text of those remarks that are new and fit. Of parallel hooks, only one gets to say each thing."""
        if not (remarks or self.settled):
            return ""
        text, now, payload = "", self.machine.now(), self.payload
        with self.said:
            self.said.execute("BEGIN IMMEDIATE")
            self.told = self._told()
            if remarks and self.settled.isdisjoint(self.told):
                from backtrail.render.remarks import compose

                text, spoken, sources = compose(remarks, self.knows)
                self.settled.update(map(key, spoken))
            if text:
                row = (now, payload.agent, payload.session, payload.event, self.machine.cwd, "\n".join(sources), text)
                self.said.execute("INSERT INTO injection VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
            rows = [(self.listener, each, now) for each in self.settled]
            self.said.executemany("INSERT OR IGNORE INTO told VALUES (?, ?, ?)", rows)
        return text

    def _told(self) -> dict[int, int]:
        return dict(self.said.execute("SELECT key, at FROM told WHERE listener = ?", (self.listener,)))


def key(*words: str) -> int:
    data = "\0".join(words).encode(errors="replace")
    return zlib.crc32(data) << 31 ^ zlib.crc32(data[::-1]) | 1


def _archive(folder: str) -> sqlite3.Connection:
    """The archive as it is. Whatever it needs, a hook has no time to give."""
    if not os.path.isfile(path := os.path.join(folder, ARCHIVE)):
        raise BacktrailError("there is no index yet")
    db = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
    try:
        db.execute("BEGIN")
        if format_of(db) == len(MIGRATIONS) and is_prepared(db):
            return db
    except sqlite3.Error:
        pass
    db.close()
    raise BacktrailError("the index is not ready")
