from collections.abc import Iterable

from backtrail.mcp.tools import NUMBER, SWITCH, TEXT, Asking, Tool
from backtrail.query.why import why
from backtrail.render.text import Line
from backtrail.render.why import why_lines


def answer(asking: Asking, path: str, *, include_read: bool = False, limit: int = 10) -> Iterable[Line]:
    return why_lines(why(asking.db, asking.machine, path, include_read=include_read, limit=limit), asking.page)


TOOL = Tool(
    1,
    "Why a file is as it is: past requests, changes, reasons and refusals.",
    {"path": TEXT},
    {"include_read": SWITCH, "limit": NUMBER, "page": NUMBER},
    answer,
)
