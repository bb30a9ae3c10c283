"""Changed lines by their keys, so that a commit can be compared with recorded hunks without opening a turn."""

import re
from operator import invert

from backtrail.query.lines.recorded_hunks import Edit, added_keys, removed_keys
from backtrail.text.line_keys import REFUSED, keys_of, line_keys, numbers, squeezed

SignedLines = dict[int, int]  # each line's length, by its key if it was added, and by `~key` if it was removed

_WORDED = re.compile(rb"[0-9A-Za-z\x80-\xff]")
_WORDLESS = frozenset(line_keys(["", *'{ } ) ] }) }} )) ]) }() // /** */ * # """ ``` --- />'.split()]))  # noqa: SIM905


def signed_lines(patch: list[str]) -> SignedLines:
    """Those that hold a word. One both removed and added has only moved."""
    sides = []
    for sign in "+-":
        lines = squeezed("\n".join([line[1:] for line in patch if line[:1] == sign]).encode(errors="replace"))
        lines = list(filter(_WORDED.search, lines))
        sides.append(dict(zip(numbers(keys_of(lines)), map(len, lines), strict=True)))
    added, removed = sides
    kept = {key: added[key] + 1 for key in added.keys() - removed}
    return kept | {~key: removed[key] + 1 for key in removed.keys() - added}


def signed_keys(edits: list[Edit]) -> set[int]:
    """The keys of `signed_lines`, for recorded hunks."""
    made = [edit for edit in edits if not edit.flags & REFUSED]
    added, removed = added_keys(made), removed_keys(made)
    return (added - removed - _WORDLESS).union(map(invert, removed - added - _WORDLESS))
