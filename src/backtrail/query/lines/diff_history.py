"""The history of the lines that the uncommitted change alters or removes."""

import sqlite3
from typing import NamedTuple

from backtrail.git.history import commit_time
from backtrail.machine import Machine
from backtrail.paths import resolve
from backtrail.query.commits.changesets import Changeset
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.identity.checkouts import Project
from backtrail.query.lines.authors import trace_lines
from backtrail.query.lines.line_changes import Change, Part, changes_of, parts_of
from backtrail.query.lines.line_history import EVIDENCE
from backtrail.query.lines.named_lines import lines_in
from backtrail.query.lines.reversals import Caution
from backtrail.query.lines.tracing import Trace
from backtrail.query.review.warnings import net_changes, returns_in
from backtrail.query.turns import Turns


class _FilePart(NamedTuple):
    """One turn's part in one file."""

    path: str
    trace: Trace
    part: Part


class WhyDiff(NamedTuple):
    revision: str
    files: list[str]  # those that lose lines, as git spells them; a hit's line numbers are the revision's
    lines: int
    attributed: int
    turns: int
    sessions: int
    attempted: int
    evidence: dict[str, str]
    hits: list[Change]  # newest first; each is described by the file in which it had most of the lines
    attempts: list[Change]
    warnings: list[Caution]  # added lines that were once taken out for a reason


def why_diff(
    db: sqlite3.Connection, machine: Machine, path: str | None = None, *, limit: int = 10, filters: Filters = EVERYTHING
) -> WhyDiff:
    """Staged and unstaged changes alike; with `path`, only those at or under it."""
    turns, changeset = Turns(db), Changeset(db, machine, None, machine.path(path) if path else None)
    git, project, contents = changeset.git, changeset.project, changeset.contents
    head = git.commit("HEAD") or ""
    # The edits that make up the change itself cannot have written what it removes.
    committed = commit_time(git, head) + 1
    changed: dict[int, list[_FilePart]] = {}
    tried: dict[int, list[_FilePart]] = {}
    diffs = [change.diff for change in changeset.changes]
    removed = {diff.old_path: numbers for diff in diffs if (numbers := diff.removed())}
    targets = {old: changeset.target(resolve(old)) for old in removed}
    blobs = {
        diff.old_path: diff.old_blob for diff in diffs if diff.old_path in removed and targets[diff.old_path].paths
    }
    attributed = 0
    for old, text in zip(blobs, contents.blobs(list(blobs.values())), strict=True):
        target, lines = targets[old], lines_in(text or "")
        if not (asked := [number for number in removed[old] if number <= len(lines)]):
            continue
        found = trace_lines(turns, machine, target, lines, asked, follow=True, before=committed)
        attributed += len(found.origins.keys() & asked)
        for cases, parts in zip((changed, tried), parts_of(turns, found, filters), strict=True):
            for part in parts:
                cases.setdefault(part.head, []).append(_FilePart(old, found, part))
    sessions = len({case[0].part.session for case in changed.values()})
    hits, attempts = (_described(turns, project, list(cases.values()), limit) for cases in (changed, tried))
    return WhyDiff(
        revision=head,
        files=list(removed),
        lines=sum(map(len, removed.values())),
        attributed=attributed,
        turns=len(changed),
        sessions=sessions,
        attempted=len(tried),
        evidence=EVIDENCE,
        hits=hits,
        attempts=attempts,
        warnings=returns_in(turns, changeset, net_changes(changeset)),
    )


def _described(turns: Turns, project: Project, cases: list[list[_FilePart]], limit: int) -> list[Change]:
    cases = sorted(cases, key=lambda case: (case[0].part.at, case[0].part.head), reverse=True)[:limit]
    for case in cases:
        case.sort(key=lambda each: -sum(bool(mark) for claim in each.part.claims for mark in claim.marks))
    changes = zip(changes_of(turns, project, [(first.trace, first.part) for first, *_ in cases]), cases, strict=True)
    return [change._replace(hit=change.hit._replace(files=[each.path for each in case])) for change, case in changes]
