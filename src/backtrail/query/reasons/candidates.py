"""The passages that could be quoted for a change, each with the features by which it is ranked."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from math import log1p
from typing import NamedTuple

from backtrail.paths import name_of
from backtrail.query.reasons import cues
from backtrail.query.reasons.pasted_text import quotable
from backtrail.query.reasons.sentences import LONGEST_QUOTE, Sentence, excerpt, joined, sentences
from backtrail.query.reasons.sources import Source, Subject
from backtrail.query.reasons.terms import Rarity, Vector, identifiers, overlap, terms
from backtrail.query.telling_terms import telling_terms

NEAR = 3  # lines on each side
MOST_SENTENCES = 4
SHORTEST = 20  # characters of prose
DAMPING = 5  # added to a passage's length, so that one shared word does not make two passages alike
LARGE = 20  # lines of a diff
LEAST_IN_COMMON = 0.1
RELATED = 0.12

_WHY_HEADING = re.compile(r"(?i)context|problem|why|cause|motivation|goal|issue|bug|background|rationale|decision")
_CHECKS_HEADING = re.compile(r"(?i)verif|test plan|testing|validation$")
_ALIKE = {"reply": "prompt", "material": "review", "report": "review", "pr": "commit"}  # too rare to weigh apart
_OVERVIEWS = ("prompt", "plan", "commit", "pr")
_AGENT = ("answer", "thinking")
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


class Parsed(NamedTuple):
    sentence: Sentence
    terms: set[str]
    names: set[str]
    cues: int
    prose: int  # characters


class Candidate(NamedTuple):
    text: str
    source: Source
    span: range  # of the source's sentences
    terms: set[str]
    features: Features


class Code:
    """The words of a change, from the lines asked about outward."""

    def __init__(self, subject: Subject) -> None:
        diff = subject.diff
        changed = [place for place, line in enumerate(diff) if line[:1] in ("+", "-")]
        focus = subject.focus or changed
        near = sorted({place + step for place in focus for step in range(-NEAR, NEAR + 1)} & set(range(len(diff))))
        self.lines, self.near = ("\n".join(diff[place][1:] for place in places)[:4000] for places in (focus, near))
        self.added, self.removed = ("\n".join(each[1:] for each in diff if each[:1] == sign)[:8000] for sign in "+-")
        above = (line[1:] for line in reversed(diff[: focus[0] + 1 if focus else 0]))
        self.definition = next((line for line in above if line[:1].isalpha()), "")
        self.file = name_of(subject.path)
        self.names = identifiers(f"{self.definition}\n{self.near}")
        added, removed = identifiers(self.added), identifiers(self.removed)
        self.new_names, self.all_names = added ^ removed, added | removed | self.names
        self.terms = terms(f"{self.near} {self.added}")
        self.telling = telling_terms(
            f"{self.near} {self.definition} {self.file.partition('.')[0]} {self.removed[:1500]}"
        )


class Candidates(NamedTuple):
    passages: list[Candidate]
    topics: dict[str, Vector]
    rarity: Rarity
    code: Code


def candidates(subject: Subject, sources: list[Source], budget: int) -> Candidates:
    """From at most `budget` characters of the sources."""
    code = Code(subject)
    sources = _worth_reading(sources, code, budget)
    parsed = [_without_unchosen(_parse(source.text, source.kind), source.turned_down) for source in sources]
    rarity = Rarity([each.terms for own in parsed for each in own])
    whole = [set[str]().union(*(each.terms for each in own)) for own in parsed]
    topics = _topics(code, sources, whole, rarity)
    found = []
    for source, own, all_terms in zip(sources, parsed, whole, strict=True):
        shared, length = _source_features(source, len(own)), rarity.length(all_terms) + DAMPING
        shared |= {f"source like {name}": overlap(topics[name], all_terms) / length for name in ("near", "change")}
        shared["overview of a large edit"] = log1p(len(subject.diff)) / 4 * (source.kind in _OVERVIEWS)
        others = [(f"like {name}", topics[name]) for name in _LIKENESSES if name != _topic_of(source)]
        for span in _windows(own, source.kind):
            run = own[span.start : span.stop]
            if _opens_with_another_item(run, topics):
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
            if _bears_on_the_change(source, features) and _says_something(source, run):
                found.append(Candidate(text, source, span, words, features))
    return Candidates(found, topics, rarity, code)


def _names_a_part(features: Features, words: set[str], topics: dict[str, Vector]) -> bool:
    """Words before a large edit cannot be about all of it. In another script, they can be like other talk only."""
    common = features["terms of the change"] + overlap(topics["near"], words) / 10
    is_retold = not all(map(str.isascii, words)) and likeness(features) >= RELATED
    return bool(features["names the file"]) or common >= LEAST_IN_COMMON or is_retold


def _bears_on_the_change(source: Source, features: Features) -> bool:
    """Words from before other work or another request must share something with it. So must a few closing words."""
    if source.tasks_between and source.kind in _AGENT and features["no code words"]:
        return False
    if source.changes_between or source.tasks_between:
        return bool(features["names the file"]) or likeness(features) >= RELATED
    return not (source.after and source.closing and features["thin"]) or likeness(features) >= RELATED / 4


def likeness(features: Features) -> float:
    """To the change, and to what else was said of it."""
    return sum(features.get(f"like {name}", 0) for name in _LIKENESSES) + features["source like change"]


def _opens_with_another_item(run: list[Parsed], topics: dict[str, Vector]) -> bool:
    """Whether a later item of a list is far more like the change. The passage that starts there is the better quote."""
    if not run[0].sentence.item or run[0].sentence.paragraph == run[-1].sentence.paragraph:
        return False
    items = (
        set[str]().union(*(each.terms for each in item))
        for _, item in groupby(run, lambda each: each.sentence.paragraph)
    )
    first, *later = (overlap(topics["near"], words) + overlap(topics["change"], words) for words in items)
    return 2 * first < max(later)


def _says_something(source: Source, run: list[Parsed]) -> bool:
    """Not a bare report such as "Updated the client", nor the agent's retelling of the prompt."""
    if any(each.cues & cues.REASONING for each in run):
        return True
    if sum(each.prose for each in run) >= 4 * SHORTEST and not run[0].cues & cues.RETELLING:
        return True
    bare = all(each.cues & (cues.REPORT | cues.RETELLING) or each.prose < SHORTEST for each in run)
    return not bare and (source.kind != "prompt" or sum(each.prose for each in run) >= 2 * SHORTEST)


def _worth_reading(sources: list[Source], code: Code, budget: int) -> list[Source]:
    """The nearest sources and those that name the code, as many as fit the budget."""
    names = [*sorted(code.names)[:12], *sorted(code.new_names - code.names)[:12], code.file]
    held = [[name for name in names if name in source.text] for source in sources]
    counts = Counter(name for own in held for name in own)

    def cost(number: int) -> float:
        source = sources[number]
        distance = log1p(source.messages_away) + log1p(abs(source.turns_back))
        rare = sum(counts[name] ** -0.5 for name in held[number])
        main = source.closing or source.kind in ("prompt", "reply", "plan", "commit", "review", "pr")
        return distance - 2 * log1p(2 * rare) - 2 * main + 0.5 * log1p(len(source.text) / 1000)

    kept, room, seen = [], budget, set()
    for source in map(sources.__getitem__, sorted(range(len(sources)), key=cost)):
        if source.text not in seen and (size := min(len(source.text), budget // 4)) <= room:
            seen.add(source.text)
            kept.append(source._replace(text=_shortened(source.text, names, budget // 4)))
            room -= size
    return kept


def _shortened(text: str, names: list[str], room: int) -> str:
    """Of a long text: the paragraphs that name the code, and those nearest its ends."""
    if len(text) <= room:
        return text
    parts = re.sub(r"(?s)```.*?(?:```|$)", "---", text).split("\n\n")
    order = sorted(range(len(parts)), key=lambda at: min(at, len(parts) - at) - 8 * sum(map(parts[at].count, names)))
    for at in order:
        size = len(parts[at])
        parts[at] = excerpt(parts[at], room) if room > min(size, LONGEST_QUOTE) else "---"
        room -= len(parts[at])
    return "\n\n".join(parts)


@lru_cache(maxsize=512)  # a session's changes share most of their sources
def _parse(text: str, kind: str) -> list[Parsed]:
    return [
        Parsed(each, terms(each.text), identifiers(each.text), cues.cues_in(each.text), cues.prose_length(each.text))
        for each in sentences(quotable(text, kind))
    ]


def _without_unchosen(parsed: list[Parsed], turned_down: frozenset[str]) -> list[Parsed]:
    return [each for each in parsed if each.sentence.text not in turned_down] if turned_down else parsed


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


def _windows(own: list[Parsed], kind: str) -> Iterator[range]:
    """From each sentence that says something, as far as fits a quote."""
    idle = [cues.is_progress_talk(each.cues) or (kind in _AGENT and _is_idle(each)) for each in own]
    for start, first in enumerate(own):
        if idle[start]:
            continue
        end, size, prose = start + 1, len(first.sentence.text), first.prose
        for each in own[end : end + MOST_SENTENCES - 1]:
            size += len(each.sentence.text) + 2
            if size > LONGEST_QUOTE or each.sentence.section != first.sentence.section:
                break
            if idle[end] or each.sentence.option != first.sentence.option != "":
                break
            end, prose = end + 1, prose + each.prose
        while end > start and own[end - 1].sentence.text.endswith((":", "：")) and own[end - 1].prose < 60:
            end, prose = end - 1, prose - own[end - 1].prose
        if end > start and prose >= SHORTEST:
            yield range(start, end)


def _is_idle(parsed: Parsed) -> bool:
    """Whether the agent only wonders, looks around, or retells a prompt that can be quoted itself."""
    retells = parsed.cues & cues.RETELLING and not parsed.cues & cues.REASONING
    return parsed.sentence.text.endswith("?") or bool(retells or parsed.cues & cues.MUSING)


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
