from collections.abc import Iterable

from backtrail.mcp.tools import TEXT, Tool, ToolContext
from backtrail.query.files.check import check
from backtrail.render.files.check import check_lines
from backtrail.render.terminal import Line


def answer(context: ToolContext, path: str) -> Iterable[Line]:
    return check_lines(check(context.db, context.machine, path), context.page)


TOOL = Tool(0, "Whether past agent sessions touched a file. Call before editing it.", {"path": TEXT}, {}, answer)
