from collections.abc import Iterator

from backtrail.render.text import CYAN, DIM, GREEN, RED, YELLOW, Line, Page, labelled
from backtrail.wiring import Outcome, Report

STYLES = {"present": GREEN, "added": GREEN, "updated": GREEN, "outdated": YELLOW, "kept": YELLOW, "invalid": RED}
DIFF_STYLES = {"+": GREEN, "-": RED, "@": CYAN}


def setup_lines(report: Report, page: Page) -> Iterator[Line]:
    yield from _rows(report, page)
    for feature in dict.fromkeys(row.feature for row in report.wiring if row.state in {"absent", "outdated"}):
        yield [(DIM, f"`backtrail setup {feature}` writes the {feature} entries.")]


def change_lines(report: Report, page: Page) -> Iterator[Line]:
    yield from ([(DIFF_STYLES.get(line[:1], ""), line)] for line in report.diff or ())
    yield from _rows(report, page)
    if report.diff is not None:
        yield "This was a dry run; nothing was written."
    elif any(row.action in {"added", "updated"} for row in report.wiring):
        yield "Agents pick this up in their next session."


def _rows(report: Report, page: Page) -> Iterator[Line]:
    width = max((len(row.name) for row in report.wiring), default=0)
    for row in report.wiring:
        word = row.state if row.action == "unchanged" else row.action
        yield [(STYLES.get(word, DIM), f"{word:<10}"), f"{row.feature:<7}{row.name:<{width}}  {page.path(row.path)}"]
        yield from labelled("↳", _remark(row, page), page, most=6, indent=8)


def _remark(row: Outcome, page: Page) -> str | None:
    if row.action == "restored":
        return "the entry that was there before is back"
    if row.action != "kept":
        return row.problem
    users = dict.fromkeys(
        "the user-wide install" if user.startswith("user:") else page.path(user) for user in row.used_by
    )
    return f"still used by {', '.join(users)}" if users else "it is not as backtrail wrote it; remove it by hand"
