"""A repository, and every folder in the logs that was a checkout of it. The quickest commands import this."""

from __future__ import annotations

import os
import sqlite3

from backtrail.git.first_commit import known_first_commit
from backtrail.paths import folded, is_under, parent_of, resolve, spellings, unified
from backtrail.store.database import write_if_free

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from backtrail.git.cache import LoggedCommit, Rename
    from backtrail.git.contents import Contents
    from backtrail.git.repository import Repository
    from backtrail.machine import Machine

    Value = TypeVar("Value")

FORGETTINGS = "SELECT count(*), max(at) FROM forgetting"


class Project:
    """Outside a repository it has no checkouts, and a path is only itself."""

    def __init__(self, db: sqlite3.Connection, repository: Repository | None) -> None:
        self.db, self.repository = db, repository
        self.root, self.git = (repository.root, repository.git) if repository else ("", "")
        self.first_commit = known_first_commit(db, repository) if repository else ""
        self.remotes = repository.remotes() if repository else []
        self.ours: dict[str, str] = {}  # folders, by their folded names
        self.others: dict[str, list[int]] = {}  # the rows in `checkout` of other repositories
        self.foreign: dict[str, list[int]] = {}  # for one of ours, the sessions whose logs show another repository
        # What git has just said, which our view of the archive lacks.
        self.fresh_renames: list[Rename] = []
        self.fresh_commits: list[LoggedCommit] = []
        self.dropped_commits: set[str] = set()  # no branch has them any more
        self.machine: Machine | None = None  # set if git may be asked
        self.state = ""  # changes whenever git's answers may
        self.contents: Contents | None = None  # once git has been started to read committed files
        self.forgettings: tuple[int, ...] = ()
        self._checkouts: dict[str, str] = {"": ""}
        self._computed: dict[tuple[object, ...], Any] = {}

    def once(self, compute: Callable[..., Value], *arguments: object) -> Value:
        """`compute(self, *arguments)`, shared between the files of one answer."""
        if (key := (compute, *arguments)) not in self._computed:
            self._computed[key] = compute(self, *arguments)
        value: Value = self._computed[key]
        return value

    def gather(self, first_commit: str, deleted: list[str]) -> None:
        """Sort the recorded checkouts into ours and others. The logs show that `deleted` were ours."""
        if not self.repository:
            return
        self.first_commit, own = first_commit, (self.root, self.repository.main)
        rows = self.db.execute("SELECT id, folder, first_commit, remote FROM checkout WHERE NOT gone").fetchall()
        # A repository that was renamed at its host is still the one that this folder held.
        held = """SELECT remote FROM checkout WHERE folder IN (?, ?) AND first_commit = nullif(?, '') AND NOT gone
                  AND EXISTS (SELECT 1 FROM visit JOIN session ON session.id = session
                              WHERE checkout = checkout.id AND machine IS NULL)"""
        remotes = {*self.remotes, *(remote for (remote,) in self.db.execute(held, (*own, first_commit)))} - {""}
        self.ours, self.others = {folded(folder): folder for folder in (*deleted, *own)}, {}
        self._checkouts, self._computed = {"": ""}, {}
        for row, folder, first, remote in rows:
            # Projects begun from one template share their first commit, and only their remotes tell them apart.
            if remote in remotes or (first and first == first_commit and not (remote and remotes)):
                self.ours[folded(folder)] = folder
            elif folded(folder) not in self.ours or (first and first_commit) or (remote and remotes):
                self.others.setdefault(folded(folder), []).append(row)

    def adopt(self, folder: str) -> None:
        if folded(folder) not in self.ours:
            self.ours[folded(folder)], self._checkouts, self._computed = folder, {"": ""}, {}

    def checkout_of(self, path: str) -> str:
        """The folded name of the nearest checkout, of any repository, that holds this folded path."""
        passed = []
        while path not in self._checkouts and path not in self.ours and path not in self.others:
            passed.append(path)
            path = parent_of(path)
        found = self._checkouts.get(path, path)
        self._checkouts.update(dict.fromkeys(passed, found))
        return found

    def local(self, logged: str) -> str:
        """Where a logged path is in this checkout; itself, if it is not the project's."""
        checkout = self.checkout_of(folded(logged))
        return self.root + unified(logged)[len(checkout) :] if checkout in self.ours else logged

    def relative(self, local: str) -> str | None:
        """The path as git spells it."""
        return local[len(self.root) + 1 :] if self.root and is_under(local, self.root) else None

    def everywhere(self, local: str) -> list[str]:
        """A local path as it would be spelled in each checkout."""
        inside = self.relative(local) is not None
        places = [folder + local[len(self.root) :] for folder in self.ours.values()] if inside else [local]
        return [spelling for place in places for spelling in spellings(place)]

    def foreign_sessions(self, logged: str) -> set[int]:
        """Those to which this path was another repository's."""
        sql = self.foreign_sessions_sql(logged)
        return {session for (session,) in self.db.execute(sql)} if sql else set()

    def foreign_sessions_sql(self, logged: str) -> str:
        """A query for `foreign_sessions`; empty if there can be none."""
        checkout = self.checkout_of(folded(logged))
        rows = self.others.get(checkout)
        if rows and checkout not in self.ours and folded(real_path(checkout)) not in self.ours:
            return ""
        seen = "SELECT session FROM visit WHERE checkout IN ({})"
        # A sub-agent has a session of its own.
        shown = "SELECT sighting.session FROM place JOIN sighting USING (turn) WHERE place.session IN ({})"
        parts = ((seen, rows), (shown, self.foreign.get(checkout)))
        return " UNION ".join(sql.format(",".join(map(str, ids))) for sql, ids in parts if ids)

    def write_cache(self, write: Callable[[sqlite3.Connection], object]) -> None:
        """Keep git's answers, unless the archive is being written or is read-only, or something was just forgotten."""
        if self.machine:
            write_if_free(self.db, lambda db: db.execute(FORGETTINGS).fetchone() == self.forgettings and write(db))


def real_path(path: str) -> str:
    # Windows would put its current drive in front of a path from WSL, Git Bash or another machine.
    is_local = os.path.isabs(path) and (os.name != "nt" or os.path.splitdrive(path)[0])
    return resolve(os.path.realpath(path) if is_local and "\0" not in path else path)
