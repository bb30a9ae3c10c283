"""The conversation that led to a change, a turn at a time."""

from itertools import groupby
from typing import NamedTuple

from backtrail.model import Speech, Tool, Turn
from backtrail.query.reasons.comments import PROSE_FILES
from backtrail.query.reasons.cues import LOOKING, cues_in
from backtrail.query.reasons.sentences import LONGEST_QUOTE
from backtrail.query.reasons.sources import WITH_SUBAGENTS, Source, Subject
from backtrail.query.turns import Turns
from backtrail.text.git_commands import find_commit


class Exchange(NamedTuple):
    opening: Source  # the prompt, or the plan that it hands on
    said: list[Source]  # after that and before the edit, in order of time
    began: int | None
    ended: int
    cut_short: bool  # the next prompt came before the agent had finished
    opened_the_file: bool
    changed_the_file: bool
    changed_files: bool
    changed_code: bool  # in any file that is not a document
    listed: list[str]  # the items of the agent's task lists


def exchanges_of(turns: Turns, subject: Subject, sources: list[Source]) -> list[Exchange]:
    """Nearest first."""
    before = (source for source in sources if not source.after and source.kind != "comment")
    return [_exchange(turns, subject, head, list(own)) for head, own in groupby(before, lambda each: each.head) if head]


def _exchange(turns: Turns, subject: Subject, head: int, sources: list[Source]) -> Exchange:
    turn = turns.whole(head) if sources[0].turns_back <= WITH_SUBAGENTS else turns.load(head)
    touches = [touch for step in turn.steps if isinstance(step, Tool) for touch in step.touches]
    changed = {touch.path for touch in touches if touch.changed and head != subject.head}
    lists = (step.text for step in turn.steps if isinstance(step, Speech) and step.kind == "todo")
    return Exchange(
        opening=sources[-1],
        said=sources[-2::-1],
        began=turn.at,
        ended=max([turn.at or 0, *(step.at or 0 for step in turn.steps)]),
        cut_short=not any(source.closing and not _only_announces(source.text) for source in sources)
        and not _ends_with_a_commit(turn),
        opened_the_file=any(touch.path == subject.path for touch in touches),
        changed_the_file=subject.path in changed,
        changed_files=bool(changed),
        changed_code=any(not path.endswith(PROSE_FILES) for path in changed),
        listed=list(dict.fromkeys(item for text in lists for item in text.split("\n"))),
    )


def _only_announces(said: str) -> bool:
    """As in "Looking at the client now.", which ends no turn."""
    return len(said) < LONGEST_QUOTE and bool(cues_in(said) & LOOKING)


def _ends_with_a_commit(turn: Turn) -> bool:
    return any(find_commit(tool.command) for tool in turn.tools()[-1:])
