"""Who wrote these lines: the library's way in, for a file on disk or for any text of it."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from backtrail.machine import NEVER, Machine
from backtrail.query.identity.targets import Target
from backtrail.query.lines.git_baseline import drop_committed_lines
from backtrail.query.lines.moved_lines import Moves
from backtrail.query.lines.recorded_hunks import Edit, edits_of
from backtrail.query.lines.traced_text import Text
from backtrail.query.lines.tracing import Confidence, Trace, masked_text, trace
from backtrail.query.turns import Turns
from backtrail.text.line_keys import WHOLE


class Written(NamedTuple):
    """Lines in a row that one turn wrote."""

    start: int  # 1-based and inclusive
    end: int
    confidence: Confidence
    source: str | None  # the file that moved lines were written in
    head: int  # the person's turn, for `Turns.cite`
    edit: Edit  # the first line's; `edit.turn` is a sub-agent's own, if this was one's work


def authors(
    turns: Turns, machine: Machine, target: Target, lines: list[str], asked: Sequence[int] | None = None
) -> list[Written]:
    """The ranges of `lines`, a text of the target, that a recorded edit wrote. `asked` narrows it to those numbers."""
    asked = range(1, len(lines) + 1) if asked is None else asked
    return written_in(turns.db, trace_lines(turns, machine, target, lines, asked), asked)


def trace_lines(
    turns: Turns,
    machine: Machine,
    target: Target,
    lines: list[str],
    asked: Sequence[int],
    *,
    follow: bool = False,
    before: int = NEVER,
) -> Trace:
    """All that is known of the lines. Those not asked about are traced too, since a line is known by its neighbours.

    `before` is the time of an earlier text, which git is not asked to blame.
    """
    edits = edits_of(turns.db, target, before=before)
    followed = set(asked) if follow else ()
    found = trace(turns, masked_text(lines, edits.hunks), edits.hunks, range(1, len(lines) + 1), followed)
    Moves(turns, target, found, set(asked), machine).follow(edits)
    drop_committed_lines(machine, target, found, set(asked))
    if asked and (project := target.project):
        # Hooks import this module, and do without these.
        from backtrail.query.commits.git_answers import blamed_lines
        from backtrail.query.lines.first_authors import FirstAuthors

        found.blamed.update(blamed_lines(target, lines, min(asked), max(asked)) if before == NEVER else {})
        FirstAuthors(turns, target, project, found, edits).follow(set(asked))
        if turns.db.execute("SELECT 1 FROM commit_link WHERE git = ? AND files != '{}'", (project.git,)).fetchone():
            from backtrail.query.lines.noted_lines import credit_noted_lines

            credit_noted_lines(turns, project, found, edits.hunks, asked)
    return found


def trace_recent(
    turns: Turns, machine: Machine, target: Target, lines: list[str], asked: Sequence[int], newest: int
) -> Trace:
    """For hooks, which cannot wait for a long history: only the file's `newest` turns are looked at."""
    found = trace(turns, Text(lines), edits_of(turns.db, target, most=newest).hunks, asked, (), rewrap=False)
    drop_committed_lines(machine, target, found, {n for n, by in found.origins.items() if by.edit.flags & WHOLE})
    return found


def written_in(db: sqlite3.Connection, found: Trace, asked: Sequence[int]) -> list[Written]:
    origins = {number: found.origins[number] for number in asked if number in found.origins}
    heads = heads_by_turn(db, {origin.edit.turn for origin in origins.values()})
    firsts: list[int] = []
    ends: list[int] = []
    previous = None
    for number in sorted(origins):
        origin = origins[number]
        alike = origin.edit.turn, origin.confidence, origin.source
        if alike == previous and number == ends[-1] + 1:
            ends[-1] = number
        else:
            firsts.append(number)
            ends.append(number)
        previous = alike
    runs = ((first, end, origins[first]) for first, end in zip(firsts, ends, strict=True))
    return [Written(first, end, by.confidence, by.source, heads[by.edit.turn], by.edit) for first, end, by in runs]


def heads_by_turn(db: sqlite3.Connection, turns: set[int]) -> dict[int, int]:
    return dict(db.execute(f"SELECT turn, head FROM place WHERE turn IN ({','.join(map(str, turns))})"))
