"""From the claims on some lines to one entry for each turn that wrote, changed or tried to change them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from backtrail.model import Tool
from backtrail.query.commits.commit_of_edit import commits_of, message_of
from backtrail.query.commits.git_answers import messages
from backtrail.query.files.file_actions import Act
from backtrail.query.files.hits import Hit, hit_of
from backtrail.query.filters import Filters
from backtrail.query.identity.checkouts import Project
from backtrail.query.lines.claims import KEPT, REPLACED, SMALL_BLOCK, TRIED, WROTE, Claim, replaced_marks
from backtrail.query.lines.edit_address import edit_address
from backtrail.query.lines.recorded_hunks import Edit
from backtrail.query.lines.spans import spans_of
from backtrail.query.lines.tracing import Confidence, Trace
from backtrail.query.reasons.explain import BRIEF, THOROUGH, Explanation, explain
from backtrail.query.reasons.sources import CommitMessage, Subject
from backtrail.query.turns import Turns
from backtrail.store.sql import bound_list
from backtrail.text.hunks import Hunk
from backtrail.text.line_keys import WHOLE

CONTEXT = 2
MOST_HUNK_LINES = 60
LINE_EXCERPT = 400
GAP = "@@"

Role = Literal["wrote", "changed", "reformatted", "moved", "restored", "tried"]


class Change(NamedTuple):
    hit: Hit
    role: Role  # `wrote` where there was no such line before
    lines: list[tuple[int, int]]  # first and last of each run of the lines asked about that it bears on
    current: bool  # no recorded turn has changed all of them since
    confidence: Confidence | None  # if it is their author
    moved_from: str | None
    hunk: str  # the part of its diff that concerns the lines
    focus: list[int]  # which lines of `hunk` those are, counting from 0
    thinking: str | None  # the best of its reasons that was only thought
    edit: str  # where in the turn the first of the lines was written, for `view SESSION#N@EDIT`


class Part(NamedTuple):
    """One turn's claims on one file."""

    at: int
    head: int
    session: int
    claims: list[Claim]


def parts_of(turns: Turns, found: Trace, filters: Filters) -> tuple[list[Part], list[Part]]:
    """The turns that changed the followed lines, and those that tried to; oldest first."""
    wanted = {*found.followed, *(-number for number in found.followed)}
    claims = [claim.among(wanted) for claim in found.claims if not wanted.isdisjoint(claim.marks)]
    claims = [kept for claim in claims if any((kept := _effective(turns, found, claim)).marks)]
    condition, values = filters.sql(turns.db)
    ids, bound = bound_list({claim.edit.turn for claim in claims})
    sql = f"SELECT turn, head, session FROM place WHERE turn IN {ids} AND {condition}"
    places = {turn: (head, session) for turn, head, session in turns.db.execute(sql, (*bound, *values))}
    changed: dict[int, Part] = {}
    tried: dict[int, Part] = {}
    for claim in sorted(claims, key=lambda claim: (claim.edit, claim.block)):
        if place := places.get(claim.edit.turn):
            parts = tried if claim.kind == TRIED else changed
            parts.setdefault(place[0], Part(claim.edit.at, *place, [])).claims.append(claim)
    return list(changed.values()), list(tried.values())


def _effective(turns: Turns, found: Trace, claim: Claim) -> Claim:
    """The claim without the lines that its edit only repeated."""
    origins = found.origins
    if claim.edit.flags & WHOLE and claim.kind == WROTE:
        # The turn that moved a line wrote it here, though it is not its author.
        own = (m for m in claim.marks if m in origins and (origins[m].edit == claim.edit or origins[m].source))
        return claim.among({*own, *(m for m in claim.marks if m < 0 or m in found.carried)})
    if claim.kind == REPLACED:
        return claim.among({m for m in claim.marks if abs(m) in origins or m in found.carried})
    if claim.kind == KEPT:
        hunk = claim.edit.hunk(turns)
        old, new = ([hunk.lines[place][1:] for place in side] for side in claim.places(hunk))
        return claim.among({mark for mark, line in zip(claim.marks, new, strict=False) if line not in old})
    return claim


def changes_of(turns: Turns, project: Project | None, parts: list[tuple[Trace, Part]], file: str = "") -> list[Change]:
    edits = ({claim.edit[:4]: claim.edit for claim in part.claims}.values() for _, part in parts)  # one for each touch
    work = [(part.session, [_act(turns, edit) for edit in own]) for (_, part), own in zip(parts, edits, strict=True)]
    commits = commits_of(project, file, work)
    main = main_parts(parts)
    changes = []
    for (found, part), known in zip(parts, commits, strict=True):
        commit = known or _blamed_commit(project, found, part)
        subject = subject_for(turns, part, message_of(project, commit) if part in main[:1] else None)
        why = explain(turns, subject, THOROUGH if part in main[:1] else BRIEF)
        changes.append(_change(turns, found, part, commit, why))
    return changes


def _blamed_commit(project: Project | None, found: Trace, part: Part) -> str | None:
    """The first commit since the turn in which git says that some of its lines began."""
    named = messages(project, (found.blamed[n].commit for n in _authored(found, part) if n in found.blamed))
    later = [each for each in named.values() if each.committed >= part.at and not each.shallow]
    return min(later, key=lambda each: each.committed).hash if later else None


def main_parts(parts: list[tuple[Trace, Part]]) -> list[Part]:
    """Those that wrote the lines as they are now, the one that wrote most of their text first."""
    weights = [sum(len(found.text.lines[n - 1].strip()) + 1 for n in _authored(found, part)) for found, part in parts]
    return [parts[at][1] for at in sorted(range(len(parts)), key=lambda at: (-weights[at], -at)) if weights[at]]


def subject_for(turns: Turns, part: Part, commit: CommitMessage | None) -> Subject:
    """The hunk with most of the lines, and where in it they are."""
    claim = max(reversed(part.claims), key=lambda claim: sum(mark > 0 for mark in claim.marks))
    hunk, act = claim.edit.hunk(turns), _act(turns, claim.edit)
    focus = _focus(turns, claim, hunk)
    added = [place for place in focus if hunk.lines[place][0] == "+"]
    return Subject(part.head, act.tool, act.touch.path, hunk.lines, added or focus, commit)


def _authored(found: Trace, part: Part) -> list[int]:
    edits = {claim.edit for claim in part.claims}
    lines = sorted({abs(mark) for claim in part.claims for mark in claim.marks})
    return [number for number in lines if number in found.origins and found.origins[number].edit in edits]


def _act(turns: Turns, edit: Edit) -> Act:
    turn = turns.load(edit.turn)
    tool = cast(Tool, turn.steps[edit.step])
    return Act(turn, edit.step, tool, tool.touches[edit.touch])


def _change(turns: Turns, found: Trace, part: Part, commit: str | None, why: Explanation) -> Change:
    claims = part.claims
    acts: list[Act] = []
    excerpts: list[tuple[str, bool]] = []
    added = removed = 0
    for edit in dict.fromkeys(claim.edit for claim in claims):
        hunk, act = edit.hunk(turns), _act(turns, edit)
        focus = sorted({place for claim in claims if claim.edit == edit for place in _focus(turns, claim, hunk)})
        narrowed = act.touch._replace(diff="\n".join([GAP, *(hunk.lines[place] for place in focus)]))
        acts.append(act._replace(touch=narrowed))
        excerpts += _excerpt(hunk, focus)
        added, removed = added + len(hunk.added), removed + len(hunk.removed)
    lines = sorted({abs(mark) for claim in claims for mark in claim.marks} - {0})
    current = [found.origins[number] for number in _authored(found, part)]
    excerpts = excerpts[1 : MOST_HUNK_LINES + 1]
    return Change(
        hit=hit_of(turns, part.head, acts[::-1], why)._replace(added=added, removed=removed, commit=commit),
        role=_role(turns, found, claims, author=bool(current)),
        lines=spans_of(lines),
        current=claims[0].kind != TRIED and any(mark > 0 for claim in claims for mark in claim.marks),
        confidence=current[0].confidence if current else None,
        moved_from=current[0].source if current else None,
        hunk="\n".join(line[:LINE_EXCERPT] for line, _ in excerpts),
        focus=[index for index, (_, focused) in enumerate(excerpts) if focused],
        thinking=next((each.text for each in why.reasons if each.kind == "thinking"), None),
        edit=_address(turns, found, part),
    )


def _address(turns: Turns, found: Trace, part: Part) -> str:
    """Of several edits to the lines in one turn, the one that is their author, or else the last."""
    authors = {found.origins[number].edit for number in _authored(found, part)}
    claim = max(reversed(part.claims), key=lambda each: (each.edit in authors, sum(mark > 0 for mark in each.marks)))
    edit, hunk = claim.edit, claim.edit.hunk(turns)
    line = min(_focus(turns, claim, hunk), key=lambda place: hunk.lines[place][0] != "+", default=0)
    return edit_address(_act(turns, edit).tool, edit.touch, edit.number, line)


def _role(turns: Turns, found: Trace, claims: list[Claim], *, author: bool) -> Role:
    first, kinds = claims[0], {claim.kind for claim in claims}
    if kinds == {TRIED}:
        return "tried"
    if kinds == {KEPT}:
        return "reformatted"
    if not author and any(not found.carried.isdisjoint(claim.marks) for claim in claims if claim.kind != KEPT):
        return "moved"
    if not author and any(claim.kind == WROTE and claim._replace(kind=KEPT) in claims for claim in claims):
        return "restored"
    if not author and any(mark in found.origins for claim in claims if claim.kind == WROTE for mark in claim.marks):
        return "moved"
    return "changed" if first.kind != WROTE or (first.block.removed and any(replaced_marks(turns, first))) else "wrote"


def _focus(turns: Turns, claim: Claim, hunk: Hunk) -> list[int]:
    """The places in the hunk of the marked lines, and of those that they replaced."""
    old, new = claim.places(hunk)
    if claim.kind == TRIED:
        return [*old, *new]
    if claim.kind == KEPT:
        kept = {"".join(hunk.lines[place][1:].split()) for place, mark in zip(new, claim.marks, strict=False) if mark}
        return [place for place in (*old, *new) if "".join(hunk.lines[place][1:].split()) in kept]
    earlier = replaced_marks(turns, claim) if len(old) > SMALL_BLOCK else [1] * len(old)
    return [place for place, mark in zip([*old, *new], [*earlier, *claim.marks], strict=False) if mark]


def _excerpt(hunk: Hunk, focus: list[int]) -> Iterator[tuple[str, bool]]:
    """The lines round the focus, each with whether it is in it."""
    focused = set(focus)
    near = {place + step for place in focus for step in range(-CONTEXT, CONTEXT + 1)}
    for first, last in spans_of(sorted(near.intersection(range(len(hunk.lines))))):
        filled = [place for place in range(first, last + 1) if place in focused or hunk.lines[place][1:].strip()]
        yield GAP, False
        yield from ((hunk.lines[place], place in focused) for place in range(filled[0], filled[-1] + 1))
