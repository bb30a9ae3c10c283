"""Loading turns, and saying where each one is."""

import os
import re
import sqlite3
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from backtrail.errors import BacktrailError, NotFoundError
from backtrail.model import Speech, Step, Turn
from backtrail.paths import as_url
from backtrail.store import bodies
from backtrail.text.assent import is_bare_reply

QUESTION_EXCERPT = 400
TITLE_EXCERPT = 80
PLAN_SEARCH = 30  # turns, in which a plan that was handed on is looked for
BARE_REPLIES = 10  # that are looked past, for each turn that is asked for
SHORTEST_PREFIX = 8
TIMED_PREFIX = 13


class Citation(NamedTuple):
    """What every hit says about its turn."""

    session: str
    runner: str
    title: str
    turn: int
    at: int | None
    question: str
    open: str | None
    reference: str
    kind: str
    cwd: str | None
    machine: str | None
    withdrawn: bool = False
    delegated: bool = False  # a sub-agent's turn whose parent is not recorded: another agent wrote the question
    author: str | None = None  # who published it in this repository; None for the user's own history


class Place(NamedTuple):
    session: str
    turn: int
    reference: str


class SessionHeading(NamedTuple):
    name: str
    agent: str
    cwd: str | None


class Turns:
    """One query's view of the archive. A `head` is the id of a person's turn; sub-agents' work hangs from it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.load = lru_cache(maxsize=64)(self._load)
        self.title = cache(self._title)
        self.first_question = cache(self._first_question)
        self.prefix = cache(self._prefix)
        self._outlines: dict[int, Turn] = {}

    def cite(self, head: int) -> Citation:
        sql = """SELECT place.session, name, agent, number, place.at, path, line, kind, cwd, machine, parent,
                        published_in
                 FROM place JOIN session ON session.id = place.session
                 JOIN sighting ON sighting.turn = place.turn AND sighting.session = place.session
                 WHERE place.turn = ?"""
        row = self.db.execute(sql, (head,)).fetchone()
        session, name, agent, number, at, path, line, kind, cwd, machine, parent, published = row
        turn = self.outline(head)
        question, reference = turn.question[:QUESTION_EXCERPT], f"{self.prefix(name, agent)}#{number}"
        if kind == "memory":  # one file may hold entries about several projects
            cwd = turn.cwd or None
        link = f"{as_url(path.replace(os.sep, '/'))}#L{line or 1}" if path and os.path.exists(path) else None
        return Citation(
            session=name,
            runner=agent,
            title=self.title(session),
            turn=number,
            at=at,
            question=question,
            open=link,
            reference=reference,
            kind=kind,
            cwd=cwd,
            machine=None if published else machine,
            author=machine if published else None,
            withdrawn=turn.withdrawn,
            delegated=parent is not None,
        )

    def question(self, turn: int) -> str:
        return self.outline(turn).question

    def outline(self, turn: int) -> Turn:
        """The turn as stored, without its steps. Several times quicker than loading it."""
        if turn not in self._outlines:
            self._outlines[turn] = bodies.outline(self.db, turn)
        return self._outlines[turn]

    def reference(self, head: int) -> str:
        return self.place(head).reference

    def place(self, head: int) -> Place:
        """The part of the citation for which the turn need not be opened."""
        sql = "SELECT name, agent, number FROM place JOIN session ON session.id = place.session WHERE turn = ?"
        name, agent, number = self.db.execute(sql, (head,)).fetchone()
        return Place(name, number, f"{self.prefix(name, agent)}#{number}")

    def whole(self, head: int) -> Turn:
        """The turn with its sub-agents' steps among its own, in order of time."""
        turn = self.load(head)
        sql = "SELECT id FROM place JOIN turn ON id = place.turn WHERE head = ?1 AND id != ?1 ORDER BY turn.at, body"
        parts = [self.load(part) for (part,) in self.db.execute(sql, (head,)).fetchall()]
        if not parts:
            return turn
        import heapq

        told = [part._replace(steps=[Speech("task", part.question, part.at, True), *part.steps]) for part in parts]
        timed = heapq.merge(*map(timed_steps, [turn, *told]), key=lambda pair: pair[0])
        return turn._replace(steps=_once([step for _, step in timed]))

    def earlier(self, head: int, most: int) -> list[int]:
        """The turns before this one in its session, nearest first, with those that a fork took over."""
        sql = """SELECT b.turn FROM place JOIN sighting a USING (turn, session) JOIN sighting b USING (session)
                 WHERE place.turn = ? AND (b.clock, b.id) < (a.clock, a.id) ORDER BY b.clock DESC, b.id DESC LIMIT ?"""
        return [turn for (turn,) in self.db.execute(sql, (head, most))]

    def leading_to(self, head: int, most: int) -> list[int]:
        """The turns before this one, nearest first, and on into the session in which its session's plan was made.

        Bare replies such as "continue" are among them, but do not count towards `most`.
        """
        earlier = self._within_reach(self.earlier(head, most * BARE_REPLIES), most)
        for each in [head, *earlier][-2:]:
            if planned_in := self.load(each).plan_from:
                planning = [turn for turn in self._last_of(planned_in, before=each) if turn != head]
                return self._within_reach(list(dict.fromkeys([*earlier, *planning])), most)
        return earlier

    def _within_reach(self, heads: list[int], most: int) -> list[int]:
        counted = (at for at, head in enumerate(heads, 1) if not is_bare_reply(self.question(head)))
        return heads[: next(islice(counted, most - 1, None), None) if 0 < most < len(heads) else most]

    def _last_of(self, session: str, *, before: int) -> list[int]:
        """The turns of the session with this id that began before another turn, nearest first."""
        sql = """SELECT place.turn FROM session JOIN place ON place.session = session.id
                 WHERE name = ? AND place.turn = head AND place.at <= (SELECT at FROM place WHERE turn = ?)
                 ORDER BY number DESC"""
        return [turn for (turn,) in self.db.execute(sql, (session, before))]

    def opening(self, head: int) -> str:
        """The first prompt of the turn's session."""
        return self.first_question(self.db.execute("SELECT session FROM place WHERE turn = ?", (head,)).fetchone()[0])

    def following(self, head: int) -> int | None:
        return next(iter(self.later(head, 1)), None)

    def later(self, head: int, most: int) -> list[int]:
        """The turns after this one in its session, nearest first."""
        sql = """SELECT b.turn FROM place a JOIN place b ON b.session = a.session AND b.number > a.number
                 WHERE a.turn = ? AND b.turn = b.head ORDER BY b.number LIMIT ?"""
        return [turn for (turn,) in self.db.execute(sql, (head, most))]

    def _load(self, turn: int) -> Turn:
        loaded = bodies.load(self.db, turn)
        self._outlines[turn] = loaded._replace(steps=[])
        match loaded.steps:
            case [Speech(kind="plan", text=plan), *_] if not loaded.plan_from and plan in loaded.question:
                return loaded._replace(plan_from=self._planner(turn, plan))
        return loaded

    def _planner(self, turn: int, plan: str) -> str:
        """Where a prompt hands on a plan without naming its session: the one that had just made the same plan."""
        sql = """SELECT b.turn, other.name FROM place a JOIN session own ON own.id = a.session
                 JOIN session other ON other.agent = own.agent AND other.cwd = own.cwd AND other.id != own.id
                 JOIN place b ON b.session = other.id AND b.turn = b.head AND b.at <= a.at
                 WHERE a.turn = ? ORDER BY b.at DESC LIMIT ?"""
        for other, session in self.db.execute(sql, (turn, PLAN_SEARCH)).fetchall():
            if plan in bodies.said(self.db, other, "plan") and plan not in self.question(other):
                return str(session)
        return ""

    def _title(self, session: int) -> str:
        title = self.db.execute("SELECT title FROM session WHERE id = ?", (session,)).fetchone()[0]
        if not title and "# " in (title := self.first_question(session))[:100]:
            from backtrail.query.reasons.requests import title_of

            title = heading[1] if (heading := title_of(title)) else title  # as of a plan that was handed on
        title = " ".join(title[: 4 * TITLE_EXCERPT].split())
        return title if len(title) <= TITLE_EXCERPT else f"{title[: TITLE_EXCERPT - 1].rstrip()}…"

    def _first_question(self, session: int) -> str:
        """The first that was not withdrawn, if there is one."""
        heads = [
            head for (head,) in self.db.execute("SELECT head FROM place WHERE session = ? ORDER BY number", (session,))
        ]
        standing = (turn.question for turn in map(self.outline, heads) if turn.question and not turn.withdrawn)
        return next(standing, None) or next(map(self.question, heads), "")

    def _prefix(self, name: str, agent: str) -> str:
        """The start of an id, long enough to tell it from its neighbours."""
        twin = "SELECT 1 FROM session JOIN place ON place.session = session.id WHERE name = ? AND agent != ?"
        if self.db.execute(twin, (name, agent)).fetchone():
            return f"{agent}/{name}"
        sql = "SELECT (SELECT max(name) FROM session WHERE name < ?1), (SELECT min(name) FROM session WHERE name > ?1)"
        neighbours = self.db.execute(sql, (name,)).fetchone()
        shared = max(len(os.path.commonprefix([name, other or ""])) for other in neighbours)  # noqa: RUF071
        length = max(shared + 1, _random_prefix(name))
        return name if len(name) <= length + 8 else name[: length + (name[length - 1] == "-")]


def _random_prefix(name: str) -> int:
    """The length of the shortest start that no later id will share. An id of dates, words or counts is needed whole."""
    label = r"(?:[A-Za-z]+[-_:])*?"  # as in `session-5912c7b1`, it tells nothing apart
    uuid, token = r"[0-9a-f]{8}-[0-9a-f]{4}-(\w)[-0-9a-f]{21}", r"(?=.*\d)\d{0,7}[A-Za-z][^\W_]{15,}"
    found = re.fullmatch(f"({label})(?:{uuid}|{token})", name)
    if not found:
        return len(name)
    # A version 7 UUID starts with the time, and so do many ids that are not UUIDs.
    return found.end(1) + (SHORTEST_PREFIX if found[2] not in ("7", None) else TIMED_PREFIX)


def timed_steps(turn: Turn) -> Iterator[tuple[int, Step]]:
    """Each step with a time that never goes back, and is the last known one where the log gave none."""
    clock = turn.at or 0
    for step in turn.steps:
        clock = max(clock, step.at or 0)
        yield clock, step


def split_reference(reference: str) -> tuple[str, int | None]:
    """`SESSION#N`, or a session alone."""
    session, _, number = reference.rpartition("#")
    return (session, int(number)) if session and number.isdecimal() else (reference, None)


def find_session(db: sqlite3.Connection, spelled: str) -> int:
    """The session with this id, or else the one whose id starts so. `AGENT/ID` tells apart two that share an id."""
    sql = """SELECT id, name, EXISTS (SELECT 1 FROM place WHERE session = session.id) AS owns FROM session
             WHERE name >= ?1 AND name < ?1 || x'f7' AND (owns OR (parent IS NULL AND
                   EXISTS (SELECT 1 FROM sighting WHERE session = session.id)))
             ORDER BY name, owns DESC, started IS NULL, started, agent LIMIT 4"""
    found = db.execute(sql, (spelled,)).fetchall() if spelled else []
    of_agent = "SELECT id, ?3, 1 FROM session WHERE agent = ?1 AND name = ?2"
    found = found or db.execute(of_agent, (*spelled.partition("/")[::2], spelled)).fetchall()
    if not found:
        raise NotFoundError(f"no session has an id that starts with {spelled!r}; `backtrail last` lists sessions")
    # An id that only adds to another's, such as `ID:2`, is printed whole, so it does not take that one's short form.
    first, *others = (name for _, name, _ in found)
    extended = len(spelled) >= _random_prefix(first) and all(
        each != first and each.startswith(first) for each in others
    )
    if first != spelled and others and not extended:
        names = ", ".join(name for _, name, _ in found[:3])
        raise BacktrailError(f"{spelled!r} starts the ids of several sessions ({names}); give more of it")
    return int(found[0][0])


def session_heading(db: sqlite3.Connection, session: int) -> SessionHeading:
    return SessionHeading(*db.execute("SELECT name, agent, cwd FROM session WHERE id = ?", (session,)).fetchone())


def heads_of(db: sqlite3.Connection, session: int) -> list[int]:
    """A session's turns by number, with those that it took over from the session that it was forked from."""
    sql = "SELECT head FROM sighting JOIN place USING (turn) WHERE sighting.session = ? ORDER BY clock, id"
    return [head for (head,) in db.execute(sql, (session,))]


def find_turn(db: sqlite3.Connection, session: str, number: int) -> int:
    heads = heads_of(db, find_session(db, session))
    if not 0 <= number < len(heads):
        raise NotFoundError(f"session {session} has no turn {number}; its last is {len(heads) - 1}")
    return heads[number]


def _once(steps: list[Step]) -> list[Step]:
    """A sub-agent's brief and report are in its parent's call, and again in its own log."""
    reports = {step.text for step in steps if isinstance(step, Speech) and step.kind in ("report", "review")}
    kept: list[Step] = []
    briefs: set[str] = set()
    for step in steps:
        if isinstance(step, Speech) and step.subagent:
            if step.text in (reports if step.kind == "answer" else briefs):
                continue
            if step.kind == "task":
                briefs.add(step.text)
        kept.append(step)
    return kept
