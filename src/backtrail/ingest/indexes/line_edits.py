"""The hunks that each turn applied to each file, as line keys. query/lines/recorded_hunks.py reads them."""

import marshal
import re
import sqlite3
from array import array
from itertools import repeat
from operator import itemgetter

from backtrail.ingest.indexes import Index
from backtrail.model import CHANGES, MASK_OPEN, Tool, Touch, Turn
from backtrail.text import line_keys
from backtrail.text.hunks import Hunk, hunks
from backtrail.text.line_keys import BRACKETS, WIDTH, file_key, keys_of, numbers, spellings_of, squeezed

SCHEMA = """
CREATE TABLE line_edit (
    file INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    at INTEGER NOT NULL,
    sources TEXT,
    lost BLOB NOT NULL,
    hunks BLOB NOT NULL,
    refused TEXT NOT NULL
);
CREATE UNIQUE INDEX line_edit_file ON line_edit (file, at, turn);
CREATE INDEX line_edit_turn ON line_edit (turn)
"""
SHARED_LINES = 3  # fewer lines than this leave one file and enter another by chance
MOST_SOURCES = 8
PLAIN_MARSHAL = 2  # later versions spell equal values differently, by how they were shared in memory

# marshal takes only plain tuples. recorded_hunks.py names their fields.
Block = tuple[int, int, bytes, bytes]
Keyed = tuple[int, int, int, int, int, int, bytes, tuple[Block, ...]]
Row = tuple[int, int, str | None, bytes, bytes, str]

_CHANGED = re.compile(rb"-+\+*|\++")


def derive(turn: Turn) -> list[Row]:
    files: dict[str, list[Keyed]] = {}
    copies: dict[str, list[str]] = {}
    refused: dict[str, list[str]] = {}  # the lines that were to be added, for hooks/prefilter.py
    deleted: list[str] = []
    clock = turn.at or 0
    for position, step in enumerate(turn.steps):
        if not isinstance(step, Tool):
            continue
        clock = max(clock, step.at or 0)
        for index, touch in enumerate(step.touches):
            if touch.op not in CHANGES or touch.outcome == "failed":
                continue
            for number, hunk in enumerate(hunks(touch.diff)):
                if not all(map(str.startswith, hunk.lines, repeat(" "))):
                    files.setdefault(touch.path, []).append((clock, position, index, number, *_keyed(touch, hunk)))
            if touch.outcome == "rejected":
                refused.setdefault(touch.path, []).extend(line for hunk in hunks(touch.diff) for line in hunk.added)
            elif touch.op == "delete":
                deleted.append(touch.path)
            elif touch.op == "write" and touch.source:
                files.setdefault(touch.path, [])
                copies.setdefault(touch.path, []).append(touch.source)
    taken, lost = _taken(files) if len(files) > 1 else {}, _lost(files)
    rows: list[Row] = []
    for path, keyed in files.items():
        sources = dict.fromkeys([*copies.get(path, ()), *taken.get(path, ()), *deleted])
        named = "\0".join([source for source in sources if source != path][:MOST_SOURCES])
        at = keyed[-1][0] if keyed else clock
        packed, offered = marshal.dumps(keyed, PLAIN_MARSHAL), "\n".join(refused.get(path, ()))
        rows.append((file_key(path), at, named or None, lost[path], packed, offered))
    return rows


def _keyed(touch: Touch, hunk: Hunk) -> tuple[int, int, bytes, tuple[Block, ...]]:
    """Flags, the first line's number or 0, the keys of the new side, and the blocks.

    A refused hunk is kept the other way round, because it is its old side that the file holds.
    """
    refused = touch.outcome == "rejected"
    text = "\n".join(hunk.lines).encode(errors="replace")
    lines = text.split(b"\n")
    signs = bytes(map(itemgetter(0), lines))
    keys = keys_of(squeezed(text[1:].replace(b"\n+", b"\n ").replace(b"\n-", b"\n ")))
    side, blocks, done = bytearray(), [], 0
    for run in _CHANGED.finditer(signs):
        start, end = run.span()
        middle = start + run[0].count(b"-")
        old, new = keys[start * WIDTH : middle * WIDTH], keys[middle * WIDTH : end * WIDTH]
        if refused:
            old, new = new, old
        side += keys[done * WIDTH : start * WIDTH]
        blocks.append((len(side) // WIDTH, len(new) // WIDTH, old, b"" if refused else spellings_of(lines[middle:end])))
        side += new
        done = end
    flags = (
        line_keys.FRAGMENT * hunk.fragment
        | line_keys.EVERYWHERE * hunk.everywhere
        | line_keys.WHOLE * (hunk.old_start == 0 and touch.op == "write")
        | line_keys.REFUSED * refused
        | line_keys.MASKED * (MASK_OPEN.encode() in text)
    )
    return (
        flags,
        (hunk.old_start if refused else hunk.new_start) or 0,
        bytes(side + keys[done * WIDTH :]),
        tuple(blocks),
    )


def _taken(files: dict[str, list[Keyed]]) -> dict[str, list[str]]:
    """For each file, the others that lost lines which it gained."""
    losers: dict[int, str] = {}
    for path, keyed in files.items():
        losers.update(dict.fromkeys(_removed(keyed), path))
    taken = {}
    for path, keyed in files.items():
        shared = [losers[key] for key in (losers.keys() & _added(keyed)) - BRACKETS]
        taken[path] = [other for other in sorted(set(shared)) if shared.count(other) >= SHARED_LINES]
    return taken


def _lost(files: dict[str, list[Keyed]]) -> dict[str, bytes]:
    """For each file, the keys of the lines that were taken out of it and put in nowhere."""
    made = {path: [hunk for hunk in keyed if not _is_refused(*hunk)] for path, keyed in files.items()}
    kept = BRACKETS.union(*map(_added, made.values()))
    return {path: array("I", sorted(set(_removed(keyed)) - kept)).tobytes() for path, keyed in made.items()}


def _is_refused(_at: int, _step: int, _touch: int, _number: int, flags: int, *_: object) -> bool:
    return bool(flags & line_keys.REFUSED)


def _removed(keyed: list[Keyed]) -> "array[int]":
    return numbers(b"".join(removed for *_, blocks in keyed for _, _, removed, _ in blocks))


def _added(keyed: list[Keyed]) -> "array[int]":
    runs = (side[at * WIDTH : (at + count) * WIDTH] for *_, side, blocks in keyed for at, count, *_ in blocks)
    return numbers(b"".join(runs))


def insert(db: sqlite3.Connection, turn: int, rows: list[Row]) -> None:
    sql = "REPLACE INTO line_edit (turn, file, at, sources, lost, hunks, refused) VALUES (?, ?, ?, ?, ?, ?, ?)"
    db.executemany(sql, [(turn, *row) for row in rows])


def delete(db: sqlite3.Connection, turn: int, rows: list[Row]) -> None:
    db.executemany("DELETE FROM line_edit WHERE turn = ? AND file = ? AND at = ?", [(turn, *row[:2]) for row in rows])


INDEX = Index(SCHEMA, derive, insert, delete)
