"""What to say about a change: that it was refused before, brings back reversed code, or removes explained lines."""

import re

from backtrail.hooks.authored_lines import AuthoredLine, authored_lines
from backtrail.hooks.on_read import short_name
from backtrail.hooks.refused_edits import refusals, repeats_refusal
from backtrail.hooks.seen_lines import missing_lines, remember_lines
from backtrail.hooks.session_state import Conversation
from backtrail.model import Touch
from backtrail.query.identity.targets import Target
from backtrail.query.lines.named_lines import lines_in, lines_on_disk
from backtrail.query.lines.removals import Removal, removals_of
from backtrail.query.turns import Turns
from backtrail.render.hook_context import Remark
from backtrail.text.hunks import Hunk, hunks
from backtrail.text.line_keys import line_keys

MOST_REMOVALS = 2
MOST_PLACES = 50


def on_change(conversation: Conversation, turns: Turns, target: Target, touch: Touch, moved: set[int]) -> list[Remark]:
    """`moved` holds the keys of the lines that the call adds anywhere, which it therefore does not remove."""
    payload, lines = conversation.payload, lines_on_disk(target.name)
    lost: dict[int, AuthoredLine] = {}
    after = lines if payload.event == "post-tool" else _applied(lines, touch)
    if payload.event == "post-tool":
        lost = missing_lines(conversation, target.name, lines)
        lines = lines_in(payload.replaced) or _undone(lines, touch)
    elif lacks_diff(touch):
        remember_lines(
            conversation,
            target.name,
            lines,
            authored_lines(conversation, turns, target, lines, range(1, len(lines) + 1)),
        )
        return []
    name = short_name(conversation, target.name)
    remarks = [
        Remark(
            f"This change to {name} repeats one that was refused",
            cited := turns.cite(each.head),
            each.quotes(cited.author),
            f"repeats {target.name} {cited.session} {cited.turn}",
            warning=True,
        )
        for each in refusals(conversation, turns, target, lines)
        if repeats_refusal(touch, each)
    ]
    keys = line_keys(lines)
    gone = [number for number in _removed(lines, touch) if keys[number - 1] not in moved]
    removed = (
        authored_lines(conversation, turns, target, lines, gone)
        if lines
        else [lost[key] for key in lost.keys() - moved]
    )
    returns = _returns(conversation, turns, target, lines, after) if touch.diff else []
    return remarks[:1] + returns + _removals(conversation, turns, target, removed)


def lacks_diff(touch: Touch) -> bool:
    return not touch.diff and touch.op != "delete"


def _returns(conversation: Conversation, turns: Turns, target: Target, old: list[str], new: list[str]) -> list[Remark]:
    def is_news(removal: Removal) -> bool:
        return conversation.view.head_if_news(removal.turn, removal.at) is not None

    if not any(map(is_news, removals_of(turns.db, target, set(line_keys(new)).difference(line_keys(old))))):
        return []
    from backtrail.hooks.line_reasons import labelled_quote
    from backtrail.query.lines.reversals import returning_code

    name = short_name(conversation, target.name)
    return [
        Remark(
            f"This change to {name} brings back code that was taken out for a reason",
            each.citation,
            [*map(labelled_quote, each.reasons[:2]), ("taken out", f"`{each.code}`", 120)],
            f"returns {target.name} {each.citation.session} {each.citation.turn}",
            warning=True,
        )
        for each in returning_code(turns, target, old, new, wanted=is_news)[:MOST_REMOVALS]
    ]


def _removals(conversation: Conversation, turns: Turns, target: Target, gone: list[AuthoredLine]) -> list[Remark]:
    if not gone:
        return []
    from backtrail.hooks.line_reasons import best_reasons

    name = short_name(conversation, target.name)
    return [
        Remark(
            f"This change removes lines that have a recorded reason, {name}:{ground.lines}{ground.standing}",
            cited := turns.cite(ground.first.head),
            ground.quotes,
            f"removes {target.name} {cited.session} {cited.turn}",
            warning=ground.explained or ground.small,
            glossed=ground.glossed,
        )
        for ground in best_reasons(turns, target, gone, MOST_REMOVALS)
    ]


def _removed(lines: list[str], touch: Touch) -> list[int]:
    if touch.op in ("write", "delete"):
        return list(range(1, len(lines) + 1))
    text, found = "\n".join(lines), set[int]()
    for hunk in hunks(touch.diff):
        old, added = [line for line in hunk.lines if line[0] != "+"], "\n".join(hunk.added)
        cut = [at for at, line in enumerate(old) if line[0] == "-" and not (hunk.fragment and _kept(line[1:], added))]
        found.update(first + at for first in _places(text, hunk.before, hunk) for at in cut)
    return sorted(number for number in found if number <= len(lines))


def _kept(part: str, added: str) -> bool:
    """Whether a part of a line was only added to. It was not if `3` became `30`, or if it became a comment."""
    before, found, after = added.partition(part) if part.strip() else ("", " ", "")
    joins = re.fullmatch(r"\w\w", before[-1:] + found[:1]) or re.fullmatch(r"\w\w", found[-1:] + after[:1])
    return bool(found) and not joins and not before.rstrip(" ").endswith(("#", "//"))


def _places(text: str, side: list[str], hunk: Hunk) -> list[int]:
    """The lines at which one side of a hunk starts. None, if it could be any of several."""
    sought = "\n".join(side) if hunk.fragment else "\n".join(["", *side, ""])
    pieces = (f"{text}\n" if hunk.fragment else f"\n{text}\n").split(sought, MOST_PLACES) if sought.strip() else []
    starts, line = [], 1
    for piece in pieces[:-1]:
        starts.append(line := line + piece.count("\n"))
        line += sought.count("\n")
    return starts if hunk.everywhere or len(starts) == 1 else [line for line in starts if line == hunk.old_start]


def _applied(lines: list[str], touch: Touch) -> list[str]:
    """The file as an edit will leave it. A hunk that fits nowhere is put at the end."""
    text = "" if touch.op == "write" else "\n".join(lines)
    for hunk in hunks(touch.diff):
        before, after = "\n".join(hunk.before), "\n".join(hunk.after)
        fits = before and before in text
        text = text.replace(before, after, -1 if hunk.everywhere else 1) if fits else f"{text}\n{after}"
    return text.split("\n")


def _undone(lines: list[str], touch: Touch) -> list[str]:
    """The file as it was before an edit, or nothing if the call does not show that."""
    text = "\n".join(lines)
    for hunk in reversed(list(hunks(touch.diff))):
        if (after := "\n".join(hunk.after)) and (hunk.everywhere or text.count(after) == 1):
            text = text.replace(after, "\n".join(hunk.before))
        elif not hunk.before or "\n".join(hunk.before) not in text:  # it could have been anywhere, and the end will do
            text = "\n".join([text, *hunk.before])
    return text.split("\n") if touch.op == "edit" and touch.diff else []
