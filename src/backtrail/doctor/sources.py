"""For each agent: where its logs were looked for, what was found, and what could not be read."""

import os
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from backtrail import agents
from backtrail.agents import Agent
from backtrail.doctor.claude_settings import claude_notes
from backtrail.doctor.missed_logs import own_folder, unread_file
from backtrail.formats.log_finder import LogFinder
from backtrail.ingest.logs.discovery import (
    MixedFolders,
    chosen_agents,
    discover,
    known_projects,
    root_variable,
    roots_of,
)
from backtrail.machine import Machine

REPORT = "upgrade backtrail, or report it"
MANY_UNANSWERED = 10  # in one log; an interrupted session leaves a few
REMEDIES = {
    "bad-record": "only that record is lost; nothing needs doing unless there are many",
    "unknown-kind": f"the rest is read; if turns are missing, {REPORT}",
    "no-result": f"harmless if the log was cut or trimmed; otherwise the format has changed: {REPORT}",
    "no-turns": f"harmless if nothing was asked in it; otherwise the format has changed: {REPORT}",
    "no-logs": "harmless if you have not talked to this agent lately; otherwise set BACKTRAIL_<ID>_ROOT to where its "
    f"logs are, {REPORT}",
    "unreadable": "check its permissions, or close the program that holds it, then run `backtrail index`",
    "timed-out": "raise BACKTRAIL_STORE_TIMEOUT and run `backtrail index`",
    "refused": "it is past a limit that no real log reaches; remove the file if it is not one",
    "sealed": "none; backtrail extracts no keys",
    "broken-reader": "upgrade or remove the package that adds this agent",
}


class SourceProblem(NamedTuple):
    kind: str
    path: str | None
    line: int | None
    detail: str
    times: int
    remedy: str


class Store(NamedTuple):
    id: str
    name: str
    readable: bool
    enabled: bool  # not left out by BACKTRAIL_STORES
    roots: list[str]
    variable: str  # says where its logs are
    found: bool
    files: int
    sessions: int
    turns: int
    problems: list[SourceProblem]
    notes: Sequence[str] = ()  # on the agent's own settings


def stores(db: sqlite3.Connection, machine: Machine) -> list[Store]:
    enabled, projects = chosen_agents(LogFinder(machine)), known_projects(db, machine)
    found, mixed = [], MixedFolders()
    for name, module in agents.registry().items():
        try:
            found.append(_store(db, agents.load(module), LogFinder(machine, projects), mixed, enabled=name in enabled))
        except Exception as error:  # noqa: BLE001 - another package's reader can fail in any way
            broken = _problem("broken-reader", None, None, f"{type(error).__name__}: {error}")
            found.append(
                Store(
                    id=name,
                    name=name,
                    readable=False,
                    enabled=name in enabled,
                    roots=[],
                    variable="",
                    found=False,
                    files=0,
                    sessions=0,
                    turns=0,
                    problems=[broken],
                )
            )
    if "BACKTRAIL_SESSION_ROOTS" not in machine.environ:
        _add_missed_logs(db, machine, found)
    return found


def _add_missed_logs(db: sqlite3.Connection, machine: Machine, found: list[Store]) -> None:
    folders = {store.id: {own for root in store.roots if (own := own_folder(machine, root))} for store in found}
    for store in (each for each in found if each.enabled and each.readable and (each.sessions or not each.found)):
        taken = {folder for name, own in folders.items() if name != store.id for folder in own}
        if path := unread_file(db, machine, store.id, store.roots, taken):
            store.problems.append(_problem("no-logs", path, None, "changed this week, but no recent log was found"))


def _store(db: sqlite3.Connection, agent: Agent, finder: LogFinder, mixed: MixedFolders, *, enabled: bool) -> Store:
    files = discover(agent, finder, mixed) if enabled else {}
    roots = list(dict.fromkeys(root for logs in agent.logs for root in roots_of(agent, logs, finder)))
    totals = """SELECT count(DISTINCT session), count(*) FROM session JOIN place ON place.session = session.id
                WHERE agent = ? AND kind != 'memory' AND head = turn"""
    sessions, turns = db.execute(totals, (agent.id,)).fetchone()
    if agent.sealed:
        problems = [_problem("sealed", next(iter(files)), None, agent.sealed, len(files))] if files else []
    else:
        problems = [_problem("unreadable", folder, None, why) for folder, why in finder.unreadable.items()]
        problems += _noted_problems(db, agent, files)
    where = (roots, root_variable(agent), bool(files), len(files))
    notes = list(claude_notes(finder)) if files and agent.id == "claude" else []
    return Store(agent.id, agent.name, not agent.sealed, enabled, *where, sessions, turns, problems, notes)


def _noted_problems(db: sqlite3.Connection, agent: Agent, files: dict[str, int]) -> list[SourceProblem]:
    noted = """SELECT problem.kind, path, nullif(min(line), 0), detail, sum(count)
               FROM problem JOIN log ON log.id = problem.log WHERE agent = ?
               GROUP BY path, problem.kind, detail, iif(problem.kind = 'bad-record', line, 0)
               HAVING problem.kind != 'no-result' OR sum(count) >= ? ORDER BY path, 3"""
    rows = db.execute(noted, (agent.id, MANY_UNANSWERED))
    found = [_problem(kind, os.fsdecode(path), *rest) for kind, path, *rest in rows]
    explained = {problem.path for problem in found if problem.kind not in ("bad-record", "unknown-kind")}
    for (spelled,) in db.execute("SELECT path FROM log WHERE agent = ? AND NOT gave_turns ORDER BY path", (agent.id,)):
        if (path := os.fsdecode(spelled)) in files and path not in explained:
            logs = agent.logs[files[path]]
            found += [_problem("no-turns", path, None, "gave no turn")] * (logs.holds_sessions and logs.gives_turns)
    return [problem for problem in found if problem.path in files]


def _problem(kind: str, path: str | None, line: int | None, detail: str, times: int = 1) -> SourceProblem:
    return SourceProblem(kind, path, line, detail, times, REMEDIES[kind])
