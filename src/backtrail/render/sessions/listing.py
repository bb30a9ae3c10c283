"""`last` and `show`, and the parts that every summary of a session shares."""

from collections.abc import Iterator

from backtrail.paths import name_of
from backtrail.query.sessions.last import Last
from backtrail.query.sessions.show import Shown
from backtrail.query.sessions.summary import Committed
from backtrail.render.citations import NO_PROMPT, citation_line
from backtrail.render.markdown import prose
from backtrail.render.sessions.recall import WITHDRAWN, speech_heading
from backtrail.render.terminal import (
    BOLD,
    CYAN,
    DIM,
    MAGENTA,
    YELLOW,
    Line,
    Page,
    clip,
    count,
    labelled,
    left_out_lines,
    quoted,
    spread,
    when,
)

PROSE_LINES = 40
NAMES = 4


def last_lines(found: Last, page: Page) -> Iterator[Line]:
    if not found.sessions:
        yield "No sessions."
        yield page.advice("`backtrail sources` lists the logs that were read.")
    for number, recent in enumerate(found.hits):
        cited = recent.citation
        yield from [""] * bool(number)
        yield citation_line(cited, page)
        yield [(DIM, f"  {count(recent.turns, 'turn')}{f' in {page.path(cited.cwd)}' if cited.cwd else ''}")]
        yield from labelled("⤴", recent.asked_before, page, 1)
        yield from labelled("Q", cited.question, page, 1)
        yield from labelled("≈", prose(recent.conclusion or ""), page, 1, DIM)
    yield from left_out_lines(found.sessions - len(found.hits), "earlier session", page)


def show_lines(shown: Shown, page: Page) -> Iterator[Line]:
    yield [(MAGENTA, shown.runner), (DIM, " · "), (BOLD, clip(shown.title, page.width - len(shown.runner) - 3))]
    yield [(DIM, count(shown.turns, "turn") + (f" in {page.path(shown.cwd)}" if shown.cwd else ""))]
    for turn in shown.hits:
        yield ""
        calls = f"  {count(turn.calls, 'tool call')}" * bool(turn.calls)
        by = f"  {turn.citation.author}" if turn.citation.author else ""
        yield spread(
            [(YELLOW, when(turn.citation.at)), (MAGENTA, by), (DIM, calls)], (CYAN, turn.citation.reference), page
        )
        yield from _paragraphs("Q", turn.question or NO_PROMPT, page, BOLD)
        if turn.withdrawn:
            yield from labelled("!", WITHDRAWN, page, 1)
        for speech in turn.speech:
            if speech.text not in turn.objections:
                asked = f" to “{speech.question}”" if speech.question else ""
                most = 3 if speech.kind == "reply" else 1
                yield from labelled("·", f"{speech_heading(speech)}{asked}: {prose(speech.text[:600])}", page, most)
        for objection in turn.objections:
            yield from labelled("!", f"objection: {objection}", page, 3)
        yield from labelled("Δ", file_names(turn.files), page)
        for commit in turn.commits:
            yield from labelled("●", commit_text(commit), page, 1)
        yield from _paragraphs("A", turn.answer, page, "")
    if (following := shown.offset + len(shown.hits)) < shown.turns:
        yield ""
        more = f"backtrail show {quoted(shown.session)} --offset {following}"
        yield [(DIM, f"{count(shown.turns - following, 'more turn')}: `{more}`")]


def file_list(paths: list[str], most: int) -> str:
    return ", ".join(paths[:most]) + f" and {len(paths) - most:,} more" * (len(paths) > most)


def file_names(paths: list[str]) -> str:
    """With their folder, where two have one name."""
    names = [name_of(path) for path in paths]
    first = names[:NAMES]
    told = [
        "/".join(path.split("/")[-2:]) if first.count(name) > 1 else name
        for path, name in zip(paths, names, strict=True)
    ]
    return file_list(told, NAMES)


def commit_text(commit: Committed) -> str:
    return clip(f"{(commit.hash or '')[:10]} {commit.subject}", 120)


def _paragraphs(sign: str, text: str, page: Page, style: str) -> Iterator[Line]:
    """Text with its own line breaks and indentation."""
    lines = [line.expandtabs(4) for line in text.split("\n") if line.strip()]
    for number, line in enumerate(lines[:PROSE_LINES]):
        gap = " " * min(len(line) - len(line.lstrip()), page.width // 3)
        yield from labelled((" " if number else sign) + gap, line, page, PROSE_LINES, style)
    if len(lines) > PROSE_LINES:
        yield [(DIM, f"    … {count(len(lines) - PROSE_LINES, 'more line')}; `backtrail recall` shows a whole turn")]
