from collections.abc import Iterable

from backtrail.mcp.tools import TEXT, Asking, Tool
from backtrail.query.filters import parse_filters
from backtrail.query.how import how
from backtrail.render.how import how_lines
from backtrail.render.text import Line


def answer(asking: Asking, task: str) -> Iterable[Line]:
    here = parse_filters(asking.machine, None, asking.machine.project)
    return how_lines(how(asking.db, task, filters=here), asking.page)


TOOL = Tool(6, "Commands that worked in this project for a task or tool.", {"task": TEXT}, {}, answer)
