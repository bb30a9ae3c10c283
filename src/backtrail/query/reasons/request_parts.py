"""The request as one quote: the best prompt, what it points at, and a second prompt where the task took two."""

from collections.abc import Container
from typing import NamedTuple

from backtrail.query.reasons.candidates import Candidates
from backtrail.query.reasons.replies import chosen_options, is_reply, is_request, states_a_task
from backtrail.query.reasons.request_ranking import RELATED, Request
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sentences import LONGEST_QUOTE, excerpt
from backtrail.query.reasons.sources import Source
from backtrail.query.reasons.terms import repeats, terms

MOST_BEHIND = 2.0  # a second prompt whose score is further below the best is left out
MOST_PROCEDURE = 0.1  # and so is one with a greater share of words such as "commit" and "push"
SHORTEST_PROMPT = 25  # bytes, of a second one
SHORTEST_PART = 70  # characters, unless it is whole
BRACKETS = len(" (earlier: )")


class RequestPart(NamedTuple):
    role: str  # empty for the first
    source: Source  # its text is the quote


def best_requests(scored: list[tuple[float, Request]], most: int) -> list[Request]:
    """The one to lead with first. A reply such as "2" follows the task that it answers."""
    if not scored:
        return []
    (top, best), *others = sorted(scored, key=lambda pair: -pair[0])
    picks = is_reply(best.source.text) and not states_a_task(best.source.text)
    close = (
        each
        for value, each in others
        if value >= top - MOST_BEHIND or (picks and each.source.changes_between == best.source.changes_between)
    )
    if not (second := next((each for each in close if _adds_to(best, each)), None)):
        return [best]
    if not is_request(best.source.text) and is_request(second.source.text) and _is_earlier(second.source, best.source):
        return [second, best][:most]
    return [best, second][:most]


def _is_earlier(one: Source, other: Source) -> bool:
    return one.messages_away > other.messages_away


def _adds_to(first: Request, second: Request) -> bool:
    text = second.source.text
    if second.referent and not first.referent:
        return True
    if second.features["mid-turn"] and second.features["like work"] < RELATED:
        return False
    is_slight = len(text.encode()) < SHORTEST_PROMPT and states_a_task(first.source.text)
    if is_slight or not is_request(text) or second.features["procedure"] > MOST_PROCEDURE:
        return False
    return not repeats(terms(first.source.text[:LONGEST_QUOTE]), terms(text[:LONGEST_QUOTE]))


def quoted_parts(best: list[Request], found: Candidates, without: Container[str] = ()) -> list[RequestPart]:
    """The first prompt is cut only for what it points at. The other parts share the room that it leaves."""
    if not best:
        return []
    first, about = best[0].source, found.rarity.vector({*found.topics["change"], *found.topics["near"]})
    referent = next((each.referent for each in best if each.referent and each.referent.kind not in without), None)
    rest: list[RequestPart] = []
    for source, own, _ in best:
        if source is not first and states_a_task(source.text):
            rest.append(RequestPart("earlier" if _is_earlier(source, first) else "then", source))
        if referent and own is referent:
            rest.append(RequestPart(_role(source, referent), referent))
    needed = _least_room(rest[:1]) if rest and rest[0].source is referent else 0
    lead = first._replace(text=task_in(first.text, about, LONGEST_QUOTE - needed))
    while _least_room(rest) > LONGEST_QUOTE - len(lead.text):
        rest.pop()
    room = LONGEST_QUOTE - len(lead.text) - BRACKETS * len(rest)
    for done, at in enumerate(sorted(range(len(rest)), key=lambda at: len(rest[at].source.text))):
        (role, source), share = rest[at], room // (len(rest) - done)
        text = excerpt(source.text, share) if source is referent else task_in(source.text, about, share)
        rest[at], room = RequestPart(role, source._replace(text=text)), room - len(text)
    return [RequestPart("", lead), *rest]


def _role(prompt: Source, referent: Source) -> str:
    if referent.kind != "answer":
        return referent.kind
    return "chose" if referent.head != prompt.head and chosen_options(prompt.text) else "agent"


def _least_room(parts: list[RequestPart]) -> int:
    return sum(min(len(each.source.text), SHORTEST_PART) + BRACKETS for each in parts)
