"""Each word of a question with its forms, the turns that hold it, and how much it tells."""

from math import log
from typing import NamedTuple

from backtrail.query.search.forms import forms_of, respelled
from backtrail.query.search.question import Question
from backtrail.query.word_index import WordIndex
from backtrail.store.words import is_unspaced

HINT = 0.3
RESPELLED = 0.5
MOST_RESPELLED = 3


class Term(NamedTuple):
    word: str
    forms: set[str]
    turns: set[int]
    weight: float
    needed: bool  # a turn without it matches only in part
    read_as: str | None = None  # the spelling that stood in for it


def terms_of(index: WordIndex, question: Question, places: str, population: int) -> list[Term]:
    def term(word: str, forms: set[str], turns: set[int], share: float = 1, *, needed: bool = True) -> Term:
        holding = max(len(turns), 1)
        return Term(word, forms, turns, share * log(1 + (population - holding + 0.5) / (holding + 0.5)), needed)

    wholes = {whole: index.holding([whole], places) for whole in question.wholes}
    terms = [term(whole, {whole}, turns, needed=False) for whole, turns in wholes.items() if turns]
    guesses = 0
    for word in dict.fromkeys(question.words):
        if any(word in each.forms for each in terms):
            continue
        unspaced = is_unspaced(word[0])
        forms = {word} if unspaced else forms_of(index, word)
        turns = index.holding(forms, places)
        # `GitHub` is also written `github`.
        turns.update(*(wholes[whole] for whole, parts in question.wholes.items() if word in parts))
        if not turns and guesses < MOST_RESPELLED and (guess := respelled(index, word)):
            guesses += 1
            forms = forms_of(index, guess)
            if turns := index.holding(forms, places):
                terms.append(term(word, forms, turns, RESPELLED)._replace(read_as=guess))
                continue
        # A pair of characters that is found nowhere most often spans two words.
        terms.append(term(word, forms, turns, HINT if unspaced and not turns else 1))
    hints = dict.fromkeys(question.hints)
    return terms + [term(word, {word}, index.holding([word], places), HINT, needed=False) for word in hints]
