"""The turns that answer a question, ranked."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.search.output_scan import TemporaryIndex, Test
from backtrail.query.search.passages import WordLocator
from backtrail.query.search.query_parser import Question
from backtrail.query.search.ranking import Ranked, Ranker, Usual
from backtrail.query.search.shortlist import holding_enough
from backtrail.query.search.substrings import containing
from backtrail.query.search.terms import Term, terms_of
from backtrail.query.search.word_index import WordIndex, id_set, listed
from backtrail.store.case_folding import PLACES, UNINDEXED
from backtrail.store.tokenizer import is_unspaced, words_of

EVERYWHERE = "".join(PLACES)
RECENT, ALL = 1000, -1  # how many turns' output is read: at first, and before giving up
ENOUGH = 0.6  # the share of a question's weight that a turn must hold to be more than loosely related
NEARLY_ALL = 0.95
SPEECH = "qampf"
NOTES = "SELECT turn AS id FROM session CROSS JOIN place ON place.session = session.id WHERE kind = 'note'"


class Matches(NamedTuple):
    sessions: list[list[Ranked]]
    total: int  # sessions with a turn that is more than loosely related
    places: str
    spot: Callable[[str], tuple[float, int]]  # how well a text shows the match, and at which character
    held: Callable[[str], dict[str, float]] | None  # the words of the question in a text, if it is a sentence
    spellings: dict[str, str]
    missing: list[str]


def matching(db: sqlite3.Connection, question: Question, places: str, limit: int, filters: Filters) -> Matches:
    found = _matches(source := _Source(db, question, places, filters, RECENT), question, limit)
    answered = any(not session[0].loose for session in found.sessions)
    if found.missing and source.widened and not answered and places == EVERYWHERE and _has_older_turns(db):
        return _matches(_Source(db, question, places, filters, ALL), question, limit)
    return found


def _has_older_turns(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM place LIMIT 1 OFFSET ?", (RECENT,)).fetchone() is not None


def _matches(source: "_Source", question: Question, limit: int) -> Matches:
    db, places, filters = source.db, source.places, source.filters
    index, holders = source.index, {phrase: source.containing(phrase) for phrase in question.phrases}
    sizes = "SELECT max(count(*), 1), max(total(words), 1), (SELECT max(count(*), 1) FROM session) FROM wordiness"
    population, words, session_count = db.execute(sizes).fetchone()
    terms = terms_of(index, question, places, population, source.recent if source.widens else None)
    needed = [term.turns for term in terms if term.needed]
    scope = eligible_turns(db, filters, places)
    exact = set.intersection(*holders.values()) if holders else None
    if exact and scope is not None:
        exact &= scope
    turns = exact or set[int]().union(*needed)
    turns = turns if scope is None else turns & scope
    unquoted = question.phrases and not exact
    close = set() if unquoted else _close(index, turns, terms, in_speech=question.is_sentence and places == EVERYWHERE)

    ranker = Ranker(index, question, terms, places, Usual(words / population, words / session_count))
    notes = turns & id_set(db, NOTES) if turns else set()
    noted = ranker.rank(notes, len(notes)) if notes else []
    others = ranker.rank(turns - notes, limit) if turns else []
    first = [session for session in noted if session[0].place.turn in close]
    rest = sorted(others + [session for session in noted if session not in first], key=lambda each: -each[0].score)
    sessions = [[each._replace(loose=each.place.turn not in close) for each in session] for session in first + rest]
    count = "SELECT count(DISTINCT session) FROM json_each(?) CROSS JOIN place ON turn = value"
    total = db.execute(count, (listed(close),)).fetchone()[0]

    weights = {form: (term.word, term.weight) for term in reversed(terms) for form in term.forms}
    spellings = {term.word: term.read_as for term in terms if term.read_as}
    absent = [term.word for term in terms if term.needed and not (term.turns or is_unspaced(term.word[0]))]
    missing = [phrase for phrase, held in holders.items() if not held] or absent
    literals = question.phrases or question.literals
    shown = places + UNINDEXED * source.widened
    locator = WordLocator(weights, literals)
    return Matches(
        sessions, total, shown, locator.spot, locator.held if question.is_sentence else None, spellings, missing
    )


def _close(index: WordIndex, turns: set[int], terms: list[Term], *, in_speech: bool) -> set[int]:
    """A long turn has most words of a sentence somewhere, so outside its speech it must have nearly all."""
    needed = [term for term in terms if term.needed]
    whole, anywhere = sum(term.weight for term in needed), [(term.weight, term.turns) for term in needed]
    close = holding_enough(turns, anywhere, ENOUGH * whole)
    if not (in_speech and close):
        return close
    spoken = [(term.weight, index.holding(term.forms, SPEECH)) for term in needed]
    return holding_enough(close, spoken, ENOUGH * whole) | holding_enough(close, anywhere, NEARLY_ALL * whole)


def eligible_turns(db: sqlite3.Connection, filters: Filters, places: str) -> set[int] | None:
    """The turns that may be shown; None for all. A sub-agent's task is not the person's words."""
    own = places == "qm"
    if filters == EVERYTHING and not own:
        return None
    condition, values = filters.sql(db)
    return id_set(db, f"SELECT turn AS id FROM place WHERE {condition}{' AND head = turn' * own}", values)


class _Source:
    """Where a query looks. What the index lacks is sought in the output and the diffs of the `newest` turns."""

    def __init__(self, db: sqlite3.Connection, question: Question, places: str, filters: Filters, newest: int) -> None:
        self.db, self.filters, self.places, self.newest = db, filters, places, newest
        self.widens, self.widened = places == EVERYWHERE, False
        self.index = TemporaryIndex(db, filters, places, question.words, all) if places in UNINDEXED else WordIndex(db)

    def recent(self, words: list[str], test: Test = any) -> TemporaryIndex:
        self.widened = True
        return TemporaryIndex(self.db, self.filters, UNINDEXED, words, test, self.newest)

    def containing(self, phrase: str) -> set[int]:
        if isinstance(self.index, TemporaryIndex):
            return self.index.containing(phrase)
        turns = set[int]().union(*containing(self.index, phrase, self.places).values())
        return self.recent(words_of(phrase), all).containing(phrase) if self.widens and not turns else turns
