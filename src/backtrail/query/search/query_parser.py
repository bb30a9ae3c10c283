"""From what was typed to the terms to look for. Nothing in it is an operator but a pair of double quotes."""

from itertools import pairwise
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.query.search.dates import Period, named_period
from backtrail.store.case_folding import fold
from backtrail.store.tokenizer import camel_case_words, split_camel_case, words_of
from backtrail.text.stop_words import STOP_WORDS

LONGEST = 10_000
MOST_WORDS = 48
SENTENCE = 4  # words; fewer are taken as keywords, which were chosen with care
PUNCTUATION = "\"'`.,;:!?()[]“”‘’«»。，？！、"
_NO_ENDINGS = STOP_WORDS - {"in", "out", "over", "up"}


class Question(NamedTuple):
    words: list[str]  # in order, without stop words
    hints: list[str]  # words that count if they are there, and are not missed if they are not
    wholes: dict[str, list[str]]  # `parseurl` for `parseURL`, with its parts
    phrases: list[str]  # folded; a turn must hold each
    literals: list[str]  # folded; a turn that holds one as typed ranks higher
    period: Period | None

    @property
    def is_sentence(self) -> bool:
        return len(self.words) >= SENTENCE and not self.phrases


def parse(typed: str, now: int) -> Question:
    if not (folded := fold(typed)):
        raise BacktrailError("the query is empty; give the words to search for")
    if len(typed) > LONGEST:
        raise BacktrailError(f"the query is longer than {LONGEST:,} characters; give its most telling part")
    wholes = {
        each.lower(): split_camel_case(each).lower().split() for each in sorted(camel_case_words(typed))[:MOST_WORDS]
    }
    every = words_of(fold(split_camel_case(typed)) if wholes else folded)
    # `web socket` and `time out` are also written as one word.
    pairs = (pair for pair in pairwise(every[:MOST_WORDS]) if pair[0] not in STOP_WORDS and pair[1] not in _NO_ENDINGS)
    wholes |= {"".join(pair): [*pair] for pair in pairs if all(word.isascii() and word.isalpha() for word in pair)}
    period, dating = named_period(every, now)
    telling = [word for word in every if word not in STOP_WORDS]
    words = [word for word in telling if word not in dating] or telling or every
    hints = [word for word in telling if word not in words]
    quoted = folded.replace("“", '"').replace("”", '"').split('"')[1:-1:2]
    phrases = [phrase.strip() for phrase in quoted if phrase.strip()]
    chunks = (chunk.strip(PUNCTUATION).removesuffix("'s") for chunk in folded.split())
    literals = [chunk for chunk in chunks if chunk and not chunk.isalnum()]
    if len(every) > 1:
        literals.append(folded.strip(PUNCTUATION))
    literals = list(dict.fromkeys(literals))[-MOST_WORDS:]
    return Question(words[:MOST_WORDS], hints, wholes, phrases or ([] if words else [folded]), literals, period)
