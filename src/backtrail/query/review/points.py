"""What one turn has for each section of a review. A turn may lack any kind of step. The cues are English."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from backtrail.model import Turn
from backtrail.query.reasons.cues import STEP, cues_in
from backtrail.query.reasons.replies import chosen_options
from backtrail.query.reasons.requests import title_of
from backtrail.query.reasons.sentences import LONGEST_QUOTE, Sentence, excerpt, joined, sentences
from backtrail.query.reasons.terms import shared_terms

LONGEST_READ = 12_000  # characters of one message
SHORTEST = 40
LONGEST_RELAY = 160  # characters; a prompt that passes something on says so at its start


class Topic(NamedTuple):
    """Two patterns for text in lower case."""

    wording: str
    heading: str


DECIDED = Topic(
    r"\b(?:(?:i|we) (?:chose|decided|opted|went with)|deliberately|on purpose|let's (?:use|keep|go with|stick))\b",
    r"(?:key |design )*(?:decisions?|trade-?offs?)\b",
)
TURNED_DOWN = Topic(
    r"\b(?:(?:i|we) (?:considered|ruled out|rejected|decided against|chose not)|(?:not|n't) (?:worth|viable)|overkill"
    r"|(?:this|it|approach|option \w) (?:won't|wouldn't) work)\b",
    r"(?:alternatives? considered|rejected|why not|non-goals)",
)
LEFT_OPEN = Topic(
    r"\b(?:follow-?up (?:pr|issue|task|ticket|work)|(?:in a|as a|for) follow-?up|(?:separate|another|later|future) pr"
    r"|out of scope|known (?:limitation|issue|gap)|still (?:open|to do)|not (?:tested|covered|handled|verified) yet"
    r"|i (?:could|did|have)(?: not|n't) (?:run|test|verif|add|handl|cover)\w*|remains? (?:open|to be)"
    r"|(?:left|leave|leaving) (?:\S+ ){0,6}(?:for (?:now|later)|open|as a todo))\b",
    r"(?:remaining|still (?:open|to do)|not (?:done|addressed|fixed)|follow-?ups?|open questions|out of scope)",
)
_RIVALS = r"(?i)\b(?:options|option \w|approaches|alternatives|ways to|which (?:one|approach|option))\b"
_FINDINGS = r"(?i)\b(?:issues|findings|severity|review|concerns|problems|bugs)\b"
_RELAYS = r"(?i)\b(?:comments?|feedback|review|findings)\b"
_REVIEWERS = r"(?i)\b(?:pr|pull request|coderabbit|copilot|bugbot|reviewers?)\b"
_CHORES = (
    r"(?i)\b(?:merge conflicts?|rebase|up to date with|commit (?:this|it|and)"
    r"|(?:parent|separate|on a) branch|branch(?:ing)? from|review(?:ing)? (?:\d|(?:\w+ ){0,6}(?:changes|branch|pr)))"
)
_UPKEEP = r"(?i)\b(?:tests?|coverage|lint\w*|comments?|imports?|ci|stash\w*)\b"
_CHECKING = r"(?i)[\d. ]*(?:verif|test|manual test)"
_PROCEDURE = r"(?i)what (?:would|do) you (?:like|want) to|\b(?:proceed|continue|ready|discuss|you decide|next area)\b"


class Point(NamedTuple):
    kind: str
    text: str


def statements(turn: Turn, topic: Topic) -> Iterator[Point]:
    """From the prompt, the accepted plan and the closing words."""
    plans = [each.text for each in turn.evidence() if each.kind == "plan" and each.outcome == "ok"]
    handed_on = any(plan in turn.question for plan in plans[-1:])
    opening = opening_kind(turn), "" if handed_on else turn.question
    for kind, text in (opening, *(("plan", plan) for plan in plans[-1:]), ("answer", turn.conclusion)):
        plain = text[:LONGEST_READ].lower().replace("’", "'")
        if re.search(topic.wording, plain) or re.search(rf"[#*] ?{topic.heading}", plain):
            yield from (Point(kind, said) for said in _saying(topic, sentences(text[:LONGEST_READ])))


def opening_kind(turn: Turn) -> str:
    return "plan" if title_of(turn.question) else "prompt"


def _saying(topic: Topic, said: list[Sentence]) -> Iterator[str]:
    for at, each in enumerate(said):
        if each.text[-1] in "?:" or cues_in(each.text) & STEP or re.match(_CHECKING, each.heading):
            continue
        if re.match(topic.heading, each.heading.lower()):
            if not at or said[at - 1].paragraph != each.paragraph:
                yield excerpt(joined([other for other in said[at : at + 3] if other.paragraph == each.paragraph]))
        elif re.search(topic.wording, each.text.lower().replace("’", "'")):
            leans = len(each.text) < SHORTEST or re.match(r"(?:This|That|It|These|But|So)\b", each.text)
            together = joined(said[at - 1 : at + 1]) if at and said[at - 1].section == each.section else ""
            if leans and 0 < len(together) <= LONGEST_QUOTE:
                yield together
            elif len(each.text) >= SHORTEST:
                yield each.text


def options(previous: Turn, prompt: str) -> Iterator[Point]:
    """Those that one turn set out, as "chosen" or "passed over" by the next prompt, or else "picked"."""
    picked, offer = chosen_options(prompt), previous.conclusion[-LONGEST_READ:]
    # Of a list of findings or tasks, those that are not picked first may well be done next.
    exclusive = re.search(_RIVALS, offer)
    listed: dict[str, list[Sentence]] = {}
    for each in filter(lambda each: each.option, sentences(offer)):
        listed.setdefault(each.option, []).append(each)
    for label, own in listed.items() if picked and picked <= listed.keys() else ():
        headed = own[0].heading and sum(each[0].heading == own[0].heading for each in listed.values()) == 1
        text = excerpt(f"{own[0].heading}: {joined(own)}" if headed else joined(own))
        if exclusive and not own[0].text.endswith("?"):
            yield Point("chosen" if label in picked else "passed over", text)
        elif label in picked:
            proposed = len(picked) == 1 and not (own[0].text.endswith("?") or re.search(_FINDINGS, offer))
            yield Point("chosen" if proposed else "picked", text)


def answers(turn: Turn) -> Iterator[Point]:
    """What the person decided when the agent asked."""
    for step in turn.evidence():
        if step.kind == "reply" and step.question and not re.search(_PROCEDURE, f"{step.question} {step.text}"):
            yield Point("reply", excerpt(f"{excerpt(step.question, LONGEST_QUOTE // 2)} → {step.text}"))


def names_a_task(prompt: str, subjects: str) -> bool:
    """Whether a prompt tells a reviewer anything. If it is short, it must bear on the commits' subjects."""
    if relays_a_review(prompt) or is_chore(prompt):
        return False
    return len(prompt) > SHORTEST or not subjects or shared_terms(prompt, subjects) > 0


def is_chore(prompt: str) -> bool:
    return re.search(_CHORES, prompt[:LONGEST_RELAY]) is not None


def is_upkeep(text: str) -> bool:
    """Whether it is about tests, comments and the like, which follow from a change."""
    return re.search(_UPKEEP, text[:LONGEST_RELAY]) is not None


def relays_a_review(prompt: str) -> bool:
    """Whether a prompt only sends the agent to a link, or to the comments on a pull request."""
    pointing = re.search(_RELAYS, prompt[:LONGEST_RELAY]) and re.search(_REVIEWERS, prompt[:LONGEST_RELAY])
    return bool(pointing and "`" not in prompt) or re.fullmatch(r"https?://\S+", prompt) is not None


def refusals(turn: Turn) -> Iterator[Point]:
    objections = (tool.objection for tool in turn.tools() if tool.objection)
    return (Point("refusal", excerpt(each)) for each in objections if not is_chore(each))


def tasks_left(turn: Turn) -> Iterator[Point]:
    for tasks in turn.said("todo")[-1:]:
        yield from (Point("todo", excerpt(line[4:])) for line in tasks.split("\n") if line.startswith("[ ] "))
