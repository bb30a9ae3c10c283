"""Scoring sessions: BM25 over the session, over its best turn, and over that turn with its neighbour."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import add
from os.path import commonprefix
from typing import NamedTuple

from backtrail.machine import DAY
from backtrail.query.search.query_parser import Question
from backtrail.query.search.shortlist import Clue, Place, most_promising, places_in
from backtrail.query.search.substrings import containing
from backtrail.query.search.terms import Term
from backtrail.query.search.word_index import WordIndex, id_set
from backtrail.store.tokenizer import ascii_words_in_place, words_of
from backtrail.text.git_commands import find_commit

PLACE_WEIGHTS = {"q": 1.0, "a": 0.8, "m": 0.4, "t": 0.3, "c": 0.2, "e": 0.4, "f": 1.0, "o": 1.0, "d": 1.0}
PLACE_WEIGHTS |= {"p": 0.5, "r": 0.15, "s": 0.15}  # reports and summaries repeat what was said elsewhere
COMMIT_MESSAGE = 2.0  # in place of a command's weight
DELEGATED = 0.4  # of a sub-agent's words, which the person never saw
EVENNESS = 0.8  # the power of a word's weight: the rarest word of a question is often the asker's own


class Bm25(NamedTuple):
    saturation: float
    length_effect: float

    def damping(self, length: float) -> float:
        """The length is relative to the usual one."""
        return self.saturation * (1 - self.length_effect + self.length_effect * length)


OF_TURN = Bm25(1.2, 0.5)
# A long session says most words once or twice, but only its subject again and again. So the longer sessions usually
# are, the longer repeats go on counting.
WORDS_PER_REPEAT, MOST_SATURATION, SESSION_LENGTH_EFFECT = 800, 8, 0.8
SESSION, WINDOW, TURN = 0.5, 0.75, 0.25
ADJACENT = 1.0
LITERAL = 0.25
DATED = 1.5
IN_QUESTION = 0.3
UNREAD = 0.5  # the count of a word that the index vouches for, in a turn that was not read
SHORTLIST, SESSIONS, READ = 400, 20, 100
MOST_PAIRS = 2


class Usual(NamedTuple):
    """Lengths in words."""

    turn: float
    session: float


class Ranked(NamedTuple):
    score: float
    place: Place
    loose: bool = False


class Ranker:
    def __init__(self, index: WordIndex, question: Question, terms: list[Term], places: str, usual: Usual) -> None:
        self.index, self.question, self.places, self.usual = index, question, places, usual
        self.terms = [term._replace(weight=term.weight**EVENNESS) for term in terms if term.turns]
        self.whole = sum(term.weight**EVENNESS for term in terms if term.needed)
        saturation = min(max(usual.session / WORDS_PER_REPEAT, OF_TURN.saturation), MOST_SATURATION)
        self.of_session = Bm25(saturation, SESSION_LENGTH_EFFECT)
        self.term_of = {form: number for number, term in enumerate(self.terms) for form in term.forms}
        order = [self.term_of.get(word) for word in question.words]
        self.pairs = {(a, b) for a, b in pairwise(order) if a is not None and b is not None and a != b}
        self.counts: dict[int, dict[int, float]] = {}
        self.bonus: dict[int, float] = {}

    def rank(self, turns: set[int], limit: int) -> list[list[Ranked]]:
        """The best sessions among these turns, each as its most promising turns, best first."""
        clues, most = self._clues(crowded=len(turns) > SHORTLIST), max(SHORTLIST, 8 * limit)
        promising: list[Place] = []
        leaders: dict[int, int] = {}
        sessions: dict[int, list[Place]] = {}
        while turns:
            found = most_promising(self.index.db, turns, clues, min(most, len(turns)))
            found.sort(
                key=lambda pair: (-pair[0] / (1 + OF_TURN.damping(pair[1].words / self.usual.turn)), -pair[1].at)
            )
            promising += [place for _, place in found]
            for place in promising:
                if len(leaders) < max(SESSIONS, 2 * limit):
                    leaders.setdefault(place.session, place.turn)
            sessions |= places_in(self.index.db, list(leaders.keys() - sessions))
            if len(leaders) >= limit or len(found) < most:
                break
            # A few long sessions filled the shortlist.
            turns = turns - {place.turn for places in sessions.values() for place in places}
        runners_up = [place.turn for place in promising if place.session in leaders][: max(READ, 6 * limit)]
        self._read(read := {*leaders.values(), *runners_up})
        ranked = [self._session(places, read) for places in sessions.values()]
        return sorted(ranked, key=lambda session: (-session[0].score, -session[0].place.at))

    def _clues(self, *, crowded: bool) -> list[Clue]:
        own = [term for term in self.terms if not term.is_synonym]
        holding = {term.word: term.turns for term in own}
        clues = [(term.weight, term.turns) for term in own]
        clues += [(term.weight, term.turns - holding.get(term.word, set())) for term in self.terms if term.is_synonym]
        if crowded and "q" in self.places:
            clues += [(IN_QUESTION * term.weight, self.index.holding(term.forms, "q")) for term in own]
        if crowded:
            clues += self._together()
        if period := self.question.period:
            dated = "SELECT turn AS id FROM place WHERE at >= ? AND at < ?"
            clues.append((self.whole / 2, id_set(self.index.db, dated, (period[0] - DAY, period[1] + 3 * DAY))))
        return clues

    def _together(self) -> list[Clue]:
        """Where common words stand together in speech, or newer turns that hold them apart would fill the shortlist."""
        spoken = "".join(place for place in self.places if place in "qa")
        pairs = [
            (self.terms[self.term_of[a]], self.terms[self.term_of[b]], f"{a} {b}")
            for a, b in dict.fromkeys(pairwise(self.question.words))
            if spoken and (self.term_of.get(a), self.term_of.get(b)) in self.pairs
        ]
        clues = []
        for first, second, phrase in sorted(pairs, key=lambda pair: -pair[0].weight - pair[1].weight)[:MOST_PAIRS]:
            if len(both := first.turns & second.turns) > READ:
                found = containing(self.index, phrase, spoken, both).values()
                clues.append((ADJACENT * (first.weight + second.weight) / 2, set[int]().union(*found)))
        return clues

    def _read(self, turns: set[int]) -> None:
        """Count the terms in these turns, and note which stand together or as they were typed."""
        together: dict[int, dict[object, float]] = {turn: {} for turn in turns}
        term_of = self.term_of
        is_ascii = all(map(str.isascii, term_of))
        spaced = ascii_words_in_place if is_ascii else lambda text: " ".join(words_of(text))
        any_form = _pattern_for(term_of)
        # Cutting a text costs many times more than seeing that it holds no term. A word with an accent cannot be seen.
        stems = [commonprefix(list(term.forms)) for term in self.terms] if is_ascii else [""]  # noqa: RUF071
        literals = {literal: LITERAL * self._weight_of(literal) for literal in self.question.literals}
        for turn, text, weight in self._texts(turns):
            counts, last = self.counts.setdefault(turn, {}), -1
            parts = any_form.split(f" {spaced(text)} ") if term_of and any(map(text.__contains__, stems)) else []
            for before, form in zip(parts[::2], parts[1::2], strict=False):
                term = term_of[form]
                counts[term] = counts.get(term, 0) + weight
                if (last, term) in self.pairs and (between := len(before.split(maxsplit=2))) <= 2:
                    worth = ADJACENT * (self.terms[last].weight + self.terms[term].weight) / 2
                    worth *= 0.5 if between else 1
                    together[turn][last, term] = max(worth, together[turn].get((last, term), 0))
                last = term
            together[turn].update((literal, worth) for literal, worth in literals.items() if literal in text)
        self.bonus = {turn: sum(found.values()) for turn, found in together.items()}

    def _texts(self, turns: set[int]) -> Iterator[tuple[int, str, float]]:
        for place in self.places:
            for turn, text in self.index.texts(turns, place):
                yield turn, text, PLACE_WEIGHTS[place]
                if place == "c" and ("commit" in text or "gh pr create" in text):
                    messages = (line for line in text.split("\n") if find_commit(line) or "gh pr create" in line)
                    yield turn, "\n".join(messages), COMMIT_MESSAGE - PLACE_WEIGHTS[place]

    def _weight_of(self, literal: str) -> float:
        terms = {self.term_of[word] for word in words_of(literal) if word in self.term_of}
        return 2 * sum(self.terms[term].weight for term in terms) or self.whole

    def _session(self, places: list[Place], read: set[int]) -> list[Ranked]:
        counts = {place.turn: self._counts(place) for place in places}
        heads = {place.number: place for place in places if place.head == place.turn}
        scores = {}
        for place in places:
            if place.turn in read:
                own = counts[place.turn]
                alone = window = self._bm25(own, OF_TURN, place.words / self.usual.turn)
                for beside in filter(None, (heads.get(place.number - 1), heads.get(place.number + 1))):
                    both = map(add, own, counts[beside.turn])
                    window = max(window, self._bm25(both, OF_TURN, (place.words + beside.words) / 2 / self.usual.turn))
                scores[place] = (WINDOW * window + TURN * alone + self.bonus[place.turn]) * self._timeliness(place.at)
        ranked = sorted(scores, key=lambda place: (-scores[place], -place.at, place.number))
        overall = map(sum, zip(*counts.values(), strict=True))
        length = sum(place.words for place in places) / self.usual.session
        context = self._bm25(overall, self.of_session, length) * self._timeliness(ranked[0].at)
        lift = 1 + SESSION * context / (scores[ranked[0]] or 1)
        return [Ranked(scores[place] * lift, place) for place in ranked]

    def _counts(self, place: Place) -> list[float]:
        read, share = self.counts.get(place.turn, {}), 1 if place.turn == place.head else DELEGATED
        return [share * read.get(at, UNREAD) if place.turn in term.turns else 0 for at, term in enumerate(self.terms)]

    def _bm25(self, counts: Iterable[float], kind: Bm25, length: float) -> float:
        """A word and its synonyms count once."""
        damping, gains = kind.damping(length), dict[str, float]()
        for term, n in zip(self.terms, counts, strict=True):
            if n:
                gains[term.word] = max(term.weight * n / (n + damping), gains.get(term.word, 0))
        return (kind.saturation + 1) * sum(gains.values())

    def _timeliness(self, at: int) -> float:
        """People misremember dates and speak of things afterwards, so the gain fades over some days."""
        if not (period := self.question.period):
            return 1
        days = max(2 * (period[0] - at), at - period[1], 0) / DAY
        return 1 + DATED / (1 + days / 5)


def _pattern_for(words: Iterable[str]) -> re.Pattern[str]:
    """Any of them between spaces. They are grouped by first letter, since `re` tries each choice in turn."""
    groups = groupby(sorted(words), lambda word: word[0])
    choices = (f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in alike)})" for first, alike in groups)
    return re.compile(f" ({'|'.join(choices)})(?= )")
