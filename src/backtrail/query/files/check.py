"""Whether something has a history. Agents ask before every edit, so this imports next to nothing."""

import os
import sqlite3

from backtrail.machine import Machine
from backtrail.paths import as_url
from backtrail.query.identity.targets import MOST_CANDIDATES, Target, locate
from backtrail.query.lines.spans import split_span


class Check:
    _fields = (
        "query",
        "artifact",
        "history",
        "turns",
        "sessions",
        "changes",
        "reads",
        "attempts",
        "latest",
        "notes",
        "candidates",
    )

    turns = sessions = changes = reads = attempts = notes = 0
    latest: int | None = None
    definition = ""  # its name, if one was asked about

    def __init__(self, query: str, name: str | None, candidates: list[str]) -> None:
        self.query, self.name, self.candidates = query, name, candidates
        self.artifact = name and as_url(name)

    @property
    def history(self) -> bool:
        return bool(self.turns or self.notes or self.candidates)


def check(
    db: sqlite3.Connection, machine: Machine, typed: str, *, everywhere: bool = False, ask_git: bool = True
) -> Check:
    """A yes never waits for git. Before a no, git is asked if the repository has changed, unless not `ask_git`."""
    typed, _ = split_span(machine, typed)  # the answer is about the whole file
    found = _count(db, typed, locate(db, machine, typed, everywhere=everywhere, ask_git=False))
    if found.history or not ask_git:
        return found
    found = _count(db, typed, target := locate(db, machine, typed, everywhere=everywhere))
    may_be_a_name = not (found.history or os.path.lexists(target.name)) and (":" in typed or "/" not in typed)
    return (may_be_a_name and _check_name(db, machine, typed, everywhere=everywhere)) or found


def _check_name(db: sqlite3.Connection, machine: Machine, typed: str, *, everywhere: bool) -> Check | None:
    from backtrail.query.definitions.lookup import name_query

    if not (query := name_query(db, machine, typed, everywhere=everywhere)):
        return None
    from backtrail.query.files.file_history import Why
    from backtrail.query.why import why_name

    if not (found := why_name(db, machine, query, limit=1, logs_only=True)):
        return None
    if isinstance(found, Why):
        touched = [each for each in found.candidates if locate(db, machine, each.rpartition(":")[0]).paths]
        answer = Check(typed, None, touched)
    else:
        answer = Check(typed, found.file, [])
        answer.turns, answer.sessions, answer.changes = found.turns, found.sessions, found.turns
        answer.latest = max((each.hit.citation.at or 0 for each in found.hits), default=0) or None
    answer.definition = query.name
    return answer


def _count(db: sqlite3.Connection, typed: str, target: Target) -> Check:
    touches = f"touch JOIN place USING (turn) JOIN session ON session.id = place.session WHERE {target.sql()}"
    sql = f"""SELECT count(*), count(DISTINCT session), count(nullif(changed, 0)), count(nullif(read > changed, 0)),
                     count(nullif(attempted, 0)), max(at), (SELECT count(*) FROM {touches} AND kind = 'note')
              FROM (SELECT session, at, max(changed) changed, max(read) read, max(attempted) attempted
                    FROM {touches} AND kind != 'note' GROUP BY head)"""
    found = Check(typed, target.name if target.paths else None, target.candidates[:MOST_CANDIDATES])
    counts = db.execute(sql).fetchone()
    found.turns, found.sessions, found.changes, found.reads, found.attempts, found.latest, found.notes = counts
    return found
