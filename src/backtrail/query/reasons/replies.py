"""What a reply such as "yes" or "2" stands for."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from backtrail.query.reasons.sentences import Sentence, excerpt, joined, sentences
from backtrail.query.turns import QUESTION_EXCERPT, Turns

LONGEST_REPLY = 120
LONGEST_OFFER = 600
LOOK_BACK = 12  # turns

_ASSENT = frozenset(
    """y yes yeah yep yup ya ok okay k sure fine good great perfect right correct agreed agree approved lgtm please pls
    thanks thank you go ahead on for with do it that this them those these both all of the and then now just so let's
    lets continue proceed implement apply fix make change changes proposed plan option number approach one two three
    first second third last sounds looks to me try again start ship a b c d no nope or but wait actually hmm can could
    should shall we i i'd like want think maybe too also instead rather use pick take tackle resume keep going carry
    next
    hi hello hey ja oui si sí да ок давай хорошо 好 好的 可以 是 是的 继续 行 はい""".split()  # noqa: SIM905
)
_OPENS_WITH_ASSENT = r"(yes|yeah|yep|yup|sure|go ahead|do it|do that|sounds good|option \w\b|(let'?s )?go with)\b"
_ORDINALS = {"first": "1", "second": "2", "third": "3"}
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
    return not states_a_task(prompt) or re.match(_OPENS_WITH_ASSENT, prompt.lower()) is not None


def states_a_task(prompt: str) -> bool:
    """Not a bare "yes", a choice from a list, a slash command without words, a shell command or a stand-in."""
    if re.fullmatch(r"(?s)[/$][\w:-]+|!.*|\[left out of [\w ]+\]", prompt):
        return False
    words = re.findall(r"[\w']+", prompt[: 2 * LONGEST_REPLY].lower().replace("’", "'"))
    return not all(word in _ASSENT or word.isdecimal() for word in words)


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
    text = prompt[:400].lower().replace("’", "'")
    labels = re.findall(r"(?<!not )\b(?:option|approach) (\w)\b", text)
    if len(text) <= LONGEST_REPLY // 2 and not re.search(r"\b(?:all|both|not|skip|except|but|ignore|rest)\b", text):
        labels += re.findall(r"(?<![\w.'/-])(\d\d?|[bcd]|a(?= ?[).,]|$))(?![\w'/-]|\.\w)", text)
        labels += [_ORDINALS[word] for word in re.findall(r"\b(first|second|third)(?: one| option|$)", text)]
    return frozenset(labels)


def background(turns: Turns, head: int) -> Background:
    """For a reply such as "yes" or "2", or a plan's button: the request behind it, and the offer it accepts."""
    prompt = turns.question(head)
    if turns.load(head).plan_from:
        planning = turns.leading_to(head, LOOK_BACK)
        return Background(
            next((turns.question(each)[:QUESTION_EXCERPT] for each in requests_in(turns, planning)), None)
        )
    if not is_reply(prompt) or not (earlier := turns.earlier(head, LOOK_BACK)):
        return Background()
    asked = next(map(turns.question, requests_in(turns, earlier)), "")
    said = sentences(next((text for each in earlier[:2] if (text := turns.load(each).conclusion)), "")[-12_000:])
    offer = _chosen(said, chosen_options(prompt)) or _offer(said)
    return Background(asked[:QUESTION_EXCERPT] or None, excerpt(offer, LONGEST_OFFER) or None)


def _chosen(said: list[Sentence], labels: frozenset[str]) -> str:
    options = []
    for label in sorted(labels):
        if own := [each for each in said if each.option == label]:
            headed = not any(each.heading == own[0].heading and each.option != label for each in said)
            options.append(
                f"{own[0].heading}: {joined(own)}" if headed and own[0].heading else f"{label}. {joined(own)}"
            )
    return " ".join(options)


def _offer(said: list[Sentence]) -> str:
    """What a message offers to do. "Shall I do that?" comes with what it had recommended."""
    offers = [at for at, each in enumerate(said) if re.search(_OFFERS, each.text)]
    offers = offers or [at for at, each in enumerate(said) if each.text.endswith("?") and not each.item]
    asking = _with_list(said, offers[-1]) if offers else ""
    if len(asking) >= LONGEST_REPLY // 4 and not re.search(_POINTS_BACK, asking):
        return asking
    before = said[: offers[-1]] if offers else said
    advice = [at for at, each in enumerate(before) if re.search(_ADVISES, each.text)]
    advice = advice or [at for at, each in enumerate(before) if each.text.endswith(":")] or list(range(len(before)))
    return f"{_with_list(before, advice[-1]) if advice else ''} {asking}".strip()


def _with_list(said: list[Sentence], at: int) -> str:
    """A sentence, and if it ends in a colon, the first items that it introduces."""
    return joined(said[at : at + (4 if said[at].text.endswith(":") else 1)])
