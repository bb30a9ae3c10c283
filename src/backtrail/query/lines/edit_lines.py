"""The places at which a file's edits added or removed a line, each with the lines round it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backtrail.query.lines.recorded_hunks import Block, Edit
from backtrail.text.line_keys import REFUSED, WIDTH, numbers

REACH = 8  # lines on each side that are compared


class Spot(NamedTuple):
    """A line among its neighbours."""

    keys: Sequence[int]
    at: int

    @property
    def key(self) -> int:
        return self.keys[self.at]

    def shared(self, other: "Spot", within: range | None = None) -> range:
        """The offsets from the line at which both read the same, in a row. `within` bounds the other's places."""
        (mine, here), (theirs, there), within = self, other, within or range(len(other.keys))
        up, down = -1, 1
        while up >= -min(REACH, here) and there + up in within and mine[here + up] == theirs[there + up]:
            up -= 1
        last = min(REACH, len(mine) - 1 - here)
        while down <= last and there + down in within and mine[here + down] == theirs[there + down]:
            down += 1
        return range(up + 1, down)

    def place_in(self, keys: Sequence[int]) -> int | None:
        """Where a text has this line with most of its neighbours."""
        places = (at for at, key in enumerate(keys) if key == self.key)
        return max(places, key=lambda at: len(self.shared(Spot(keys, at))), default=None)


class EditedLine(NamedTuple):
    edit: Edit
    block: Block
    spot: Spot  # in the hunk's new side if the line was added, and in its old side if it was removed
    places: range  # of the block's lines in that side


class EditedLines:
    """One file's. Only the keys that are asked about are looked for, those in `expected` all at once."""

    def __init__(self, edits: list[Edit], expected: set[int]) -> None:
        self._edits = [edit for edit in edits if not edit.flags & REFUSED]
        self._found: dict[int, tuple[list[EditedLine], list[EditedLine]]] = {}
        self._expected = expected

    def added(self, key: int) -> list[EditedLine]:
        return self._of(key)[0]

    def removed(self, key: int) -> list[EditedLine]:
        return self._of(key)[1]

    def _of(self, key: int) -> tuple[list[EditedLine], list[EditedLine]]:
        if key not in self._found:
            sought, self._expected = {key, *self._expected}, set()
            self._found |= {each: ([], []) for each in sought}
            for edit in self._edits:
                if not sought.isdisjoint(numbers(edit.side + b"".join([block.removed for block in edit.blocks]))):
                    for removed, line in edited_lines(edit, sought):
                        self._found[line.spot.key][removed].append(line)
        return self._found[key]


def edited_lines(edit: Edit, sought: set[int]) -> Iterator[tuple[bool, EditedLine]]:
    """Each with whether it was removed."""
    new, old, done = numbers(edit.side), numbers(b""), 0
    for block in edit.blocks:
        old += new[done : block.start] + numbers(block.removed)
        done = block.end
    old += new[done:]
    shift = 0
    for block in edit.blocks:
        size = len(block.removed) // WIDTH
        sides = (new, range(block.start, block.end)), (old, range(block.start + shift, block.start + shift + size))
        for keys, places in sides:
            found = (at for at in places if keys[at] in sought)
            yield from ((keys is old, EditedLine(edit, block, Spot(keys, at), places)) for at in found)
        shift += size - block.added
