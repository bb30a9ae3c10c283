"""Which folders that were gone before they could be seen were checkouts of a repository."""

import os
import re
from contextlib import suppress

from backtrail.git.command import Git, GitError
from backtrail.git.file_text import text_in_file
from backtrail.git.history import existing_commits, patches_of
from backtrail.git.repository import Repository
from backtrail.git.worktree_places import BESIDE, CENTRAL, INSIDE
from backtrail.machine import DAY
from backtrail.paths import folded, is_under, name_of, upwards
from backtrail.query.commits.logged_commits import SHORTEST_HASH
from backtrail.query.commits.patches import changed_lines, includes_edits
from backtrail.query.files.file_actions import Act, acts_on
from backtrail.query.identity.checkouts import Project
from backtrail.store import bodies
from backtrail.store.sql import IN_FOLDER
from backtrail.text.hunks import Hunk, hunks

SAMPLE = 60  # logged files of a folder
ENOUGH_FILES = 3
PLENTY_OF_FILES = 10  # however many others have been rewritten since
TELLING_LINE = 30  # characters
SOON = 2 * DAY


def find_deleted_checkouts(project: Project, repository: Repository, git: Git) -> list[str]:
    """Add them to the project, and return their roots."""
    db, before = project.db, set(project.ours)
    clues = _Clues(project, git)
    for folder in repository.worktrees():
        project.adopt(folder)
    added = db.execute("SELECT folder, value FROM clue WHERE kind = 'worktree' AND kind != 'worked'").fetchall()
    # Shortest first, so that a checkout is known before what lies in it.
    gone = [
        folder for (folder,) in db.execute("SELECT DISTINCT folder FROM checkout WHERE gone ORDER BY length(folder)")
    ]
    for by_logs in (False, True, False):
        for folder, origin in added:
            if project.checkout_of(folded(origin)) in project.ours and folded(folder) not in project.others:
                project.adopt(folder)
        for folder in gone:
            if root := (clues.root(folder) if by_logs else _conventional(project, repository, clues, folder)):
                project.adopt(root)
    return [folder for key, folder in project.ours.items() if key not in before]


def _conventional(project: Project, repository: Repository, clues: "_Clues", folder: str) -> str | None:
    """The root of a worktree that lay where tools put them."""
    if "trees" not in folder and "/.worktree/" not in folder:
        return None
    checkout = project.checkout_of(folded(folder))
    for found in re.finditer(f"{INSIDE}|{BESIDE}", folder):
        if folded(folder[: found.start()]) in project.ours and len(checkout) <= found.start():
            # A branch's name may hold slashes, so the files tell where the root is.
            least = folder[: found.end()]
            return None if clues.elsewhere(folder) else _aligned(project, folder, least) or least
    name = name_of(repository.main)
    central = re.search(CENTRAL.format(name=re.escape(name)), folder)
    if not central or len(checkout) > central.start() or clues.elsewhere(folder):
        return None
    namesake = any(name_of(other) == name for other in project.others)
    return None if namesake or not _aligned(project, folder, folder[: central.end()]) else folder[: central.end()]


def _aligned(project: Project, folder: str, least: str = "") -> str | None:
    """The folder, or the one above it, from which most of its logged files are where this checkout has them."""
    paths = _logged(project, folder)
    roots = [root for root in reversed(upwards(folder)) if len(root) >= len(least)]
    scores = {root: sum(os.path.isfile(project.root + path[len(root) :]) for path in paths) for root in roots}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def _logged(project: Project, folder: str) -> list[str]:
    sql = f"""SELECT path FROM artifact WHERE {IN_FOLDER}
             ORDER BY instr(substr(path, length(?1) + 1), '/.') > 0 LIMIT ?2"""
    return [path for (path,) in project.db.execute(sql, (folder, SAMPLE))]


class _Clues:
    def __init__(self, project: Project, git: Git) -> None:
        self.project, self.git = project, git

    def root(self, folder: str) -> str | None:
        """The root around a folder, if its remote, its commits or its edits are this repository's."""
        project = self.project
        checkout = project.checkout_of(folded(folder))
        if checkout in project.ours or checkout == folded(folder) or not (root := _aligned(project, folder)):
            return None
        if len(checkout) >= len(root) or is_under(project.root, root):
            return None
        if (stated := self._stated(folder, "remote")) and project.remotes:
            return None if stated.isdisjoint(project.remotes) else root
        if self._has_commit(folder):
            return root
        if any(remote in project.remotes for remote, _ in self._of("remote", root)) or self._known_share("made", root):
            return root
        return (
            root
            if not self.elsewhere(root) and (self._known_share("saw", root) > 0.5 or self._has_edits(root))
            else None
        )

    def elsewhere(self, folder: str) -> bool:
        remotes = {remote for remote, _ in self._of("remote", folder)} | self._stated(folder, "remote")
        return bool(remotes and self.project.remotes) and remotes.isdisjoint(self.project.remotes)

    def _stated(self, folder: str, column: str) -> set[str]:
        """What the folder's own logs said of its repository."""
        sql = f"SELECT DISTINCT {column} FROM checkout WHERE folder = ? AND gone AND {column} != '' LIMIT {SAMPLE}"
        return {value for (value,) in self.project.db.execute(sql, (folder,))}

    def _has_commit(self, folder: str) -> bool:
        with suppress(GitError):
            hashes = sorted(each for each in self._stated(folder, "first_commit") if each.isalnum())
            return bool(hashes and existing_commits(self.git, hashes))
        return False

    def _of(self, kind: str, folder: str) -> list[tuple[str, str]]:
        sql = """SELECT DISTINCT value, subject FROM clue
                 WHERE kind = ? AND kind != 'worked' AND folder = ? AND value != '' LIMIT 200"""
        return self.project.db.execute(sql, (kind, folder)).fetchall()

    def _known_share(self, kind: str, folder: str) -> float:
        """How many of the commits that were made or listed there are here too."""
        if logged := self._of(kind, folder):
            with suppress(GitError):
                log = existing_commits(self.git, [name for name, _ in logged])
                known = {(commit.hash[:SHORTEST_HASH], commit.subject) for commit in log}
                return sum((name[:SHORTEST_HASH], subject) in known for name, subject in logged) / len(logged)
        return 0

    def _has_edits(self, root: str) -> bool:
        """Whether most of the files edited there hold, here, the lines that were added. Whole files may be stock."""
        sql = f"""SELECT path, max(turn) FROM artifact JOIN touch ON artifact = id
                 WHERE {IN_FOLDER} AND changed GROUP BY path ORDER BY 2 DESC LIMIT ?2"""
        rows = self.project.db.execute(sql, (root, SAMPLE)).fetchall()
        here = [(path, turn, self.project.root + path[len(root) :]) for path, turn in rows]
        here = [each for each in here if os.path.isfile(each[2])]
        work = [(local, acts_on(bodies.load(self.project.db, turn), {path})) for path, turn, local in here]
        verdicts = [holds_added_lines(local, [act for act in acts if act.touch.op == "edit"]) for local, acts in work]
        if verdicts.count(True) >= min(max(ENOUGH_FILES, verdicts.count(False)), PLENTY_OF_FILES):
            return True
        held = [(local, acts) for local, acts in work if holds_added_lines(local, acts)]
        return 2 * len(held) > len(work) and (True in verdicts or len(held) > 1) and self._landed(held)

    def _landed(self, work: list[tuple[str, list[Act]]]) -> bool:
        """Whether those changes were committed here soon after, with no turn here that could have made them."""
        project = self.project
        sql = """SELECT 1 FROM artifact JOIN touch ON artifact = id JOIN place USING (turn)
                 WHERE path = ? AND changed AND at BETWEEN ? AND ?"""
        for local, acts in work[:ENOUGH_FILES]:
            path, at = project.relative(local) or "", acts[-1].tool.at or 0
            patches = patches_of(self.git, {path}, at) if at else ()
            soon = (patch for patch in patches if at <= patch.authored <= at + SOON)
            made = next(
                (each for each in soon if includes_edits(changed_lines(each.files.get(path, [])), hunks_of(acts))), None
            )
            rivals = ((place, at - SOON, made.authored) for place in project.everywhere(local)) if made else ()
            if not made or any(project.db.execute(sql, values).fetchone() for values in rivals):
                return False
        return True


def hunks_of(acts: list[Act]) -> list[Hunk]:
    return [hunk for act in acts if act.changed for hunk in hunks(act.touch.diff)]


def holds_added_lines(local: str, acts: list[Act], shortest: int = TELLING_LINE) -> bool | None:
    added = {line.strip() for hunk in hunks_of(acts) for line in hunk.added}
    telling = [line for line in added if len(line) >= shortest]
    if not telling or (text := text_in_file(local)) is None:
        return None
    return 2 * sum(line in text for line in telling) > len(telling)
