"""Later words that doubt, correct or withdraw a change. A false alarm costs more than a miss."""

import re
from collections.abc import Iterator
from functools import cached_property

from backtrail.model import Speech, Tool, Turn
from backtrail.query.reasons.candidates import DAMPING, Candidates
from backtrail.query.reasons.correcting_prompts import COMPLAINS, VERDICT, complains
from backtrail.query.reasons.replies import is_request, points_back
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.returning_errors import returning_error
from backtrail.query.reasons.sentences import LONGEST_QUOTE, joined, sentences
from backtrail.query.reasons.sources import DOUBTS_AHEAD, Source, Subject
from backtrail.query.reasons.terms import overlap, terms
from backtrail.query.telling_terms import telling_terms
from backtrail.query.turns import Turns
from backtrail.store import bodies
from backtrail.text.error_lines import may_tell_of_error
from backtrail.text.error_signatures import is_vague
from backtrail.text.git_commands import find_commit
from backtrail.text.reported_errors import reported_errors

FOLLOW_UP = 2  # turns; so soon, and with nothing else changed, a complaint need not name the change
VAGUE = 2  # terms; so few, beside an "it" or a "that", open no new subject
RELATED = 0.3

_WORD = r"(?:(?!not |never |and |that |which )\w+ )"  # one that neither denies nor starts another clause
_MISTAKEN = rf"{_WORD}{{0,4}}(?:wrong|incomplete|incorrect|mistaken|flawed|(?:was|is) off)\b"
_BLAMES_THE_CHANGE = (
    rf"\b(?:my|that|previous|earlier|last|first) (?:\w+ )?(?:fix|change|patch|attempt|workaround) {_WORD}{{0,3}}"
    r"(?:(?:did|does|was|is)(?:n't| not) (?:\w+ly )?(?:work|help|fix|solve|cover|enough|sufficient|right|correct)"
    r"|(?:was|is|but) (?:\w+ly )?(?:wrong|incomplete|insufficient)|(?:broke|caused)(?! no))\b"
    rf"|\b(?:my|that|the) (?:\w+ )?(?:diagnosis|theory|hypothesis) {_MISTAKEN}"
)
# These can be about anything that the agent has said.
_TAKES_BACK = (
    rf"\b(?:my|that|the) (?:\w+ )?(?:analysis|assumption|explanation|guess|reasoning) {_MISTAKEN}"
    r"|\bi (?:was wrong|misdiagnosed|misread|misunderstood|got (?:that|this|it) wrong)"
)
# What stands before these is the thing that was suspected.
_RULES_OUT = (
    r"\b(?:(?:was|is)(?:n't| not| never) the (?:real |root |actual )?(?:cause|culprit)"
    r"|had nothing to do with (?:it|this|that)|(?:was|is) a red herring)\b"
)
_HEDGES = r"\b(?:unrelated|separately|if|whether|unless|in case|might|may|maybe|could|(?:not|n't) think)\b"
# Each match holds one of these, which are many times quicker to look for.
_RETRACTING_WORDS = (
    *("wrong", "incomplete", "incorrect", "mistaken", "s off", "flawed", "i mis", "red herring", " cause", "culprit"),
    *("didn't", "did not", "doesn't", "does not", "sufficient", " broke", "nothing to do", "t enough", "t right"),
    "t correct",
)
_ACCEPTS = r"(?i)\b(?:works|working|fixed|pass(?:es|ing)) now\b|\b(?:that|it) (?:worked|works|fixed it)\b"


class _Change:
    """What a change was about, to judge later words by."""

    def __init__(self, found: Candidates, asked: str, reasons: set[str]) -> None:
        self.found, self.asked, self.reasons = found, asked, reasons

    @cached_property
    def terms(self) -> set[str]:
        return self.reasons | telling_terms(f"{self.asked[:2000]}\n{self.found.code.near}")

    def is_named_in(self, text: str) -> bool:
        code, rarity = self.found.code, self.found.rarity
        if any(name in text for name in (code.file, *code.names)):
            return True
        words = terms(text[:1000]) & rarity.weights.keys()
        topic = rarity.vector({*self.found.topics["near"], *self.reasons})
        return overlap(topic, words) / (rarity.length(words) + DAMPING) >= RELATED

    def fits(self, text: str) -> bool:
        """Whether words name nothing of their own, as "still broken" does, or name what the change was about."""
        own = telling_terms(text[:LONGEST_QUOTE])
        return 3 * len(own & self.terms) >= len(own) or _is_vague(text)


def afterwards(turns: Turns, subject: Subject, found: Candidates, asked: str, reasons: set[str]) -> Iterator[Source]:
    """In order of time. `asked` is the whole request, and `reasons` holds the terms of the best reasons."""
    change, errors = _Change(found, asked, reasons), set(reported_errors(asked))
    latest = on_topic = True  # nothing else has been changed since; nor spoken of
    for ahead, head in enumerate(turns.later(subject.head, DOUBTS_AHEAD), 1):
        prompt, latest = turns.question(head), latest and ahead <= FOLLOW_UP
        again = errors and returning_error(prompt, errors)
        moves_on = False
        if doubt := again or _complaint(prompt, change, latest=latest, on_topic=on_topic):
            yield Source("prompt", doubt, head)
            latest = on_topic = True
        elif latest:
            moves_on = is_request(prompt) and not _is_vague(prompt)
            on_topic &= not re.search(_ACCEPTS, prompt[:LONGEST_QUOTE]) and (not moves_on or change.fits(prompt))
        # The calls matter only while nothing else has been changed.
        answers = (Speech("answer", text) for text in ([] if latest else bodies.said(turns.db, head, "answer")))
        for step in turns.load(head).steps if latest else answers:
            if isinstance(step, Tool):
                # Another edit of the same file goes on with the change, unless it was asked for as other work.
                latest &= not any(
                    each.changed and not (on_topic and each.path == subject.path) for each in step.touches
                )
            elif step.kind == "answer" and (quote := _retraction(step.text, change, latest=latest, on_topic=on_topic)):
                yield Source(step.kind, quote, head)
        latest = latest and on_topic and not (_commits(turn := turns.load(head)) or (moves_on and turn.changes()))
        on_topic &= not moves_on  # a later "that is wrong" is about this turn's answer


def errors_to_follow(asked: str) -> set[str]:
    """Those of a request's errors that are particular enough to be looked for in other sessions."""
    return {mark for mark in reported_errors(asked) if may_tell_of_error(mark) and not is_vague(mark)}


def _complaint(prompt: str, change: _Change, *, latest: bool, on_topic: bool) -> str:
    """The prompt as a quote, if its sentence that complains is about the change."""
    if not complains(prompt):
        return ""
    start = prompt[:LONGEST_QUOTE].replace("’", "'")
    said = re.split(r"(?<=[.!?])\s+|\n", start)
    if (at := next((at for at, each in enumerate(said) if _states(COMPLAINS, each)), None)) is None:
        return ""
    verdict = re.search(VERDICT, said[at])
    subject = said[at][: verdict.start()] if verdict else re.sub(COMPLAINS, "", said[at])
    # One that does not name its subject means what was last spoken of.
    is_clear = not change.terms.isdisjoint(telling_terms(subject)) or (on_topic and not re.search(_ACCEPTS, start))
    return (
        task_in(prompt)
        if (latest and is_clear and change.fits(subject)) or change.is_named_in(" ".join(said[at:]))
        else ""
    )


def _retraction(answer: str, change: _Change, *, latest: bool, on_topic: bool) -> str:
    """The sentence that takes the change back, with those after it that say what is true."""
    if not any(map(_may_retract, _plain(answer[:4000]).split("\n"))):
        return ""
    said = sentences(answer[:5000])
    for at, sentence in enumerate(said):
        if not _may_retract(text := _plain(sentence.text)) or text.endswith("?"):
            continue
        runs = (joined(said[at : at + size]) for size in (3, 2, 1))
        quote = next(run for run in runs if len(run) <= LONGEST_QUOTE)
        if _states(_BLAMES_THE_CHANGE, text):
            about = latest or change.is_named_in(quote)
        elif _states(_TAKES_BACK, text):
            about = (latest and on_topic) or change.is_named_in(quote)
        else:
            # "My change is not the cause" clears the change, but "keepalive was not the cause" drops its reason.
            suspect = text[: found.start()] if (found := _states(_RULES_OUT, text)) else ""
            about = latest and on_topic and not change.terms.isdisjoint(telling_terms(suspect))
        if about:
            return quote
    return ""


def _is_vague(text: str) -> bool:
    return len(telling_terms(text[:LONGEST_QUOTE])) <= VAGUE and points_back(text[:LONGEST_QUOTE])


def _states(pattern: str, sentence: str) -> re.Match[str] | None:
    found = re.search(pattern, sentence)
    return found if found and not re.search(_HEDGES, sentence[: found.end()], re.IGNORECASE) else None


def _may_retract(text: str) -> bool:
    has_word = any(map(text.__contains__, _RETRACTING_WORDS))
    return has_word and any(re.search(each, text) for each in (_BLAMES_THE_CHANGE, _TAKES_BACK, _RULES_OUT))


def _plain(text: str) -> str:
    return text.replace("’", "'").lower()


def _commits(turn: Turn) -> bool:
    return any(find_commit(tool.command) for tool in turn.tools())
