"""Which sentences record a decision: they choose one way over another, or say why. The cues are English."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from backtrail.model import Turn
from backtrail.query.reasons.cues import CHECK, MUSING, REPORT, STEP, cues_in, gives_a_cause
from backtrail.query.reasons.terms import Rarity, overlap, shared_terms, terms
from backtrail.query.review import points

LEAST = 2.0
LISTED = 2.0  # for what a turn itself calls a decision
REASON = 0.75  # for a reason of a large edit
RELEVANCE = 2.0  # for a sentence with all the words of the commits' subjects
SHARE = 1.0  # for a turn that made the whole change
REPEAT = 0.6  # off for each better sentence of the same turn

_COMPARES = (
    r"\b(?:rather than|instead|not worth|simplest|cleanest|the right (?:fit|place|way)|the (?:fix|approach) is)\b"
)
_EXPLAINS = (
    r"\b(?:because|since|so (?:that|we|it|they|the|callers?)|to (?:avoid|prevent|keep)|this (?:keeps|way|ensures)"
    r"|avoids|prevent(?:s|ing)|(?:which|this) means|root cause|(?:problem|issue|bug) (?:is|was))\b"
)
_REPORTS = r"\bnow\b|^(?:result|summary|done)\b|^`[^`]+`(?: [—–-]|:) |[—:] (?:add|remov|replac|updat|fix)ed\b"


class Said(NamedTuple):
    head: int
    point: points.Point
    share: float  # of the change that this turn, or the one that it led up to, made
    worth: float = 0  # of where it stands


def candidates(turn: Turn, head: int, share: float) -> Iterator[Said]:
    """What a turn lists as its decisions, and the sentences of its plan and closing words that argue."""
    yield from (Said(head, each, share, LISTED) for each in points.statements(turn, points.DECIDED))
    arguing = points.Topic(f"{_COMPARES}|{_EXPLAINS}", "(?!)")
    yield from (Said(head, each, share) for each in points.statements(turn, arguing) if each.kind != "prompt")


def best_first(said: Iterable[Said], subjects: str, code: set[str]) -> list[Said]:
    """`subjects` says what the change is about, and `code` holds the terms of its lines."""
    distinct = {each.point.text: each for each in sorted(said, key=lambda each: each.worth)}
    listed = [(each, terms(text)) for text, each in distinct.items()]
    topic = Rarity([words for _, words in listed]).vector(terms(subjects))
    size = sum(topic.values()) or 1
    scored = [
        (_worth(each) + RELEVANCE * overlap(topic, words) / size, each)
        for each, words in listed
        if each.worth == REASON
        or each.point.kind == "plan"
        or 2 * len(words & code) >= len(words)
        or shared_terms(each.point.text, subjects)
    ]
    taken, ranked = Counter[int](), []
    for score, each in sorted(scored, key=lambda pair: -pair[0]):
        ranked += [(score - REPEAT * taken[each.head], each)] * (score >= LEAST)
        taken[each.head] += 1
    return [each for _, each in sorted(ranked, key=lambda pair: -pair[0])]


def _worth(said: Said) -> float:
    text, cues = said.point.text.lower(), cues_in(said.point.text)
    if (
        cues & (STEP | CHECK | MUSING)
        or text[-1] in ":?"
        or text.startswith(("now ", "first,", "next,", "then ", "wait"))
    ):
        return -inf
    compares, explains = (re.search(pattern, text) is not None for pattern in (_COMPARES, _EXPLAINS))
    reports = bool(cues & REPORT or re.search(_REPORTS, text))
    hints = said.worth == REASON and gives_a_cause(text) and not reports
    if not (explains or hints or (compares and not reports) or said.worth >= LISTED):
        return -inf
    planned = said.point.kind == "plan"
    return (
        said.worth
        + 0.75 * compares
        + max(1.5 * explains, hints)
        + planned / 2
        + SHARE * said.share
        - reports / 2
        - points.is_upkeep(text)
    )
