"""The whole history at a glance: recent sessions, much-changed files and activity."""

import sqlite3
from collections import Counter
from typing import NamedTuple

from backtrail.git.repository import main_checkout
from backtrail.machine import Machine
from backtrail.paths import is_link
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.project import project_at
from backtrail.query.identity.targets import Target, target_in
from backtrail.query.sessions.last import Recent, recent
from backtrail.query.sessions.summary import IN_CONVERSATION
from backtrail.query.turns import Turns

QUARTER_HOUR = 900_000  # every time zone is a whole number of these from UTC
SPELLINGS = 40  # paths counted for each file shown, since every worktree spells it anew


class Changed(NamedTuple):
    path: str
    turns: int


class Overview(NamedTuple):
    sessions: int
    turns: int
    agents: list[tuple[str, int]]  # with their turns, most first
    recent: list[Recent]
    files: list[Changed]
    activity: dict[int, int]  # turns, by the time at which their quarter of an hour began


def overview(db: sqlite3.Connection, machine: Machine, *, limit: int = 10, filters: Filters = EVERYTHING) -> Overview:
    condition, values = filters.sql(db)
    here = project_at(db, machine, filters.project or machine.project)
    spoken = f"head = turn AND {IN_CONVERSATION} AND {condition}"
    sql = f"""SELECT coalesce(at, 0), id, head, turns, agent FROM (
                  SELECT session, head, at, max(number), count(*) AS turns FROM place
                  WHERE {spoken} GROUP BY session) CROSS JOIN session ON id = session"""
    sessions = sorted(db.execute(sql, values), reverse=True)
    agents: Counter[str] = Counter()
    turns = Turns(db)
    for *_, count, agent in sessions:
        agents[agent] += count
    return Overview(
        len(sessions),
        agents.total(),
        agents.most_common(),
        [recent(turns, head) for _, _, head, *_ in sessions[:limit]],
        _most_changed(here, filters, limit),
        _activity(db, f"place WHERE {spoken}", values),
    )


def activity_of(db: sqlite3.Connection, target: Target) -> dict[int, int]:
    """When a file was changed, in the form of `Overview.activity`."""
    heads = f"SELECT head FROM touch JOIN place USING (turn) WHERE changed AND {target.sql()}"
    return _activity(db, f"place WHERE turn IN ({heads})", [])


def agents_seen(db: sqlite3.Connection) -> list[str]:
    return [agent for (agent,) in db.execute("SELECT DISTINCT agent FROM session ORDER BY agent")]


def files_named(
    db: sqlite3.Connection, machine: Machine, typed: str, *, limit: int = 5, filters: Filters = EVERYTHING
) -> list[Changed]:
    """The most changed files whose names start so. Before a slash, any part of their folder may be given."""
    if not (name := typed.rpartition("/")[2]):
        return []
    among = "SELECT id FROM artifact WHERE name >= ? AND name < ? || x'f7' AND instr(lower(path), lower(?))"
    here = project_at(db, machine, filters.project or machine.project)
    return _most_changed(here, filters, limit, f"artifact IN ({among})", (name, name, typed))


def project_folder(here: Project, cwd: str) -> str:
    """A project's worktrees and subfolders count as the project."""
    if here.relative(here.local(cwd)) is not None:
        return here.root
    return main_checkout(cwd)


def _most_changed(
    here: Project, filters: Filters, limit: int, among: str = "1", bound: tuple[str, ...] = ()
) -> list[Changed]:
    condition, values = filters.sql(here.db)
    chosen = f"+turn IN (SELECT turn FROM place WHERE {condition})" if values else "1"
    sql = f"""SELECT path, turns FROM artifact JOIN (
                  SELECT artifact, count(*) AS turns FROM touch WHERE changed AND {among} AND {chosen}
                  GROUP BY artifact ORDER BY turns DESC, artifact LIMIT ?) ON artifact = id"""
    counts: Counter[str] = Counter()
    for path, turns in here.db.execute(sql, (*bound, *values, limit * SPELLINGS)):
        if not is_link(path):
            counts[here.local(path)] += turns
    files = [Changed(path, _changes(here, path, filters)) for path, _ in counts.most_common(limit)]
    return sorted(files, key=lambda file: -file.turns)


def _changes(here: Project, path: str, filters: Filters) -> int:
    """As `why` counts them: under all of the file's names, and a turn once however many sub-agents took part."""
    condition, values = filters.sql(here.db)
    sql = "SELECT count(DISTINCT head) FROM touch CROSS JOIN place USING (turn) WHERE changed"
    return int(here.db.execute(f"{sql} AND {target_in(here, path).sql()} AND {condition}", values).fetchone()[0])


def _activity(db: sqlite3.Connection, source: str, values: list[object]) -> dict[int, int]:
    # Counting here takes half as long as the sort that GROUP BY needs.
    [(joined,)] = db.execute(f"SELECT coalesce(group_concat(at / {QUARTER_HOUR}, ' '), '') FROM {source}", values)
    return {int(quarter) * QUARTER_HOUR: turns for quarter, turns in Counter(joined.split()).items()}
