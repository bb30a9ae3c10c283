"""What a reply such as "yes" or "2" stands for."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from backtrail.query.reasons.picks import pick_in, rejects, takes_all
from backtrail.query.reasons.sentences import Sentence, excerpt, joined, sentences
from backtrail.query.turns import QUESTION_EXCERPT, Turns
from backtrail.text.assent import is_bare_reply

LONGEST_REPLY = 120
LONGEST_OFFER = 600
SHORTEST_OFFER = 30
LOOK_BACK = 12  # turns

_OPENS_WITH_ASSENT = r"(yes|yeah|yep|yup|sure|go ahead|do it|do that|sounds good|option \w\b|(let'?s )?go with)\b"
_OFFERS = r"(?i)\b(?:(?:want|like) me to|sh(?:ould|all) I|do you want|if you(?: want|'d like)|I can also)\b"
_ADVISES = (
    r"(?i)\b(?:recommend|I (?:suggest|propose|would|can)|I'd|we (?:c|sh)ould|the fix (?:is|would)|cleanest|simplest)"
)
_POINTS_BACK = r"(?i)\b(?:this|that|it|these|those|them|proceed|go ahead)\b"


class Background(NamedTuple):
    asked_before: str | None = None
    proposal: str | None = None


def is_reply(prompt: str) -> bool:
    """Whether a prompt accepts, or chooses from, what the agent had offered."""
    if not prompt or len(prompt) > LONGEST_REPLY or prompt[0] in "/!$":
        return False
    return not states_a_task(prompt) or bool(re.match(_OPENS_WITH_ASSENT, prompt.lower()) or chosen_options(prompt))


def states_a_task(prompt: str) -> bool:
    """Not a bare "yes", a choice from a list, a slash command without words, a shell command or a stand-in."""
    if re.fullmatch(r"(?s)[/$][\w:-]+|!(?!!).*|\[left out of [\w ]+\]", prompt):
        return False
    return not is_bare_reply(prompt)


def points_back(prompt: str) -> bool:
    """Whether a short prompt speaks of something that the agent had said, as in "can we fix those?"."""
    return is_reply(prompt) or re.search(_POINTS_BACK, prompt) is not None


def is_request(prompt: str) -> bool:
    """Whether a prompt says by itself what is wanted."""
    return states_a_task(prompt) and not is_reply(prompt)


def requests_in(turns: Turns, heads: Iterable[int]) -> Iterator[int]:
    """The turns in which the person said what they wanted, and did not take it back."""
    for head in heads:
        if is_request(turns.question(head)) and not ((turn := turns.load(head)).withdrawn or turn.plan_from):
            yield head


def chosen_options(prompt: str) -> frozenset[str]:
    """The numbers or letters that a prompt picks from a list, as in "let's do 2 and 3" or "or no, do c"."""
    return pick_in(prompt).chosen


def background(turns: Turns, head: int) -> Background:
    """For a reply such as "yes" or "2", or a plan's button: the request behind it, and the offer it accepts."""
    prompt = turns.question(head)
    if turns.load(head).plan_from:
        planning = turns.leading_to(head, LOOK_BACK)
        return Background(
            next((turns.question(each)[:QUESTION_EXCERPT] for each in requests_in(turns, planning)), None)
        )
    if not is_reply(prompt) or not (earlier := turns.leading_to(head, LOOK_BACK)):
        return Background()
    asked = next(map(turns.question, requests_in(turns, earlier)), "")
    if any(pick_in(prompt)):
        offer = _picked(turns, head, earlier)
    else:
        last = next((text for each in earlier[:2] if (text := turns.load(each).conclusion)), "")
        is_for_a_list = takes_all(prompt) and not re.search(_OFFERS, last)  # one item's advice would stand for all
        offer = "" if rejects(prompt) or is_for_a_list else _offer(sentences(last[-12_000:]))
    return Background(asked[:QUESTION_EXCERPT] or None, excerpt(offer, LONGEST_OFFER) or None)


def _picked(turns: Turns, head: int, earlier: list[int]) -> str:
    from backtrail.query.reasons.choices import MENU_REACH, Message, choices_in

    talk = []
    for turn in map(turns.load, reversed(earlier[:MENU_REACH])):
        talk += [Message(turn.question, by_person=True), Message(turn.conclusion, by_person=False)]
    talk = [each for each in talk if each.text]
    sequel = "".join(turns.load(head).said("thinking", "answer")[:1])
    choices = choices_in([*talk, Message(turns.question(head), by_person=True), Message(sequel, by_person=False)])
    return " ".join(
        each.menu.items[label] for each in choices if each.made == len(talk) for label in sorted(each.named)
    )


def _offer(said: list[Sentence]) -> str:
    """What a message offers to do. "Shall I do that?" comes with what it had recommended."""
    offers = [at for at, each in enumerate(said) if re.search(_OFFERS, each.text)]
    offers = offers or [at for at, each in enumerate(said) if each.text.endswith("?") and not each.item]
    asking = _with_list(said, offers[-1]) if offers else ""
    if len(asking) >= SHORTEST_OFFER and not re.search(_POINTS_BACK, asking):
        return asking
    before = said[: offers[-1]] if offers else said
    advice = [at for at, each in enumerate(before) if re.search(_ADVISES, each.text)]
    advice = advice or [at for at, each in enumerate(before) if each.text.endswith(":")]
    advice = advice or [at for at, each in enumerate(before) if offers or len(each.text) >= SHORTEST_OFFER // 2]
    return f"{_with_list(before, advice[-1]) if advice else ''} {asking}".strip()


def _with_list(said: list[Sentence], at: int) -> str:
    """A sentence, and if it ends in a colon, the first items that it introduces."""
    return joined(said[at : at + (4 if said[at].text.endswith(":") else 1)])
