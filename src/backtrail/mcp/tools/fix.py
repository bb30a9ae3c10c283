from collections.abc import Iterable

from backtrail.mcp.tools import NUMBER, TEXT, Tool, ToolContext
from backtrail.query.fixes.fix import fix
from backtrail.render.commands.fix import fix_lines
from backtrail.render.terminal import Line


def answer(context: ToolContext, error: str, limit: int = 3) -> Iterable[Line]:
    return fix_lines(fix(context.db, error, limit=limit), context.page)


TOOL = Tool(
    5, "Commands and diffs that fixed this error before.", {"error": TEXT}, {"limit": NUMBER, "page": NUMBER}, answer
)
