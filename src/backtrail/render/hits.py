"""How a turn is shown wherever it is a hit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from backtrail.query.files.hits import Hit
from backtrail.query.reasons.prose import gist
from backtrail.query.turns import Citation
from backtrail.render.text import (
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
    columns,
    labelled,
    spread,
    when,
)  # fmt: skip

if TYPE_CHECKING:
    from backtrail.query.commits.why import CommitHit


def runner(citation: Citation) -> str:
    return f"{citation.runner}@{citation.machine}" if citation.machine else citation.runner


def session_line(citation: Citation, page: Page) -> Line:
    title = clip(citation.title, page.width - columns(runner(citation)) - 3)
    return [(MAGENTA, runner(citation)), (DIM, " · " if title else ""), (BOLD, title)]


def citation_line(citation: Citation, page: Page) -> Line:
    """When, who and about what, with the reference to open."""
    left: list[Span] = [(YELLOW, when(citation.at)), "  ", (MAGENTA, runner(citation)), "  "]
    room = page.width - columns(f"{when(citation.at)}{runner(citation)}{citation.reference}") - 6
    return spread([*left, (DIM, clip(citation.title, room) if room > 8 else "")], (CYAN, citation.reference), page)


def deed_line(hit: Hit, page: Page, *, with_runner: bool = False) -> Line:
    located = (pair for locator in hit.locators or () for pair in locator.items())
    parts = [f"{unit} {span if isinstance(span, str) else '-'.join(map(str, span))}" for unit, span in located]
    notes = {
        "by shell": hit.via == "shell",
        "sub-agent": hit.subagent,
        "unconfirmed": hit.outcome == "unknown",
        ", ".join(parts[:2]): parts,
        f"in {(hit.commit or '')[:8]}": hit.commit,
    }
    undone = {"failed": " failed", "rejected": " refused"}.get(hit.outcome, "")
    spans: list[Span] = ["  ", (YELLOW, when(hit.citation.at)), "  "]
    spans += [(MAGENTA, runner(hit.citation)), "  "] if with_runner else []
    spans += [(BOLD, hit.op), (RED, undone)]
    if not undone:
        spans += [(GREEN, f" +{hit.added}" * bool(hit.added)), (RED, f" −{hit.removed}" * bool(hit.removed))]
    spans.append((DIM, "".join(f" · {note}" for note, holds in notes.items() if holds)))
    return spread(spans, (CYAN, hit.citation.reference), page)


def request_lines(hit: "Hit | CommitHit", page: Page) -> Iterator[Line]:
    yield from labelled("⤴", hit.asked_before, page)
    yield from labelled("≈", hit.proposal and f"offered: {prose(hit.proposal)}", page, 3, DIM)
    yield from labelled("Q", hit.citation.question or "(no prompt was logged)", page, 2)


def change_lines(hit: Hit, page: Page) -> Iterator[Line]:
    lines = [(RED, f"- {hit.old}")] * bool(hit.old) + [(GREEN, f"+ {hit.new}")] * bool(hit.new)
    if hit.source:
        lines.insert(0, ("", f"{page.path(hit.source)} → {page.path(hit.path)}"))
    sign = "✗" if hit.outcome in ("failed", "rejected") else "Δ"
    for number, (style, text) in enumerate(lines):
        yield from labelled(" " if number else sign, text, page, 1, style)


def reason_lines(hit: Hit, page: Page) -> Iterator[Line]:
    if hit.outcome in ("failed", "rejected"):
        yield from labelled("!", hit.objection and f"objection: {hit.objection}", page, 3)
        yield from labelled("!", hit.asked_next and f"asked next: {hit.asked_next}", page)
        return
    near = prose(hit.about or "")
    yield from labelled("≈", near, page, 3, DIM)
    if len(near) < page.width:
        closing = gist(hit.conclusion or "", page.width)
        yield from labelled("≈", "" if near and near[:40] in closing else closing, page, 2, DIM)


def hit_lines(hit: Hit, page: Page, *, with_runner: bool = False) -> Iterator[Line]:
    yield deed_line(hit, page, with_runner=with_runner)
    yield from labelled(" ", ", ".join(map(page.path, hit.files or ())), page)
    yield from request_lines(hit, page)
    yield from change_lines(hit, page)
    yield from reason_lines(hit, page)


def prose(markdown: str) -> str:
    """Markdown that will be run into one paragraph, without the marks that would clutter it."""
    lines = (line.strip() for line in markdown.replace("**", "").split("\n"))
    return " ".join(
        line.lstrip("# ") if line.startswith("#") else line for line in lines if line[:3] not in ("```", "---", "")
    )
