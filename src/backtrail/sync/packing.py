"""Packing what was recorded here, and the other side lacks, into parcels."""

import re
import socket
import sqlite3
from collections import Counter
from collections.abc import Container, Generator, Iterator
from typing import NamedTuple

from msgspec import Raw, structs
from msgspec.json import encode

from backtrail.errors import BacktrailError
from backtrail.ingest.checkouts import Checkouts
from backtrail.machine import Machine
from backtrail.store import bodies
from backtrail.store.database import WriterLock, transaction
from backtrail.sync.export_filter import ExportFilter
from backtrail.sync.parcel_records import MACHINE, MOST_RECORDS, Header, SessionLine, TurnLine, Visit
from backtrail.sync.parcels import Parcel, digest, pack
from backtrail.sync.reports import Exported

FULL = 2 << 20  # bytes of lines at which a parcel is closed
LARGEST_TURN = 48 << 20
ROOM_FOR_PARCELS = 1000  # each parcel of an export is at least a millisecond later than the last
LONGEST_TITLE = 4096
LEFT_OUT = Raw(b"null")


class _Line(NamedTuple):
    digest: int
    text: bytes


def machine_name(machine: Machine) -> str:
    chosen = machine.environ.get("BACKTRAIL_MACHINE")
    if chosen and not re.fullmatch(MACHINE, chosen):
        raise BacktrailError("BACKTRAIL_MACHINE is not a valid name; use up to 64 letters, digits, dots and dashes")
    return chosen or "-".join(re.findall(r"[A-Za-z0-9]+", socket.gethostname().partition(".")[0]))[:64] or "unnamed"


class Packer:
    def __init__(self, db: sqlite3.Connection, machine: Machine, project: str | None = None) -> None:
        self.db, self.machine, self.name = db, machine, machine_name(machine)
        self.tally = Counter[str]()
        with WriterLock(machine.store), transaction(db):
            # A note comes from no log, so indexing has not recorded its repository.
            notes = "SELECT id FROM session WHERE kind = 'note' AND id NOT IN (SELECT session FROM visit)"
            Checkouts(db, machine).note([note for (note,) in db.execute(notes)])
            # The later file wins, so the time of an export never goes back, even after a clock ran ahead.
            latest = """INSERT INTO upkeep VALUES ('exported', ?1) ON CONFLICT DO UPDATE
                        SET value = max(?1, value + ?2) RETURNING value"""
            [(self.written,)] = db.execute(latest, (machine.now(), ROOM_FOR_PARCELS)).fetchall()
        self.scope = ExportFilter(db, machine, project)

    def parcels(self, there: Container[int]) -> Generator[Parcel, None, None]:
        """All that has none of these digests. The archive is held still until the last has been taken."""
        lines: list[_Line] = []
        size = 0
        with self.db:
            self.db.execute("BEGIN")
            for head, turns in self._sessions(there):
                opened = head.digest not in there
                if opened:
                    lines.append(head)
                    size += len(head.text)
                for turn in turns:
                    if size >= FULL or len(lines) > MOST_RECORDS - 3:
                        yield self._parcel(lines)
                        lines, size, opened = [], 0, False
                    lines += [turn] if opened else [head, turn]
                    size, opened = size + len(turn.text) + (0 if opened else len(head.text)), True
                if size >= FULL or len(lines) > MOST_RECORDS - 3:
                    yield self._parcel(lines)
                    lines, size = [], 0
        if lines:
            yield self._parcel(lines)

    def follow(self, header: Header) -> None:
        """Date the parcels after this one, if it is this machine's."""
        if header.machine == self.name:
            self.written = max(self.written, header.written)

    def report(self) -> Exported:
        return Exported(self.name, *(self.tally[name] for name in Exported._fields[1:]))

    def _parcel(self, lines: list[_Line]) -> Parcel:
        self.written = max(self.written + 1, self.machine.now())
        parcel = pack(Header(self.name, self.written, [each.digest for each in lines]), [each.text for each in lines])
        self.tally.update(files=1, bytes=len(parcel.data))
        return parcel

    def _sessions(self, there: Container[int]) -> Iterator[tuple[_Line, Iterator[_Line]]]:
        """Those recorded here, or restored from this machine's own export."""
        sessions = """SELECT id, retitled, name, agent, kind, substr(title, 1, ?1), cwd, started, forked_from, parent
                      FROM session WHERE (machine IS NULL OR (machine = ?2 AND name NOT LIKE ?2 || ':%'))
                      AND published_in IS NULL ORDER BY id"""
        visits = """SELECT folder, first_commit, remote, gone, latest FROM visit JOIN checkout ON id = checkout
                    WHERE session = ? ORDER BY 1, 2, 3, 4"""
        turns = """SELECT turn, weight >= 0, sighting.at, clock FROM sighting JOIN turn ON turn.id = turn
                   WHERE session = ? ORDER BY clock, sighting.id"""
        for row, retitled, *facts in self.db.execute(sessions, (LONGEST_TITLE, self.name)):
            session = SessionLine(*facts, visits=[])  # type: ignore[misc]
            if not self.scope.has_session(row, session.cwd):
                continue
            own = [
                (turn, self.scope.has_turn(turn), TurnLine(number, [], at, clock, 0, LEFT_OUT))
                for number, (turn, held, at, clock) in enumerate(self.db.execute(turns, (row,)))
                if held  # and not the stand-in for one that an export left out
            ]
            left_out = sum(not allowed for _, allowed, _ in own)
            self.tally["left_out"] += 0 if session.parent else left_out
            if left_out == len(own) and not any(self.scope.code_of(turn) for turn, _, _ in own):
                continue
            if left_out:
                session.title = None  # it may be made from one of those
            for folder, first, remote, gone, latest in self.db.execute(visits, (row,)):
                if self.scope.has_checkout(folder):
                    session.visits.append(Visit(folder, first, remote, bool(gone), latest))
            # A checkout's latest time moves with every other session there.
            steady = structs.replace(session, visits=[structs.replace(each, latest=0) for each in session.visits])
            revision = [encode(retitled)] if retitled else []
            yield _Line(digest(encode(steady), *revision), encode(session)), self._turns(session, own, there)

    def _turns(
        self, session: SessionLine, own: list[tuple[int, bool, TurnLine]], there: Container[int]
    ) -> Iterator[_Line]:
        for turn, allowed, line in own:
            marks = self.db.execute("SELECT hash FROM mark WHERE turn = ? ORDER BY hash", (turn,))
            line.marks = [each for (each,) in marks]
            stored = self.db.execute("SELECT weight, body FROM turn WHERE id = ?", (turn,)).fetchone()
            code = None if allowed else self.scope.code_of(turn)
            weight, body = stored if allowed else (0, bodies.pack(code) if code else b"")
            identity = digest(encode((session.agent, session.name, line.marks, line.at, line.clock, weight)), body)
            if identity in there:
                continue
            text = bodies.expand(body) if body else b""
            if len(text) > LARGEST_TURN:
                self.tally["too_large"] += 1
            elif text:
                owns = "SELECT 1 FROM place JOIN session ON id = session WHERE turn = ?1 AND head = ?1 AND name = ?2"
                self.tally["turns"] += allowed * len(self.db.execute(owns, (turn, session.name)).fetchall())
                yield _Line(identity, encode(structs.replace(line, weight=weight, body=Raw(text))))
                continue
            yield _Line(identity, encode(line))
