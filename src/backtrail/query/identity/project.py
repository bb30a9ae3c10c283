"""The project that a path lies in, and what belongs to it. The quickest commands import this."""

import sqlite3
from collections.abc import Iterable
from functools import cached_property

from backtrail.git.cache import deleted_checkouts, foreign_sessions, is_scanned
from backtrail.git.repository import repository_at
from backtrail.machine import Machine
from backtrail.paths import folded, is_under, resolve
from backtrail.query.identity.checkouts import FORGETTINGS, Project, real_path
from backtrail.store.sql import IN_FOLDER


def project_at(db: sqlite3.Connection, machine: Machine | None, path: str, *, ask_git: bool = True) -> Project:
    """The project that a path lies in. Git is asked only with a machine, and if the repository has changed."""
    project = Project(db, repository := repository_at(path))
    if not repository:
        return project
    project.gather(project.first_commit, deleted_checkouts(db, project.git))
    project.foreign = foreign_sessions(db, project.git)
    if machine and ask_git:
        sql = """SELECT count(*), total(gone * latest),
                        (SELECT count(*) FROM checkout CROSS JOIN visit ON checkout = id WHERE gone),
                        (SELECT count(*) FROM clue WHERE kind = 'remote' AND kind != 'worked'),
                        coalesce((SELECT max(at) FROM clue WHERE kind = 'made'), 0)
                 FROM checkout"""
        *evidence, latest_logged = db.execute(sql).fetchone()
        project.state = f"{repository.history_stamp()} {repository.state()} {evidence} {latest_logged}"
        project.machine, project.forgettings = machine, db.execute(FORGETTINGS).fetchone()
        if not is_scanned(db, project.git, project.root, project.state):
            from backtrail.query.identity.git_scan import scan

            scan(project, repository, machine, latest_logged)
    return project


class ProjectScope:
    """What lies in a project's folder, through any worktree, clone, link or spelling; by default the current one."""

    def __init__(
        self, db: sqlite3.Connection, machine: Machine | None, folder: str | None = None, *, ask_git: bool = True
    ) -> None:
        self.folder = folder or (machine.project if machine else "")
        self.project = project_at(db, machine, self.folder, ask_git=ask_git)
        self._roots = {folded(resolve(self.folder)), folded(self.project.local(real_path(self.folder)))}

    def contains(self, path: str) -> bool:
        local = folded(self.project.local(path))
        return any(is_under(local, root) for root in self._roots)

    def sessions(self) -> list[int]:
        """Those that began here, and those that came here from a folder above or from outside any repository."""
        project, arriving, above = self.project, list[int](), set[int]()
        for cwd, sessions in self._by_folder.items():
            if not self.contains(cwd):
                is_above = bool(cwd) and any(is_under(root, folded(project.local(cwd))) for root in self._roots)
                above.update(sessions if is_above else ())
                arriving += sessions if is_above or not project.checkout_of(folded(cwd)) else ()
        found = self.sessions_begun()
        if above:
            sql = f"""SELECT folder, session FROM visit JOIN checkout ON id = checkout
                      WHERE session IN ({",".join(map(str, above))})"""
            found += self._ours(project.db.execute(sql))
        if arriving:
            sql = f"""SELECT min(path), session FROM artifact CROSS JOIN touch ON artifact = id
                      CROSS JOIN place USING (turn) WHERE {IN_FOLDER} AND changed
                      AND +turn IN (SELECT turn FROM place WHERE session IN ({",".join(map(str, arriving))}))
                      GROUP BY session"""
            for folder in {resolve(self.folder), *project.everywhere(project.local(real_path(self.folder)))}:
                found += self._ours(project.db.execute(sql, (folder,)))
        return list(dict.fromkeys(found))

    def sessions_begun(self) -> list[int]:
        return self._ours((cwd, session) for cwd, sessions in self._by_folder.items() if cwd for session in sessions)

    @cached_property
    def _by_folder(self) -> dict[str, list[int]]:
        sql = "SELECT coalesce(cwd, ''), group_concat(id) FROM session GROUP BY 1"
        return {cwd: list(map(int, sessions.split(","))) for cwd, sessions in self.project.db.execute(sql)}

    def _ours(self, visits: Iterable[tuple[str, int]]) -> list[int]:
        """The sessions whose path is here, except while its folder held another repository."""
        by_path: dict[str, list[int]] = {}
        for path, session in visits:
            by_path.setdefault(path, []).append(session)
        found = []
        for path in filter(self.contains, by_path):
            foreign = self.project.foreign_sessions(path)
            found += [session for session in by_path[path] if session not in foreign]
        return found
