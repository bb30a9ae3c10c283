"""Scoring the passages round a change, and choosing which to quote. docs/reasons.md has the method."""

from collections.abc import Container, Mapping
from itertools import islice

from backtrail.debug import debug, debugging
from backtrail.query.reasons.cache import Chosen
from backtrail.query.reasons.candidates import RELATED, Candidate, Features, candidates, likeness
from backtrail.query.reasons.exchanges import exchanges_of
from backtrail.query.reasons.later_doubts import afterwards, errors_to_follow
from backtrail.query.reasons.request_parts import best_requests, quoted_parts
from backtrail.query.reasons.request_ranking import requests
from backtrail.query.reasons.sources import MOST_QUOTES, Reach, Source, Subject, sources_of
from backtrail.query.reasons.terms import repeats
from backtrail.query.reasons.weights import REASON_WEIGHTS, REQUEST_WEIGHTS
from backtrail.query.turns import Turns

MOST_BEHIND = 3.5  # a passage whose score is further below the best is left out
SHORTEST_RUNNER_UP = 40  # bytes


def choose(turns: Turns, subject: Subject, reach: Reach, without: Container[str]) -> Chosen:
    sources = sources_of(turns, subject, reach.turns_back)
    found = candidates(subject, sources, reach.characters)
    scores = [score(each.features, REASON_WEIGHTS) for each in found.passages]
    best = best_passages(
        [pair for pair in zip(scores, found.passages, strict=True) if pair[1].source.kind not in without]
    )
    for passage in best if debugging() else ():
        debug("quoted %s %r: %s", passage.source.kind, passage.text[:60], _strongest(passage.features, REASON_WEIGHTS))
    prompts = requests(exchanges_of(turns, subject, sources), found, scores, subject.path)
    asked = best_requests([(score(each.features, REQUEST_WEIGHTS), each) for each in prompts], reach.prompts)
    for source, _, features in asked if debugging() else ():
        debug("asked %r: %s", source.text[:60], _strongest(features, REQUEST_WEIGHTS))
    task = asked[0].source.text if asked else ""
    later = afterwards(turns, subject, found, task, {term for each in best for term in each.terms})
    return Chosen(
        reasons=[(each.source.head, each.source.kind, each.text) for each in best],
        request=[(role, (each.head, each.kind, each.text)) for role, each in quoted_parts(asked, found, without)],
        afterwards=[(each.head, each.kind, each.text) for each in islice(later, MOST_QUOTES)],
        errors=sorted(errors_to_follow(task)),
    )


def best_reasons(subject: Subject, sources: list[Source], characters: int, only: str = "") -> list[Candidate]:
    """With `only`, the other kinds of text help to rank but are not quoted."""
    passages = candidates(subject, sources, characters).passages
    scored = [(score(each.features, REASON_WEIGHTS), each) for each in passages if only in ("", each.source.kind)]
    return best_passages(scored)


def score(features: Features, weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0) * value for name, value in features.items()])


def best_passages(scored: list[tuple[float, Candidate]]) -> list[Candidate]:
    """The best few that do not repeat each other."""
    ranked = sorted(scored, key=lambda pair: -pair[0])
    best: list[Candidate] = []
    for value, passage in ranked:
        if len(best) == MOST_QUOTES or value < ranked[0][0] - MOST_BEHIND:
            break
        adds_little = best and (len(passage.text.encode()) < SHORTEST_RUNNER_UP or _is_aside(passage))
        if not (adds_little or any(_repeats(passage, better) for better in best)):
            best.append(passage)
    return best


def _is_aside(passage: Candidate) -> bool:
    return passage.source.kind == "prompt" and likeness(passage.features) < RELATED / 4


def _repeats(passage: Candidate, other: Candidate) -> bool:
    if passage.source is other.source and not set(passage.span).isdisjoint(other.span):
        return True
    return repeats(passage.terms, other.terms)


def _strongest(features: Features, weights: Mapping[str, float]) -> str:
    parts = {name: weights.get(name, 0) * value for name, value in features.items()}
    named = ", ".join(f"{name} {parts[name]:+.1f}" for name in sorted(parts, key=lambda name: -abs(parts[name]))[:6])
    return f"{sum(parts.values()):.1f} from {named}"
