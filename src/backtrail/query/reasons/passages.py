"""Which texts are read for a change, and the runs of their sentences that could be quoted."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from math import log1p
from typing import NamedTuple

from backtrail.query.reasons import cues
from backtrail.query.reasons.code_words import Code
from backtrail.query.reasons.pasted_text import quotable
from backtrail.query.reasons.sentences import LONGEST_QUOTE, Sentence, excerpt, sentences
from backtrail.query.reasons.sources import Source
from backtrail.query.reasons.terms import Vector, identifiers, overlap, terms

MOST_SENTENCES = 4
SHORTEST = 20  # characters of prose
AGENTS_WORDS = ("answer", "thinking")


class Parsed(NamedTuple):
    sentence: Sentence
    terms: set[str]
    names: set[str]
    cues: int
    prose: int  # characters


def worth_reading(sources: list[Source], code: Code, budget: int) -> list[Source]:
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


def standing_sentences(source: Source) -> list[Parsed]:
    """Without those for what the person turned down."""
    return [each for each in _parse(source.text, source.kind) if each.sentence.text not in source.turned_down]


@lru_cache(maxsize=512)  # a session's changes share most of their sources
def _parse(text: str, kind: str) -> list[Parsed]:
    return [
        Parsed(each, terms(each.text), identifiers(each.text), cues.cues_in(each.text), cues.prose_length(each.text))
        for each in sentences(quotable(text, kind))
    ]


def windows(own: list[Parsed], kind: str) -> Iterator[range]:
    """From each sentence that says something, as far as fits a quote."""
    idle = [cues.is_progress_talk(each.cues) or (kind in AGENTS_WORDS and _is_idle(each)) for each in own]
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


def says_something(source: Source, run: list[Parsed]) -> bool:
    """Not a bare report such as "Updated the client", nor the agent's retelling of the prompt."""
    if any(each.cues & cues.REASONING for each in run):
        return True
    if sum(each.prose for each in run) >= 4 * SHORTEST and not run[0].cues & cues.RETELLING:
        return True
    bare = all(each.cues & (cues.REPORT | cues.RETELLING) or each.prose < SHORTEST for each in run)
    return not bare and (source.kind != "prompt" or sum(each.prose for each in run) >= 2 * SHORTEST)


def opens_with_another_item(run: list[Parsed], topics: dict[str, Vector]) -> bool:
    """Whether a later item of a list is far more like the change. The passage that starts there is the better quote."""
    if not run[0].sentence.item or run[0].sentence.paragraph == run[-1].sentence.paragraph:
        return False
    items = (
        set[str]().union(*(each.terms for each in item))
        for _, item in groupby(run, lambda each: each.sentence.paragraph)
    )
    first, *later = (overlap(topics["near"], words) + overlap(topics["change"], words) for words in items)
    return 2 * first < max(later)
