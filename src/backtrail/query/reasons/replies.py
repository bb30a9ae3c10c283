"""What a reply such as "yes" or "2" stands for."""

import re
from typing import NamedTuple

from backtrail.query.reasons import prose
from backtrail.query.reasons.prose import THIN, ending, excerpt
from backtrail.query.turns import QUESTION_EXCERPT, Turns

TERSE = 12  # a prompt shorter than this says little by itself
LOOK_BACK = 12
OFFERS = (
    "want me to",
    "like me to",
    "should i",
    "shall i",
    "do you want",
    "if you want",
    "if you'd like",
    "i can also",
)
ADVICE = (
    "recommend", "recommendation", "i suggest", "i propose", "i'd", "i would", "we could", "we should", "you can",
    "i can", "the fix is", "the fix would", "cleanest", "simplest", "proposed",
)  # fmt: skip
POINTERS = ("this", "that", "it", "these", "those", "them", "proceed", "go ahead")
ASSENT = frozenset(
    """y yes yeah yep yup ya ok okay k sure fine good great perfect right correct agreed agree approved lgtm please pls
    thanks thank you go ahead on for with do it that this them those these both all of the and then now just so let's
    lets continue proceed implement apply fix make change changes plan option number approach one two three first second
    third last sounds looks to me try again start ship a b c d
    ja oui si sí да ок давай хорошо 好 好的 可以 是 是的 继续 行 はい""".split()  # noqa: SIM905
)
OPENS_WITH_ASSENT = r"(yes|yeah|yep|yup|sure|go ahead|do it|do that|sounds good|option \w\b|(let'?s )?go with)\b"
ORDINALS = {"first": "1", "second": "2", "third": "3", "one": "1", "two": "2", "three": "3"}


class Background(NamedTuple):
    asked_before: str | None = None
    proposal: str | None = None


def is_reply(question: str) -> bool:
    """Whether a prompt only accepts, or chooses from, what the agent had offered."""
    if len(question) > 2 * THIN or question.startswith("/"):
        return False
    words = re.findall(r"[\w']+", question.lower())
    plain = bool(question) and all(word in ASSENT or word.isdecimal() for word in words)
    return plain or re.match(OPENS_WITH_ASSENT, question.lower()) is not None


def is_request(question: str) -> bool:
    """Whether a prompt says by itself what is wanted."""
    return len(question) >= TERSE and not is_reply(question)


def background(turns: Turns, head: int) -> Background:
    """For a reply such as "yes" or "2": the request that began it, and the offer that it accepts."""
    question = turns.question(head)
    reply = is_reply(question)
    earlier = turns.earlier(head, LOOK_BACK) if reply or (len(question) < TERSE and question[:1] != "/") else []
    if not earlier:
        return Background()
    requests = (asked for each in earlier if (asked := turns.question(each)) and not is_reply(asked))
    offers = (said for each in earlier[:2] if (said := turns.load(each).conclusion))
    offer = next(offers, "") if reply else ""
    return Background(
        next(requests, "")[:QUESTION_EXCERPT] or None,
        _chosen(offer, question) or _offer(offer) or ending(offer) or None,
    )


def _offer(message: str) -> str:
    """What a message offers to do. "Shall I do that?" comes with what it had recommended."""
    lines = prose.paragraphs(message)
    said = [(row, sentence, prose.words(sentence)) for row, line in enumerate(lines) for sentence in line]
    offers = [number for number, (_, _, spaced) in enumerate(said) if prose.has(spaced, OFFERS)]
    offers = offers or [number for number, (_, sentence, _) in enumerate(said) if sentence.endswith("?")]
    row, asking, spaced = said[offers[-1]] if offers else (0, "", "")
    if asking and len(asking) >= THIN // 2 and not prose.has(spaced, POINTERS):
        return excerpt(prose.with_list(asking, lines[row + 1 :]))
    before = said[: offers[-1]] if offers else said
    advice = [each for each in before if prose.has(each[2], ADVICE) and len(each[1]) >= THIN // 2]
    advice = advice or [each for each in before if each[1].endswith(":")] or before
    meant = prose.with_list(advice[-1][1], lines[advice[-1][0] + 1 : row or None]) if advice else ""
    return excerpt(f"{meant} {asking}".strip() if len(meant) < 2 * THIN or not asking else f"{asking} … {meant}")


def _chosen(offer: str, reply: str) -> str:
    """The numbered or lettered options that a reply picks."""
    words = re.findall(r"\w+", reply.lower()[:THIN])
    if "all" in words:
        return ""
    if len(words) > 1 and words[-1] == "one" and words[-2] in (*ORDINALS, "that", "this", "last"):
        words.pop()
    lettered = len(words) == 1 or "option" in words
    labels = {ORDINALS.get(word, word) for word in words if lettered or word != "a"}
    parts = re.split(r"(?im)^(?=[ #*(-]{0,6}(?:option )?(?:\d\d?|[a-d])[*]{0,2}[.):] ?)", offer)[1:]
    options = {re.findall(r"\w+", part.lower().replace("option", "", 1))[0]: part for part in parts}
    return excerpt("\n".join(part.strip() for label, part in options.items() if label in labels))
