"""What was asked, concluded, changed and committed in a period, by project."""

import os
import sqlite3
from collections import Counter
from typing import NamedTuple

from backtrail.machine import Machine
from backtrail.paths import is_scratch
from backtrail.query.filters import Filters
from backtrail.query.identity.project import project_at
from backtrail.query.identity.project_names import ProjectNames
from backtrail.query.reasons.replies import requests_in
from backtrail.query.reasons.requests import task_in
from backtrail.query.sessions.summary import (
    IN_CONVERSATION,
    Committed,
    Quote,
    commits_in,
    last_words,
    made_and_deleted,
    quote,
)
from backtrail.query.turns import Citation, Turns

LOOK_AHEAD = 5  # turns, for a prompt that says what the work was

Changes = list[tuple[int, str]]  # a turn, and a file that it changed


class SessionRecap(NamedTuple):
    """A session's part in the period."""

    citation: Citation  # its last turn
    turns: int
    asked: Quote
    concluded: Quote | None  # the answer of the last turn that changed a file
    changed: list[str]
    committed: list[Committed]


class ProjectRecap(NamedTuple):
    project: str | None
    sessions: int
    turns: int
    hits: list[SessionRecap]  # newest first


class Recap(NamedTuple):
    since: int | None
    until: int | None
    sessions: int
    turns: int
    projects: list[ProjectRecap]  # the most recently worked on first


def recap(db: sqlite3.Connection, machine: Machine, filters: Filters, *, limit: int = 5) -> Recap:
    """At most `limit` sessions of each project: the latest, with those that changed files before those that did not."""
    condition, values = filters.own_by_default().sql(db)
    sql = f"""SELECT session, cwd, head FROM place CROSS JOIN session ON session.id = place.session
              WHERE head = turn AND {IN_CONVERSATION} AND {condition} ORDER BY at DESC, number DESC"""
    projects: dict[str | None, dict[int, list[int]]] = {}
    turns, changes, recaps = Turns(db), _changes(db, condition, values), []
    names, project_of = ProjectNames(project_at(db, machine, machine.project)), dict[int, str | None]()
    for session, cwd, head in db.execute(sql, values):
        if session not in project_of:
            project_of[session] = cwd and names.of_session(session, cwd, [path for _, path in changes.get(session, ())])
        projects.setdefault(project_of[session], {}).setdefault(session, []).append(head)
    for project, sessions in projects.items():
        chosen = set(sorted(sessions, key=lambda session: session not in changes)[:limit])
        hits = [
            _session_recap(turns, heads[::-1], changes.get(each, []))
            for each, heads in sessions.items()
            if each in chosen
        ]
        recaps.append(ProjectRecap(project, len(sessions), sum(map(len, sessions.values())), hits))
    totals = sum(each.sessions for each in recaps), sum(each.turns for each in recaps)
    return Recap(filters.since, filters.until, *totals, recaps)


def _changes(db: sqlite3.Connection, condition: str, values: list[object]) -> dict[int, Changes]:
    sql = f"""SELECT session, head, path, (SELECT cwd FROM session WHERE id = place.session)
              FROM touch CROSS JOIN place USING (turn) CROSS JOIN artifact ON id = artifact
              WHERE changed AND {condition}"""
    changes: dict[int, Changes] = {}
    for session, head, path, cwd in db.execute(sql, values):
        if not is_scratch(path, cwd):
            changes.setdefault(session, []).append((head, path))
    return changes


def _session_recap(turns: Turns, heads: list[int], changes: Changes) -> SessionRecap:
    working = {head for head, _ in changes}
    counts = Counter(path for _, path in changes)
    # Only a file that is gone can have been made and deleted, which spares opening most turns.
    gone = {path for path in counts if not os.path.lexists(path)}
    doubtful = {head for head, path in changes if path in gone}
    passing = (
        made_and_deleted(touch for head in heads if head in doubtful for touch in turns.whole(head).changes()) & gone
    )
    changed = [path for path, _ in counts.most_common() if path not in passing]
    opening = next(requests_in(turns, heads[:LOOK_AHEAD]), heads[0])
    asked, cited = quote(turns, opening, task_in(turns.question(opening))), turns.cite(heads[-1])
    inside_first = sorted(changed, key=lambda path: not path.startswith(cited.cwd or ""))
    # After the work come turns such as "commit it", whose answers say little.
    concluded = last_words(turns, [head for head in heads if head in working]) or last_words(turns, heads)
    return SessionRecap(cited, len(heads), asked, concluded, inside_first, commits_in(turns.db, heads))
