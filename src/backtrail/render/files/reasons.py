"""The answer to "why": reasons, the request and later doubts, each a quotation with its source."""

from collections.abc import Iterator

from backtrail.query.reasons.explain import Explanation, Quotation, parts_of
from backtrail.render.terminal import BOLD, CYAN, DIM, YELLOW, Line, Page, Span, clip, columns, wrap

MARGIN = 9  # columns
SHORT_HASH = 8
LONGEST_NAME = 24
SOURCES = {
    "prompt": "prompt", "reply": "reply", "answer": "agent", "thinking": "thinking", "task": "sub-agent's brief",
    "report": "sub-agent", "material": "attached", "commit": "commit message", "pr": "pull request",
}  # fmt: skip


def explanation_lines(why: Explanation, page: Page) -> Iterator[Line]:
    for number, reason in enumerate(new_reasons(why)):
        yield from quotation_lines("" if number else "Why ≈", reason, page)
    for role, said in parts_of(why.request) if why.request else ():
        text = f"{role}: {said.text}" if role else said.text
        yield from row_lines("" if role else "Asked", text, (_name(said), said.reference or ""), page, 5)
    for number, doubt in enumerate(why.afterwards):
        yield from quotation_lines("" if number else "Later ⚠", doubt, page, style=YELLOW)


def quotation_lines(label: str, quote: Quotation, page: Page, most: int = 8, style: str = "") -> Iterator[Line]:
    return row_lines(label, f'"{quote.text}"', source_of(quote), page, most, style)


def texts_of(why: Explanation) -> set[str]:
    """What `explanation_lines` has told, and a history under it need not repeat."""
    parts = (part.passage for part in (why.request.parts if why.request else ()))
    return {each.text for each in (*why.reasons, why.request, *parts, *why.afterwards) if each}


def new_reasons(why: Explanation) -> list[Quotation]:
    """A reason that the request already gives is not shown twice."""
    return [each for each in why.reasons if not (why.request and each.text in why.request.text)]


def source_of(quote: Quotation) -> tuple[str, str]:
    """What kind of source it has, and the reference to open."""
    if quote.reference:
        return ", ".join(filter(None, [_name(quote), SOURCES.get(quote.kind, quote.kind)])), quote.reference
    return "git commit", (quote.commit or "")[:SHORT_HASH]


def _name(quote: Quotation) -> str:
    return clip(quote.author or "", LONGEST_NAME)


def row_lines(label: str, text: str, source: tuple[str, str], page: Page, most: int, style: str = "") -> Iterator[Line]:
    """Text beside a label, ending with what kind of source it has and the reference to open."""
    rows = wrap(text, page.width - MARGIN, most)
    kind, reference = source
    if reference and columns(f"{rows[-1]} {kind}  {reference}") + MARGIN > page.width:
        rows.append("")
    for number, row in enumerate(rows):
        spans: list[Span] = [(BOLD, ("" if number else label).ljust(MARGIN)), (style, row)]
        if reference and number == len(rows) - 1:
            gap = page.width - MARGIN - columns(f"{row}{kind} {reference}")
            spans += [" " * max(gap, 1), (DIM, f"{kind} "), (CYAN, reference)]
        yield spans
