"""A value that was masked once is masked in every turn of its session and of that session's sub-agents.

To know the value at the next refresh, the ledger notes where it stands in the agent's own log. Neither the value nor a
hash of it is stored.
"""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from typing import BinaryIO

from backtrail.ingest.logs.reading import Reading
from backtrail.ingest.maintenance.secure_delete import FREE_PAGES, schedule_scrub, scrub
from backtrail.ingest.records import SessionRecord, Sighting, TurnRecord, indexed_record, session_mark
from backtrail.ingest.writer import Archive
from backtrail.masking.repeats import mask_repeats, spellings
from backtrail.masking.turns import without_repeats
from backtrail.model import Turn
from backtrail.store import bodies, side_files
from backtrail.store.sql import LISTED

PROOF = 4096  # bytes before a value, whose checksum shows that the log has not been rewritten


class SessionSecrets:
    """What one refresh knows. Call `masked` before a reading is stored, and `settle` before the commit."""

    def __init__(self, archive: Archive, folder: str) -> None:
        self.archive, self.db, self.folder = archive, archive.db, folder
        self.known: dict[int, set[str]] = {}  # by the session's mark
        self.learned: list[tuple[SessionRecord, set[str]]] = []
        self.rewrote = False

    def masked(self, reading: Reading) -> Reading:
        found = defaultdict[str, set[str]](set)
        for turn in reading.turns:
            found[turn.sighting.session] |= turn.secrets
        if not (any(found.values()) or self.known or self.db.execute("SELECT 1 FROM secret_place").fetchone()):
            return reading
        values: dict[str, set[str]] = {}
        for session in reading.sessions:
            names, own = family(self.db, session), found[session.name]
            marks = [session_mark(session.agent, name) for name in names]
            noted = set(self._noted(marks))
            earlier = noted.union(*(self.known.get(each, ()) for each in marks))
            key = session_mark(session.agent, session.name)
            if reading.bookmark and own - noted and not self._note(reading, key, own - noted):
                reading = reading._replace(bookmark=None)  # so it is read from the top, which finds them again
            if own or earlier:
                values[session.name] = self.known[key] = own | earlier
            if own - earlier:
                self._mask_stored(session.agent, names, own)
                self.learned.append((session, own))
        # A reader's notes can quote a title or a prompt.
        notes = [reading.bookmark or "", reading.memo or ""]
        if values and mask_repeats(notes, set().union(*values.values())) != notes:
            reading = reading._replace(bookmark=None, memo=None)
        return reading._replace(
            turns=[_masked_record(turn, values.get(turn.sighting.session)) for turn in reading.turns],
            sessions=[
                each._replace(title=mask_repeats([each.title], values[each.name])[0])
                if each.title and each.name in values
                else each
                for each in reading.sessions
            ],
        )

    def settle(self) -> None:
        for session, values in self.learned:  # a fork may have stored its copy of a turn first
            self._mask_stored(session.agent, [session.name], values, only_shared=True)
        if self.rewrote:
            schedule_scrub(self.db, FREE_PAGES)
            for path in side_files.backups(self.folder):
                # A damaged backup must not stop indexing.
                with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, isolation_level=None)) as backup:
                    if sum(mask_session(backup, session, values) for session, values in self.learned):
                        scrub(backup)
        self.learned, self.rewrote = [], False

    def _mask_stored(self, agent: str, names: list[str], values: set[str], *, only_shared: bool = False) -> None:
        for row, turn in repeating_turns(self.db, agent, names, values, only_shared=only_shared):
            [(weight, at)] = self.db.execute("SELECT weight, at FROM turn WHERE id = ?", (row,)).fetchall()
            self.archive.rewrite_turn(row, indexed_record(Sighting("", [], at, 0), weight, turn))
            self.rewrote = True
        self.rewrote |= mask_titles(self.db, agent, names, values)

    def _noted(self, sessions: list[int]) -> Iterator[str]:
        sql = f"""SELECT path, start, length, escapes, proof FROM secret_place JOIN log ON log.id = secret_place.log
                  WHERE session_mark IN {LISTED}"""
        for path, start, length, escapes, proof in self.db.execute(sql, (json.dumps(sessions),)).fetchall():
            with suppress(OSError, ValueError), open(path, "rb") as log:
                if _proof(log, start) == proof:
                    value = log.read(length).decode()
                    for _ in range(escapes):
                        value = json.loads(f'"{value}"')
                    yield value

    def _note(self, reading: Reading, session: int, values: set[str]) -> bool:
        """Whether every value was found in the log's bytes."""
        missing, offset = {value: [form.encode() for form in spellings(value)] for value in values}, 0
        with suppress(OSError), open(reading.job.path, "rb") as log:
            while missing and (block := b"".join(log.readlines(1 << 20))):
                for value, forms in list(missing.items()):
                    if form := next((form for form in forms if form in block), None):
                        start = offset + block.find(form)
                        place = (session, reading.job.log, start, len(form), forms.index(form), _proof(log, start))
                        self.db.execute("REPLACE INTO secret_place VALUES (?, ?, ?, ?, ?, ?)", place)
                        del missing[value]
                offset = log.seek(offset + len(block))
        return not missing


def family(db: sqlite3.Connection, session: SessionRecord) -> list[str]:
    """The names of the session, of those that it works for, and of all their sub-agents."""
    sql = """WITH RECURSIVE
             above (name) AS (
                 VALUES (?2), (?3) UNION
                 SELECT parent FROM above JOIN session USING (name) WHERE agent = ?1),
             below (name) AS (
                 SELECT name FROM above UNION
                 SELECT session.name FROM below JOIN session ON parent = below.name WHERE agent = ?1)
             SELECT name FROM below WHERE name IS NOT NULL"""
    return [name for (name,) in db.execute(sql, (session.agent, session.name, session.parent))]


def mask_session(db: sqlite3.Connection, session: SessionRecord, values: Collection[str]) -> bool:
    """For an archive whose indexes are dropped or built anew. Returns whether anything changed."""
    names = family(db, session)
    turns = [(bodies.pack(turn), row) for row, turn in repeating_turns(db, session.agent, names, values)]
    db.executemany("UPDATE turn SET body = ? WHERE id = ?", turns)
    return mask_titles(db, session.agent, names, values) or bool(turns)


def repeating_turns(
    db: sqlite3.Connection, agent: str, names: list[str], values: Collection[str], *, only_shared: bool = False
) -> Iterator[tuple[int, Turn]]:
    """The stored turns of these sessions that hold any of the values, as they are without them."""
    sql = f"""SELECT DISTINCT turn FROM session JOIN sighting own ON own.session = session.id
              WHERE agent = ? AND name IN {LISTED}
              AND (NOT ? OR EXISTS (SELECT 1 FROM sighting WHERE turn = own.turn AND session != own.session))"""
    for (row,) in db.execute(sql, (agent, json.dumps(names), only_shared)).fetchall():
        turn = bodies.load(db, row)
        if (masked := without_repeats(turn, values)) is not turn:
            yield row, masked


def mask_titles(db: sqlite3.Connection, agent: str, names: list[str], values: Collection[str]) -> bool:
    """Returns whether any changed."""
    sql = f"SELECT id, title FROM session WHERE title IS NOT NULL AND agent = ? AND name IN {LISTED}"
    titles = db.execute(sql, (agent, json.dumps(names))).fetchall()
    changed = [(masked, row) for row, title in titles if (masked := mask_repeats([title], values)[0]) != title]
    db.executemany("UPDATE session SET title = ? WHERE id = ?", changed)
    return bool(changed)


def _masked_record(record: TurnRecord, values: set[str] | None) -> TurnRecord:
    if not values or values == record.secrets:
        return record
    turn = bodies.unpack(record.body)
    masked = without_repeats(turn, values)
    return record if masked is turn else indexed_record(record.sighting, record.weight, masked)


def _proof(log: BinaryIO, start: int) -> int:
    """It leaves the file at `start`."""
    return zlib.crc32(log.read(start - log.seek(max(0, start - PROOF))))
