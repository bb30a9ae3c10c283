"""The turns that took given lines out of a file. A silent hook imports this, so it imports as little as it can."""

from __future__ import annotations

import sqlite3

from backtrail.machine import NEVER
from backtrail.store.sql import bound_list
from backtrail.text.line_keys import file_key, numbers

SHORTEST_RETURN = 12  # characters without spaces; less is alike by chance, unless it takes its old place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from backtrail.query.identity.targets import Target


class Removal:
    def __init__(self, turn: int, head: int, at: int, lost: set[int]) -> None:
        self.turn, self.head, self.at = turn, head, at
        self.lost = lost  # the keys of all the lines that it took out of the file and put in nowhere


def removals_of(db: sqlite3.Connection, target: Target, sought: set[int], *, before: int = NEVER) -> list[Removal]:
    """Newest first."""
    paths, found = {file_key(path): path for path in target.paths}, []
    files, keys = bound_list(paths)
    sql = f"""SELECT file, turn, at, lost FROM line_edit
              WHERE file IN {files} AND at < ? AND lost != x'' ORDER BY at DESC, turn DESC"""
    of_target = f"SELECT head FROM touch CROSS JOIN place USING (turn) WHERE turn = ? AND {target.sql()}"
    for file, turn, at, packed in db.execute(sql, (*keys, before)) if sought else ():
        if not sought.isdisjoint(lost := numbers(packed)) and target.holds(paths[file], at or None):
            found += [Removal(turn, head, at, set(lost)) for (head,) in db.execute(of_target, (turn,)).fetchmany(1)]
    return found
