from collections.abc import Iterable

from backtrail.mcp.tools import NUMBER, SWITCH, TEXT, Tool, ToolContext
from backtrail.query.sessions.recall import recall
from backtrail.query.turns import split_reference
from backtrail.render.sessions.recall import recall_lines
from backtrail.render.terminal import Line


def answer(context: ToolContext, session: str, turn: int, *, full: bool = False) -> Iterable[Line]:
    return recall_lines(recall(context.db, split_reference(session)[0], turn), context.page, full=full)


TOOL = Tool(
    3,
    "One whole turn, from a hit's reference SESSION#TURN.",
    {"session": TEXT, "turn": NUMBER},
    {"full": SWITCH, "page": NUMBER},
    answer,
)
