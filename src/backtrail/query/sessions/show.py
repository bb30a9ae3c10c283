"""One session, a page of turns at a time."""

import sqlite3
from typing import NamedTuple

from backtrail.errors import NotFoundError
from backtrail.model import Speech
from backtrail.query.sessions.summary import Committed, changed_files, commits_in
from backtrail.query.turns import Citation, Turns, find_session, heads_of, session_heading, split_reference


class Exchange(NamedTuple):
    citation: Citation
    question: str
    answer: str  # the agent's last message; `recall` has the rest
    calls: int
    files: list[str]
    commits: list[Committed]
    objections: list[str]
    speech: list[Speech]  # as in `recall`
    withdrawn: bool


class Shown(NamedTuple):
    session: str
    runner: str
    title: str
    cwd: str | None
    turns: int
    offset: int
    hits: list[Exchange]


def show_session(db: sqlite3.Connection, reference: str, *, offset: int | None = None, limit: int = 20) -> Shown:
    """From `offset`, or else from the turn that the reference names, or else from the start."""
    spelled, number = split_reference(reference)
    turns, session = Turns(db), find_session(db, spelled)
    heads, start = heads_of(db, session), (number or 0) if offset is None else offset
    if start >= len(heads):
        raise NotFoundError(f"session {spelled} has no turn {start}; its last is {len(heads) - 1}")
    name, agent, cwd = session_heading(db, session)
    hits = [_exchange(turns, head) for head in heads[start : start + limit]]
    return Shown(name, agent, turns.title(session), cwd, len(heads), start, hits)


def _exchange(turns: Turns, head: int) -> Exchange:
    turn = turns.whole(head)
    tools = turn.tools()
    objections = list(dict.fromkeys(tool.objection for tool in tools if tool.objection))
    done = changed_files([turn]), commits_in(turns.db, [head])
    return Exchange(
        turns.cite(head),
        turn.question,
        turn.conclusion,
        len(tools),
        *done,
        objections,
        speech=turn.evidence(),
        withdrawn=turn.withdrawn,
    )
