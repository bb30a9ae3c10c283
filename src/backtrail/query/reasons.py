"""Candidate reasons for a change, quoted from the prose around it. All of this is inferred, not observed."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from backtrail.model import CHANGES, Speech, Tool, Turn
from backtrail.paths import name_of
from backtrail.query import prose
from backtrail.query.turns import QUESTION_EXCERPT, Turns

EXCERPT = 600
TERSE = 12  # a prompt shorter than this says little by itself
THIN = 60  # "Now the tests:" announces a change, and gives no reason
LOOK_BACK = 12
MOST_STEPS = 8
NEAR_LINES = 3  # long thinking ranges over many files, and only its end leads up to the next step

LOOKING = ("check", "read", "look", "verify", "find", "run", "see", "context", "picture", "pass", "summary")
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
    return Background(
        next(requests, "")[:QUESTION_EXCERPT] or None,
        _chosen(offer, question) or _offer(offer) or _ending(offer) or None,
    )


def about(turn: Turn, position: int, path: str, later: Sequence[int] = ()) -> str | None:
    """The sentence that best explains the step at `position`, and any `later` ones on the same file.

    It must lead up to one of them, name the file, or name something that they changed.
    """
    positions, name = [position, *later][:MOST_STEPS], name_of(path)
    leading = {_lead(turn, each, path, kind) for each in positions for kind in ("answer", "thinking")}
    terms = _terms(turn, positions, path)
    changes = [number for number, step in enumerate(turn.steps) if isinstance(step, Tool) and _changed(step)] or [0]
    best, quote = 0.0, ""
    for number, step in enumerate(turn.steps):
        if not isinstance(step, Speech) or step.kind not in ("answer", "thinking"):
            continue
        leads, thinking = number in leading, step.kind == "thinking"
        # Words among the changes are about the next one, whatever identifiers they share with ours.
        general = not (thinking or changes[0] < number < changes[-1])
        present = [term for term in terms if term in step.text] if leads or general else []
        if not (leads or present or name in step.text):
            continue
        lines = prose.paragraphs(step.text)
        for row, sentences in enumerate(lines):
            line = " ".join(sentences)
            named = name in line and _mention(name)(line) is not None
            near = leads and (len(lines) - row <= NEAR_LINES or not thinking)
            for index, sentence in enumerate(sentences):
                shared = min(sum(term in sentence for term in present), 2)
                if near or named or shared:
                    score = max(2 * near, 1.75 * named) + 0.5 * shared + _worth(sentence, name) - 1.5 * thinking
                    if score > best:
                        best, quote = score, _in_context(lines, row, index)
    return excerpt(quote) or None


def _worth(sentence: str, name: str) -> float:
    """How much of a reason a sentence gives."""
    spaced = prose.words(re.sub(r"`[^`]*`|\S*[/_]\S*", " ", sentence))
    if sentence.endswith("?") or (sentence.isascii() and spaced.count(" ") < 3):
        return -9
    worth = 2.5 * prose.has(spaced, prose.CAUSES) + prose.has(spaced, prose.FAULTS)
    worth -= 2.5 * prose.has(spaced, ("import", "imports"))  # they only follow from the change
    worth -= name not in sentence and re.search(r"[\w/]\.[a-z]{1,4}[`:]", sentence) is not None  # some other file's
    if prose.is_patter(sentence):
        worth -= 4 if len(sentence) < THIN or prose.has(spaced, LOOKING) else 1.5
    return worth + min(len(sentence), 120) / 240


def _in_context(lines: list[list[str]], row: int, index: int) -> str:
    """A sentence, with the one that it refers back to and those that go on from it."""
    sentences = lines[row]
    refers = index > 0 and sentences[index].startswith(("This ", "That ", "It ", "They ", "These ", "So ", "But "))
    quote = " ".join(sentences[index - refers : index + 1])
    for sentence in sentences[index + 1 :]:
        if len(quote) > 2 * THIN or prose.is_patter(sentence):
            return quote
        quote += f" {sentence}"
    return prose.with_list(quote, lines[row + 1 :])


def _changed(tool: Tool) -> set[str]:
    return {touch.path for touch in tool.touches if touch.op in CHANGES}


def _terms(turn: Turn, positions: list[int], path: str) -> list[str]:
    """The compound identifiers on the changed lines, such as `max_retries` and `readAll`."""
    tools = (step for each in positions if isinstance(step := turn.steps[each], Tool))
    diffs = "\n".join(touch.diff[:2000] for tool in tools for touch in tool.touches if touch.path == path)
    changed = " ".join(line for line in diffs.split("\n") if line[:1] in ("+", "-"))
    found = dict.fromkeys(re.findall(r"\w{6,}", changed))
    return [word for word in found if "_" in word or not (word[1:].islower() or word.isupper() or word.isdecimal())][
        :40
    ]


def _mention(name: str) -> Callable[[str], re.Match[str] | None]:
    return re.compile(rf"(?<![\w.-]){re.escape(name)}(?!\w)").search


def thought(turn: Turn, position: int, path: str) -> str | None:
    number = _lead(turn, position, path, "thinking")
    step = None if number is None else turn.steps[number]
    return _ending(step.text) if isinstance(step, Speech) else None


def closing(turn: Turn) -> str | None:
    return excerpt(turn.conclusion) or None


def excerpt(text: str) -> str:
    return text if len(text) <= EXCERPT else text[: EXCERPT - 1].rstrip() + "…"


def _lead(turn: Turn, position: int, path: str, kind: str) -> int | None:
    """Where the last words before a step are, unless they led up to a change of some other file."""
    subagent = turn.steps[position].subagent
    for number in reversed(range(position)):
        step = turn.steps[number]
        if step.subagent != subagent:
            continue
        if isinstance(step, Tool):
            if (changed := _changed(step)) and path not in changed:
                return None
        elif step.kind == kind:
            return number
    return None


def _ending(text: str) -> str:
    """As many whole paragraphs from the end as fit an excerpt."""
    paragraphs = text.split("\n\n")
    kept = paragraphs.pop()
    while paragraphs and (len(kept) < THIN or len(kept) + len(paragraphs[-1]) + 2 <= EXCERPT):
        kept = f"{paragraphs.pop()}\n\n{kept}"
    return excerpt(kept)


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
