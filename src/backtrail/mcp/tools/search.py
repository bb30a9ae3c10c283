from collections.abc import Iterable

from backtrail.mcp.tools import NUMBER, TEXT, Tool, ToolContext
from backtrail.query.filters import parse_filters
from backtrail.query.search.sessions import search
from backtrail.render.search.sessions import search_lines
from backtrail.render.terminal import Line


def answer(context: ToolContext, query: str, limit: int = 5, project: str | None = None) -> Iterable[Line]:
    filters = parse_filters(context.machine, None, project)
    return search_lines(search(context.db, query, now=context.page.now, limit=limit, filters=filters), context.page)


TOOL = Tool(
    4,
    "Past sessions and notes that best answer a question.",
    {"query": TEXT},
    {"project": TEXT, "limit": NUMBER, "page": NUMBER},
    answer,
)
