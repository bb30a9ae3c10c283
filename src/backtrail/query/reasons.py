"""Candidate reasons for a change, quoted from the prose around it. All of this is inferred, not observed."""

import re
from typing import NamedTuple

from backtrail.model import CHANGES, Speech, Tool, Turn
from backtrail.paths import name_of
from backtrail.query.turns import QUESTION_EXCERPT, Turns

EXCERPT = 600
TERSE = 12  # a prompt shorter than this says little by itself
THIN = 60  # "Now the tests:" announces a change, and gives no reason
LOOK_BACK = 12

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


def background(turns: Turns, head: int) -> Background:
    """For a reply such as "yes" or "2": the request that began it, and the offer that it accepts."""
    question = turns.load(head).question
    reply = is_reply(question)
    earlier = turns.earlier(head, LOOK_BACK) if reply or (len(question) < TERSE and question[:1] != "/") else []
    if not earlier:
        return Background()
    requests = (asked for each in earlier if (asked := turns.load(each).question) and not is_reply(asked))
    offers = (said for each in earlier[:2] if (said := turns.load(each).conclusion))
    offer = next(offers, "") if reply else ""
    return Background(next(requests, "")[:QUESTION_EXCERPT] or None, _chosen(offer, question) or _ending(offer) or None)


def about(turn: Turn, position: int, path: str) -> str | None:
    """What the agent said nearest the step at `position`, or else about the file, or else thought nearest it."""
    before = _leading(turn, position, path, "answer")
    if len(before) >= THIN:
        return excerpt(before)
    later = (step.text for step in turn.steps[position:] if isinstance(step, Speech) and step.kind == "answer")
    named = next((found for text in later if (found := _naming(text, path))), "")
    return excerpt(max(before, named, key=len) or thought(turn, position, path) or "") or None


def thought(turn: Turn, position: int, path: str) -> str | None:
    return excerpt(_leading(turn, position, path, "thinking")) or None


def closing(turn: Turn) -> str | None:
    return excerpt(turn.conclusion) or None


def excerpt(text: str) -> str:
    return text if len(text) <= EXCERPT else text[: EXCERPT - 1].rstrip() + "…"


def _leading(turn: Turn, position: int, path: str, kind: str) -> str:
    """The last words before a step, unless they led up to a change of some other file."""
    subagent, interrupted = turn.steps[position].subagent, False
    for step in reversed(turn.steps[:position]):
        if step.subagent != subagent:
            continue
        if isinstance(step, Tool):
            changed = {touch.path for touch in step.touches if touch.op in CHANGES}
            interrupted = interrupted or bool(changed and path not in changed)
        elif step.kind == kind:
            if named := _naming(step.text, path):
                return step.text if len(step.text) <= EXCERPT and not interrupted else named
            if not interrupted:
                return _ending(step.text)
    return ""


def _naming(text: str, path: str) -> str:
    """The last paragraph that names the file; in a list, only its items that do."""
    name = name_of(path)
    if name not in text:
        return ""
    mention = re.compile(rf"(?<![\w.-]){re.escape(name)}(?!\w)").search
    paragraphs = text.split("\n\n")
    for number in reversed(range(len(paragraphs))):
        if mention(paragraph := paragraphs[number]):
            items = re.split(r"\n(?=[-*•|] |\d+[.)] )", paragraph)
            if len(items) > 1 and not mention(items[0]):
                return "\n".join(filter(mention, items))
            heading = len(paragraph) < THIN and (paragraph.startswith(("#", "**")) or paragraph.endswith(":"))
            return "\n".join(paragraphs[number : number + 1 + heading])
    return ""


def _ending(text: str) -> str:
    """As many whole paragraphs from the end as fit an excerpt."""
    paragraphs = text.split("\n\n")
    kept = paragraphs.pop()
    while paragraphs and (len(kept) < THIN or len(kept) + len(paragraphs[-1]) + 2 <= EXCERPT):
        kept = f"{paragraphs.pop()}\n\n{kept}"
    return excerpt(kept)


def _chosen(offer: str, reply: str) -> str:
    """The numbered or lettered options that a reply picks."""
    words = re.findall(r"\w+", reply.lower()[:THIN])
    if len(words) > 1 and words[-1] == "one" and words[-2] in (*ORDINALS, "that", "this", "last"):
        words.pop()
    lettered = len(words) == 1 or "option" in words
    labels = {ORDINALS.get(word, word) for word in words if lettered or word != "a"}
    parts = re.split(r"(?im)^(?=[ #*(-]{0,6}(?:option )?(?:\d\d?|[a-d])[*]{0,2}[.):] ?)", offer)[1:]
    options = {re.findall(r"\w+", part.lower().replace("option", "", 1))[0]: part for part in parts}
    return excerpt("\n".join(part.strip() for label, part in options.items() if label in labels))
