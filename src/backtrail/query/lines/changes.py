"""From the claims on some lines to one entry for each turn that wrote, changed or tried to change them."""

from typing import Literal, NamedTuple, cast

from backtrail.hunks import Hunk
from backtrail.model import Tool
from backtrail.query import reasons
from backtrail.query.filters import Filters
from backtrail.query.hits import Act, Hit, hit_of
from backtrail.query.lines.claims import KEPT, REPLACED, SMALL_BLOCK, TRIED, WROTE, Claim, forerunners
from backtrail.query.lines.spans import spans_of
from backtrail.query.lines.tracing import Confidence, Trace
from backtrail.query.turns import Turns
from backtrail.store.line_keys import WHOLE

CONTEXT = 2
MOST_HUNK_LINES = 60
LINE_EXCERPT = 400
GAP = "@@"

Role = Literal["wrote", "changed", "tried"]


class Change(NamedTuple):
    hit: Hit
    role: Role  # `wrote` where there was no such line before
    lines: list[tuple[int, int]]  # first and last of each run of the lines asked about that it bears on
    current: bool  # some of them still read as it left them
    confidence: Confidence | None  # for those
    moved_from: str | None
    hunk: str  # the part of its diff that concerns the lines
    thinking: str | None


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
    condition, values = filters.sql()
    ids = ",".join(str(claim.edit.turn) for claim in claims)
    sql = f"SELECT turn, head, session FROM place WHERE turn IN ({ids}) AND {condition}"
    places = {turn: (head, session) for turn, head, session in turns.db.execute(sql, values)}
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
        return claim.among({*own, *(mark for mark in claim.marks if mark < 0)})
    if claim.kind == REPLACED:
        return claim.among({*origins, *(-number for number in origins)})
    if claim.kind == KEPT:
        hunk = claim.edit.hunk(turns)
        old, new = ([hunk.lines[place][1:] for place in side] for side in claim.places(hunk))
        return claim.among({mark for mark, line in zip(claim.marks, new, strict=False) if line not in old})
    return claim


def change_of(turns: Turns, found: Trace, part: Part) -> Change:
    claims = part.claims
    acts, excerpts = [], []
    for edit in dict.fromkeys(claim.edit for claim in claims):
        hunk, turn = edit.hunk(turns), turns.load(edit.turn)
        focus = sorted({place for claim in claims if claim.edit == edit for place in _focus(turns, claim, hunk)})
        tool = cast(Tool, turn.steps[edit.step])
        narrowed = tool.touches[edit.touch]._replace(diff="\n".join([GAP, *(hunk.lines[place] for place in focus)]))
        acts.append(Act(turn, edit.step, tool, narrowed))
        excerpts += _excerpt(hunk, focus)
    lines = sorted({abs(mark) for claim in claims for mark in claim.marks} - {0})
    edits = {claim.edit for claim in claims}
    current = [origin for number in lines if (origin := found.origins.get(number)) and origin.edit in edits]
    first, act = claims[0], acts[-1]
    fresh = first.kind == WROTE and not (first.block[2] and any(forerunners(turns, first)))
    return Change(
        hit_of(turns, part.head, acts[::-1]),
        "tried" if first.kind == TRIED else "wrote" if fresh else "changed",
        spans_of(lines),
        bool(current),
        current[0].confidence if current else None,
        current[0].source if current else None,
        "\n".join(line[:LINE_EXCERPT] for line in excerpts[1 : MOST_HUNK_LINES + 1]),
        reasons.thought(act.turn, act.position, act.touch.path),
    )


def _focus(turns: Turns, claim: Claim, hunk: Hunk) -> list[int]:
    """The places in the hunk of the marked lines, and of those that they replaced."""
    old, new = claim.places(hunk)
    if claim.kind == TRIED:
        return [*old, *new]
    earlier = forerunners(turns, claim) if len(old) > SMALL_BLOCK else [1] * len(old)
    return [place for place, mark in zip([*old, *new], [*earlier, *claim.marks], strict=False) if mark]


def _excerpt(hunk: Hunk, focus: list[int]) -> list[str]:
    near = {place + step for place in focus for step in range(-CONTEXT, CONTEXT + 1)}
    spans = spans_of(sorted(near.intersection(range(len(hunk.lines)))))
    return [line for first, last in spans for line in (GAP, *hunk.lines[first : last + 1])]
