"""The one door in for text: it is cleaned, and its secrets are masked, before anything stores it.

One pass over a whole turn looks for the hint of any rule. Only a string with a hint is read again, by the rules hinted.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import re2

from backtrail.formats.masks import kinds_in
from backtrail.ingest.secret_rules import ANY_HINT, RULES, RULES_VERSION, Rule
from backtrail.model import MASK_OPEN

__all__ = ["RULES_VERSION", "kinds_in", "mask", "mask_all"]

_COLOUR = r"(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)(?:\[[0-9;:?]*[A-Za-z]|\(B)"
_MASK = re.escape(MASK_OPEN).encode() + rb"[a-z0-9-]{1,39}\]"
_BLANK = b"\0"  # stands for a mask while rules read; cleaned text has none of its own
_ROUNDS = 4


def mask_all(texts: Sequence[str]) -> list[str]:
    """Every string of one turn, cleaned and masked. Lines stay lines, and a diff keeps its markers."""
    try:
        parts = [text.encode() for text in texts]
    except UnicodeEncodeError:
        return mask_all([text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in texts])
    results = list(texts)
    whole = b"\n".join(parts)
    if b"\0" in whole or b"\r" in whole:
        for index, part in enumerate(parts):
            if b"\0" in part or b"\r" in part:
                parts[index] = re.sub(rb"\r(?<!\r\r)\r*\n", b"\n", part.replace(b"\0", b""))
                results[index] = parts[index].decode()
        whole = b"\n".join(parts)
    for index in _hinted(whole, parts):
        if (masked := _masked(parts[index])) is not parts[index]:
            results[index] = masked.decode(errors="replace")
    return results


def mask(text: str) -> str:
    return mask_all([text])[0]


def _hinted(whole: bytes, parts: list[bytes]) -> Iterator[int]:
    """The indexes of the parts that may hold a secret."""
    search = _gate().search
    hit = search(whole)
    ends = list(accumulate(len(part) + 1 for part in parts)) if hit else []
    while hit:
        index = bisect_right(ends, hit.start())
        yield index
        hit = search(whole, ends[index])


def _masked(data: bytes) -> bytes:
    # A mask can uncover a neighbour, such as a token that had no word boundary before it.
    for _ in range(_ROUNDS):
        plain, colours = re.subn(_COLOUR.encode(), b"", data) if _compiled(_COLOUR).search(data) else (data, 0)
        secrets = _secrets(re.sub(_MASK, lambda found: _BLANK * len(found[0]), plain))
        if not secrets:
            break
        edges = [edge for start, end, _ in secrets for edge in (start, end - 1)]
        places = _among_colours(data, edges) if colours else iter(edges)
        pieces, done = [], 0
        for _, _, kind in secrets:
            pieces += [data[done : next(places)], f"{MASK_OPEN}{kind}]".encode()]
            done = next(places) + 1
        data = b"".join([*pieces, data[done:]])
    return data


def _secrets(text: bytes) -> list[tuple[int, int, str]]:
    """Start, end and kind of each secret, in order. Overlapping finds become one, named by the earlier rule."""
    finds = sorted(
        (start, rank, end) for rank in _hints().Match(text) or () for start, end in _finds(RULES[rank], text)
    )
    merged: list[list[int]] = []
    for start, rank, end in finds:
        is_marker = text[start] in b"+-" and (start == 0 or text[start - 1] == ord("\n"))
        if merged and start < merged[-1][1]:
            merged[-1][1:] = max(end, merged[-1][1]), min(rank, merged[-1][2])
        elif start + is_marker < end:
            merged.append([start + is_marker, end, rank])
    return [(start, end, RULES[rank].kind) for start, end, rank in merged]


def _finds(rule: Rule, text: bytes) -> Iterator[tuple[int, int]]:
    for start, end in rule.find(text, _compiled(rule.pattern).finditer(text)):
        if text.find(_BLANK, start, end) < 0:
            yield start, end


def _among_colours(data: bytes, places: list[int]) -> Iterator[int]:
    """Where ascending places in the text without its colour codes lie in `data`."""
    colours = re.finditer(_COLOUR.encode(), data)
    colour, skipped = next(colours, None), 0
    for place in places:
        while colour and colour.start() <= place + skipped:
            skipped += len(colour[0])
            colour = next(colours, None)
        yield place + skipped


def _options(*, captures: bool) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # a byte is a character, which keeps the automata small
    options.never_capture = not captures
    options.max_mem = 32 << 20
    options.log_errors = False
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options(captures=True))


@cache
def _gate() -> Any:
    return re2.compile(f"{ANY_HINT}|{_COLOUR}".encode(), _options(captures=False))


@cache
def _hints() -> Any:
    hints = re2.Set.SearchSet(_options(captures=False))
    for rule in RULES:
        hints.Add(rule.hint.encode())
    hints.Compile()
    return hints
