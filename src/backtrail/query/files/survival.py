"""How much of each turn's work on a file or folder is still there, and which turn took out the rest.

Lines are compared as sets of the keys that are already indexed. That is rougher than a blame, and far quicker.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from backtrail.query.files.file_actions import Act, acts_on
from backtrail.query.identity.targets import Target
from backtrail.query.lines.named_lines import lines_on_disk
from backtrail.query.lines.recorded_hunks import Edit, added_in, added_keys, edits_in, removed_keys
from backtrail.query.turns import Turns
from backtrail.text.line_keys import BRACKETS, FRAGMENT, REFUSED, WHOLE, file_key, line_keys, numbers

MOST_FRAGMENTS = 8
SUPPORTING = 0.25  # what a line of a test or a document in a folder counts for, beside one of its code
_SUPPORTING = r"(?i)[/_.-](?:tests?|specs?|e2e|fixtures|testdata|mocks?)[/_.-]|\.(?:md|txt|json|lock|sum|snap)$"

Keys = set[int]


class Row(NamedTuple):
    """What one turn or sub-agent did to one file."""

    head: int
    file: str  # where it is in this checkout
    edits: list[Edit]  # none if the log shows no lines, as for `rm`
    turn: int


class Survival:
    def __init__(self, turns: Turns, target: Target) -> None:
        self.authors: dict[int, int] = {}  # for each line, the turn that first wrote it
        self.removers: dict[int, int] = {}  # and the one that last took it out, if none put it back
        self.files: dict[int, str] = {}
        self._seen, self._held = set(BRACKETS), defaultdict[str, Keys](set)
        self._turns, self._target = turns, target
        self._rows = rows = _rows(turns, target)
        on_disk = {file: lines_on_disk(file) for file in {row.file for row in rows}}
        for head, own in groupby(rows, lambda row: row.head):
            self._apply(
                head, [row for row in own if row.edits or (not on_disk[row.file] and _deletes(turns, row, target))]
            )
        self.present: Keys = set(BRACKETS).union(*map(line_keys, on_disk.values()))
        self.present |= self._fragments_left(on_disk)
        self.written = _by_turn(self.authors.items())
        self.removed = _by_turn(pair for pair in self.removers.items() if pair[0] not in self.present)
        self.latest = max((edit.at for row in rows[-1:] for edit in row.edits), default=0)
        lesser = {file for file in on_disk if re.search(_SUPPORTING, file.removeprefix(target.name))}
        self._supporting = {key for key, file in self.files.items() if file in lesser} if lesser else set()

    def weight(self, keys: Keys) -> float:
        return len(keys) - (1 - SUPPORTING) * len(keys & self._supporting)

    def code_among(self, keys: Keys) -> Keys:
        """Without those of tests and documents, unless there are no others."""
        return keys - self._supporting or keys

    def added_elsewhere(self, heads: list[int]) -> dict[int, Keys]:
        """What each of these turns or its neighbours wrote in other files, since a removal may be half of a move."""
        sql = f"""SELECT asked.turn, hunks FROM place asked JOIN place near USING (session)
                  CROSS JOIN line_edit ON line_edit.turn = near.turn AND file NOT IN ({_file_keys(self._target)})
                  WHERE asked.turn IN ({",".join(map(str, heads))}) AND abs(near.number - asked.number) <= 1"""
        found = defaultdict[int, Keys](set)
        for head, packed in self._turns.db.execute(sql) if heads else ():
            found[head].update(numbers(added_in(packed)))
        return found

    def changes(self, head: int) -> list[Act]:
        parts = dict.fromkeys(row.turn for row in self._rows if row.head == head)
        return [act for part in parts for act in acts_on(self._turns.load(part), self._target.paths) if act.changed]

    def _fragments_left(self, on_disk: dict[str, list[str]]) -> Keys:
        """An edit may give only part of a line, whose key no whole line has. The latest are looked for by text."""
        found: Keys = set()
        edits = ((row.file, edit) for row in reversed(self._rows) for edit in row.edits if edit.flags & FRAGMENT)
        unsure = (pair for pair in edits if added_keys([pair[1]]) - self.present - self.removers.keys())
        for file, edit in islice(unsure, MOST_FRAGMENTS):
            added, text = edit.hunk(self._turns).added, "\n".join(on_disk[file])
            found.update(line_keys([line for line in added[:1] + added[-1:] if line.strip() in text]))
        return found

    def _apply(self, head: int, rows: list[Row]) -> None:
        owns = defaultdict[str, Keys](set)
        older: Keys = set()  # lines that it took from one place without having written them there
        for row in rows:
            held, own = self._held[row.file], owns[row.file]
            for lost, new, is_whole in _steps(row):
                lost.update(held if is_whole else ())
                older |= lost - own
                self.removers.update(dict.fromkeys(lost, head))
                self.files.update(dict.fromkeys(lost | new, row.file))
                held -= lost
                held |= new
                own |= new
        added = set[int]().union(*(own & self._held[file] for file, own in owns.items()))
        for key in added & self.removers.keys():
            del self.removers[key]
        self.authors.update(dict.fromkeys(added - older - self._seen, head))
        self._seen |= added | older


def _steps(row: Row) -> Iterator[tuple[Keys, Keys, bool]]:
    """The lines that each hunk took out and put in, and whether it did away with all that was there."""
    if not row.edits:
        yield set(), set(), True
    for edit in row.edits:
        yield removed_keys([edit]), added_keys([edit]), bool(edit.flags & WHOLE)


def _rows(turns: Turns, target: Target) -> list[Row]:
    """In order of time."""
    sql = f"SELECT file, turn, hunks FROM line_edit WHERE file IN ({_file_keys(target)})"
    packed = {(file, turn): hunks for file, turn, hunks in turns.db.execute(sql)}
    paths = {row: (file_key(path), path) for path, row in target.paths.items()}
    local = target.project.local if target.project else str
    files = {row: local(path) if target.is_folder else target.name for row, (_, path) in paths.items()}
    sql = f"""SELECT head, artifact, turn FROM touch JOIN place USING (turn) WHERE changed AND {target.sql()}
              ORDER BY at, head, turn"""
    rows = []
    for head, artifact, turn in turns.db.execute(sql).fetchall():
        hunks = packed.get((paths[artifact][0], turn))
        edits = [edit for edit in edits_in(turn, hunks) if not edit.flags & REFUSED] if hunks else []
        rows.append(Row(head, files[artifact], edits, turn))
    return rows


def _deletes(turns: Turns, row: Row, target: Target) -> bool:
    return any(touch.op == "delete" and touch.path in target.paths for touch in turns.load(row.turn).changes())


def _by_turn(pairs: Iterable[tuple[int, int]]) -> dict[int, Keys]:
    found = defaultdict[int, Keys](set)
    for key, head in pairs:
        found[head].add(key)
    return found


def _file_keys(target: Target) -> str:
    return ",".join(str(file_key(path)) for path in target.paths)
