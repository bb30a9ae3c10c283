"""Whether a prompt corrects the agent, and which correction a turn answers. The cues are English."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal, NamedTuple

from backtrail.query.reasons.replies import is_request, states_a_task
from backtrail.query.reasons.sentences import LONGEST_QUOTE
from backtrail.query.turns import Turns
from backtrail.store import bodies
from backtrail.text.reported_errors import reported_errors

LOOK_BACK = 4  # turns
FIRST_ANSWERS = 3
LONGEST_ORDER = 60  # characters; so short a prompt, such as "take it out", leans on the talk before it

# complaint: the last change did not work. objection: a plain no. fault: a bug, an error or a review's finding.
# alternative: another way is wanted. doubt: a question or a negation, which is often no correction at all.
Kind = Literal["complaint", "objection", "fault", "alternative", "doubt"]
PLAIN_NO = ("complaint", "objection")

# A verdict is on the last change, whatever follows it. The other complaints say what they are about.
VERDICT = (
    r"(?i)\b(?:that|this|it) (?:didn'?t|did not|doesn'?t|does not) (?:work|help|fix)"
    r"|\b(?:that|this)(?:'s| is| was) wrong"
    r"|\bgot (?:this|that|it) wrong|\b(?:revert|undo) (?:that|this|it)\b|\b(?:that|this) broke\b"
    r"|\b(?:that|this|it) made no difference|^(?:\w+\W+)?no (?:luck|joy|change|difference)(?=[,.!;:]| -|$)"
)
COMPLAINS = (
    rf"{VERDICT}|(?<!can )(?<!will )(?<!should )\bstill (?:\w+ )?(?:fail|broke|happen|hang|crash|time[sd] out|gett?ing"
    r"|seeing|(?:show|display|leak|occurr|appear)ing|wrong|not (?:work|right|fixed|quite)|doesn'?t|the same)\w*"
    r"|\bsame (?:error|problem|issue|failure)\b(?! (?:in|with|for|as|applies)\b)"
    r"|\b(?:errors?|warnings?|bugs?|problems?|issues?) (?:is |are )?(?:still (?:there|exists?)|persists?)\b"
)
# Each match holds one of these. Most prompts hold none, and the pattern is then never compiled.
_COMPLAINT_WORDS = (
    *("still ", "same ", "t work", "t help", "t fix", " wrong", "revert ", "undo ", " broke", " persist"),
    *("no luck", "no joy", "no change", "no diff"),
)
_OBJECTS = (
    r"^(?:no|nope|nah|wait|stop(?! hook))\b[,.! -](?!.{0,12}\b(?:fine|ok|good|worries|problem)\b)"
    r"|^(?:(?:please )?(?:don'?t|do not|revert|undo)\b|that'?s not)"
    r"|\b(?:not|n't) (?:\w+ )?(?:right|correct|great|good|acceptable|what (?:i|we))\b|\bi (?:don'?t|do not) like"
)
_FAULTS = (
    r"\b(?:bugs?|buggy|wrong(?:ly)?|incorrect(?:ly)?|broken?|breaks?|crash\w*|fail(?:s|ed|ing)|flaky|regression|mistake"
    r"|race|racy|deadlock\w*|leak(?:s|ed|ing)?|corrupt\w*|unsafe|insecure|vulnerab\w+|dangerous|misleading|silently"
    r"|severity|root cause|(?:an|the|this|real|be) (?:issue|problem)s?|(?:this|an|following) error|^fix)\b"
    r"|(?:not|n't) work|# (?:plan: )?fix\b"
)
_REDIRECTS = (
    r"\b(?:instead|rather|shouldn'?t|(?:should|must|let'?s|better) (?:not|never)|mustn'?t|never|too \w+|go back"
    r"|(?:don'?t|do not) (?:\w+ )?(?:want|need|think|use)|(?:be|it's|its|is) better|overkill|unnecessary|not needed)\b"
)
_DOUBTS = r"\b(?:no|not|\w+n't|dont|stop|leave|keep|hm+|but|why|wonder\w*)\b|\?"
_TIDIES = (
    r"\b(?:refactor|renam(?:e|ing)|mov(?:e|ing)|extract|inlin(?:e|ing)|split|simplif|tidy|clean ?up|consolidat|dedup"
    r"|duplicat|reformat|reorgani[sz]|restructur|rebas(?:e|ing)|merge conflict)"
)
_CONCEDES = (
    r"\b(?:you(?:'re| are| were)|reviewer is) (?:\w+ )?(?:right|correct)|\b(?:good|great|fair|valid) (?:catch|point)"
    r"|\bmy (?:mistake|bad)|\bi was wrong|\bvalid (?:concern|issue|bug|finding)"
)
_PATTERNS: dict[Kind, str] = {
    "objection": _OBJECTS,
    "fault": _FAULTS,
    "alternative": _REDIRECTS,
    "doubt": _DOUBTS,
}


class Correction(NamedTuple):
    head: int  # the turn of the person's words
    kind: Kind
    conceded: bool  # the agent answered that the person was right

    @property
    def is_certain(self) -> bool:
        return self.conceded or self.kind != "doubt"


def correction_in(prompt: str) -> Kind | None:
    """The strongest kind that the start of a prompt shows. A request for a refactoring is none."""
    if complains(prompt):
        return "complaint"
    text = _plain(prompt[:LONGEST_QUOTE])
    for kind, pattern in _PATTERNS.items():
        if found := re.search(pattern, text):
            before = text[: found.start()] if kind == "fault" else text
            return kind if kind in PLAIN_NO or not re.search(_TIDIES, before) else None
    return None


def complains(prompt: str) -> bool:
    """Whether `correction_in` finds a complaint, without trying the weaker kinds."""
    text = _plain(prompt[:LONGEST_QUOTE])
    return any(word in text for word in _COMPLAINT_WORDS) and re.search(COMPLAINS, text) is not None


def tells_of_a_fault(said: str) -> bool:
    return re.search(_FAULTS, _plain(said)) is not None


def is_refactoring(prompt: str) -> bool:
    return re.search(_TIDIES, _plain(prompt[:LONGEST_QUOTE])) is not None and not correction_in(prompt)


def talk_before(turns: Turns, head: int) -> list[int]:
    """A turn and those that led up to its "yes please" or "take it out", nearest first."""
    talk: list[int] = []
    asked = False
    for each in [head, *turns.earlier(head, LOOK_BACK)]:
        if asked and turns.load(each).changes():
            break
        talk.append(each)
        if is_request(prompt := turns.question(each)):
            asked = True
            if len(prompt) > LONGEST_ORDER and correction_in(prompt) != "doubt":
                break
    return talk


def correction_among(turns: Turns, talk: list[int]) -> Correction | None:
    """The nearest that is certain, or else the nearest."""
    found = filter(None, (correction_at(turns, head) for head in talk))
    return max(found, key=lambda each: each.is_certain, default=None)


def correction_at(turns: Turns, head: int) -> Correction | None:
    """A turn's own prompt, judged also by how the agent took it."""
    if is_refactoring(prompt := turns.question(head)) or not states_a_task(prompt):
        return None
    conceded = bool(concession_in(bodies.said(turns.db, head, "answer")))
    kind = correction_in(prompt)
    if kind in (None, "doubt") and "\n" in prompt and reported_errors(prompt):
        kind = "fault"
    return Correction(head, kind or "doubt", conceded) if kind or conceded else None


def concession_in(answers: Iterable[str]) -> str:
    """The start of the answer in which the agent said that the person was right, up to those words."""
    starts = (text[:LONGEST_QUOTE] for text in islice(answers, FIRST_ANSWERS))
    return next((text[: found.end()] for text in starts if (found := re.search(_CONCEDES, _plain(text)))), "")


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
