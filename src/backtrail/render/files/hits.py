"""One turn's part in the history of a file, some lines or a commit."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from backtrail.query.files.hits import Hit
from backtrail.query.reasons.explain import Explanation
from backtrail.query.reasons.requests import task_in
from backtrail.query.turns import Citation
from backtrail.render.citations import NO_PROMPT, runner
from backtrail.render.files.reasons import SHORT_HASH, new_reasons
from backtrail.render.markdown import prose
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
    asides,
    labelled,
    quoted,
    spread,
    when,
)

if TYPE_CHECKING:
    from backtrail.query.commits.commit_history import CommitHit


LEGEND = "Q asked · ⤴ asked before · Δ observed · ≈ quoted as the likely reason"


def action_line(hit: Hit, page: Page, what: str = "", *more_notes: str) -> Line:
    """When, who and what, with the reference to open. `what` stands in for the operation and its size."""
    located = (pair for locator in hit.locators or () for pair in locator.items())
    parts = [f"{unit} {span if isinstance(span, str) else '-'.join(map(str, span))}" for unit, span in located]
    notes = {
        "by shell": hit.via == "shell",
        "sub-agent": hit.subagent,
        "turn withdrawn": hit.citation.withdrawn,
        "unconfirmed": hit.outcome == "unknown",
        ", ".join(parts[:2]): parts,
        f"in {(hit.commit or '')[:SHORT_HASH]}": hit.commit,
    }
    undone = {"failed": " failed", "rejected": " refused"}.get(hit.outcome, "")
    spans: list[Span] = [(YELLOW, when(hit.citation.at)), "  ", (MAGENTA, runner(hit.citation)), "  "]
    spans += [(BOLD, what or hit.op), (RED, f" ·{undone}" if what and undone else undone)]
    if not (undone or what):
        spans += [(GREEN, f" +{hit.added}" * bool(hit.added)), (RED, f" −{hit.removed}" * bool(hit.removed))]
    spans.append((DIM, "".join(f" · {note}" for note in (*more_notes, *filter(notes.get, notes)))))
    return spread(spans, (CYAN, hit.citation.reference), page)


def request_lines(hit: "Hit | CommitHit", page: Page, told: set[str]) -> Iterator[Line]:
    """The task, the offer that a "yes" accepted, and the turn's own prompt. What is `told` is not said again."""
    request, own = hit.request, hit.citation
    is_own = request is not None and request.reference == own.reference
    if request and _is_news(request.text, told):
        yield from labelled("Q" if is_own else "⤴", request.text, page, 3 if is_own else 2)
    if hit.proposal and not is_own and _is_news(offer := prose(hit.proposal), told):
        yield from labelled("≈", f"offered: {offer}", page, 3, DIM)
    parts = {part.passage.text for part in request.parts} if request else set()
    if not is_own and (prompt := task_in(own.question)) not in parts & told:
        yield from labelled("Q", prompt or NO_PROMPT, page, 2)


def change_lines(hit: Hit, page: Page) -> Iterator[Line]:
    lines = [(RED, f"- {hit.old}")] * bool(hit.old) + [(GREEN, f"+ {hit.new}")] * bool(hit.new)
    if hit.source:
        lines.insert(0, ("", f"{page.path(hit.source)} → {page.path(hit.path)}"))
    sign = "✗" if hit.outcome in ("failed", "rejected") else "Δ"
    for number, (style, text) in enumerate(lines):
        yield from labelled(" " if number else sign, text, page, 1, style)


def reason_lines(hit: "Hit | CommitHit", page: Page, told: set[str]) -> Iterator[Line]:
    for reason in new_reasons(Explanation(hit.reasons, hit.request, []))[:1]:
        yield from labelled("≈", reason.text if _is_news(reason.text, told) else "", page, 5)
    for doubt in hit.afterwards[:1]:
        yield from labelled("⚠", f"later: {doubt.text}" if _is_news(doubt.text, told) else "", page, 4, YELLOW)


def objection_lines(hit: Hit, page: Page) -> Iterator[Line]:
    yield from labelled("!", hit.objection and f"objection: {hit.objection}", page, 3)
    yield from labelled("!", hit.asked_next and f"asked next: {hit.asked_next}", page)


def hit_lines(hit: Hit, page: Page, told: set[str], change: Iterable[Line] | None = None) -> Iterator[Line]:
    """What stands under a hit's `action_line`."""
    yield from request_lines(hit, page, told)
    yield from change_lines(hit, page) if change is None else change
    yield from objection_lines(hit, page) if hit.outcome in ("failed", "rejected") else reason_lines(hit, page, told)


def _is_news(text: str, told: set[str]) -> bool:
    news = not any(text in each for each in told)
    told.add(text)
    return news


def closing_lines(first: Citation | None, page: Page, *notes: str) -> Iterator[Line]:
    """What stands under the hits: the notes that are not empty, the legend, and how to go on."""
    opening = f"Open a turn with {page.next_step(f'recall {quoted(first.reference)}', 'recall_turn')}." if first else ""
    return asides(page, *notes, LEGEND, opening)
