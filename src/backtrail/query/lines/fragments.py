"""Edits that replaced part of a line, widened to the whole lines that they changed."""

from collections.abc import Iterator

from backtrail.hunks import Hunk
from backtrail.query.lines.edits import Edit
from backtrail.query.lines.matching import places
from backtrail.query.lines.text import Text
from backtrail.store.line_keys import EVERYWHERE, REFUSED, WIDTH, Block, keys_of, squeezed

SHORTEST = 6  # characters; less than this is found in too many lines to say which was meant


def widened(edit: Edit, hunk: Hunk, file: bytearray, text: Text) -> list[Edit]:
    """The edit as it would read in whole lines: once, or for each line if every occurrence was replaced."""
    old, new = (squeezed("\n".join(side).encode()) if side else [] for side in (hunk.before, hunk.after))
    if edit.flags & REFUSED:
        old, new = new, old
    if not old or len(b"".join(new)) < SHORTEST:
        return []
    if len(new) > 1:
        found = [_whole(edit, old, new, before, after, text) for before, after in _edges(new, file, text)]
    elif edit.flags & EVERYWHERE and len(old) == 1:
        lines = [line for line in text.known.values() if new[0] in line and keys_of([line]) in file]
        return [_whole(edit, [line.replace(new[0], old[0])], [line], b"", b"", text) for line in lines]
    else:
        parts = [line.partition(new[0]) for line in text.known.values() if new[0] in line and keys_of([line]) in file]
        found = [_whole(edit, old, new, before, after, text) for before, _, after in parts]
    return found if len(found) == 1 else []


def _edges(new: list[bytes], file: bytearray, text: Text) -> Iterator[tuple[bytes, bytes]]:
    """What stands before and after the fragment, wherever the file has it."""
    inner = keys_of(new[1:-1])
    starts = [place - 1 for place in places(file, inner) if place] if inner else None
    if starts is None:
        lines = [line for line in text.known.values() if line.endswith(new[0])]
        starts = [place for line in lines for place in places(file, keys_of([line]))]
    keys = memoryview(bytes(file)).cast("I")
    for start in starts:
        if (end := start + len(new) - 1) < len(keys):
            first, last = text.known.get(keys[start]), text.known.get(keys[end])
            if first is not None and last is not None and first.endswith(new[0]) and last.startswith(new[-1]):
                yield first.removesuffix(new[0]), last.removeprefix(new[-1])


def _whole(edit: Edit, old: list[bytes], new: list[bytes], before: bytes, after: bytes, text: Text) -> Edit:
    old, new = old.copy(), new.copy()
    for side in (old, new):
        side[0] = before + side[0]
        side[-1] += after
    was = text.learn(old)
    blocks: list[Block] = []
    shift = 0
    for start, count, removed, _ in edit.blocks:
        at = (start + shift) * WIDTH
        blocks.append((start, count, was[at : at + len(removed)], b""))
        shift += len(removed) // WIDTH - count
    return edit._replace(side=keys_of(new), blocks=tuple(blocks))
