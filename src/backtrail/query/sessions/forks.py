"""A session among its forks, with the turns in which each handed work to sub-agents."""

from typing import NamedTuple

from backtrail.query.turns import Turns, heads_of

MOST_BRANCHES = 8


class Branch(NamedTuple):
    session: str
    opening: str  # the first prompt that is its own, since a fork often keeps its original's title
    first: int  # the numbers of its own turns
    last: int
    parent: str | None
    delegations: dict[int, int]  # sub-agents' tasks, by the number of the turn


def related_sessions(turns: Turns, session: int) -> list[Branch]:
    """Oldest first. Of a large family, those nearest in age to this session."""
    db = turns.db
    sql = """SELECT id FROM session WHERE EXISTS (SELECT 1 FROM place WHERE session = session.id) AND id IN (
                 SELECT ?1 UNION SELECT session FROM sighting
                     WHERE turn = (SELECT turn FROM sighting WHERE session = ?1 ORDER BY clock, id LIMIT 1)
                 UNION SELECT b.id FROM session a, session b WHERE a.id = ?1 AND a.agent = b.agent
                     AND (b.forked_from IN (a.name, a.forked_from) OR b.name = a.forked_from))
             ORDER BY (SELECT min(at) FROM place WHERE session = session.id), id"""
    members = [member for (member,) in db.execute(sql, (session,))]
    own = members.index(session) if session in members else 0
    start = max(0, min(own - MOST_BRANCHES // 2, len(members) - MOST_BRANCHES))
    return [_branch(turns, member) for member in members[start : start + MOST_BRANCHES]]


def _branch(turns: Turns, session: int) -> Branch:
    db = turns.db
    sql = """SELECT name, forked_from, min(number), max(number) FROM place JOIN session ON id = session
             WHERE session = ?"""
    name, forked_from, first, last = db.execute(sql, (session,)).fetchone()
    delegated = "SELECT number, count(*) FROM place WHERE session = ? AND head != turn GROUP BY number"
    parent = turns.place(heads_of(db, session)[first - 1]).session if first else forked_from
    opening = " ".join(turns.first_question(session)[:400].split())
    return Branch(name, opening, first, last, parent, dict(db.execute(delegated, (session,))))
