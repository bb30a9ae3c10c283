"""A file's recorded hunks, newest first."""

import marshal
import sqlite3
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, cast

from backtrail.hunks import Hunk, hunks
from backtrail.model import Tool
from backtrail.query.turns import Turns
from backtrail.store.line_keys import Block, file_key

NEVER = 1 << 62


class Edit(NamedTuple):
    """One hunk. Edits sort in order of time."""

    at: int
    turn: int
    step: int
    touch: int
    number: int  # among its touch's hunks
    flags: int
    start: int  # its first line's number, or 0
    side: bytes  # the keys of the lines that it left in the file, with their context
    blocks: tuple[Block, ...]

    def hunk(self, turns: Turns) -> Hunk:
        """Its text, which takes opening the turn."""
        tool = cast(Tool, turns.load(self.turn).steps[self.step])
        return next(islice(hunks(tool.touches[self.touch].diff), self.number, None))


class Edits(NamedTuple):
    hunks: list[Edit]
    sources: dict[int, tuple[int, list[str]]]  # for a turn that may have taken lines from other files: when, and which


def edits_of(db: sqlite3.Connection, paths: Iterable[str], *, before: int = NEVER, most: int = -1) -> Edits:
    """The hunks of the newest `most` turns that changed one of these logged paths."""
    files = ",".join(str(file_key(path)) for path in paths)
    sql = f"""SELECT turn, at, sources, hunks FROM line_edit WHERE rowid IN
              (SELECT rowid FROM line_edit WHERE file IN ({files}) AND at < ? ORDER BY at DESC, turn DESC LIMIT ?)"""
    found = Edits([], {})
    for turn, at, sources, packed in db.execute(sql, (before, most)):
        found.hunks.extend(unpacked(turn, packed))
        if sources:
            found.sources[turn] = at, sources.split("\0")
    found.hunks.sort(reverse=True)
    return found


def unpacked(turn: int, packed: bytes) -> list[Edit]:
    try:
        return [tuple.__new__(Edit, (row[0], turn) + row[1:]) for row in marshal.loads(packed)]  # noqa: RUF005, S302
    except (ValueError, EOFError, TypeError) as error:
        raise sqlite3.DatabaseError("the index of lines is damaged") from error
