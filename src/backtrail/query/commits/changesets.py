"""Commits, or the uncommitted change, as the lines that they add to each file and remove from it."""

import sqlite3
from functools import cache, cached_property

from backtrail.git.command import Git, GitError
from backtrail.git.contents import Contents
from backtrail.git.diffs import FileDiff, text_on_disk, uncommitted_diff, untracked_diff
from backtrail.git.history import Commit, blob_times, changed_file, commits_with_diffs
from backtrail.machine import DAY, NEVER, Machine
from backtrail.paths import name_of, resolve
from backtrail.query.commits.signed_lines import SignedLines, signed_lines
from backtrail.query.identity.project import project_at
from backtrail.query.identity.targets import Target, target_in
from backtrail.query.lines.named_lines import lines_in

MOST_COMMITS = 500
MANY_COMMITS = 30  # with more, what is slow and changes little is left out
LONGEST_UNCOMMITTED = 14 * DAY  # an edit that is older must match a commit closely to be its source


class FileChange:
    """What one commit did to one file."""

    def __init__(self, commit: Commit, diff: FileDiff) -> None:
        self.commit, self.file, self.diff = commit, changed_file(diff), diff
        self.lines: SignedLines = signed_lines(diff.lines)


class Changeset:
    """A commit, a range, what a merge brought in, or without a revision the uncommitted change: one nameless commit."""

    def __init__(
        self, db: sqlite3.Connection, machine: Machine, revision: str | list[str] | None, under: str | None = None
    ) -> None:
        self.git = Git(machine)
        self.contents, self.project = Contents(self.git), project_at(db, machine, self.git.root)
        self.project.contents = self.contents
        self.target = cache(self._target)
        found = self._uncommitted(under) if revision is None else self._committed(revision)
        self.commits = [commit for commit, _ in found]  # newest first
        self.is_long = len(self.commits) > MANY_COMMITS
        self.changes = [FileChange(commit, diff) for commit, diffs in found for diff in diffs]

    def old_lines(self, change: FileChange) -> list[str]:
        return lines_in(self.contents.blob(change.diff.old_blob) or "")

    def new_lines(self, change: FileChange) -> list[str]:
        diff = change.diff
        text = self.contents.blob(diff.new_blob) if change.commit.hash else text_on_disk(self.git, diff.new_path)
        return lines_in(text or "")

    def previous_time(self, change: FileChange) -> int:
        """When the file was last committed before this change, if that was not long before."""
        return self._blob_times.get(change.diff.old_blob, 0) or self._horizon

    @cached_property
    def _horizon(self) -> int:
        first = min(commit.authored for commit in self.commits)
        return first - (DAY if self.is_long else LONGEST_UNCOMMITTED) if self.commits[0].hash else 0

    @cached_property
    def _blob_times(self) -> dict[str, int]:
        known = {each.diff.new_blob: each.commit.authored for each in self.changes if each.diff.new_blob.strip("0")}
        if self.is_long:
            return known
        wanted = {change.diff.old_path for change in self.changes if change.diff.old_blob not in known}
        logged = sorted(path for path in wanted if self.target(resolve(path)).paths)
        return known | blob_times(self.git, self.commits[0].hash or "HEAD", logged, self._horizon)

    def _target(self, path: str) -> Target:
        return target_in(self.project, f"{self.project.root}/{path}")

    def _is_logged(self, path: str) -> bool:
        """The name is tried first, since a build may leave thousands of untracked files."""
        named = self.project.db.execute("SELECT 1 FROM artifact WHERE name = ?", (name_of(resolve(path)),))
        return bool(named.fetchone() and self.target(resolve(path)).paths)

    def _committed(self, revision: str | list[str]) -> list[tuple[Commit, list[FileDiff]]]:
        if isinstance(revision, list):
            return commits_with_diffs(self.contents, revision)
        hashes = self.git.commits(revision, MOST_COMMITS)
        if len(hashes) == 1 and self.git.commit(f"{hashes[0]}^2"):
            hashes = self.git.commits(f"{hashes[0]}^..{hashes[0]}", MOST_COMMITS)
        return commits_with_diffs(self.contents, hashes)

    def _uncommitted(self, under: str | None) -> list[tuple[Commit, list[FileDiff]]]:
        if not (head := self.git.commit("HEAD")):
            raise GitError("this repository has no commit yet to compare with; try `backtrail blame`")
        new = untracked_diff(self.git, under, self._is_logged)
        diffs = [*uncommitted_diff(self.contents, head, under), *new]
        return [(Commit("", NEVER, NEVER, "", list(map(changed_file, diffs))), diffs)] if diffs else []
