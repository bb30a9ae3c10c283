from collections.abc import Iterable

from backtrail.mcp.tools import TEXT, Asking, Tool
from backtrail.query.fixes import fix
from backtrail.render.fix import fix_lines
from backtrail.render.text import Line


def answer(asking: Asking, error: str) -> Iterable[Line]:
    return fix_lines(fix(asking.db, error), asking.page)


TOOL = Tool(5, "Commands and diffs that fixed this error before.", {"error": TEXT}, {}, answer)
