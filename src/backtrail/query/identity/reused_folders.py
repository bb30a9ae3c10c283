"""Which sessions in a checkout's folder worked on another repository, as when two are mounted at `/workspace`."""

import os
import re
from contextlib import suppress
from functools import cache, cached_property

from backtrail.git.command import Git, GitError
from backtrail.git.history import commits_since, existing_commits, patches_of
from backtrail.paths import folded, name_of, parent_of
from backtrail.query.commits.logged_commits import SHORTEST_HASH
from backtrail.query.commits.patches import changed_lines, includes_edits
from backtrail.query.files.file_actions import acts_on
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.deleted_checkouts import holds_added_lines, hunks_of
from backtrail.store import bodies
from backtrail.store.sql import IN_FOLDER

MOUNT_NAMES = frozenset(("workspace", "app", "src", "code", "repo", "project", "work", "html"))
# Most projects have these, so their names say nothing of which one a session was in.
COMMON_FILE = re.compile(
    r"(?i)\..*|(?:readme|license|changelog|claude|agents|makefile|dockerfile|docker-compose|compose|package|package-lock"
    r"|tsconfig|pyproject|requirements|cargo|go|setup|config|settings|main|index|app|lib|utils|__init__)(?:\.\w+)?"
)
SHORTEST_LINE = 8  # characters
OTHERS_SHARE = 0.25  # of the sessions that changed files; fewer may only have lost their traces
MOST_COMPARED = 3  # files of a session


def find_foreign_sessions(project: Project, git: Git, since: int) -> dict[str, list[int]]:
    """By the folded name of the folder. `since` is the time of the earliest session."""
    sql = """SELECT folder, session, value FROM clue JOIN place USING (turn) WHERE kind = 'remote' AND kind != 'worked'
             UNION SELECT folder, session, remote FROM checkout JOIN visit ON checkout = id
             WHERE gone AND remote != ''"""
    remotes: dict[str, dict[int, set[str]]] = {key: {} for key in project.ours}
    for folder, session, remote in project.db.execute(sql) if project.remotes else ():
        remotes.get(folded(folder), {}).setdefault(session, set()).add(remote)
    found = {key: _Folder(project, git, key, since).foreign(named) for key, named in remotes.items()}
    return {key: sorted(sessions) for key, sessions in found.items() if sessions}


class _Folder:
    def __init__(self, project: Project, git: Git, key: str, since: int) -> None:
        self.project, self.git, self.since = project, git, since
        self.key, self.folder = key, project.ours[key]
        self.patches = cache(lambda path: list(patches_of(git, {path}, since)))

    def foreign(self, remotes: dict[int, set[str]]) -> set[int]:
        """Given the remotes that each session's log shows."""
        gone, at_top = not os.path.isdir(self.folder), not parent_of(self.folder)
        # A repository that moved to another owner keeps its name, and was in its folder all along.
        spell = str if gone else name_of
        own = {spell(remote) for remote in self.project.remotes}
        elsewhere = {session for session, names in remotes.items() if own.isdisjoint(map(spell, names))}
        proven = {
            session
            for session in elsewhere
            if not self._has_work_here(session, ("edit",)) and (gone or self._lacks_files(session))
        }
        if not ((proven and at_top) or (gone and (proven or at_top or name_of(self.key) in MOUNT_NAMES))):
            return proven
        # Here each session must show that it was ours.
        shared = {path for session in proven for path in self.files.get(session, ())}
        changing = {session for session, files in self.files.items() if any(files.values())}
        foreign = proven | {session for session in changing - remotes.keys() if not self._is_ours(session, shared)}
        # One that changed nothing can seldom show it, so it is doubted only where there plainly were others.
        if gone and (proven or len(foreign) > OTHERS_SHARE * len(changing)):
            idle = self._sessions() - changing - remotes.keys()
            foreign |= {session for session in idle if not self._is_ours(session, shared)}
        return foreign

    def _is_ours(self, session: int, shared: set[str]) -> bool:
        return self._has_files(session, shared) or self._has_work_here(session, ("edit", "write"))

    def _sessions(self) -> set[int]:
        sql = """SELECT DISTINCT place.session FROM checkout JOIN visit ON checkout = checkout.id
                 JOIN sighting ON sighting.session = visit.session JOIN place USING (turn)
                 WHERE folder = ?1 OR (folder > ?1 || '/' AND folder < ?1 || '0')"""
        return {session for (session,) in self.project.db.execute(sql, (self.folder,))}

    @cached_property
    def files(self) -> dict[int, dict[str, int]]:
        """Each session's files, from the folder, with the last turn that changed each or else 0."""
        sql = f"""SELECT session, substr(path, length(?1) + 2), max(turn * changed)
                 FROM artifact JOIN touch ON artifact = id JOIN place USING (turn)
                 WHERE {IN_FOLDER} AND (changed OR read) GROUP BY session, path"""
        found: dict[int, dict[str, int]] = {}
        for session, path, turn in self.project.db.execute(sql, (self.folder,)):
            found.setdefault(session, {})[path] = turn
        return found

    def _lacks_files(self, session: int) -> bool:
        return session in self.files and not self._has_files(session, set())

    def _has_files(self, session: int, shared: set[str]) -> bool:
        """Whether half of the files that could tell are here, or have been."""
        files = self.files.get(session, {}).keys() - shared
        telling = [path for path in files if not COMMON_FILE.fullmatch(name_of(path))]
        missing = {path for path in telling if not os.path.exists(f"{self.project.root}/{path}")}
        return bool(telling) and (2 * len(missing) <= len(telling) or 2 * len(missing - self.committed) <= len(telling))

    @cached_property
    def committed(self) -> set[str]:
        with suppress(GitError):
            files = (file for each in commits_since(self.git, self.since, "HEAD", excluding=[]) for file in each.files)
            return {path for file in files for path in (file.path, file.source) if path}
        return set()

    def _has_work_here(self, session: int, ops: tuple[str, ...]) -> bool:
        """Whether a commit that it saw is in this repository, or the lines that it added are, or have been."""
        if session in self.sessions_with_commits:
            return True
        root, files = self.project.root, self.files.get(session, {})
        changed = [path for path, turn in files.items() if turn and os.path.isfile(f"{root}/{path}")]
        for path in changed[:MOST_COMPARED]:
            acts = acts_on(bodies.load(self.project.db, files[path]), {f"{self.folder}/{path}"})
            acts = [act for act in acts if act.touch.op in ops]
            if holds_added_lines(f"{root}/{path}", acts, SHORTEST_LINE):
                return True
            patches = (changed_lines(each.files.get(path, [])) for each in self.patches(path))
            if (edits := hunks_of(acts)) and any(includes_edits(lines, edits) for lines in patches):
                return True
        return False

    @cached_property
    def sessions_with_commits(self) -> set[int]:
        sql = """SELECT session, value FROM clue JOIN place USING (turn)
                 WHERE kind IN ('made', 'saw') AND kind != 'worked' AND folder = ?1 AND value != ''
                 UNION SELECT session, first_commit FROM checkout JOIN visit ON checkout = id
                 WHERE folder = ?1 AND gone AND first_commit != ''"""
        logged = [(session, name) for session, name in self.project.db.execute(sql, (self.folder,)) if name.isalnum()]
        with suppress(GitError):
            commits = existing_commits(self.git, sorted({name for _, name in logged})) if logged else []
            known = {commit.hash[:SHORTEST_HASH] for commit in commits}
            return {session for session, name in logged if name[:SHORTEST_HASH] in known}
        return set()
