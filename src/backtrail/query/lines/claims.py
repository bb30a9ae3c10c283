"""What an edit did to the lines that are being traced."""

import re
from collections.abc import Container
from typing import NamedTuple

from backtrail.query.lines.recorded_hunks import Block, Edit
from backtrail.query.turns import Turns
from backtrail.text.hunks import Hunk
from backtrail.text.line_keys import REFUSED, WIDTH

WROTE = "wrote"  # unless an older edit turns out to have, as when a whole file is written again
KEPT = "kept"  # removed it and put it back, perhaps indented anew
REPLACED = "replaced"  # replaced every occurrence of a word in it, provided that the line was there by then
TRIED = "tried"

SMALL_BLOCK = 3  # lines; what took the place of so few is taken to be their new form, however unlike
ALIKE = 0.4  # the share of their words that two lines have in common
MOST_PAIRS = 50_000


class Claim(NamedTuple):
    kind: str
    edit: Edit
    block: Block
    # For each line that the block added: its number today; the negative of that for an earlier form of the line; or 0.
    marks: list[int]

    def among(self, wanted: Container[int]) -> "Claim":
        return self._replace(marks=[mark if mark in wanted else 0 for mark in self.marks])

    def places(self, hunk: Hunk) -> tuple[range, range]:
        """Where in `hunk.lines` the block's removed lines are, and its added ones."""
        start, count, removed, _ = self.block
        # Blocks count only the lines of one side, so the earlier ones' other lines come on top.
        start += sum(len(other.removed) // WIDTH for other in self.edit.blocks if other.start < start)
        old, new = (count, len(removed) // WIDTH) if self.edit.flags & REFUSED else (len(removed) // WIDTH, count)
        end = min(start + old + new, len(hunk.lines))
        return range(start, min(start + old, end)), range(start + old, end)


def replaced_marks(turns: Turns, claim: Claim) -> list[int]:
    """For each line that the block removed: the negated number of the marked line that it became, or 0."""
    hunk = claim.edit.hunk(turns)
    old, new = ([words_in(hunk.lines[place]) for place in side] for side in claim.places(hunk))
    marked = [(words, mark) for words, mark in zip(new, claim.marks, strict=False) if mark]
    earlier = [0] * len(old)
    for words, mark in marked if len(marked) * len(old) <= MOST_PAIRS else ():
        likeness, index = max((len(words & each) / (len(words | each) or 1), index) for index, each in enumerate(old))
        if likeness >= ALIKE:
            earlier[index] = -abs(mark)
    if not any(earlier) and (len(marked) == len(new) or max(len(old), len(new)) <= SMALL_BLOCK):
        return [-abs(marked[0][1]) if words else 0 for words in old]
    return earlier


def words_in(line: str) -> set[str]:
    return set(re.findall(r"\w+", line))
