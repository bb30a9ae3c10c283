"""Which turns matter most to a file or folder. A score is the base 2 logarithm of a number of lines, plus bonuses."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from math import log2
from typing import Literal, NamedTuple

from backtrail.query.files.survival import SUPPORTING, Keys, Survival
from backtrail.query.reasons.correcting_prompts import PLAIN_NO, correction_among, is_refactoring, talk_before
from backtrail.query.turns import Turns

SHORTLIST = 7  # of each kind, whose prompts are read
LARGE = 15  # lines
REPLACEMENT = 0.4  # new lines for each one taken out; with fewer, the work was abandoned
TRIFLE = 0.05  # of the largest piece of work that stands in a folder
DEAD_ENDS = 2
TAKEN_OUT, OBJECTED, CORRECTED, FAULTED, TIDIED = 1, 2, 1, 0.5, -2

Standing = Literal["current", "replaced", "abandoned"]


class Choice(NamedTuple):
    score: float
    head: int
    standing: Standing
    keys: Keys  # the lines that it is about
    remover: int | None = None  # None also for lines that are gone, if no logged edit took them out
    corrected: bool = False


def ranked_choices(turns: Turns, survival: Survival, sessions: Mapping[int, int]) -> list[Choice]:
    """In the order in which they deserve a place: the best of each kind, of each session, and then the rest."""
    left = ((head, keys & survival.present) for head, keys in survival.written.items())
    kinds = (
        [Choice(_size(survival, keys), head, "current", keys) for head, keys in left if keys],
        list(_removals(turns, survival)),
    )
    shortlist = [each for kind in kinds for each in best([each for each in kind if each.head in sessions])[:SHORTLIST]]
    ranked = best([_weighed(turns, each) for each in shortlist])
    of_kinds = {each.standing == "current": each for each in reversed(ranked) if survival.weight(each.keys) >= LARGE}
    of_sessions = {(sessions[each.head], each.standing == "current"): each for each in reversed(ranked)}
    return [*best(list(of_kinds.values())), *best(list(of_sessions.values())), *ranked]


def for_folder(choices: list[Choice], survival: Survival) -> list[Choice]:
    """Its code comes first, with a few dead ends. Then come the others and the tests; trifles are left out."""
    standing = (survival.weight(each.keys) for each in choices if each.standing == "current")
    least = min(LARGE, TRIFLE * max(standing, default=0))
    kept = [each for each in choices if survival.weight(each.keys) >= least]
    code = [each for each in kept if survival.weight(each.keys) > SUPPORTING * len(each.keys)]
    removed = list(dict.fromkeys(each.head for each in code if each.standing != "current"))
    return [*(each for each in code if each.standing == "current" or each.head in removed[:DEAD_ENDS]), *kept]


def best(choices: list[Choice]) -> list[Choice]:
    return sorted(choices, key=lambda each: -each.score)


def _size(survival: Survival, keys: Keys) -> float:
    return log2(1 + survival.weight(keys))


def _removals(turns: Turns, survival: Survival) -> Iterator[Choice]:
    """For each turn that took much out: the work that it ended, or itself, if no log shows who wrote that."""
    removed, written = survival.removed, survival.written
    largest = sorted(removed, key=lambda head: -survival.weight(removed[head]))[: 2 * SHORTLIST]
    moved = survival.added_elsewhere(largest)
    leaving = (removed[head] & moved[head] for head in largest)
    yield from _vanished(survival, survival.removers.keys() - set().union(*leaving))
    for remover in largest:
        lost = removed[remover] - moved[remover]
        if 2 * len(lost) <= len(removed[remover]) or _is_merge(turns.question(remover)):
            continue
        ended = {key for key in lost if survival.authors.get(key, remover) != remover}
        is_replaced = survival.weight(written.get(remover, set())) >= REPLACEMENT * survival.weight(lost)
        for author, _ in Counter(map(survival.authors.__getitem__, survival.code_among(ended))).most_common(1):
            if len(ended) >= min(LARGE, len(written[author]) / 2):
                # Tests that went with it show how much had been built.
                score = log2(1 + (survival.weight(ended) + len(ended)) / 2) + TAKEN_OUT * (len(ended) >= LARGE)
                yield Choice(score, author, "replaced" if is_replaced else "abandoned", ended, remover)
        if len(older := lost - survival.authors.keys()) >= LARGE and not is_replaced:
            yield Choice(_size(survival, older), remover, "current", older)


def _is_merge(prompt: str) -> bool:
    """What a merge drops was decided on another branch."""
    return re.search(r"\b(?:merge (?:conflict|issue|with|main|master)|rebas)", prompt[:300].lower()) is not None


def _vanished(survival: Survival, taken_out: Keys) -> Iterator[Choice]:
    """Work of which much is gone, although no logged edit took it out for good."""
    for head, written in survival.written.items():
        gone = written - survival.present - taken_out
        if survival.weight(gone) >= max(2 * LARGE, survival.weight(written) / 2):
            yield Choice(_size(survival, gone) + TAKEN_OUT * len(gone) / len(written), head, "abandoned", gone)


def _weighed(turns: Turns, choice: Choice) -> Choice:
    """By what the person said to bring it about."""
    if choice.standing != "current" and not choice.remover:
        return choice
    talk = talk_before(turns, choice.remover or choice.head)
    if not ((correction := correction_among(turns, talk)) and correction.is_certain):
        return choice._replace(score=choice.score + TIDIED * is_refactoring(turns.question(talk[-1])))
    bonus = OBJECTED if correction.kind in PLAIN_NO else FAULTED if correction.kind == "fault" else CORRECTED
    return choice._replace(score=choice.score + bonus, corrected=bonus > FAULTED)
