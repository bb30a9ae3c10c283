"""What every list can be narrowed by."""

import os
import re
from contextlib import closing
from datetime import datetime, timedelta
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.machine import DAY, HOUR, Machine
from backtrail.paths import is_absolute, resolve
from backtrail.store.database import connect

AGES = {"m": HOUR // 60, "h": HOUR, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY, "y": 365 * DAY}


class Filters(NamedTuple):
    agent: str | None = None
    project: str | None = None  # a folder, or the name of one anywhere in a session's working folder
    since: int | None = None
    until: int | None = None
    machine: Machine | None = None  # where to look for a project folder's worktrees and clones

    def sql(self) -> tuple[str, list[object]]:
        """A condition on the table `place`, and its values."""
        in_project = f"instr(lower('/' || cwd || '/'), lower(?)){self._other_checkouts()}"
        conditions = {
            "place.session IN (SELECT id FROM session WHERE agent = ?)": self.agent,
            f"place.session IN (SELECT id FROM session WHERE {in_project})": self._folder(),
            "place.at >= ?": self.since,
            "place.at < ?": self.until,
        }
        used = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join(used) or "1", list(used.values())

    def _other_checkouts(self) -> str:
        if not (self.project and self.machine):
            return ""
        # By its name, a project is also the current one if that is what the current one is called.
        folder = self.project if is_absolute(self.project) else self.machine.project
        if folder != self.project and os.path.basename(folder).lower() != self.project.lower():
            return ""
        from backtrail.query.identity.project import project_sessions

        with closing(connect(self.machine.store)) as db:
            return f" OR id IN ({','.join(map(str, project_sessions(db, self.machine, folder)))})"

    def _folder(self) -> str | None:
        # With a slash put in front of the working folder, an absolute path can match only at its start.
        return self.project and f"/{self.project.rstrip('/')}/"


EVERYTHING = Filters()


def parse_filters(
    machine: Machine, agent: str | None, project: str | None, since: str | None = None, until: str | None = None
) -> Filters:
    """Filters from their values as typed."""
    if project and (project in (".", "..") or project[0] == "~" or "/" in project or os.sep in project):
        project = resolve(machine.path(project) if project[0] in "~." else project, machine.cwd)
    return Filters(
        agent or None,
        project or None,
        parse_time(since, machine.now()) if since else None,
        parse_time(until, machine.now(), end=True) if until else None,
        machine if project else None,
    )


def parse_time(typed: str, now: int, *, end: bool = False) -> int:
    """An age, or a local date or time. A day stands for its first instant, or with `end` for the next day's."""
    if age := re.fullmatch(r"(\d{1,6}) ?(mo|[mhdwy])[a-z]*", typed):
        return now - int(age[1]) * AGES[age[2]]
    if typed in ("today", "yesterday"):
        typed = str(datetime.fromtimestamp(now / 1000).date() - timedelta(days=typed == "yesterday"))  # noqa: DTZ006
    try:
        moment = datetime.fromisoformat(typed) + timedelta(days=end and len(typed) <= len("2026-03-01"))
        return round(moment.timestamp() * 1000)
    except (ValueError, OverflowError):
        raise BacktrailError(f"{typed!r} is not a time; give a date (2026-03-01) or an age (36h, 7d, 2w)") from None
