"""What a masking rule is made of. Patterns are RE2's, so time is linear in the text.

In a sample, «» marks the secret, and {N} stands for N random letters and digits ({Nx}: hexadecimal, {NA}: capitals).
"""

import re
import string
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from backtrail.masking.private_keys import Span
from backtrail.masking.values import (
    LONGEST,
    Value,
    is_literal,
)

FIRST_RELEASED = 2  # the version of the rules in 0.1.0
_NAME_CHARACTERS = f"{string.ascii_letters}{string.digits}_.-".encode()


class Rule(NamedTuple):
    kind: str
    pattern: str
    hint: str  # a small pattern that matches wherever `pattern` finds a secret, and seldom elsewhere
    find: Callable[[bytes, Iterator[Any]], Iterator[Span]]
    sample: str
    reads_whole: bool = False  # the whole string, and not only the lines with the hint
    since: int = FIRST_RELEASED


def _accepted(accept: Callable[[Value], bool], text: bytes, matches: Iterator[Any]) -> Iterator[Span]:
    """The one group that took part in each match, if it passes for a secret."""
    for found in matches:
        start, end = found.span(found.lastindex)
        before = text[max(0, start - 100) : start].rpartition(b"\n")[2]
        after = text[end : end + 20].partition(b"\n")[0]
        parts = (before, text[start : min(end, start + LONGEST)], after, _name_in(text, found.start(), start))
        if accept(Value(*(part.decode(errors="replace") for part in parts))):
            yield start, end


def _name_in(text: bytes, start: int, end: int) -> bytes:
    """The name that a match begins in, or that follows its `set` or `#define`."""
    word_start = len(text[max(0, start - 60) : start].rstrip(_NAME_CHARACTERS)) + max(0, start - 60)
    is_escaped = text[word_start - 1 : word_start + 1] in (b"\\n", b"\\t")
    found = re.search(
        rb"-?(?:(?:set\w*(?: -\w+)?|config(?: --\w+)?|ENV|ARG|define) +(?:\S*:)?)?([\w.-]+)",
        text[word_start + is_escaped : end],
    )
    return found[1] if found else b""


def value_rule(
    kind: str, pattern: str, sample: str, accept: Callable[[Value], bool] = is_literal, hint: str = ""
) -> Rule:
    """A rule whose pattern captures a value, which is masked if `accept` takes it for a secret."""
    return Rule(kind, pattern, hint or pattern, partial(_accepted, accept), sample)
