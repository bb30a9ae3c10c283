from collections.abc import Iterator

from backtrail.query.fixes.answer import Edit, Fix
from backtrail.query.fixes.fix import Fixes
from backtrail.render.citations import citation_line, path_from
from backtrail.render.markdown import prose
from backtrail.render.terminal import BOLD, DIM, GREEN, RED, YELLOW, Line, Page, count, cut, labelled

SHOWN_EDITS = 2
DIFF_LINES = 10
REPORTS = {"prompt": "pasted by the person", "attachment": "attached by the person"}


def fix_lines(found: Fixes, page: Page) -> Iterator[Line]:
    if not found.hits:
        if found.turns:
            yield f"This error was met in {count(found.turns, 'turn')}, but no remedy was recorded."
        else:
            yield "No record of this error."
        yield page.advice(f"{page.next_step('search WORDS', 'search')} finds talk of it, and errors like it.")
        return
    loosely = "" if found.hits[0].exact else ", in other words or as part of a longer error"
    yield [(DIM, f"Met in {count(found.turns, 'turn')}{loosely}.")]
    for hit in found.hits:
        yield ""
        yield citation_line(hit.citation, page)
        yield from labelled("✗", REPORTS.get(hit.source, hit.failed), page, 1, DIM)
        yield from labelled(" ", hit.error, page, 3, RED)
        yield from labelled("≈", hit.about and prose(hit.about), page, 2, DIM)
        yield from remedy_lines(hit, page)


def remedy_lines(hit: Fix, page: Page) -> Iterator[Line]:
    for command in hit.commands:
        yield from command_lines(command, destructive=command in hit.destructive)
    # The same change in two places is shown once.
    visible = [edit for edit in hit.edits if _changed(edit) or edit.op != "edit"] or hit.edits
    likeliest = [edit for edit in visible if edit.related] or visible
    shown = list({(edit.path, *_changed(edit)): edit for edit in likeliest}.values())[:SHOWN_EDITS]
    for number, edit in enumerate(shown):
        if number and edit.path == shown[number - 1].path:
            yield [(DIM, "    ⋮")]
        else:
            deed = "" if edit.op == "edit" else f" ({edit.op})"
            yield ["  ", (DIM, "Δ "), (BOLD, path_from(hit.citation.cwd, edit.path, page)), (DIM, deed)]
        yield from _diff_lines(edit, page)
    if left_out := len(hit.edits) - len(shown):
        yield [(DIM, f"    … and {count(left_out, 'more edit')}")]
    warning = " (destructive)" * (hit.rerun in hit.destructive)
    if hit.confirmed:
        yield from labelled("✓", f"confirmed{warning}: then `{hit.rerun}` passed", page, 3, GREEN)
    else:
        then = f"; `{hit.rerun}`{warning} did" if hit.rerun else ""
        yield from labelled("?", f"unconfirmed: the same check was not seen to pass{then}", page, 3, YELLOW)


def command_lines(command: str, *, destructive: bool) -> Iterator[Line]:
    """On one line however long, so that it can be copied."""
    yield ["  ", (DIM, "$ "), (BOLD, cut(command, 400))]
    if destructive:
        yield [(RED, "    destructive: it throws something away, so check before running it")]


def _changed(edit: Edit) -> list[str]:
    lines = (line for line in edit.diff.split("\n") if line[:1] in ("+", "-") and line[1:].strip())
    return [line[0] + line[1:].expandtabs(4) for line in lines]


def _diff_lines(edit: Edit, page: Page) -> Iterator[Line]:
    lines = _changed(edit)
    indent = min((len(line) - 1 - len(line[1:].lstrip()) for line in lines), default=0)
    room = {sign: max(DIFF_LINES // 2, DIFF_LINES - sum(line[0] != sign for line in lines)) for sign in "+-"}
    left_out = 0
    for line in lines:
        room[line[0]] -= 1
        if room[line[0]] < 0:
            left_out += 1
            continue
        yield ["    ", (GREEN if line[0] == "+" else RED, f"{line[0]} {cut(line[1 + indent :], 2 * page.width)}")]
    if left_out:
        yield [(DIM, f"    … {count(left_out, 'more line')}")]
