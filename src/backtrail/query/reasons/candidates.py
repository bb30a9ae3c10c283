"""The passages that could be quoted for a change, each with the features by which it is ranked."""

import re
from math import log1p
from typing import NamedTuple

from backtrail.query.reasons import cues
from backtrail.query.reasons.code_words import NEAR, Code
from backtrail.query.reasons.passages import (
    AGENTS_WORDS,
    SHORTEST,
    Parsed,
    opens_with_another_item,
    says_something,
    standing_sentences,
    windows,
    worth_reading,
)
from backtrail.query.reasons.sentences import LONGEST_QUOTE, joined
from backtrail.query.reasons.sources import Source, Subject
from backtrail.query.reasons.terms import Rarity, Vector, overlap, terms

DAMPING = 5  # added to a passage's length, so that one shared word does not make two passages alike
LARGE = 20  # lines of a diff
LEAST_IN_COMMON = 0.1
RELATED = 0.12

_WHY_HEADING = re.compile(r"(?i)context|problem|why|cause|motivation|goal|issue|bug|background|rationale|decision")
_CHECKS_HEADING = re.compile(r"(?i)verif|test plan|testing|validation$")
_ALIKE = {"reply": "prompt", "material": "review", "report": "review", "pr": "commit"}  # too rare to weigh apart
_OVERVIEWS = ("prompt", "plan", "commit", "pr")
_REFERS_BACK = ("This ", "That ", "It ", "They ", "These ", "So ", "But ", "Additionally", "Also", "…")
_LIKENESSES = ("lines", "lead", "comment", "commit", "prompt", "closing")
_CUE_NAMES = {
    "cause": cues.CAUSE,
    "purpose": cues.PURPOSE,
    "fault": cues.FAULT,
    "step": cues.STEP,
    "report": cues.REPORT,
}

Features = dict[str, float]


class Candidate(NamedTuple):
    text: str
    source: Source
    span: range  # of the source's sentences
    terms: set[str]
    features: Features


class Candidates(NamedTuple):
    passages: list[Candidate]
    topics: dict[str, Vector]
    rarity: Rarity
    code: Code


def candidates(subject: Subject, sources: list[Source], budget: int) -> Candidates:
    """From at most `budget` characters of the sources."""
    code = Code(subject)
    sources = worth_reading(sources, code, budget)
    parsed = list(map(standing_sentences, sources))
    rarity = Rarity([each.terms for own in parsed for each in own])
    whole = [set[str]().union(*(each.terms for each in own)) for own in parsed]
    topics = _topics(code, sources, whole, rarity)
    found = []
    for source, own, all_terms in zip(sources, parsed, whole, strict=True):
        shared, length = _source_features(source, len(own)), rarity.length(all_terms) + DAMPING
        shared |= {f"source like {name}": overlap(topics[name], all_terms) / length for name in ("near", "change")}
        shared["overview of a large edit"] = log1p(len(subject.diff)) / 4 * (source.kind in _OVERVIEWS)
        others = [(f"like {name}", topics[name]) for name in _LIKENESSES if name != _topic_of(source)]
        for span in windows(own, source.kind):
            run = own[span.start : span.stop]
            if opens_with_another_item(run, topics):
                continue
            text, words = joined([each.sentence for each in run]), run[0].terms.union(*(each.terms for each in run[1:]))
            features, length = shared | _wording_features(text, run, code), rarity.length(words) + DAMPING
            features |= {name: overlap(vector, words) / length for name, vector in others}
            features |= {
                "opens like near": overlap(topics["near"], run[0].terms) / (rarity.length(run[0].terms) + DAMPING),
                "terms of the change": overlap(topics["change"], words) / 10,
                "code words": log1p(len(words & code.telling)),
                "no code words": words.isdisjoint(code.telling) and all(map(str.isascii, words)),
                "procedure": cues.procedure_share(words, code.terms),
                "rare terms": length / 10,
                "first": span.start == 0,
                "refers back": span.start > 0 and text.startswith(_REFERS_BACK),
                "late": span.start / len(own),
                "late thinking": span.start / len(own) * (source.kind == "thinking"),
            }
            if len(subject.diff) > LARGE and source.kind != "comment" and not _names_a_part(features, words, topics):
                continue
            if _bears_on_the_change(source, features, words) and says_something(source, run):
                found.append(Candidate(text, source, span, words, features))
    return Candidates(found, topics, rarity, code)


def _names_a_part(features: Features, words: set[str], topics: dict[str, Vector]) -> bool:
    """Words before a large edit cannot be about all of it. In another script, they can be like other talk only."""
    common = features["terms of the change"] + overlap(topics["near"], words) / 10
    is_retold = not all(map(str.isascii, words)) and likeness(features) >= RELATED
    return bool(features["names the file"]) or common >= LEAST_IN_COMMON or is_retold


def _bears_on_the_change(source: Source, features: Features, words: set[str]) -> bool:
    """Words from before other work, or from before another request, must share something with this change."""
    if source.tasks_between and source.kind in AGENTS_WORDS and features["no code words"]:
        return False
    if source.changes_between or source.tasks_between:
        return bool(features["names the file"]) or likeness(features) >= RELATED
    # In another script, no cue tells a few closing words from "all done".
    may_be_a_report = source.after and source.closing and features["thin"] and not all(map(str.isascii, words))
    return not may_be_a_report or likeness(features) >= RELATED / 4


def likeness(features: Features) -> float:
    """To the change, and to what else was said of it."""
    return sum(features.get(f"like {name}", 0) for name in _LIKENESSES) + features["source like change"]


def _topic_of(source: Source) -> str:
    """A reason tends to be told again: just before the edit, in its comment, in the summary and in the commit."""
    if source.kind == "comment":
        return "comment" if 0 <= source.lines_away <= 2 * NEAR else ""
    if source.kind == "commit" or (source.kind == "prompt" and source.turns_back < 2):
        return source.kind
    if source.after:
        return "closing" if source.closing else ""
    return "lead" if source.messages_away < 2 and not source.tasks_between else ""


def _topics(code: Code, sources: list[Source], whole: list[set[str]], rarity: Rarity) -> dict[str, Vector]:
    """What a reason for the change is likely to share words with."""
    words: dict[str, set[str]] = {name: set() for name in _LIKENESSES}
    words["lines"], words["near"] = terms(code.lines), terms(f"{code.definition} {code.near}")
    words["change"] = terms(code.added) ^ terms(code.removed)
    for source, own in zip(sources, whole, strict=True):
        if topic := _topic_of(source):
            words[topic] |= own
    return {name: rarity.vector(own) for name, own in words.items()}


def _source_features(source: Source, size: int) -> Features:
    kind = "closing" if source.closing else _ALIKE.get(source.kind, source.kind)
    features = {f"kind {kind}": 1.0, "source size": log1p(size)}
    if source.kind == "comment":
        return features | {"lines away": log1p(abs(source.lines_away)), "comment below": source.lines_away < 0}
    return features | {
        "turns away": log1p(abs(source.turns_back)),
        "messages away": log1p(source.messages_away),
        "changes between": log1p(source.changes_between),
        "leads up": source.messages_away < 2 and not source.after,
        "just before": not (source.messages_away or source.after or source.changes_between),
        "said after": source.after and kind in ("answer", "thinking", "review"),
        "prose of this turn": kind == "answer" and not (source.after or source.turns_back),
        "squashed": (source.head is None) * log1p(size),
    }


def _wording_features(text: str, run: list[Parsed], code: Code) -> Features:
    first, cued = run[0].sentence, 0
    for each in run:
        cued |= each.cues
    features: Features = {name: 1.0 for name, cue in _CUE_NAMES.items() if cued & cue}
    prose = sum(each.prose for each in run)
    return features | {
        "reasoning": log1p(sum((each.cues & cues.REASONING).bit_count() for each in run)),
        "thin": not cued & cues.REASONING and prose < 4 * SHORTEST,
        "length": min(prose, LONGEST_QUOTE) / LONGEST_QUOTE,
        "sentences": log1p(len(run)),
        "code share": max(1 - prose / len(text), 0),
        "item": first.item,
        "items": log1p(len({each.sentence.paragraph for each in run}) - 1),
        "unfinished": text[-1] in ":：",
        "why heading": bool(first.heading and _WHY_HEADING.search(first.heading)),
        "checks heading": bool(first.heading and _CHECKS_HEADING.search(first.heading)),
        "other names": log1p(len(set().union(*(each.names for each in run)) - code.all_names)),
        "names the file": code.file in text,
    }
