"""A request's error that was pasted again in a later session. Any new session may add one, so none is cached."""

from collections.abc import Iterator

from backtrail.git.repository import main_checkout
from backtrail.query.identity.project import ProjectScope
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sources import Source, Subject
from backtrail.query.turns import Turns
from backtrail.text.error_signatures import key
from backtrail.text.reported_errors import reported_errors


def pasted_elsewhere(turns: Turns, subject: Subject, marks: set[str]) -> Iterator[Source]:
    """The first prompt in each later session of the project that holds one of the request's errors."""
    sql = f"""SELECT later.head, later.session, theirs.cwd, ours.cwd
              FROM place own JOIN session ours ON ours.id = own.session CROSS JOIN fault
              CROSS JOIN place later ON later.head = fault.turn AND later.turn = later.head
              JOIN session theirs ON theirs.id = later.session
              WHERE own.turn = ?1 AND key IN ({", ".join(str(key(mark)) for mark in marks)}) AND reported
                AND later.session != own.session AND later.at > coalesce(?2, own.at)
              GROUP BY later.head ORDER BY later.at"""
    shown: set[int] = set()
    for head, session, theirs, ours in turns.db.execute(
        sql, (subject.head, subject.tool and subject.tool.at)
    ).fetchall():
        if session in shown or not (ours and theirs) or marks.isdisjoint(reported_errors(turns.question(head))):
            continue
        if ProjectScope(turns.db, None, main_checkout(ours)).contains(theirs):
            shown.add(session)
            yield Source("prompt", task_in(turns.question(head)), head)
