"""The turns that answer a question, ranked."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from backtrail.query.filters import EVERYTHING, Filters
from backtrail.query.find import containing
from backtrail.query.search.forms import start_of
from backtrail.query.search.passages import densest
from backtrail.query.search.question import Question
from backtrail.query.search.ranking import Ranked, Ranker
from backtrail.query.search.terms import terms_of
from backtrail.query.word_index import WordIndex, id_set, listed
from backtrail.store.words import is_unspaced, words_of

NOTES = "SELECT turn AS id FROM session CROSS JOIN place ON place.session = session.id WHERE kind = 'note'"


class Matches(NamedTuple):
    sessions: list[list[Ranked]]
    total: int
    places: str
    spot: Callable[[str], tuple[float, int]]  # how well a text shows the match, and at which character
    spellings: dict[str, str]
    missing: list[str]


def matching(db: sqlite3.Connection, question: Question, places: str, limit: int, filters: Filters) -> Matches:
    index, containing_phrase = _source(db, question, places, filters)
    population, usual = db.execute("SELECT count(*), max(coalesce(avg(words), 1), 1) FROM wordiness").fetchone()
    terms = terms_of(index, question, places, max(population, 1))
    needed = [term.turns for term in terms if term.needed]
    scope = scope_of(db, filters, places)
    exact = None
    for phrase in question.phrases:
        exact = containing_phrase(phrase) & exact if exact is not None else containing_phrase(phrase)
    if exact and scope is not None:
        exact &= scope
    turns = exact or set[int]().union(*needed)
    turns = turns if scope is None else turns & scope
    unquoted = bool(question.phrases and not exact)

    ranker = Ranker(index, question, terms, places, usual)
    notes = turns & id_set(db, NOTES) if turns else set()
    noted = ranker.rank(notes, len(notes)) if notes else []
    others = ranker.rank(turns - notes, limit) if turns else []
    first = [session for session in noted if not session[0].loose]
    rest = sorted(others + [session for session in noted if session[0].loose], key=lambda session: -session[0].score)
    sessions = [[each._replace(loose=each.loose or unquoted) for each in session] for session in first + rest]
    count = "SELECT count(DISTINCT session) FROM json_each(?) CROSS JOIN place ON turn = value"
    total = db.execute(count, (listed(turns),)).fetchone()[0]

    weights = {form: (term.word, term.weight) for term in terms for form in term.forms}
    spellings = {term.word: term.read_as for term in terms if term.read_as}
    absent = [term.word for term in terms if term.needed and not (term.turns or is_unspaced(term.word[0]))]
    missing = question.phrases if unquoted else absent
    literals = question.phrases or question.literals
    return Matches(sessions, total, places, lambda text: _spot(text, weights, literals), spellings, missing)


def scope_of(db: sqlite3.Connection, filters: Filters, places: str) -> set[int] | None:
    """The turns that may be shown; None for all. A sub-agent's task is not the person's words."""
    own = places == "qm"
    if filters == EVERYTHING and not own:
        return None
    condition, values = filters.sql()
    return id_set(db, f"SELECT turn AS id FROM place WHERE {condition}{' AND head = turn' * own}", values)


def _source(
    db: sqlite3.Connection, question: Question, places: str, filters: Filters
) -> tuple[WordIndex, Callable[[str], set[int]]]:
    if places != "o":
        index = WordIndex(db)
        return index, lambda phrase: set[int]().union(*containing(index, phrase, places).values())
    from backtrail.query.search.output import OutputIndex

    output = OutputIndex(db, filters, {start_of(word) for word in question.words})
    return output, lambda phrase: {turn for turn, text in output.folded.items() if phrase in text}


def _spot(text: str, weights: dict[str, tuple[str, float]], literals: list[str]) -> tuple[float, int]:
    """The stretch of a text that holds the most of the question."""
    folded = text.casefold()
    worth_cutting = not folded.isascii() or any(map(folded.__contains__, weights))
    present = {form: weights[form] for form in weights.keys() & words_of(folded)} if worth_cutting else {}
    # The parts of an identifier, and single characters of Chinese, are inside other words.
    inside = {word: (word, weight / 2) for word, weight in weights.values() if len(word.encode()) > 2}
    top = max((weight for _, weight in weights.values()), default=1)
    return densest(folded, inside | present | {literal: (f'"{literal}', top) for literal in literals})
