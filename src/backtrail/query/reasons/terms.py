"""The words that a passage and some code have in common, in any language."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from math import fsum, log, sqrt

from backtrail.text.stop_words import STOP_WORDS

STEM = 5  # letters; a word's start stands for all its forms
COMMON_WEIGHT = 0.1  # of a stop word, beside another term that is as rare
REPEATS = 0.7  # a share of terms

# Identifiers are split into words. Scripts without spaces give pairs of characters.
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d{2,}")
_OTHER_WORD = r"(?=([\u3040-\u9fff\uac00-\ud7af]{2}))|([^\W\x00-\x7f\u3040-\ud7af]{3,})"  # slow to compile
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z][a-z\d]*(?:_[A-Za-z\d]+|[A-Z]+[a-z\d]+)+)")

Vector = dict[str, float]


def terms(text: str) -> set[str]:
    words = " ".join(_WORD.findall(text)).lower().split()
    # English is often not ASCII only for its dashes and arrows.
    if not text.isascii() and any(map(str.isalnum, other := " ".join(re.findall(r"[^\x00-\x7f]{2,}", text)))):
        words += [pair or word.lower() for pair, word in re.findall(_OTHER_WORD, other)]
    return _stems(words)


def _stems(words: Iterable[str]) -> set[str]:
    return {word[:STEM].removesuffix("s") for word in words}


def shared_terms(one: str, other: str) -> int:
    """How many they have in common, apart from short English words."""
    return sum(len(term) > 3 - term.isdecimal() or not term.isascii() for term in terms(one) & terms(other))


def repeats(one: set[str], other: set[str]) -> bool:
    """Whether the passage with fewer terms has few of its own."""
    return len(one & other) > REPEATS * min(len(one), len(other))


def identifiers(code: str) -> set[str]:
    """Compound names, such as `max_retries` and `readAll`, which prose does not use by chance."""
    return set(_IDENTIFIER.findall(code))


_COMMON = _stems(STOP_WORDS)


class Rarity:
    """How much each term tells, judged by the passages at hand. A few passages cannot show that "the" is common."""

    def __init__(self, passages: list[set[str]]) -> None:
        counts: Counter[str] = Counter()
        for passage in passages:
            counts.update(passage)
        total = len(passages) + 10
        self.weights = {term: log(total / (count + 1)) ** 2 * min(len(term), 4) / 4 for term, count in counts.items()}
        for term in _COMMON & counts.keys():
            self.weights[term] *= COMMON_WEIGHT

    def vector(self, words: Iterable[str]) -> Vector:
        """Of unit length, over the terms that some passage has."""
        return self.weighted(dict.fromkeys(words, 1.0))

    def weighted(self, shares: Mapping[str, float]) -> Vector:
        known = {term: share for term, share in shares.items() if term in self.weights}
        length = sqrt(fsum(share * share * self.weights[term] for term, share in known.items())) or 1
        return {term: share * self.weights[term] / length for term, share in known.items()}

    def length(self, words: Iterable[str]) -> float:
        return sqrt(fsum(map(self.weights.__getitem__, words)))


def overlap(vector: Vector, words: set[str]) -> float:
    """An exact sum, so that a tie does not go by the order of a set, which differs from run to run."""
    return fsum(map(vector.__getitem__, words.intersection(vector) if len(vector) < 8 else vector.keys() & words))
