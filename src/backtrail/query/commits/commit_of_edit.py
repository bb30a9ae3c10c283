"""The commit that a turn's change of a file went into."""

import os
import zlib
from contextlib import suppress
from typing import NamedTuple

from backtrail.git.cache import Question, cache_answers, cached_answer, logged_commits
from backtrail.paths import accented
from backtrail.query.commits.git_answers import messages
from backtrail.query.commits.patches import changed_lines, includes_edits
from backtrail.query.files.file_actions import Act
from backtrail.query.identity.checkouts import Project
from backtrail.query.reasons.sources import CommitMessage
from backtrail.text.hunks import hunks


class _Change(NamedTuple):
    path: str  # as git spells it
    digest: int  # of all that the answer depends on
    at: int
    op: str
    diff: str
    present: str  # the file's name now, under which it may first have been committed
    logged: str | None  # the next commit that the session itself made of the file

    def question(self, project: Project) -> Question:
        return project.root, self.path, self.digest, self.at


def commits_of(project: Project | None, file: str, work: list[tuple[int, list[Act]]]) -> list[str | None]:
    """For each session's acts on a file in one turn. Git is asked at most once, and not again until HEAD moves."""
    if not project:
        return [None] * len(work)
    changes = [_change(project, file, session, acts) for session, acts in work]
    asked = {change for change in changes if change}
    recalled = {change: cached_answer(project.db, change.question(project)) for change in asked}
    known = {change: name for change, name in recalled.items() if name is not None}
    known |= _from_git(project, asked - known.keys())
    return [(known.get(change) or change.logged) if change else None for change in changes]


def message_of(project: Project | None, commit: str | None) -> CommitMessage | None:
    message = messages(project, [commit]).get(commit or "")  # none if it was made in another clone
    return CommitMessage(message.hash, message.text) if message else None


def _change(project: Project, file: str, session: int, acts: list[Act]) -> _Change | None:
    last = acts[-1]
    path, at = project.relative(project.local(last.touch.path)), last.tool.at or last.turn.at
    if not (path and at and last.changed):
        return None
    diff = "\n".join(act.touch.diff for act in acts if act.touch.path == last.touch.path)
    present = (os.path.isfile(file) and project.relative(file)) or path
    digest = zlib.crc32(f"{project.state} {present} {diff}".encode(errors="replace"))
    return _Change(path, digest, at, last.touch.op, diff, present, _logged(project, session, path, at))


def _logged(project: Project, session: int, path: str, since: int) -> str | None:
    commits = [*logged_commits(project.db, project.git, path, since), *project.fresh_commits]
    own = {turn for (turn,) in project.db.execute("SELECT turn FROM place WHERE session = ?", (session,))}
    later = ((at, name) for file, turn, at, name in commits if file == path and turn in own and at >= since)
    return next((name for _, name in sorted(later) if name not in project.dropped_commits), None)


def _from_git(project: Project, changes: set[_Change]) -> dict[_Change, str]:
    """The first commit of HEAD after each change that holds its lines; empty if there is none."""
    if not (changes and project.machine):
        return {}
    from backtrail.git.command import Git, GitError
    from backtrail.git.history import patches_of

    paths = {name for change in changes for path in (change.path, change.present) for name in accented(path)}
    found = dict.fromkeys(changes, "")
    with suppress(GitError):  # the repository has just gone
        for patch in patches_of(Git(project.machine, project.root), paths, min(change.at for change in changes)):
            changed = {path: changed_lines(lines) for path, lines in patch.files.items()}
            waiting = [change for change, name in found.items() if not name and patch.committed >= change.at]
            found |= {each: patch.hash for each in waiting if patch.hash == each.logged or _is_in(each, changed)}
            if all(found.values()):
                break
    answers = {change.question(project): name for change, name in found.items()}
    project.write_cache(lambda writer: cache_answers(writer, answers))
    return found


def _is_in(change: _Change, changed: dict[str, set[str]]) -> bool:
    if change.op == "delete":
        return {line[0] for line in changed.get(change.path, ())} == {"-"}
    if change.op == "rename" and not change.diff.strip():
        return change.path in changed
    return includes_edits(changed.get(change.path) or changed.get(change.present, set()), list(hunks(change.diff)))
