"""The terms of a text that say what it is about."""

import re

from backtrail.query.reasons.terms import terms
from backtrail.text.stop_words import STOP_WORDS

# What people say whatever they are asking for, and what any program has.
_EVERYDAY = STOP_WORDS | frozenset(
    """able actually add added adding already always another anything back bit btw change changed changes check come
    currently done dont else even every everything find fine first fix fixed get gets getting give go goes going good
    got great help hey instead keep know last let lets like look looking looks make makes making many maybe mean more
    most much must need needed needs new next nothing now off okay once one only please put quite rather really right
    said same say says see seem seems since something still sure take tell thank thanks thing things think time today
    try trying two update updated use used uses using want wanted wants way well without won work worked working works
    write yeah yes yet
    code commit data false file files line lines list main message name none null return self string text true
    value""".split()  # noqa: SIM905
)


def telling_terms(text: str) -> set[str]:
    """The common words that are left out are English and Russian."""
    return terms(" ".join(word for word in re.findall(r"\w+", text) if word.lower() not in _EVERYDAY))
