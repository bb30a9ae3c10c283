"""The decisions behind a file or folder, each in a few lines."""

from collections.abc import Iterator

from backtrail.paths import name_of
from backtrail.query.files.decisions import Decision
from backtrail.query.files.hits import Hit
from backtrail.query.reasons.requests import task_in
from backtrail.render.citations import NO_PROMPT, runner
from backtrail.render.files.hits import change_lines
from backtrail.render.files.reasons import SHORT_HASH
from backtrail.render.terminal import (
    BOLD,
    CYAN,
    DIM,
    GREEN,
    MAGENTA,
    RED,
    YELLOW,
    Line,
    Page,
    Span,
    clip,
    count,
    labelled,
    spread,
    when,
)

STYLES = {"current": GREEN, "replaced": YELLOW, "abandoned": RED}


def decision_lines(decision: Decision, page: Page, told: set[str]) -> Iterator[Line]:
    hit, removal = decision.hit, decision.removal
    rows = 2 if page.for_agent else 4
    spans: list[Span] = [(f"{BOLD};{STYLES[decision.standing]}", decision.standing.capitalize()), "  "]
    spans += [(YELLOW, when(hit.citation.at, day_only=True)), "  ", (MAGENTA, runner(hit.citation))]
    room = page.width - len(f"{decision.standing}  0000-00-00  {runner(hit.citation)}   {hit.citation.reference}")
    notes = clip("".join(f"· {note} " for note in _notes(decision)), max(room, 1))
    spans, reference = [*spans, " ", (DIM, notes)], hit.citation.reference
    yield [*spans, f" · {reference}"] if page.for_agent else spread(spans, (CYAN, reference), page)
    asked = _asked(hit)
    reason = hit.about if hit.about and hit.about not in told and hit.about[:60] not in asked else ""
    yield from labelled("Q", asked, page, rows // 2 if reason else rows)
    yield from change_lines(hit, page)
    told.add(reason)
    yield from labelled("≈", reason, page, 2 if removal else rows)
    if removal:
        where = removal.reference or (removal.commit and f"commit {removal.commit[:SHORT_HASH]}")
        how = (
            f"taken out {when(removal.at, day_only=True)} in {where}"
            if where
            else "on no branch here, and no log says why"
        )
        yield from labelled(
            "✗", ": ".join([how, *(f'"{each.text}"' for each in removal.reasons[:1])]), page, rows, YELLOW
        )
        for more in removal.reasons[1:2] if not page.for_agent else ():
            is_news = more.text[:30] not in removal.reasons[0].text
            yield from labelled(" ", f'"{more.text}"' * is_news, page, rows - 1, YELLOW)
    for doubt in hit.afterwards[:1] if not removal else ():
        yield from labelled("⚠", f"later: {doubt.text}", page, rows, YELLOW)


def _asked(hit: Hit) -> str:
    return hit.request.text if hit.request else task_in(hit.citation.question) or NO_PROMPT


def _notes(decision: Decision) -> Iterator[str]:
    if decision.lines_removed:
        yield f"{count(decision.lines_removed, 'line')} {'removed' if decision.standing == 'current' else 'gone'}"
    if decision.lines_left:
        yield f"{count(decision.lines_left, 'line')} left"
    if decision.corrected:
        yield "after a correction"
    if files := decision.hit.files:
        yield name_of(files[0])
