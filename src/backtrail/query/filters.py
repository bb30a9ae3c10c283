"""What every list can be narrowed by."""

import os
import re
import sqlite3
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from backtrail.errors import BacktrailError
from backtrail.machine import DAY, HOUR, Machine, as_on_disk
from backtrail.paths import is_absolute, resolve
from backtrail.store.published import OWN

if TYPE_CHECKING:
    from backtrail.query.identity.project import ProjectScope

UNITS = {
    "m min minute": HOUR // 60,
    "h hr hour": HOUR,
    "d day": DAY,
    "w wk week": 7 * DAY,
    "mo mon month": 30 * DAY,
    "y yr year": 365 * DAY,
}
AGES = {name: length for names, length in UNITS.items() for name in names.split()}
AGES |= {f"{name}s": length for name, length in AGES.items() if len(name) > 1}


class Filters(NamedTuple):
    agent: str | None = None
    project: str | None = None  # a folder, or the name of one anywhere in a session's working folder
    since: int | None = None
    until: int | None = None
    machine: Machine | None = None  # where to look for a project folder's worktrees and clones
    published: bool | None = None  # whether other people's published history passes; by default, as the query has it

    def own_by_default(self) -> "Filters":
        return self._replace(published=bool(self.published))

    def sql(self, db: sqlite3.Connection) -> tuple[str, list[object]]:
        """A condition on the table `place`, and its values."""
        sessions = str(self._project_sessions(db)) if self.project else None
        conditions = {
            "place.session IN (SELECT id FROM session WHERE agent = ?)": self.agent,
            "place.session IN (SELECT value FROM json_each(?))": sessions,
            "place.at >= ?": self.since,
            "place.at < ?": self.until,
        }
        used = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join([*used, *[OWN] * (self.published is False)]) or "1", list(used.values())

    def folder_test(self, db: sqlite3.Connection) -> Callable[[str], bool]:
        """Whether a working folder passes `project`, for records that are not in the archive."""
        scope = self._scope(db)
        return lambda cwd: not self.project or self._names(cwd) or bool(scope and scope.contains(resolve(cwd)))

    def _project_sessions(self, db: sqlite3.Connection) -> list[int]:
        found = scope.sessions() if (scope := self._scope(db)) else []
        if not is_absolute(self.project or ""):
            found += [row for row, cwd in db.execute("SELECT id, cwd FROM session WHERE cwd != ''") if self._names(cwd)]
        return found

    def _names(self, cwd: str) -> bool:
        name = self.project or ""
        return not is_absolute(name) and f"/{name.rstrip('/')}/".lower() in f"/{cwd}/".lower()

    def _scope(self, db: sqlite3.Connection) -> "ProjectScope | None":
        """A name also stands for the current project, if it is so called, with its worktrees and clones."""
        from backtrail.query.identity.project import ProjectScope

        if is_absolute(project := self.project or ""):
            return ProjectScope(db, self.machine, project)
        is_current = self.machine and os.path.basename(self.machine.project).lower() == project.lower()
        return ProjectScope(db, self.machine) if is_current else None


EVERYTHING = Filters()


def check_agent(db: sqlite3.Connection, agent: str) -> None:
    """Refuse an id that neither the archive nor this program knows."""
    known = "SELECT 1 FROM agent WHERE id = ?1 UNION ALL SELECT 1 FROM session WHERE agent = ?1"
    if not db.execute(known, (agent,)).fetchone():
        from backtrail.agents import registry

        if agent not in registry():
            raise BacktrailError(f"there is no agent {agent!r}; `backtrail sources` lists the ids")


def parse_filters(
    machine: Machine, agent: str | None, project: str | None, since: str | None = None, until: str | None = None
) -> Filters:
    """Filters from their values as typed."""
    if project and (project in (".", "..") or project[0] == "~" or "/" in project or os.sep in project):
        project = as_on_disk(resolve(machine.path(project) if project[0] in "~." else project, machine.cwd))
    return Filters(
        agent or None,
        project or None,
        parse_time(since, machine.now()) if since else None,
        parse_time(until, machine.now(), end=True) if until else None,
        machine if project else None,
    )


def parse_time(typed: str, now: int, *, end: bool = False) -> int:
    """An age, or a local date or time. A day stands for its first instant, or with `end` for the next day's."""
    if (age := re.fullmatch(r"(\d{1,6}) ?([a-z]+)", typed)) and age[2] in AGES:
        return now - int(age[1]) * AGES[age[2]]
    if typed in ("today", "yesterday"):
        typed = str(datetime.fromtimestamp(now / 1000).date() - timedelta(days=typed == "yesterday"))  # noqa: DTZ006
    try:
        moment = datetime.fromisoformat(typed) + timedelta(days=end and len(typed) <= len("2026-03-01"))
        return round(moment.timestamp() * 1000)
    except (ValueError, OverflowError):
        raise BacktrailError(f"{typed!r} is not a time; give a date (2026-03-01) or an age (36h, 7d, 6mo)") from None
