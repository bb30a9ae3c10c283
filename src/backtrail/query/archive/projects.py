"""The projects that have a history."""

import os
import sqlite3
from itertools import filterfalse
from typing import NamedTuple

from backtrail.machine import Machine
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.project import ProjectScope, project_at
from backtrail.query.identity.project_names import ProjectNames
from backtrail.query.sessions.summary import IN_CONVERSATION


class ProjectActivity(NamedTuple):
    folder: str
    sessions: int  # as `--project FOLDER` counts them
    latest: int | None


def projects(db: sqlite3.Connection, machine: Machine, *, limit: int) -> list[ProjectActivity]:
    """The latest first. A repository's former names and lost worktrees are not projects of their own."""
    latest = _latest(db)
    folders = _by_folder(db, project_at(db, machine, machine.project), latest)
    gone = {folder for folder in folders if not os.path.isdir(folder)}
    found: dict[str, set[int]] = {}
    counted: set[int] = set()  # in a repository

    def is_absorbed(folder: str) -> bool:
        return folder in gone and folders[folder] <= counted

    for folder in filterfalse(is_absorbed, folders):
        scope = ProjectScope(db, machine, folder)
        found[folder] = latest.keys() & scope.sessions()
        if scope.project.repository and folder not in gone:
            counted.update(found[folder])
        found = {name: own for name, own in found.items() if own and not is_absorbed(name)}
        if len(found) >= limit:
            break
    return [ProjectActivity(name, len(own), max(map(latest.__getitem__, own)) or None) for name, own in found.items()]


def project_folders(db: sqlite3.Connection, here: Project) -> list[str]:
    """The latest first, without asking git about each."""
    return list(_by_folder(db, here, _latest(db)))


def _latest(db: sqlite3.Connection) -> dict[int, int]:
    """The time of each conversation's last turn."""
    sql = f"SELECT session, coalesce(max(at), 0) FROM place WHERE head = turn AND {IN_CONVERSATION} GROUP BY session"
    return dict(db.execute(sql))


def _by_folder(db: sqlite3.Connection, here: Project, latest: dict[int, int]) -> dict[str, set[int]]:
    names, folders = ProjectNames(here), dict(db.execute("SELECT id, cwd FROM session WHERE cwd != ''"))
    found: dict[str, set[int]] = {}
    for session in sorted(latest.keys() & folders, key=latest.__getitem__, reverse=True):
        found.setdefault(names.of_session(session, folders[session]), set()).add(session)
    return found
