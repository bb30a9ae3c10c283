"""Finding a hunk's lines among a file's, where both are strings of keys."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from backtrail.query.lines.text import UNSEEN
from backtrail.store.line_keys import WIDTH, numbers

# Evidence is counted in characters; see `Text.weights`.
TELLING = 8  # a line worth looking for
ENOUGH = 20  # to place a hunk that has been altered since
PLENTY = 40  # to believe in lines that are away from the rest of their hunk
NEARBY = 30  # lines that someone may have put between two parts of a hunk
OVERLAP = 2
MOST_PLACES = 12


class Run(NamedTuple):
    """Lines that a hunk and the file have in common, in a row."""

    weight: float
    start: int  # in the hunk
    place: int  # in the file
    length: int

    @property
    def convincing(self) -> bool:
        return self.length > 1 and self.weight >= PLENTY


def places(file: bytearray, keys: bytes) -> Iterator[int]:
    at = file.find(keys)
    while at >= 0:
        if not at % WIDTH:
            yield at // WIDTH
        at = file.find(keys, at + 1)


def surviving(file: bytearray, side: bytes, weights: dict[int, float], seen: Container[int], hint: int) -> list[Run]:
    """What is left of a hunk in the file: runs that speak for themselves, and those that lie in order near them."""
    runs = sorted(_runs(file, side, weights, seen, hint), reverse=True)
    kept: list[Run] = []
    taken: set[int] = set()
    queue = [run for run in runs if run.convincing] or runs[:1]
    waiting = set(runs).difference(queue)
    for run in queue:  # it grows, as each run vouches for those near it
        # Where lines between two runs are gone, both may reach for the same blank line or bracket.
        free = [place for place in range(run.place, run.place + run.length) if place not in taken]
        if 2 * len(free) < run.length or free[-1] - free[0] >= len(free):
            continue
        own = Run(run.weight, run.start + free[0] - run.place, free[0], len(free))
        if run.convincing or _in_order(own, kept):
            taken.update(free)
            kept.append(own)
            near = {other for other in waiting if _follows(own, other) or _follows(other, own)}
            queue += sorted(near, reverse=True)
            waiting -= near
    return kept if sum(run.weight for run in kept) >= ENOUGH else []


def _follows(first: Run, second: Run) -> bool:
    in_hunk, in_file = second.start - first.start - first.length, second.place - first.place - first.length
    return in_hunk >= 0 and -OVERLAP <= in_file <= in_hunk + NEARBY


def _in_order(run: Run, kept: list[Run]) -> bool:
    """Whether it lies between its neighbours in the hunk, unless those have themselves changed places."""
    _, before = max(((other.start, other.place) for other in kept if other.start < run.start), default=(0, -1))
    _, after = min(((other.start, other.place) for other in kept if other.start > run.start), default=(0, 1 << 62))
    return before < run.place < after or before > after


def _runs(file: bytearray, side: bytes, weights: dict[int, float], seen: Container[int], hint: int) -> Iterator[Run]:
    """The longest run round each telling line of the hunk. They do not overlap in the hunk."""
    wanted, there = numbers(side), numbers(file)
    size, room, done, shift = len(wanted), len(there), 0, hint
    for index, key in enumerate(wanted):
        if index < done or key not in seen or weights.get(key, UNSEEN) < TELLING:
            continue
        best = None
        for _, place in zip(range(MOST_PLACES), places(file, side[index * WIDTH : (index + 1) * WIDTH]), strict=False):
            start, end, offset = index, index + 1, place - index
            while start > done and start + offset > 0 and wanted[start - 1] == there[start - 1 + offset]:
                start -= 1
            while end < size and end + offset < room and wanted[end] == there[end + offset]:
                end += 1
            found = (end - start, -abs(offset - shift), start, offset)
            best = max(best, found) if best else found
        if best:
            length, _, start, shift = best
            done = start + length
            yield Run(sum([weights.get(each, UNSEEN) for each in wanted[start:done]]), start, start + shift, length)
