"""The steps that wrote some of a file's lines. A hook that finds none imports nothing that seeks reasons."""

from collections.abc import Sequence
from typing import NamedTuple

from backtrail.hooks.session_state import Conversation
from backtrail.query.identity.targets import Target
from backtrail.query.turns import Turns
from backtrail.text.code_lines import is_significant

NEWEST = 100  # turns of one file; it keeps the time from growing with the history


class AuthoredLine(NamedTuple):
    """A line, and the step that wrote it."""

    number: int
    turn: int
    head: int
    step: int
    touch: int
    at: int


def authored_lines(
    conversation: Conversation, turns: Turns, target: Target, lines: list[str], asked: Sequence[int]
) -> list[AuthoredLine]:
    """Those of the lines asked about whose writing is recorded, and is news to the listener."""
    asked = [number for number in asked if is_significant(lines[number - 1])]
    if not asked:
        return []
    from backtrail.query.lines.authors import trace_recent

    origins = trace_recent(turns, conversation.machine, target, lines, asked, NEWEST).origins
    edits = {number: origins[number].edit for number in asked if number in origins}
    moments = {(edit.turn, edit.at) for edit in edits.values()}
    heads = {(turn, at): conversation.view.head_if_news(turn, at) for turn, at in moments}
    return [
        AuthoredLine(number, edit.turn, head, edit.step, edit.touch, edit.at)
        for number, edit in edits.items()
        if (head := heads[edit.turn, edit.at]) is not None
    ]
