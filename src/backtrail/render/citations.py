"""Saying which turn and folder something comes from."""

from backtrail.paths import relative_to
from backtrail.query.turns import Citation
from backtrail.render.terminal import (
    CYAN,
    DIM,
    MAGENTA,
    RED,
    YELLOW,
    Line,
    Page,
    Span,
    clip,
    columns,
    spread,
    when,
)

NO_PROMPT = "(no prompt was logged)"


def runner(citation: Citation) -> str:
    if citation.author:
        return f"{citation.author} with {citation.runner}"
    return f"{citation.runner}@{citation.machine}" if citation.machine else citation.runner


def citation_line(citation: Citation, page: Page) -> Line:
    """When, who and about what, with the reference to open."""
    left: list[Span] = [(YELLOW, when(citation.at)), "  ", (MAGENTA, runner(citation)), "  "]
    marks = "withdrawn  " * citation.withdrawn + "sub-agent  " * citation.delegated
    left.append((RED if citation.withdrawn else DIM, marks))
    room = page.width - columns(f"{when(citation.at)}{runner(citation)}{marks}{citation.reference}") - 6
    return spread([*left, (DIM, clip(citation.title, room) if room > 8 else "")], (CYAN, citation.reference), page)


def path_from(folder: str | None, path: str, page: Page) -> str:
    """A path as seen from the folder that a session worked in."""
    return relative_to(path, folder) or page.path(path)
