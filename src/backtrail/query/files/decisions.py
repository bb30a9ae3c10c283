"""The few turns that matter most to a file or folder: what stands, what was replaced, and what was abandoned."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from backtrail.machine import DAY
from backtrail.model import MASK_OPEN
from backtrail.query.commits.commit_of_edit import commits_of, message_of
from backtrail.query.commits.git_answers import messages, removing_commit
from backtrail.query.files.decision_ranking import Choice, Standing, for_folder, ranked_choices
from backtrail.query.files.file_actions import Act
from backtrail.query.files.hits import LINE_EXCERPT, Hit, hit_of
from backtrail.query.files.survival import Keys, Survival
from backtrail.query.identity.targets import Target
from backtrail.query.lines.reversals import Cut, cause_of
from backtrail.query.reasons.correcting_prompts import talk_before
from backtrail.query.reasons.explain import (
    BRIEF,
    THOROUGH,
    Explanation,
    Quotation,
    explain,
    explain_commit,
)
from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sources import MOST_QUOTES, CommitMessage, Subject
from backtrail.query.reasons.terms import terms
from backtrail.query.turns import Turns
from backtrail.text.code_lines import is_comment, is_significant
from backtrail.text.git_commands import GIT
from backtrail.text.line_keys import line_keys

MOST_DECISIONS = 5  # and one more for a folder
MOST_FROM_GIT = 3  # pieces of work about which git is asked
FEW = 3  # lines
SAMPLES = 8  # lines
SOON = 3  # turns
SETTLED = 3 * DAY  # until later work shows otherwise, uncommitted lines may be waiting in another worktree
REACH = BRIEF._replace(turns_back=12)  # for a file, which agents ask about before every edit

_OPENS = r".\s*(?:[\w()]+ ){0,3}(?:def|class|func|fn|function|type|struct|interface|enum) "
_DISCARDS = rf"{GIT}(?:reset --hard|revert|restore(?! --staged)|checkout (?:\S+ )?(?:--|\.)(?:\s|$))"


class Decision(NamedTuple):
    hit: Hit  # the turn that made it. Its `afterwards` opens with why it was taken out, where that is known
    standing: Standing
    lines_left: int  # distinct lines of its own that are still there
    lines_removed: int  # since; for a `current` one, older lines that it took out
    corrected: bool  # it, or its removal, answers a correction by the person
    removal: "Removal | None" = None


class Removal(NamedTuple):
    """Who took it out: a turn or a commit. With neither, it was never committed."""

    reference: str | None
    commit: str | None
    at: int | None
    reasons: list[Quotation]


class _Part(NamedTuple):
    """The call that holds most of some lines."""

    act: Act
    diff: list[str]
    places: list[int]  # of those of the lines that are code

    def removed_by(self, act: Act) -> "_Part":
        """As a call that shows no lines, such as `rm`, took them out."""
        return _Part(act, [f"-{self.diff[place][1:]}" for place in self.places], list(range(len(self.places))))

    def samples(self, topic: str = "") -> list[str]:
        """The likeliest to open a definition come first, and of those, the ones that the topic speaks of."""
        words = terms(topic)

        def rank(line: str) -> tuple[bool, int, int]:
            opens = re.match(_OPENS, line)
            name = terms(re.split(r"(?<=\w)\(|[{:]", line[opens.end() :])[0]) if opens else set()
            return not opens, len(line) - len(line[1:].lstrip()), -len(name & words)

        return sorted((self.diff[place] for place in self.places), key=rank)


def decisions_on(turns: Turns, target: Target, sessions: Mapping[int, int], limit: int) -> list[Decision]:
    """The weightiest first. Only the turns in `sessions` count."""
    survival = Survival(turns, target)
    found: list[tuple[float, Decision]] = []
    tried: set[int] = set()
    from_git = 0
    choices = ranked_choices(turns, survival, sessions)
    for choice in for_folder(choices, survival) if target.is_folder else choices:
        is_unlogged = choice.standing != "current" and not choice.remover
        if len(found) >= min(limit, MOST_DECISIONS + target.is_folder):
            break
        if choice.head not in tried and from_git + is_unlogged <= MOST_FROM_GIT:
            tried.add(choice.head)
            from_git += is_unlogged
            if decision := _decision(turns, target, survival, choice, sessions[choice.head]):
                found.append((choice.score, decision))
    return [decision for _, decision in sorted(found, key=lambda pair: -pair[0])]


def _decision(turns: Turns, target: Target, survival: Survival, choice: Choice, session: int) -> Decision | None:
    keys, acts = survival.code_among(choice.keys), survival.changes(choice.head)
    standing, removal = choice.standing, None
    part = _part(acts, keys)
    if choice.remover:
        cut = _part(survival.changes(choice.remover), keys, "-")
        removal = _removal_by(turns, choice.remover, cut if cut.places else part.removed_by(cut.act))
    elif standing != "current":
        if not (removal := _unlogged_removal(turns, target, survival, choice.head, part)):
            return None
        standing = "replaced" if removal.commit and os.path.exists(_local(target, part.act)) else standing
    # A comment tells what the code does, and the reader has the code.
    [commit] = commits_of(target.project, target.name, [(session, [part.act])])
    message = message_of(target.project, commit)
    subject = Subject(choice.head, part.act.tool, part.act.touch.path, part.diff, part.places, message)
    why = explain(turns, subject, THOROUGH if target.is_folder else REACH, without={"comment"})
    later = dict.fromkeys([*(removal.reasons[:1] if removal else ()), *why.afterwards])
    hit = hit_of(turns, choice.head, acts, Explanation(why.reasons, why.request, list(later)[:MOST_QUOTES]))
    files = list(dict.fromkeys(_local(target, act) for act in [part.act, *acts])) if target.is_folder else None
    hit = hit._replace(commit=commit, files=files)
    topic = " ".join(each.text for each in filter(None, [why.request, *why.reasons[:1]]))
    for line in part.samples(topic)[:1] if len(choice.keys) > FEW else ():
        code = line[1:].strip()[:LINE_EXCERPT]
        old, new = (code, None) if line[0] == "-" else (None, code)
        hit = hit._replace(old=old, new=new, change=f"{line[0]} {code}")
    left = survival.written.get(choice.head, set()) & survival.present
    if removal and not (removal.reference or removal.commit or os.path.exists(_local(target, part.act))):
        left = set()  # a file that was never committed has left nothing but look-alikes
    return Decision(hit, standing, len(left), len(choice.keys - survival.present), choice.corrected, removal)


def _removal_by(turns: Turns, head: int, part: _Part) -> Removal:
    """Only the talk that led to it is quoted. What was said before that is the case for the code."""
    lines = [part.diff[place][1:] for place in part.places]
    reasons = cause_of(turns, head, Cut(part.act, part.diff, dict(zip(line_keys(lines), lines, strict=True)), set()))
    if not reasons:
        talk = talk_before(turns, head)
        subject = Subject(head, part.act.tool, part.act.touch.path, part.diff, part.places)
        why = explain(turns, subject, BRIEF._replace(turns_back=len(talk) - 1), without={"comment"})
        reasons = list(filter(None, [*why.reasons[:1], why.request]))
    return Removal(turns.reference(head), None, part.act.tool.at, reasons)


def _unlogged_removal(turns: Turns, target: Target, survival: Survival, head: int, part: _Part) -> Removal | None:
    """None if the lines may have moved, or are on another branch."""
    samples = [line[1:].strip() for line in part.samples() if MASK_OPEN not in line][:SAMPLES]
    commit = removing_commit(target.project, _local(target, part.act), samples)
    for message in messages(target.project, [commit]).values():
        diff = part.removed_by(part.act).diff
        reasons = explain_commit(CommitMessage(message.hash, message.text), part.act.touch.path, diff, [])
        return Removal(None, message.hash, message.authored, reasons)
    if commit is None:
        return None
    for later in turns.later(head, SOON):
        turn = turns.load(later)
        if any(re.search(_DISCARDS, command) for command in turn.texts("command")):
            asked = talk_before(turns, later)[-1]
            said = Quotation.of(turns, asked, task_in(turns.question(asked)), "prompt")
            return Removal(turns.reference(later), None, turn.at, [said])
    return Removal(None, None, None, []) if survival.latest - (part.act.tool.at or survival.latest) > SETTLED else None


def _part(acts: list[Act], keys: Keys, signs: str = "+-") -> _Part:
    parts = []
    for act in acts:
        diff = list(filter(None, act.touch.diff.split("\n")))
        keyed = enumerate(zip(line_keys([line[1:] for line in diff]), diff, strict=True))
        own = (place for place, (key, line) in keyed if key in keys and line[:1] in signs)
        parts.append(_Part(act, diff, list(own)))
    main = max(parts, key=lambda each: (len(each.places), each.act.touch.op == "delete"))
    code = (at for at in main.places if is_significant(main.diff[at][1:]) and not is_comment(main.diff[at][1:]))
    return main._replace(places=list(code))


def _local(target: Target, act: Act) -> str:
    return target.project.local(act.touch.path) if target.project else act.touch.path
