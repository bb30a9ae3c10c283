"""A file's recorded hunks, newest first."""

import marshal
import sqlite3
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple, cast

from backtrail.machine import NEVER
from backtrail.model import Tool
from backtrail.query.identity.targets import Target
from backtrail.query.turns import Turns
from backtrail.store.sql import bound_list
from backtrail.text.hunks import Hunk, hunks
from backtrail.text.line_keys import WIDTH, file_key, numbers


class Block(NamedTuple):
    """One run of changed lines."""

    start: int  # in the hunk's new side
    added: int  # how many lines
    removed: bytes  # their keys
    spellings: bytes  # two bytes for each added line, which tell whether it is still spelled exactly so

    @property
    def end(self) -> int:
        return self.start + self.added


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


def edits_of(db: sqlite3.Connection, target: Target, *, before: int = NEVER, most: int = -1) -> Edits:
    """The hunks of the newest `most` turns that changed the target, under any of its names."""
    paths = {file_key(path): path for path in target.paths}
    (files, keys), (of_target, artifacts) = bound_list(paths), target.bound_sql()
    sql = f"""SELECT file, turn, at, sources, hunks FROM line_edit WHERE rowid IN (
                  SELECT rowid FROM line_edit WHERE file IN {files}
                  AND EXISTS (SELECT 1 FROM touch CROSS JOIN place USING (turn)
                              WHERE touch.turn = line_edit.turn AND {of_target})
                  ORDER BY at DESC, turn DESC LIMIT ?)"""
    found = Edits([], {})
    for file, turn, at, sources, packed in db.execute(sql, (*keys, *artifacts, most)):
        edits = edits_in(turn, packed)
        # A name can change hands within a turn.
        if at >= before or not (edits and target.holds(paths[file], at) and target.holds(paths[file], edits[0].at)):
            edits = [edit for edit in edits if edit.at < before and target.holds(paths[file], edit.at or None)]
        found.hunks.extend(edits)
        if sources and at < before:
            found.sources[turn] = at, sources.split("\0")
    found.hunks.sort(reverse=True)
    return found


def added_keys(edits: Iterable[Edit]) -> set[int]:
    runs = [edit.side[block.start * WIDTH : block.end * WIDTH] for edit in edits for block in edit.blocks]
    return set(numbers(b"".join(runs)))


def removed_keys(edits: Iterable[Edit]) -> set[int]:
    return set(numbers(b"".join([block.removed for edit in edits for block in edit.blocks])))


def sides_in(packed: bytes) -> bytes:
    """The keys of all the lines that a row's hunks left in its file."""
    return b"".join([side for *_, side, _blocks in _rows(packed)])


def added_in(packed: bytes) -> bytes:
    """Only those that they added."""
    runs = (
        side[start * WIDTH : (start + n) * WIDTH] for *_, side, blocks in _rows(packed) for start, n, _, _ in blocks
    )
    return b"".join(runs)


def edits_in(turn: int, packed: bytes) -> list[Edit]:
    return [
        Edit(at, turn, step, touch, number, flags, start, side, tuple(map(Block._make, blocks)))
        for at, step, touch, number, flags, start, side, blocks in _rows(packed)
    ]


def _rows(packed: bytes) -> list[Any]:
    try:
        return list(marshal.loads(packed))  # noqa: S302
    except (ValueError, EOFError, TypeError) as error:
        raise sqlite3.DatabaseError("the index of lines is damaged") from error
