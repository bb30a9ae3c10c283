"""What `forget` would remove, and what it has removed."""

import os
import re
import sqlite3
from itertools import starmap
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.machine import Machine
from backtrail.paths import is_under, resolve
from backtrail.query.filters import parse_time
from backtrail.query.identity.named_folder import named_folder
from backtrail.query.identity.project import ProjectScope
from backtrail.query.turns import Turns, find_session, split_reference
from backtrail.store import bodies
from backtrail.text.worked_folders import is_log_of, places_named, places_of


class Request(NamedTuple):
    session: int | None
    project: str | None
    until: int | None


class _Place(NamedTuple):
    turn: int
    head: int
    session: int
    at: int | None


class Chosen(NamedTuple):
    session: str
    runner: str
    title: str
    turns: int
    latest: int | None
    cwd: str | None


class Selection(NamedTuple):
    turn_ids: set[int]
    session_ids: set[int]
    checkout_ids: set[int]
    sessions: list[Chosen]

    @property
    def turns(self) -> int:
        return sum(each.turns for each in self.sessions)


class Forgetting(NamedTuple):
    id: int
    at: int
    sessions: int
    turns: int


class Forgettings(NamedTuple):
    forgotten: list[Forgetting]


def parse_request(
    db: sqlite3.Connection, machine: Machine, session: str | None, project: str | None, before: str | None
) -> Request:
    """From the values as typed. Whatever could mean two things is refused."""
    if session and split_reference(session)[1] is not None:
        raise BacktrailError("--session takes a whole session; leave out the # and the turn's number")
    if before and (age := re.fullmatch(r"(\d+) ?m", before)):
        raise BacktrailError(f"{before} could be months or minutes; give {age[1]}mo, {age[1]}min or a date")
    return Request(
        _one_session(db, session) if session else None,
        named_folder(db, machine, project) if project else None,
        parse_time(before, machine.now()) if before else None,
    )


def select(db: sqlite3.Connection, machine: Machine, request: Request) -> Selection:
    """The turns that meet all of the request. A fork's inherited turns are its parent's."""
    places = list(starmap(_Place, db.execute("SELECT turn, head, session, at FROM place")))
    whole, checkouts = {row for (row,) in db.execute("SELECT id FROM session")}, set[int]()
    if request.session is not None:
        whole = _with_parts_from_elsewhere(db, {request.session})
        places = [each for each in places if each.session in whole]
    if request.until is not None:
        # A date leaves the session open, so that work in it after the date is still kept.
        places, whole = [each for each in places if each.at is not None and each.at < request.until], set()
    if request.project:
        project = _ProjectWork(db, machine, request.project)
        heads = {each.head for each in places if project.includes(each)}
        places, whole = [each for each in places if each.head in heads], whole & project.sessions
        if request.session is None and request.until is None:
            checkouts = project.checkouts()
    turn_ids, turns = {each.turn for each in places}, Turns(db)
    totals = """SELECT session, name, agent, cwd, turns, latest FROM session JOIN (
                    SELECT session, count(DISTINCT head) AS turns, max(at) AS latest FROM place
                    WHERE turn IN (SELECT value FROM json_each(?)) GROUP BY session
                ) ON id = session ORDER BY latest DESC, name"""
    sessions = [
        Chosen(name, agent, turns.title(row), count, latest, cwd)
        for row, name, agent, cwd, count, latest in db.execute(totals, (str(list(turn_ids)),))
    ]
    return Selection(turn_ids, whole, checkouts, sessions)


class _ProjectWork:
    """The sessions that began in a folder, or in a checkout of a repository in it, and other turns that went there."""

    def __init__(self, db: sqlite3.Connection, machine: Machine, folder: str) -> None:
        self.db, self.home, self.folder = db, resolve(machine.home), folder
        recorded = [each for (each,) in db.execute("SELECT DISTINCT folder FROM checkout WHERE NOT gone")]
        # A worktree that lies in the folder does not bring in the project that it belongs to.
        inner = {each for each in recorded if is_under(each, folder) and os.path.isdir(f"{each}/.git")}
        self.scopes = [ProjectScope(db, machine, each) for each in {folder, *inner}]
        begun = {session for scope in self.scopes for session in scope.sessions_begun()}
        unplaced = """SELECT DISTINCT session, path FROM sighting JOIN session ON session.id = session
                      WHERE cwd IS NULL AND path IS NOT NULL"""
        begun.update(session for session, log in db.execute(unplaced) if is_log_of(log, folder))
        self.sessions = _with_parts_from_elsewhere(db, begun)

    def includes(self, place: _Place) -> bool:
        if place.session in self.sessions:
            return True
        turn = bodies.load(self.db, place.turn)
        return any(self._holds(path, place.session) for path in places_of(turn) | places_named(turn, self.home))

    def checkouts(self) -> set[int]:
        visits = self.db.execute("SELECT id, folder, session FROM checkout JOIN visit ON checkout = id").fetchall()
        return {row for row, folder, session in visits if self._holds(folder, session)}

    def _holds(self, path: str, session: int) -> bool:
        projects = (scope.project for scope in self.scopes if scope.contains(path))
        return is_under(path, self.folder) or any(session not in each.foreign_sessions(path) for each in projects)


def _one_session(db: sqlite3.Connection, typed: str) -> int:
    row = find_session(db, typed)
    namesakes = "SELECT agent || '/' || name FROM session WHERE name = (SELECT name FROM session WHERE id = ?)"
    if len(found := [each for (each,) in db.execute(namesakes, (row,))]) > 1 and typed not in found:
        raise BacktrailError(f"several sessions have that id; give one of {', '.join(found)}")
    return row


def _with_parts_from_elsewhere(db: sqlite3.Connection, sessions: set[int]) -> set[int]:
    """What another machine added to a session `S` is stored as `MACHINE:S`, or as a sub-agent of that."""
    names = {name for row, name in db.execute("SELECT id, name FROM session") if row in sessions}
    imported = db.execute("SELECT id, machine, name, parent FROM session WHERE machine IS NOT NULL")
    return sessions | {
        row
        for row, machine, *own in imported
        if any(each and each.startswith(f"{machine}:") and each.partition(":")[2] in names for each in own)
    }


def forgettings(db: sqlite3.Connection) -> Forgettings:
    return Forgettings(
        [Forgetting(*row) for row in db.execute("SELECT id, at, sessions, turns FROM forgetting ORDER BY id")]
    )
