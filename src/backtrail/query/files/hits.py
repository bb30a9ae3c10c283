"""One turn's part in the history of a file."""

from typing import NamedTuple, TypeVar

from backtrail.model import Op, Outcome, Touch, Via
from backtrail.query.files.canvas_anchors import anchor_of
from backtrail.query.files.file_actions import Act, acts_on, asked_next
from backtrail.query.reasons.explain import BRIEF, Explanation, Quotation, explain
from backtrail.query.reasons.replies import background
from backtrail.query.reasons.sentences import excerpt
from backtrail.query.reasons.sources import Subject
from backtrail.query.turns import Citation, Turns
from backtrail.text.code_lines import is_comment, is_significant
from backtrail.text.hunks import Hunk, hunks

LINE_EXCERPT = 200
CONCLUSION_EXCERPT = 600
MOST_DIFF_LINES = 400
EVIDENCE = {
    "footprint": "observed",
    "change": "observed",
    "askedBefore": "inferred",
    "proposal": "inferred",
    "about": "inferred",
    "conclusion": "inferred",
    "reasons": "inferred",
    "request": "inferred",
    "afterwards": "inferred",
}

Entry = TypeVar("Entry")


class Hit(NamedTuple):
    citation: Citation
    op: Op
    via: Via
    path: str
    source: str | None  # where a rename or a copy came from
    outcome: Outcome
    change: str | None
    old: str | None  # the first line that the turn removed
    new: str | None  # and the first that it added
    added: int
    removed: int
    locators: list[dict[str, list[int] | str]] | None  # {"lines": [10, 14]} or {"pages": "1-5"}
    subagent: bool
    anchor: dict[str, str] | None
    asked_before: str | None
    proposal: str | None
    reasons: list[Quotation]
    request: Quotation | None
    afterwards: list[Quotation]
    about: str | None  # the first reason's text
    conclusion: str | None
    objection: str | None
    asked_next: str | None  # after a refusal that carried no words
    retried: bool  # it failed, and the agent then changed the file after all
    commit: str | None = None  # the one that it went into, where that is known
    files: list[str] | None = None  # those that it touched, when a folder was asked about


def hit_of(turns: Turns, head: int, acts: list[Act], why: Explanation | None = None) -> Hit:
    """One entry for these acts of a turn: all changes, all attempts, or all reads. Without `why`, it is looked for."""
    act, why = _leading(acts), why or explain(turns, subject_of(head, acts), BRIEF)
    touch, turn = act.touch, turns.load(head)
    edits = [hunk for each in [act, *(other for other in acts if other is not act)] for hunk in hunks(each.touch.diff)]
    old, new = _sample_lines(touch, edits)
    redone = (each for each in acts_on(act.turn, {touch.path}) if each.position > act.position and each.changed)
    asked_before, proposal = background(turns, head)
    return Hit(
        citation=turns.cite(head),
        op=touch.op,
        via=touch.via,
        path=touch.path,
        source=touch.source or None,
        outcome=touch.outcome,
        change=_summary(touch, old, new),
        old=old,
        new=new,
        added=sum(len(hunk.added) for hunk in edits),
        removed=sum(len(hunk.removed) for hunk in edits),
        locators=locators_of([each.touch for each in acts]) or None,
        subagent=act.tool.subagent,
        anchor=anchor_of(turns, head),
        asked_before=asked_before,
        proposal=proposal,
        reasons=why.reasons,
        request=why.request,
        afterwards=why.afterwards,
        about=why.reasons[0].text if why.reasons else None,
        conclusion=excerpt(turn.conclusion, CONCLUSION_EXCERPT) or None,
        objection=act.tool.objection or None,
        asked_next=asked_next(turns, head, act),
        retried=touch.outcome == "failed" and any(redone),
    )


def subject_of(head: int, acts: list[Act]) -> Subject:
    """All that these acts did, led by the one that changed most, apart from imports."""
    main = max(
        acts,
        key=lambda act: sum(
            line[:1] in "+-" and is_significant(line[1:]) for line in act.touch.diff[:4000].split("\n")
        ),
    )
    diff = [line for act in [main, *(each for each in acts if each is not main)] for line in act.touch.diff.split("\n")]
    return Subject(head, main.tool, main.touch.path, diff[:MOST_DIFF_LINES])


def change_of(touches: list[Touch]) -> str | None:
    """One changed line to stand for these touches, of which the first leads."""
    return _summary(touches[0], *_sample_lines(touches[0], [hunk for each in touches for hunk in hunks(each.diff)]))


def locators_of(touches: list[Touch]) -> list[dict[str, list[int] | str]]:
    return [_located(text) for text in dict.fromkeys(each.locator for each in touches) if text]


def first_and_latest(history: list[Entry], limit: int) -> list[Entry]:
    """At most `limit` entries: the latest, after the first if there is room for two."""
    if len(history) <= limit:
        return history
    first = history[:1] if limit > 1 else []
    return first + history[len(history) - limit + len(first) :]


def _sample_lines(touch: Touch, edits: list[Hunk]) -> tuple[str | None, str | None]:
    """An old line and a new one. A line that was replaced tells more than the import that came with it."""
    worded = [hunk for hunk in edits if any(is_significant(line[1:]) for line in hunk.lines[:200] if line[0] != " ")]
    worded = worded or [hunk for hunk in edits if _first(hunk.added) or _first(hunk.removed)]
    replacing = (hunk for hunk in worded if touch.op == "edit" and _first(hunk.added) and _first(hunk.removed))
    telling = next(replacing, worded[0] if worded else None)
    return (_first(telling.removed), _first(telling.added)) if telling else (None, None)


def _leading(acts: list[Act]) -> Act:
    """The act that stands for the turn: a deletion that it ended on, a refusal, or else a tool's before the shell's."""
    if acts[-1].changed and acts[-1].touch.op == "delete":
        return acts[-1]
    return min(
        acts, key=lambda act: (not act.tool.objection, act.touch.outcome != "rejected", act.touch.via == "shell")
    )


def _located(locator: str) -> dict[str, list[int] | str]:
    unit, _, span = locator.partition(" ")
    first, dash, last = span.partition("-")
    ends = (first, last if dash else first)
    return {unit: [int(end) for end in ends] if unit == "lines" and all(map(str.isdecimal, ends)) else span}


def _first(lines: list[str]) -> str | None:
    """The first line that tells something, as a bracket, an import or a comment does not."""
    filled = [line for line in lines[:50] if line.strip()]
    line = min(
        filled,
        key=lambda line: (not is_significant(line), is_comment(line), not any(map(str.isalnum, line))),
        default="",
    )
    return line.strip()[:LINE_EXCERPT] or None


def _summary(touch: Touch, old: str | None, new: str | None) -> str | None:
    if touch.op == "rename":
        return f"{touch.source} → {touch.path}"
    if old and new:
        return f"{old} → {new}"
    return f"+ {new}" if new else f"- {old}" if old else None
