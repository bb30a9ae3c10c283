from collections.abc import Iterable

from backtrail.mcp.tools import NUMBER, TEXT, Tool, ToolContext
from backtrail.query.commands.how import how
from backtrail.query.filters import parse_filters
from backtrail.render.commands.how import how_lines
from backtrail.render.terminal import Line


def answer(context: ToolContext, task: str, limit: int = 5, project: str = "") -> Iterable[Line]:
    here = parse_filters(context.machine, None, project or context.machine.project)
    return how_lines(how(context.db, task, limit=limit, filters=here), context.page)


TOOL = Tool(
    6,
    "Commands that worked in this project for a task or tool.",
    {"task": TEXT},
    {"project": TEXT, "limit": NUMBER, "page": NUMBER},
    answer,
    in_project=True,
)
