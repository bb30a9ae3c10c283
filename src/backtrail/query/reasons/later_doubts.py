"""Later words that doubt, correct or withdraw a change."""

import re
from collections.abc import Iterator

from backtrail.model import Speech, Tool, Turn
from backtrail.query.reasons.candidates import DAMPING, Candidates
from backtrail.query.reasons.correcting_prompts import COMPLAINS, complains
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sentences import LONGEST_QUOTE, joined, sentences
from backtrail.query.reasons.sources import DOUBTS_AHEAD, Source, Subject
from backtrail.query.reasons.terms import Vector, overlap, terms
from backtrail.query.turns import Turns
from backtrail.store import bodies
from backtrail.text.error_lines import may_tell_of_error
from backtrail.text.error_signatures import is_vague
from backtrail.text.git_commands import find_commit
from backtrail.text.reported_errors import reported_errors

FOLLOW_UP = 2  # turns; so soon, and with nothing else changed, a complaint need not name the change
VAGUE = 6  # words
RELATED = 0.3

_RETRACTS = (
    r"\b(?:my|that|the) (?:\w+ )?(?:diagnosis|analysis|theory|hypothesis|assumption|explanation|guess|reasoning)"
    r" (?:\w+ ){0,4}(?:wrong|incomplete|incorrect|mistaken|off|flawed)\b"
    r"|\bi (?:was wrong|misdiagnosed|misread|misunderstood|got (?:that|this|it) wrong)|\bred herring"
    r"|\b(?:my|that|(?:previous|earlier|last|first)) (?:fix|change|patch|attempt|workaround) (?:\w+ ){0,2}"
    r"(?:(?:didn't|did not|doesn't)(?! match| apply| land)|wasn't|was not|wrong|incomplete|insufficient|broke|caused)\b"
    r"|\b(?:wasn't|was not|isn't|is not) the (?:real |root |actual )?cause"
)
# Each match holds one of these, which are many times quicker to look for.
_RETRACTING_WORDS = (
    *("wrong", "incomplete", "incorrect", "mistaken", " off", "flawed", "i mis", "red herring", " cause"),
    *("didn't", "did not", "doesn't", "wasn't", "was not", "insufficient", " broke"),
)


def afterwards(turns: Turns, subject: Subject, found: Candidates, asked: str, reasons: set[str]) -> Iterator[Source]:
    """In order of time. `asked` is the whole request, and `reasons` holds the terms of the best reasons."""
    topic = found.rarity.vector({*found.topics["near"], *reasons})
    errors = reported_errors(asked).keys()
    follows = True  # nothing else has been changed since
    for ahead, head in enumerate(turns.later(subject.head, DOUBTS_AHEAD), 1):
        prompt, follows = turns.question(head), follows and ahead <= FOLLOW_UP
        again = errors and not errors.isdisjoint(reported_errors(prompt))
        if again or (complains(prompt) and (_is_about(prompt, found, topic) or (follows and _fits(prompt, asked)))):
            yield Source("prompt", task_in(prompt), head)
            follows = True
        # The calls matter only while nothing else has been changed.
        answers = (Speech("answer", text) for text in ([] if follows else bodies.said(turns.db, head, "answer")))
        for step in turns.load(head).steps if follows else answers:
            if isinstance(step, Tool):
                follows &= not any(touch.changed and touch.path != subject.path for touch in step.touches)
            elif (quote := _retraction(step)) and (follows or _is_about(quote, found, topic)):
                yield Source(step.kind, quote, head)
        follows = follows and not _commits(turns.load(head))


def errors_to_follow(asked: str) -> set[str]:
    """Those of a request's errors that are particular enough to be looked for in other sessions."""
    return {mark for mark in reported_errors(asked) if may_tell_of_error(mark) and not is_vague(mark)}


def _retraction(speech: Speech) -> str:
    """The sentence that takes something back, with those after it that say what is true."""
    if speech.kind != "answer" or not _retracts(speech.text[:4000]):
        return ""
    said = sentences(speech.text[:5000])
    start = next((at for at, each in enumerate(said) if _retracts(each.text)), None)
    if start is None:
        return ""
    runs = (joined(said[start : start + size]) for size in (3, 2, 1))
    return next(run for run in runs if len(run) <= LONGEST_QUOTE)


def _retracts(text: str) -> bool:
    lines = text.replace("’", "'").lower().split("\n")
    return any(re.search(_RETRACTS, line) for line in lines if any(map(line.__contains__, _RETRACTING_WORDS)))


def _fits(complaint: str, asked: str) -> bool:
    """Whether a complaint names nothing of its own, as "that didn't work" does, or names what the request did."""
    own = {term for term in terms(re.sub(COMPLAINS, "", complaint[:LONGEST_QUOTE])) if len(term) > 3}
    return len(own) <= VAGUE or 3 * len(own & terms(asked[:2000])) >= len(own)


def _is_about(text: str, found: Candidates, topic: Vector) -> bool:
    words = terms(text[:1000]) & found.rarity.weights.keys()
    named = any(name in text for name in (found.code.file, *found.code.names))
    return named or overlap(topic, words) / (found.rarity.length(words) + DAMPING) >= RELATED


def _commits(turn: Turn) -> bool:
    return any(find_commit(tool.command) for tool in turn.tools())
