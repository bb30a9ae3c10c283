"""Lines that a formatter has split or joined since an edit wrote them."""

from collections.abc import Iterator
from itertools import accumulate

from backtrail.query.lines.edits import Edit
from backtrail.query.lines.text import Text
from backtrail.query.turns import Turns
from backtrail.store.line_keys import squeezed

MOST_TURNS = 48  # each has to be opened
SHORTEST = 16  # characters in a statement
BRACKETS = b"()\\"  # formatters add these round what they split


def rewrapped(turns: Turns, text: Text, altered: list[Edit]) -> Iterator[tuple[Edit, range]]:
    """Each run of line numbers that reads as lines which one of these edits added, only broken at other places."""
    lines = [line.translate(None, BRACKETS) for line in text.squeezed]
    stream = b"".join(lines)
    ends = list(accumulate(map(len, lines)))
    starts = {end - len(line): number for number, (line, end) in enumerate(zip(lines, ends, strict=True), 1) if line}
    stops = {end: number for number, end in enumerate(ends, 1) if text.squeezed[number - 1]}
    whole, opened = set(text.squeezed), set()
    for edit in altered:
        opened.add(edit.turn)
        if len(opened) > MOST_TURNS:
            return
        added = squeezed("\n".join(edit.hunk(turns).added).encode())
        parts = [line.translate(None, BRACKETS) for line in added]
        for first, part in enumerate(parts):
            if added[first] in whole or not part:
                continue
            opening, last = part, first
            while len(opening) < SHORTEST and last + 1 < len(parts):
                last += 1
                opening += parts[last]
            start = stream.find(opening) if len(opening) >= SHORTEST else -1
            while start in starts or (start >= 0 and (start := stream.find(opening, start + 1)) >= 0):
                end, through = start + len(opening), last
                while end not in stops and through + 1 < len(parts) and stream.startswith(parts[through + 1], end):
                    through += 1
                    end += len(parts[through])
                if start in starts and end in stops:
                    found = range(starts[start], stops[end] + 1)
                    if len(found) != through - first + 1:
                        yield edit, found
                        break
                start = stream.find(opening, start + 1)
