"""The turn that first wrote some lines, each that changed them since, and those that tried to."""

import sqlite3
from itertools import chain, zip_longest
from typing import NamedTuple

from backtrail.paths import as_url
from backtrail.query.commits.git_history import GitEntry, entries_for_lines, passes, with_reasons
from backtrail.query.files.hits import EVIDENCE as FILE_EVIDENCE
from backtrail.query.files.hits import first_and_latest
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.lines.authors import trace_lines
from backtrail.query.lines.claims import words_in
from backtrail.query.lines.line_changes import LINE_EXCERPT, Change, changes_of, main_parts, parts_of
from backtrail.query.lines.named_lines import Named
from backtrail.query.lines.spans import spans_of
from backtrail.query.notes import Note, notes_on
from backtrail.query.reasons.explain import Quotation
from backtrail.query.reasons.sources import MOST_QUOTES
from backtrail.query.turns import Turns

EVIDENCE = FILE_EVIDENCE | {"hunk": "observed", "thinking": "inferred"}


class WhyLines(NamedTuple):
    artifact: str | None  # its URL; None if no turn ever touched the file
    file: str
    start: int
    end: int
    turns: int
    sessions: int
    reads_hidden: int
    attempted: int
    evidence: dict[str, str]
    candidates: list[str]
    unrecorded: list[tuple[int, int]]  # runs of lines, other than blank ones, that no recorded edit wrote
    uncommitted: list[tuple[int, int]]  # those of them that git does not have either
    text: str  # the first of the recorded lines that holds a word
    reasons: list[Quotation]  # these three are those of the turns and commits that wrote the lines as they are now
    request: Quotation | None
    afterwards: list[Quotation]
    hits: list[Change]  # in order of time: the first, and then the newest
    attempts: list[Change]
    commits: list[GitEntry]  # in which the unrecorded lines began, oldest first
    commits_hidden: int  # those with the fewest lines, past the limit
    notes: list[Note]  # on the file


def why_these_lines(
    db: sqlite3.Connection, named: Named, *, limit: int = 10, filters: Filters = EVERYTHING
) -> WhyLines:
    """`named` comes from `named_lines`."""
    target, lines, first, last, machine = named
    turns, asked = Turns(db), range(first, last + 1)
    found = trace_lines(turns, machine, target, lines, asked, follow=True)
    changed, tried = parts_of(turns, found, filters)
    shown = first_and_latest(changed, limit)
    main = main_parts([(found, part) for part in changed])[:MOST_QUOTES]
    explained = [part for part in changed if part in shown or part in main]
    blamed = found.blamed
    changes = changes_of(turns, target.project, [(found, part) for part in explained], target.name)
    authors = [changes[explained.index(part)].hit for part in main]
    recorded = (found.text.lines[number - 1] for number in asked if number in found.origins)  # with secrets masked
    unknown = [number for number in asked if number not in found.origins]
    # A blank line or a lone bracket matters only when no recorded line was asked about.
    runs = (range(start, end + 1) for start, end in spans_of(unknown))
    worded = (run for run in runs if len(run) == len(asked) or any(words_in(lines[number - 1]) for number in run))
    telling = [n for run in worded for n in run if lines[n - 1].strip()] or unknown * (len(unknown) == len(asked))
    entries = [entry for entry in entries_for_lines(target, blamed, telling) if passes(entry, filters)]
    commits = [with_reasons(target, lines, blamed, entry) for entry in sorted(entries, key=_size)[::-1][:limit]]
    ranked = [(_size(changes[explained.index(part)]), hit.reasons) for part, hit in zip(main, authors, strict=True)]
    for entry in commits:
        place = next((at for at, (size, _) in enumerate(ranked) if size < _size(entry)), len(ranked))
        ranked.insert(place, (_size(entry), entry.reasons))
    wanted = set(telling)
    return WhyLines(
        artifact=as_url(target.name) if target.paths else None,
        file=target.name,
        start=first,
        end=last,
        turns=len(changed),
        sessions=len({part.session for part in changed}),
        reads_hidden=0,
        attempted=len(tried),
        evidence=EVIDENCE,
        candidates=[],
        unrecorded=[(start, end) for start, end in spans_of(unknown) if not wanted.isdisjoint(range(start, end + 1))],
        uncommitted=spans_of([number for number in telling if number in blamed and not blamed[number].commit]),
        text=next((line.strip()[:LINE_EXCERPT] for line in recorded if any(map(str.isalnum, line))), ""),
        reasons=_best_of_each([reasons for _, reasons in ranked]),
        request=next((hit.request for hit in authors if hit.request), None),
        afterwards=_best_of_each([hit.afterwards for hit in authors]),
        hits=[change for part, change in zip(explained, changes, strict=True) if part in shown],
        attempts=changes_of(turns, target.project, [(found, part) for part in tried[max(len(tried) - limit, 0) :]]),
        commits=sorted(commits, key=lambda entry: entry.at),
        commits_hidden=len(entries) - len(commits),
        notes=notes_on(db, target),
    )


def _size(entry: Change | GitEntry) -> int:
    return sum(last - first + 1 for first, last in entry.lines)


def _best_of_each(lists: list[list[Quotation]]) -> list[Quotation]:
    """The first of each list before the second of any."""
    ranked = filter(None, chain.from_iterable(zip_longest(*lists)))
    return list({each.text: each for each in ranked}.values())[:MOST_QUOTES]
