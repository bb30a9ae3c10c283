"""Code that was taken out after an objection, or because it was shown wrong, and changes that bring it back."""

import sqlite3
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Literal, NamedTuple

from backtrail.machine import NEVER, Machine
from backtrail.model import Turn
from backtrail.query.files.file_actions import Act, acts_on
from backtrail.query.files.hits import LINE_EXCERPT
from backtrail.query.identity.targets import Target, locate, target_in
from backtrail.query.lines.named_lines import lines_in
from backtrail.query.lines.removals import SHORTEST_RETURN, Removal, removals_of
from backtrail.query.lines.spans import spans_of
from backtrail.query.reasons.correcting_prompts import (
    PLAIN_NO,
    correction_among,
    correction_in,
    is_refactoring,
    talk_before,
    tells_of_a_fault,
)
from backtrail.query.reasons.explain import BRIEF, Quotation, explain
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sentences import LONGEST_QUOTE
from backtrail.query.reasons.sources import MOST_QUOTES, Subject
from backtrail.query.reasons.terms import shared_terms, terms
from backtrail.query.turns import Citation, Turns
from backtrail.text.code_lines import is_comment, is_significant
from backtrail.text.hunks import hunks
from backtrail.text.line_keys import line_keys

MOST_OPENED = 6  # removals, for one file
SOME, MUCH = 0.2, 0.5  # shares of some code
SHARED_TERMS = 2
FEW_FILES = 3
PLENTY = 150  # characters, which count however large the hunk was
OPENING = 40  # characters, by which two quotes of one prompt are seen to be the same
CONFLICT = "\n-<<<<<<< "  # to resolve a merge is not to reverse either side
FRESH = 3  # turns; code that a question takes out so soon after it was written was objected to


class Caution(NamedTuple):
    """A warning about a change."""

    citation: Citation  # the turn that took the code out, or that wrote the lines which the change removes
    kind: Literal["returns", "removes"]
    file: str
    lines: list[tuple[int, int]]  # first and last of each run: in the new text if they return, else in the old
    code: str  # the longest of them
    reasons: list[Quotation]


class Cut(NamedTuple):
    """What one hunk took out for good."""

    act: Act
    diff: list[str]
    lines: dict[int, str]  # by key; only code
    replacement: set[int]


def guard(db: sqlite3.Connection, machine: Machine, path: str, old: str, new: str) -> list[Caution]:
    """What to warn of if a file's text goes from `old` to `new`. The file need not be saved."""
    return returning_code(Turns(db), locate(db, machine, path, ask_git=False), lines_in(old), lines_in(new))


def returning_code(
    turns: Turns,
    target: Target,
    old: Sequence[str],
    new: Sequence[str],
    *,
    before: int = NEVER,
    wanted: Callable[[Removal], bool] = bool,
) -> list[Caution]:
    """The lines that `new` adds to `old`, two texts of the target, and that were reversed before that time.

    A line that `old` has anywhere is not added. It runs no program, and opens a turn only if some line matches.
    """
    keys, had = line_keys(new), set(line_keys(old))
    added, displaced = set(keys) - had, had.difference(keys)
    spelled = code_by_key([line for key, line in zip(keys, new, strict=True) if key in added])
    removals = [each for each in removals_of(turns.db, target, set(spelled), before=before) if wanted(each)]
    cautions = []
    for removal in sorted(removals, key=lambda each: -_weight(spelled, each.lost))[:MOST_OPENED]:
        cuts = [cut for cut in cuts_by(turns, removal, target.paths) if _is_undone(cut, added, had, displaced)]
        main = max(cuts, key=lambda cut: _weight(cut.lines, added), default=None)
        if not (main and (reasons := cause_of(turns, removal.head, main))):
            continue
        back = added & {key for cut in cuts for key in cut.lines}
        added -= back
        if not _was_overruled(turns, target, removal, back, before):
            places = spans_of([number for number, key in enumerate(keys, 1) if key in back])
            code = max((line.strip() for key, line in main.lines.items() if key in back), key=len)[:LINE_EXCERPT]
            cautions.append(Caution(turns.cite(removal.head), "returns", target.name, places, code, reasons))
    return cautions


def replacement_of(turns: Turns, target: Target, turn: int, at: int, reason: str) -> list[Quotation]:
    """Why later work took back what a turn did for this reason, in the target or beside it. Nothing if none did."""
    changed = list(dict.fromkeys(touch.path for touch in turns.load(turn).changes() if touch.path not in target.paths))
    others = [target_in(target.project, path) for path in changed[:MOST_OPENED] if target.project]
    for file in (target, *others):
        written = _added_by(turns.load(turn), file.paths)
        later = [each for each in removals_of(turns.db, file, set(written)) if each.at > at]
        for removal in sorted(later, key=lambda each: -_weight(written, each.lost))[:MOST_QUOTES]:
            cuts = [cut for cut in cuts_by(turns, removal, file.paths) if cut.lines.keys() & written]
            cut = max(cuts, key=lambda cut: _weight(written, set(cut.lines)), default=None)
            share = _weight(written, removal.lost) / _weight(written, set(written)) * (1 if file is target else MUCH)
            if cut and _replaces(turns, removal, cut, share, reason) and (why := cause_of(turns, removal.head, cut)):
                return why
    return []


def _replaces(turns: Turns, removal: Removal, cut: Cut, share: float, reason: str) -> bool:
    """A bug fix mostly leaves the reason for the code standing, and an objection to the same matter does not."""
    correction = correction_among(turns, talk_before(turns, removal.head))
    prompt = turns.question(correction.head)[:LONGEST_QUOTE] if correction else ""
    if correction and correction.kind in (*PLAIN_NO, "alternative"):
        return share >= SOME or shared_terms(reason, " ".join([prompt, *cut.lines.values()])) >= SHARED_TERMS
    return share > MUCH or (share >= SOME / 2 and shared_terms(reason, prompt) > SHARED_TERMS)


def cuts_by(turns: Turns, removal: Removal, paths: Container[str]) -> Iterator[Cut]:
    for act in acts_on(turns.load(removal.turn), paths):
        for hunk in hunks(act.touch.diff) if act.changed and CONFLICT not in act.touch.diff else ():
            if lines := {key: line for key, line in code_by_key(hunk.removed).items() if key in removal.lost}:
                yield Cut(act, hunk.lines, lines, set(line_keys(hunk.added)))


def code_by_key(lines: Sequence[str]) -> dict[int, str]:
    """By key, without brackets, imports and comments."""
    keyed = zip(line_keys(lines), lines, strict=True)
    return {key: line for key, line in keyed if is_significant(line) and not is_comment(line)}


def _is_undone(cut: Cut, added: set[int], had: set[int], displaced: set[int]) -> bool:
    """A few lines out of many, or a short one in another place, are alike by chance."""
    back = _weight(cut.lines, added)
    distinct = back >= SHORTEST_RETURN or (back > 0 and not cut.replacement.isdisjoint(displaced))
    return distinct and (back >= PLENTY or back >= MUCH * _weight(cut.lines, cut.lines.keys() - had))


def _weight(lines: dict[int, str], among: set[int]) -> int:
    return sum(len("".join(lines[key].split())) for key in among & lines.keys())


def _was_overruled(turns: Turns, target: Target, removal: Removal, lines: set[int], before: int) -> bool:
    """Whether the person then objected in turn, in the same conversation, and so had the lines put back."""
    for head in turns.later(removal.head, FRESH):
        if (turns.load(head).at or 0) < before and not lines.isdisjoint(_added_by(turns.whole(head), target.paths)):
            return correction_among(turns, talk_before(turns, head)) is not None
    return False


def _added_by(turn: Turn, paths: Container[str]) -> dict[int, str]:
    acts = (act for act in acts_on(turn, paths) if act.changed)
    return code_by_key([line for act in acts for hunk in hunks(act.touch.diff) for line in hunk.added])


def cause_of(turns: Turns, head: int, cut: Cut) -> list[Quotation]:
    """The person's words first. Nothing for a removal in which no one held anything against the code."""
    talk = talk_before(turns, head)
    correction = correction_among(turns, talk)
    if not correction and any(is_refactoring(turns.question(each)) for each in talk):
        return []
    # What was said before the correction is the case for the code, not against it.
    reach = BRIEF._replace(turns_back=talk.index(correction.head) if correction else len(talk) - 1)
    focus = [place for place, line in enumerate(cut.diff) if line[0] == "-" and line[1:] in cut.lines.values()]
    why = explain(turns, Subject(head, cut.act.tool, cut.act.touch.path, cut.diff, focus), reach, without={"thinking"})
    reasons = [each for each in why.reasons if each.kind != "comment" or tells_of_a_fault(each.text)]
    shown_wrong = any(tells_of_a_fault(each.text) or _is_objection(each) for each in reasons[:1])
    code, prompt = "\n".join(cut.diff), turns.question(correction.head) if correction else ""
    argued = " ".join(each.text for each in reasons)
    # A turn that puts one thing right also changes other files in passing.
    files = {touch.path for touch in cut.act.turn.changes()}
    if len(files) > FEW_FILES and not shared_terms(code, f"{prompt} {argued}"):
        return []
    if not (correction and (correction.is_certain or shared_terms(prompt, code) or shared_terms(prompt, argued) > 1)):
        return reasons if shown_wrong else []
    if not (correction.is_certain or shown_wrong or _was_fresh(turns, correction.head, cut)):
        return []
    said = task_in(prompt, dict.fromkeys(terms("\n".join(cut.lines.values())), 1.0))
    others = [each for each in reasons if each.kind != "prompt" or _adds_to(said, each.text, cut)]
    return [Quotation.of(turns, correction.head, said, "prompt"), *others][:MOST_QUOTES]


def _adds_to(said: str, passage: str, cut: Cut) -> bool:
    """Whether another passage of a prompt is neither quoted already, nor the code that was pasted into it."""
    return passage[:OPENING] not in said and not any(line.strip() in passage for line in cut.lines.values())


def _is_objection(said: Quotation) -> bool:
    """The person also speaks within a turn, on refusing a call or answering a question."""
    return said.kind == "reply" and correction_in(said.text) is not None


def _was_fresh(turns: Turns, head: int, cut: Cut) -> bool:
    earlier = map(turns.whole, turns.earlier(head, FRESH))
    return any(cut.lines.keys() & _added_by(turn, {cut.act.touch.path}) for turn in earlier)
