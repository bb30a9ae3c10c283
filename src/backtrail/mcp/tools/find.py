from collections.abc import Iterable

from backtrail.mcp.tools import NUMBER, TEXT, Tool, ToolContext
from backtrail.query.search.find import find
from backtrail.render.search.find import find_lines
from backtrail.render.terminal import Line


def answer(context: ToolContext, phrase: str, limit: int = 10, **where: str) -> Iterable[Line]:
    return find_lines(find(context.db, phrase, within=where.get("in"), limit=limit), context.page)


TOOL = Tool(
    2,
    "Exact words in past questions, answers, material, plans, reports, summaries, thinking or commands.",
    {"phrase": TEXT},
    {"in": TEXT | {"enum": [*"qamprstc", "all"]}, "limit": NUMBER, "page": NUMBER},
    answer,
)
