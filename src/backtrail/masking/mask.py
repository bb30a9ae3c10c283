"""Cleaning text and masking its secrets. All text passes through here before it is stored.

One pass over a whole turn looks for the hint of any rule. Only the lines with a hint are read again, by those rules.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from typing import Any

import re2

from backtrail.masking.names import is_plain_code
from backtrail.masking.rule import FIRST_RELEASED
from backtrail.masking.rules import ANY_HINT, RULES, RULES_VERSION
from backtrail.masking.secret_files import values_in
from backtrail.model import MASK_OPEN

_ESCAPED = r"\\\\?(?:u001[bB]|x1[bB]|033)"
_COLOUR = rf"(?:\x1b|{_ESCAPED})(?:\[[0-9;:?]*[A-Za-z]|\(B)"
_MASK = re.escape(MASK_OPEN).encode() + rb"[a-z0-9-]{1,39}\]"
_BLANK = b"\0"  # stands for a mask while rules read; cleaned text has none of its own
_LINE_END = re.compile(rb"\n(?<!\\\n)")
_ROUNDS = 4
_HINTS_PER_SET = 32
_MOST_MEMORY = 128 << 20  # a third is for the gate's automaton, which starts again from nothing when it is full


def mask_all(texts: Sequence[str], found: set[str] | None = None, version: int = RULES_VERSION) -> list[str]:
    """Every string of one turn, cleaned and masked. Lines stay lines, and a diff keeps its markers.

    The secrets are added to `found`. With an earlier `version`, the result is what that version's rules gave.
    """
    try:
        parts = list(map(str.encode, texts))
    except UnicodeEncodeError:
        mended = [text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in texts]
        return mask_all(mended, found, version)
    results = list(texts)
    whole = b"\n".join(parts)
    if b"\0" in whole or b"\r" in whole:
        for index, part in enumerate(parts):
            if b"\0" in part or b"\r" in part:
                parts[index] = re.sub(rb"\r(?<!\r\r)\r*\n", b"\n", part.replace(b"\0", b""))
                results[index] = parts[index].decode()
        whole = b"\n".join(parts)
    for index in _hinted(whole, parts):
        if (masked := _masked(parts[index], partial(_secrets, version), found)) is not parts[index]:
            results[index] = masked.decode(errors="replace")
    return results


def mask(text: str, version: int = RULES_VERSION) -> str:
    return mask_all([text], version=version)[0]


def mask_secret_file(text: str, found: set[str] | None = None) -> str:
    """For text that `mask` has been over, from a file whose job is to hold secrets."""
    return _masked(text.encode(), _file_secrets, found).decode(errors="replace")


def _hinted(whole: bytes, parts: list[bytes]) -> Iterator[int]:
    """The indexes of the parts that may hold a secret."""
    search = _gate().search
    hit = search(whole)
    ends = list(accumulate(len(part) + 1 for part in parts)) if hit else []
    while hit:
        index = bisect_right(ends, hit.start())
        yield index
        hit = search(whole, ends[index])


def _masked(data: bytes, find: Callable[[bytes], list[tuple[int, int, str]]], found: set[str] | None) -> bytes:
    # A mask can uncover a neighbour, such as a token that had no word boundary before it.
    for _ in range(_ROUNDS):
        plain, colours = re.subn(_COLOUR.encode(), b"", data) if _has_colour(data) else (data, 0)
        secrets = find(re.sub(_MASK, lambda each: _BLANK * len(each[0]), plain))
        if not secrets:
            break
        if found is not None:
            # What is masked as a cookie is often the id of an agent's session, which its other uses need.
            values = [(plain[start:end].decode(errors="replace"), kind) for start, end, kind in secrets]
            found.update(value for value, kind in values if kind != "cookie" or value.count("-") < 4)
        edges = [edge for start, end, _ in secrets for edge in (start, end - 1)]
        places = _among_colours(data, edges) if colours else iter(edges)
        pieces, done = [], 0
        for _, _, kind in secrets:
            pieces += [data[done : next(places)], f"{MASK_OPEN}{kind}]".encode()]
            done = next(places) + 1
        data = b"".join([*pieces, data[done:]])
    return data


def _file_secrets(text: bytes) -> list[tuple[int, int, str]]:
    return [(start, end, "secret") for start, end in values_in(text, 0, len(text)) if _BLANK not in text[start:end]]


def _secrets(version: int, text: bytes) -> list[tuple[int, int, str]]:
    """Start, end and kind of each secret, in order. Overlapping finds become one, named by the earlier rule."""
    merged: list[list[int]] = []
    for start, rank, end in sorted(_finds(text, version)):
        if version > FIRST_RELEASED and is_plain_code(text, start, end):
            continue
        is_marker = text[start] in b"+-" and (start == 0 or text[start - 1] == ord("\n"))
        if merged and start < merged[-1][1]:
            merged[-1][1:] = max(end, merged[-1][1]), min(rank, merged[-1][2])
        elif start + is_marker < end:
            merged.append([start + is_marker, end, rank])
    return [(start, end, RULES[rank].kind) for start, end, rank in merged]


def _finds(text: bytes, version: int) -> Iterator[tuple[int, int, int]]:
    """Start, rank of the rule, and end of all that the rules find."""
    has_read_whole = set()
    for offset, lines in _hinted_lines(text):
        for rank in _hinted_rules(lines):
            rule = RULES[rank]
            if rank in has_read_whole or rule.since > version:
                continue
            if rule.reads_whole:
                has_read_whole.add(rank)
            at, scope = (0, text) if rule.reads_whole else (offset, lines)
            for start, end in rule.find(scope, _compiled(rule.pattern).finditer(scope)):
                if scope.find(_BLANK, start, end) < 0:
                    yield at + start, rank, at + end


def _hinted_lines(text: bytes) -> Iterator[tuple[int, bytes]]:
    """The lines that hold each hint, with those that a backslash joins to them, and where they start."""
    end = 0
    while hit := _gate().search(text, end):
        start = text.rfind(b"\n", 0, hit.start() + 1) + 1
        while start > end and text.endswith(b"\\\n", 0, start):
            start = text.rfind(b"\n", 0, start - 1) + 1
        start = min(start, hit.start())
        line_end = _LINE_END.search(text, hit.end())
        end = line_end.start() if line_end else len(text)
        yield start, text[start:end]


def _has_colour(data: bytes) -> bool:
    return b"\x1b" in data or (b"\\" in data and bool(re.search(_ESCAPED.encode(), data)))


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
    options.max_mem = _MOST_MEMORY
    options.log_errors = False
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options(captures=True))


@cache
def _gate() -> Any:
    return re2.compile(f"{ANY_HINT}|{_COLOUR}".encode(), _options(captures=False))


def _hinted_rules(lines: bytes) -> list[int]:
    return [rank for hints, ranks in _hint_sets() for number in hints.Match(lines) or () for rank in ranks[number]]


@cache
def _hint_sets() -> list[tuple[Any, list[list[int]]]]:
    """Sets of distinct hints, each with the ranks of every hint's rules.

    RE2 builds an automaton as it reads, which takes several times longer for one large set than for a few small ones.
    """
    ranks: dict[str, list[int]] = {}
    for rank, rule in enumerate(RULES):
        ranks.setdefault(rule.hint, []).append(rank)
    own = [hint for hint in ranks if len(ranks[hint]) == 1]
    groups = [own[at : at + _HINTS_PER_SET] for at in range(0, len(own), _HINTS_PER_SET)]
    groups += [[hint] for hint in ranks if len(ranks[hint]) > 1]  # the shared ones are the largest
    return [(_search_set(group), [ranks[hint] for hint in group]) for group in groups]


def _search_set(patterns: list[str]) -> Any:
    found = re2.Set.SearchSet(_options(captures=False))
    for pattern in patterns:
        found.Add(pattern.encode())
    found.Compile()
    return found
