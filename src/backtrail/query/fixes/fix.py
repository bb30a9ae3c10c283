"""What made an error go away before. docs/fixes.md gives the rules."""

import re
import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from backtrail.errors import BacktrailError
from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.fixes.answer import Fix
from backtrail.query.turns import Turns
from backtrail.store.published import OWN
from backtrail.text.error_signatures import LONGEST_LINE, errors_in, file_in, is_vague, key

if TYPE_CHECKING:
    from backtrail.query.fixes.error_trail import Remedy as Found

MOST_TRAILS = 25  # turns followed in search of a remedy, beyond those that are shown
SHORTEST_PART = 8  # characters, of a part that is only plain words
MOST_RETOLD = 4  # lines that are sought in other words


class Sighting(NamedTuple):
    file: str  # that the error points to
    reported: bool
    exact: bool


Met = dict[int, dict[str, Sighting]]  # for each turn, the fingerprints that match


class Fixes(NamedTuple):
    errors: list[str]  # the lines that were looked up
    turns: int  # in how many they were met, with a remedy or not
    hits: list[Fix]  # best first


def fix(
    db: sqlite3.Connection, output: str, *, limit: int = 3, filters: Filters = EVERYTHING, certain: bool = False
) -> Fixes:
    """`output` is an error, or all a command printed. With `certain`, only confirmed fixes of exactly that error."""
    if not output.strip():
        raise BacktrailError("the error is empty; give its text, or pipe the failing command's output in")
    errors = errors_in(output)
    keys = [key(mark) for mark in errors]
    match = f"key IN ({', '.join('?' * len(keys))}){' AND NOT reported' * certain}"
    met = _met(db, match, keys, errors.__contains__, filters, exact=True)
    if not all(map(is_vague, errors)):
        met = {head: marks for head, marks in met.items() if not all(map(is_vague, marks))}
    if not certain and 2 * max(map(len, met.values()), default=0) <= len(errors):
        _add_retold(db, met, errors, filters)
    if not (met or certain) and (part := _part(output, errors)):
        match = "instr(lower(mark), ?)"  # SQLite lowers only ASCII
        clue = max((word for word in part.split() if word.isascii()), key=len, default="")
        met = _met(db, match, [clue], lambda mark: part in _spaced(mark), filters, exact=False)
    hits = _follow(Turns(db), met, errors, limit, certain=certain) if met else []
    return Fixes(list(errors.values()) or [output.strip()[:LONGEST_LINE]] * bool(met), len(met), hits)


def _part(output: str, errors: dict[str, str]) -> str:
    """The words to look for within longer errors: those of a single error, or a lone name such as `TS2339`."""
    if len(output.split(maxsplit=1)) == 1:
        name = output.strip()[:LONGEST_LINE]
        return _spaced(name) if re.search(r"[A-Za-z][A-Z\d_-]", name) and not is_vague(name) else ""
    return part if len(errors) == 1 and len((part := _spaced(*errors)).strip()) >= SHORTEST_PART else ""


def _spaced(text: str) -> str:
    """Without the case and the punctuation that people drop in retyping. A dotted name stays one word."""
    words = re.findall(r"\w+(?:[./-]\w+)*", text.lower())
    return f" {' '.join(words)} "


def _own(db: sqlite3.Connection, filters: Filters) -> tuple[str, list[object]]:
    """A stranger's command is never offered."""
    condition, values = filters.sql(db)
    return f"{condition} AND {OWN}", values


def _met(
    db: sqlite3.Connection,
    match: str,
    sought: list[int] | list[str],
    fits: Callable[[str], bool],
    filters: Filters,
    *,
    exact: bool,
) -> Met:
    """Newest first. `match` is a quick test, and `fits` the real one."""
    condition, values = _own(db, filters)
    sql = f"""SELECT head, mark, file, reported FROM fault CROSS JOIN place USING (turn) WHERE {match} AND {condition}
              ORDER BY place.at DESC, place.number DESC"""
    met: Met = {}
    for head, mark, file, reported in db.execute(sql, (*sought, *values)):
        if fits(mark):
            met.setdefault(head, {})[mark] = Sighting(file, bool(reported), exact)
    return met


def _add_retold(db: sqlite3.Connection, met: Met, errors: dict[str, str], filters: Filters) -> None:
    """Add the reports that hold an error amid other words, or with other values."""
    marks = sorted((mark for mark in errors if mark.count(" ") > 1 and not is_vague(mark)), key=len)[-MOST_RETOLD:]
    if not marks:
        return
    from backtrail.query.fixes.similar_errors import Wording, turns_telling

    condition, values = _own(db, filters)
    for turn, mark in turns_telling(db, marks):
        for (head,) in db.execute(
            f"SELECT head FROM place WHERE turn = ? AND head = turn AND {condition}", (turn, *values)
        ):
            met.setdefault(head, {}).setdefault(mark, Sighting("", reported=True, exact=False))
    for mark in marks:  # fetched logs are not in the word index
        wording = Wording(mark)
        like = _met(db, "reported AND instr(lower(mark), ?)", [wording.clue], wording.is_in, filters, exact=False)
        for head, sightings in like.items():
            if (own := met.setdefault(head, {})).keys().isdisjoint(sightings):
                own.setdefault(mark, next(iter(sightings.values())))


def _follow(turns: Turns, met: Met, errors: dict[str, str], limit: int, *, certain: bool) -> list[Fix]:
    from backtrail.query.fixes.error_trail import Remedy, fixes_from

    files = {file_in(line) for line in errors.values()} - {""}
    shared = {head: sum(1 + each.exact for each in marks.values()) for head, marks in met.items()}
    in_file = {head: any(each.file in files for each in marks.values()) for head, marks in met.items()}
    found: dict[object, tuple[tuple[int, bool, bool, bool, bool], Remedy]] = {}
    for head in sorted(met, key=lambda head: (shared[head], in_file[head]), reverse=True)[: MOST_TRAILS + limit]:
        if sum(rank >= (shared[head], True, True, in_file[head], True) for rank, _ in found.values()) >= limit:
            break
        exact = any(each.exact for each in met[head].values())
        reported = any(each.reported for each in met[head].values())
        for each, call in fixes_from(turns, head, set(met[head]), errors, reported=reported):
            if each.confirmed or not certain:
                remedy = (*each.commands, *(edit.diff for edit in each.edits[:1])) or each.rerun
                rank = (shared[head], _fits(each), each.confirmed, in_file[head], not each.destructive)
                if remedy not in found or rank > found[remedy][0]:
                    found[remedy] = rank, Remedy(each._replace(exact=exact), call)
    best = sorted(found.values(), key=lambda pair: pair[0], reverse=True)[:limit]
    return [_explained(turns, remedy) for _, remedy in best]


def _fits(found: Fix) -> bool:
    """An error that points to a line is seldom mended by edits that have nothing in common with it."""
    return bool(found.commands or not found.edits or found.edits[0].related or not file_in(found.error))


def _explained(turns: Turns, remedy: "Found") -> Fix:
    from backtrail.query.reasons.explain import GLANCE, NOT_THE_AGENTS, reasons_for
    from backtrail.query.reasons.sources import Subject

    found, call = remedy
    made = (
        found.edits[0].diff.split("\n")
        if found.edits
        else [f"+{each}" for each in (*found.commands, found.rerun or "")]
    )
    # The error stands as a line that the change took away, since a reason speaks of both.
    subject = Subject(call.head, call.tool, found.edits[0].path if found.edits else "", [f"-{found.error}", *made])
    reasons = reasons_for(turns, subject, GLANCE, without=NOT_THE_AGENTS)
    return found._replace(about=reasons[0].text if reasons else None, reasons=tuple(reasons))
