"""The recorded reasons for some of a file's lines."""

import re
from typing import NamedTuple, cast

from backtrail.hooks.authored_lines import AuthoredLine
from backtrail.model import CHANGES, Tool
from backtrail.query.files.file_actions import Act
from backtrail.query.files.hits import subject_of
from backtrail.query.identity.targets import Target
from backtrail.query.lines.reversals import replacement_of
from backtrail.query.lines.spans import spans_of, spans_text
from backtrail.query.reasons.cues import gives_a_cause
from backtrail.query.reasons.explain import BRIEF, Quotation, explain
from backtrail.query.reasons.replies import background, is_request
from backtrail.query.turns import Turns
from backtrail.render.hook_context import Quote

MOST_OPENED = 6
MOST_GROUNDS = 3
MOST_SPANS = 3
SHORTEST_OFFER = 30
SHORTEST_REQUEST = 12  # characters
SPEAKERS = {
    "prompt": "told", "reply": "told", "plan": "planned", "review": "review said", "commit": "commit said",
    "output": "output",
}  # fmt: skip
SMALL = 20  # changed lines; in a turn with so few, whatever was said is about them


class LineReason(NamedTuple):
    first: AuthoredLine
    lines: str  # as in `12-14, 20`
    quotes: list[Quote]
    explained: bool  # someone gave a cause, and not only a wish
    small: bool  # the turn did little else, so even a wish is about just these lines
    glossed: bool  # the agent's words only tell what it did about the request
    standing: str  # for the heading, which is kept when quotes are cut for room


def best_reasons(turns: Turns, target: Target, lines: list[AuthoredLine], most: int = MOST_GROUNDS) -> list[LineReason]:
    """The best few. Of the turns that wrote most and those that wrote last, the ones that give a cause come first."""
    by_turn: dict[int, list[AuthoredLine]] = {}
    for line in sorted(lines, key=lambda line: -line.at):
        by_turn.setdefault(line.turn, []).append(line)
    newest = list(by_turn.values())
    largest = sorted(newest[MOST_OPENED // 2 :], key=len, reverse=True)
    found: list[LineReason] = []
    for own in [*newest[: MOST_OPENED // 2], *largest[: MOST_OPENED // 2]]:
        if sum(each.explained for each in found) < most:
            found.append(_reason(turns, own))
    best = sorted((each for each in found if each.quotes), key=lambda each: not each.explained)[:most]
    return [_with_replacement(turns, target, each) for each in best]


def _with_replacement(turns: Turns, target: Target, reason: LineReason) -> LineReason:
    said = " ".join(text or "" for _, text, _ in reason.quotes)
    if not (cause := replacement_of(turns, target, reason.first.turn, reason.first.at, said)):
        return reason
    later: Quote = (f"reversed in {cause[0].reference or 'a later turn'}", cause[0].text, 300)
    return reason._replace(quotes=[*reason.quotes, later], standing=", from work that was later partly reversed")


def _reason(turns: Turns, own: list[AuthoredLine]) -> LineReason:
    first, turn = min(own, key=lambda line: line.step), turns.load(own[0].turn)
    tool = cast(Tool, turn.steps[first.step])
    why = explain(turns, subject_of(first.head, [Act(turn, first.step, tool, tool.touches[first.touch])]), BRIEF)
    changes = (touch.diff for each in turn.tools() for touch in each.touches if touch.op in CHANGES)
    small = first.turn == first.head and sum(diff.count("\n+") + diff.count("\n-") for diff in changes) <= SMALL
    asked = why.request.text if why.request and _is_specific(why.request.text, small=small) else ""
    label = "asked" if why.request and why.request.reference == turns.reference(first.head) else "asked earlier"
    offer = (background(turns, first.head).proposal or "").rpartition("? … ")[2]  # "Shall I?" adds nothing
    reasons = [each for each in why.reasons if each.text not in asked and each.kind != "comment"]  # it sees those
    quotes: list[Quote] = [(label, asked, 220)] if asked else []
    if len(offer) >= SHORTEST_OFFER and not (offer.endswith(":") or re.search(r": [^:]{,40}\?$", offer)):
        quotes.append(("agreed to", offer, 220))
    said = reasons[0].text if reasons else ""
    reasoned = gives_a_cause(said) or (small and bool(said))
    if said and (reasoned or quotes):
        quotes.append(labelled_quote(reasons[0]))
    explained = any(gives_a_cause((text or "")[:width]) for _, text, width in quotes)
    quotes += [("but later", each.text, 300) for each in why.afterwards[:1] if quotes]
    standing = ", from work that was later doubted" if why.afterwards else ""
    return LineReason(first, _spans(own), quotes, explained, small, not reasoned, standing)


def _is_specific(question: str, *, small: bool) -> bool:
    """Of a small change, even two words can tell."""
    return (len(question) >= SHORTEST_REQUEST or (small and " " in question)) and is_request(question)


def labelled_quote(said: Quotation) -> Quote:
    return SPEAKERS.get(said.kind, "agent said"), said.text, 300


def _spans(lines: list[AuthoredLine]) -> str:
    """Runs of lines, joined across the brackets and blank lines between them."""
    numbers = {line.number for line in lines}
    gaps = {number + step for number in numbers for step in (1, 2) if {number + step + 1, number + 3} & numbers}
    return spans_text(spans_of(sorted(numbers | gaps)), MOST_SPANS)
