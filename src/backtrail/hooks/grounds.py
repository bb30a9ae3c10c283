"""The recorded reasons for some of a file's lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from backtrail.hooks.conversation import Conversation
from backtrail.model import Tool
from backtrail.query import prose, reasons
from backtrail.query.lines.authors import traced
from backtrail.query.lines.spans import spans_of
from backtrail.query.targets import Target
from backtrail.query.turns import Turns
from backtrail.render.remarks import Quote

NEWEST = 150  # turns of one file; it keeps the time from growing with the history
MOST_OPENED = 6
MOST_GROUNDS = 3
MOST_SPANS = 3
IMPORTING = re.compile(r'(?:import|from|use|using|#include|package) |\t(?:\w+ )?"[\w./-]+"$')


class Written(NamedTuple):
    """A line, and the step that wrote it."""

    number: int
    turn: int
    head: int
    step: int
    touch: int
    at: int


class Ground(NamedTuple):
    head: int
    lines: str  # as in `12-14, 20`
    quotes: list[Quote]
    explained: bool  # someone gave a cause, and not only a wish


def is_telling(line: str) -> bool:
    """Nobody needs a reason for a bracket or an import."""
    return sum(map(str.isalnum, line[:200])) > 3 and not IMPORTING.match(line)


def written(
    conversation: Conversation, turns: Turns, target: Target, lines: list[str], asked: Sequence[int]
) -> list[Written]:
    """Those of the lines asked about whose writing is recorded, and is news to the listener."""
    asked = [number for number in asked if is_telling(lines[number - 1])]
    origins = traced(turns, target, lines, asked, newest=NEWEST).origins if asked else {}
    edits = {number: origins[number].edit for number in asked if number in origins}
    sql = f"SELECT head FROM place WHERE turn = ?2 AND {conversation.news('nullif(?1, 0)')}"
    heads = {pair: turns.db.execute(sql, pair).fetchone() for pair in {(edit.at, edit.turn) for edit in edits.values()}}
    return [
        Written(number, edit.turn, head[0], edit.step, edit.touch, edit.at)
        for number, edit in edits.items()
        if (head := heads[edit.at, edit.turn])
    ]


def grounds(turns: Turns, lines: list[Written]) -> list[Ground]:
    """The best few. Of the turns that wrote most and those that wrote last, the ones that give a cause come first."""
    by_turn: dict[int, list[Written]] = {}
    for line in sorted(lines, key=lambda line: -line.at):
        by_turn.setdefault(line.turn, []).append(line)
    newest = list(by_turn.values())
    largest = sorted(newest[MOST_OPENED // 2 :], key=len, reverse=True)
    found = (_ground(turns, own) for own in [*newest[: MOST_OPENED // 2], *largest[: MOST_OPENED // 2]])
    return sorted((each for each in found if each.quotes), key=lambda each: not each.explained)[:MOST_GROUNDS]


def _ground(turns: Turns, own: list[Written]) -> Ground:
    first, turn = min(own, key=lambda line: line.step), turns.load(own[0].turn)
    tool = turn.steps[first.step]
    path = tool.touches[first.touch].path if isinstance(tool, Tool) else ""
    said = reasons.about(turn, first.step, path, sorted({line.step for line in own})[1:]) or ""
    question = turns.load(first.head).question
    before, offer = reasons.background(turns, first.head)
    quotes: list[Quote] = [("asked", question, 220)] if _says_what(question) else []
    if offer or not quotes:
        quotes.append(("agreed to", offer, 220) if offer else ("asked earlier", before, 160))
    quotes.append(("agent said", said if _says_why(said) else None, 260))
    quotes = [quote for quote in quotes if quote[1]]
    shown = " ".join((text or "")[:width] for _, text, width in quotes)
    return Ground(first.head, _spans(own), quotes, prose.has(prose.words(shown), prose.CAUSES))


def _says_why(said: str) -> bool:
    return not prose.is_patter(said) and (
        len(said) >= reasons.THIN or prose.has(prose.words(said), prose.CAUSES + prose.FAULTS)
    )


def _says_what(question: str) -> bool:
    return len(question) >= reasons.TERSE and not reasons.is_reply(question) and not re.fullmatch(r"/\S+", question)


def _spans(lines: list[Written]) -> str:
    """Runs of lines, joined across the brackets and blank lines between them."""
    numbers = {line.number for line in lines}
    gaps = {number + step for number in numbers for step in (1, 2) if {number + step + 1, number + 3} & numbers}
    spans = spans_of(sorted(numbers | gaps))
    shown = [f"{first}-{last}" if last > first else str(first) for first, last in spans[:MOST_SPANS]]
    return ", ".join(shown + ["…"] * (len(spans) > MOST_SPANS))
