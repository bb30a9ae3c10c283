"""Scoring sessions: BM25 over the session, over its best turn, and over that turn with its neighbour."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from backtrail.query.search.question import Question
from backtrail.query.search.shortlist import Clue, Place, most_promising, places_in
from backtrail.query.search.terms import Term
from backtrail.query.word_index import WordIndex, id_set
from backtrail.store.words import words_of

PLACE_WEIGHTS = {"q": 1.0, "a": 0.7, "m": 0.4, "t": 0.3, "c": 0.4, "e": 0.4, "f": 0.7, "o": 1.0}
SATURATION, LENGTH_EFFECT = 1.2, 0.5
SESSION, WINDOW, TURN = 1.0, 0.7, 0.3
ADJACENT = 0.5
LITERAL = 0.25
DATED = 1.0
IN_QUESTION = 0.3
UNREAD = 0.5  # the count of a word that the index vouches for, in a turn that was not read
DAY = 86_400_000
SHORTLIST, SESSIONS, READ = 400, 24, 80
ENOUGH = 0.6  # the share of a question's weight that a turn must hold to be more than loosely related


class Ranked(NamedTuple):
    score: float
    place: Place
    loose: bool


class Ranker:
    def __init__(self, index: WordIndex, question: Question, terms: list[Term], places: str, usual: float) -> None:
        self.index, self.question, self.places = index, question, places
        self.usual = usual  # words in a turn
        self.terms = [term for term in terms if term.turns]
        self.whole = sum(term.weight for term in terms if term.needed)
        self.term_of = {form: number for number, term in enumerate(self.terms) for form in term.forms}
        order = [self.term_of.get(word) for word in question.words]
        self.pairs = {(a, b) for a, b in pairwise(order) if a is not None and b is not None and a != b}
        self.counts: dict[int, dict[int, float]] = {}
        self.bonus: dict[int, float] = {}

    def rank(self, turns: set[int], limit: int) -> list[list[Ranked]]:
        """The best sessions among these turns, each as its matching turns, best first."""
        promising = most_promising(self.index.db, turns, self._clues(len(turns) > SHORTLIST), max(SHORTLIST, 8 * limit))
        promising.sort(key=lambda pair: (-pair[0] * self._gain(1, pair[1].words / self.usual), -pair[1].at))
        leaders: dict[int, int] = {}
        for _, place in promising:
            if len(leaders) < max(SESSIONS, 2 * limit):
                leaders.setdefault(place.session, place.turn)
        sessions = places_in(self.index.db, list(leaders))
        self._read({*leaders.values(), *[place.turn for _, place in promising if place.session in leaders][:READ]})
        usual = sum(place.words for places in sessions.values() for place in places) / max(len(sessions), 1) or 1
        ranked = [self._session(places, turns, usual) for places in sessions.values()]
        return sorted(ranked, key=lambda session: (-session[0].score, -session[0].place.at))

    def _clues(self, crowded: bool) -> list[Clue]:  # noqa: FBT001
        clues = [(term.weight, term.turns) for term in self.terms]
        if crowded and "q" in self.places:
            clues += [(IN_QUESTION * term.weight, self.index.holding(term.forms, "q")) for term in self.terms]
        if period := self.question.period:
            dated = "SELECT turn AS id FROM place WHERE at >= ? AND at < ?"
            clues.append((self.whole / 2, id_set(self.index.db, dated, (period[0] - DAY, period[1] + 3 * DAY))))
        return clues

    def _read(self, turns: set[int]) -> None:
        """Count the terms in these turns, and note which stand together or as they were typed."""
        together: dict[int, dict[object, float]] = {turn: {} for turn in turns}
        term_of = self.term_of
        for place in self.places:
            weight = PLACE_WEIGHTS[place]
            for turn, text in self.index.texts(turns, place):
                counts, last, last_at = self.counts.setdefault(turn, {}), -1, 0
                for at, word in [pair for pair in enumerate(words_of(text)) if pair[1] in term_of]:
                    term = term_of[word]
                    counts[term] = counts.get(term, 0) + weight
                    if at - last_at <= 3 and (last, term) in self.pairs:
                        worth = ADJACENT * (self.terms[last].weight + self.terms[term].weight) / 2
                        worth *= 1 if at - last_at == 1 else 0.5
                        together[turn][last, term] = max(worth, together[turn].get((last, term), 0))
                    last, last_at = term, at
                for literal in self.question.literals:
                    if literal in text:
                        together[turn][literal] = LITERAL * self._weight_of(literal)
        self.bonus = {turn: sum(found.values()) for turn, found in together.items()}

    def _weight_of(self, literal: str) -> float:
        terms = {self.term_of[word] for word in words_of(literal) if word in self.term_of}
        return 2 * sum(self.terms[term].weight for term in terms) or self.whole

    def _session(self, places: list[Place], turns: set[int], usual: float) -> list[Ranked]:
        counts = {place.turn: self._counts(place.turn) for place in places if place.turn in turns}
        heads = {place.number: place for place in places if place.head == place.turn}
        overall: Counter[int] = Counter()
        ranked, best = [], 0.0
        for place in places:
            if (own := counts.get(place.turn)) is None:
                continue
            overall.update(own)
            alone = window = self._bm25(own, place.words / self.usual)
            held = set(own)
            for beside in filter(None, (heads.get(place.number - 1), heads.get(place.number + 1))):
                other = counts.get(beside.turn, {})
                both = {term: own.get(term, 0) + other.get(term, 0) for term in sorted(own | other)}
                window = max(window, self._bm25(both, (place.words + beside.words) / 2 / self.usual))
            score = (WINDOW * window + TURN * alone + self.bonus.get(place.turn, 0)) * self._timeliness(place.at)
            share = sum(self.terms[term].weight for term in held if self.terms[term].needed)
            ranked.append(Ranked(score, place, share < ENOUGH * self.whole))
            best = max(best, score)
        ranked.sort(key=lambda each: (-each.score, -each.place.at, each.place.number))
        context = SESSION * self._bm25(overall, sum(place.words for place in places) / usual)
        context *= self._timeliness(ranked[0].place.at)
        return [each._replace(score=each.score + context * (each.score / best if best else 1)) for each in ranked]

    def _counts(self, turn: int) -> dict[int, float]:
        read = self.counts.get(turn, {})
        return {number: read.get(number, UNREAD) for number, term in enumerate(self.terms) if turn in term.turns}

    def _bm25(self, counts: dict[int, float] | Counter[int], length: float) -> float:
        return sum(self.terms[term].weight * self._gain(count, length) for term, count in counts.items())

    @staticmethod
    def _gain(count: float, length: float) -> float:
        return count * (SATURATION + 1) / (count + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length))

    def _timeliness(self, at: int) -> float:
        """People misremember dates and speak of things afterwards, so the gain fades over some days."""
        if not (period := self.question.period):
            return 1
        days = max(2 * (period[0] - at), at - period[1], 0) / DAY
        return 1 + DATED / (1 + days / 5)
