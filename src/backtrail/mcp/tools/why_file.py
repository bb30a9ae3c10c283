from collections.abc import Iterable

from backtrail.mcp.tools import NUMBER, SWITCH, TEXT, Tool, ToolContext
from backtrail.query.lines.spans import parse_span, split_span
from backtrail.query.why import why_target
from backtrail.render.files.why import target_lines
from backtrail.render.terminal import Line


def answer(
    context: ToolContext, path: str, *, lines: str = "", include_read: bool = False, limit: int = 10
) -> Iterable[Line]:
    db, machine, page = context
    if lines:
        first, last = parse_span(lines)
        path = f"{split_span(machine, path)[0]}:{first}-{last}"
    return target_lines(why_target(db, machine, path, include_read=include_read, limit=limit, for_text=True), page)


TOOL = Tool(
    1,
    'Why a file, its lines ("12" or "12-20") or a definition (path "net.py:Client.send", or "send") is as it is.',
    {"path": TEXT},
    {"lines": TEXT, "include_read": SWITCH, "limit": NUMBER, "page": NUMBER},
    answer,
)
