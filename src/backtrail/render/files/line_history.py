"""The history of some lines, or of those that the uncommitted change alters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from backtrail.query.commits.git_history import GitEntry
from backtrail.query.lines.line_changes import Change
from backtrail.query.lines.line_history import WhyLines
from backtrail.query.lines.spans import spans_text
from backtrail.query.reasons.explain import Explanation
from backtrail.render.files.git_entries import git_entry_lines
from backtrail.render.files.hits import action_line, closing_lines, hit_lines
from backtrail.render.files.reasons import MARGIN, explanation_lines, quotation_lines, texts_of
from backtrail.render.notes import leading_notes
from backtrail.render.terminal import (
    BOLD,
    DIFF_STYLES,
    DIM,
    GREEN,
    YELLOW,
    Line,
    Page,
    asides,
    clip,
    columns,
    count,
    cut,
    harmless,
    quoted,
    tally,
)

if TYPE_CHECKING:
    from backtrail.query.lines.diff_history import WhyDiff

MOST_HUNK_LINES = 3  # of each sign
MOST_SPANS = 6


def history_lines(found: WhyLines, page: Page) -> Iterator[Line]:
    """The answer first, and then the history in order of time."""
    name = page.path(found.file)
    place = f"{name}:{spans_text([(found.start, found.end)], MOST_SPANS)}"
    room = page.width - columns(place) - 2
    yield [(BOLD, place), "  ", (DIM, clip(found.text, room) if room > MARGIN else "")]
    yield from leading_notes(found.notes, page)
    why = Explanation(found.reasons, found.request, found.afterwards)
    yield from explanation_lines(why, page)
    if found.unrecorded:
        uncommitted = f" Git has no commit of {_lines(found.uncommitted)} yet." if found.uncommitted else ""
        yield from asides(page, f"No recorded edit wrote {_lines(found.unrecorded)}.{uncommitted}", style="")
    if found.unrecorded != [(found.start, found.end)] and not (found.turns or found.attempted):
        yield from asides(page, "The turns on record are outside the filters.")
    elif not (found.turns or found.attempted):
        whole = page.next_step(f"why {quoted(name)}", "why_file without lines")
        cause = "It may be the work of a person, a program, or a session whose log was never indexed."
        yield from asides(
            page, "" if found.commits else cause, f"{whole} gives the file's history." if found.artifact else ""
        )
    told = texts_of(why)
    yield from _entries(found, page, told, numbered=found.start < found.end)


def diff_lines(found: "WhyDiff", page: Page) -> Iterator[Line]:
    for warning in found.warnings:
        place = f"{warning.file}:{spans_text(warning.lines, MOST_SPANS)}"
        yield [(YELLOW, "⚠ "), (BOLD, place), f" brings back code that was taken out in {warning.citation.reference}"]
        yield ["  ", (GREEN, clip(f"+ {warning.code}", page.width - 2))]
        for number, reason in enumerate(warning.reasons[:2]):
            yield from quotation_lines("" if number else "Because", reason, page)
        yield ""
    if not found.files:
        yield "The uncommitted change alters or removes no committed line."
        yield from asides(page, "`backtrail blame PATH` shows who wrote new ones.")
        return
    yield [(BOLD, "Uncommitted change"), (DIM, f" · {_tally(found)}")]
    altered = f"{count(found.lines, 'line')} in {count(len(found.files), 'file')}"
    yield from asides(page, f"It alters or removes {altered}; {found.attributed:,} on record. Numbers are HEAD's.")
    yield from _entries(found, page, set(), numbered=True)


def _tally(found: "WhyLines | WhyDiff") -> str:
    return tally(found.turns, found.sessions) if found.turns else "no record"


def _entries(found: "WhyLines | WhyDiff", page: Page, told: set[str], *, numbered: bool) -> Iterator[Line]:
    attempts = [each for each in found.attempts if not each.hit.retried]
    changes = sorted([*found.hits, *attempts], key=_time)
    commits, hidden = (found.commits, found.commits_hidden) if isinstance(found, WhyLines) else ([], 0)
    yield from [""] * bool(changes or commits)
    entries: list[Change | GitEntry] = [*commits, *changes]
    for entry in sorted(entries, key=_time):
        if isinstance(entry, GitEntry):
            yield from git_entry_lines(
                entry, page, told, f"committed {_lines(entry.lines)}" if numbered else "committed"
            )
        else:
            yield _change_line(entry, page, numbered=numbered)
            yield from hit_lines(entry.hit, page, told, _hunk_lines(entry, page))
    left_out = {
        "more turn": found.turns + found.attempted - len(found.hits) - len(found.attempts),
        "more commit": hidden,
    }
    more = " and ".join(count(number, noun) for noun, number in left_out.items() if number)
    note = page.not_shown(more) if more else ""
    yield from ["", *closing_lines(changes[-1].hit.citation, page, note)] if changes else asides(page, note)


def _time(entry: Change | GitEntry) -> int:
    return entry.at if isinstance(entry, GitEntry) else entry.hit.citation.at or 0


def _change_line(change: Change, page: Page, *, numbered: bool) -> Line:
    hit = change.hit
    file, *others = hit.files or [""]
    verb = "tried to change" if change.role == "tried" else change.role
    what = f"{verb} {_lines(change.lines)}{f' of {file}' if file else ''}" if numbered else verb
    notes = {
        f"also {count(len(others), 'other file')}": others,
        "reformatted since": change.confidence == "reformatted",
        f"in {page.path(change.moved_from or '')}, moved since": change.moved_from,
        "altered since": not change.current and change.role != "tried",
    }
    return action_line(hit, page, what, *filter(notes.get, notes))


def _hunk_lines(change: Change, page: Page) -> Iterator[Line]:
    """The lines that were asked about, and those that they replaced."""
    lines = [line[:1] + line[1:].expandtabs(4) for line in change.hunk.split("\n")]
    focused = [lines[place] for place in change.focus if lines[place][1:].strip()]
    focused = [line for line in focused if {"-": "+", "+": "-"}.get(line[0], "") + line[1:] not in focused] or focused
    shown = [line for sign in "-+" for line in [each for each in focused if each[0] == sign][:MOST_HUNK_LINES]]
    indent = min((len(line) - len(line[1:].lstrip(" ")) for line in shown), default=0)
    sign, room = "✗" if change.role == "tried" else "Δ", page.width - 4
    for line in shown:
        yield ["  ", (DIM, sign), " ", (DIFF_STYLES[line[0]], cut(harmless(f"{line[0]} {line[indent:]}"), room))]
    if len(focused) > len(shown):
        yield [(DIM, f"    and {count(len(focused) - len(shown), 'more line')}")]


def _lines(spans: list[tuple[int, int]]) -> str:
    return f"{'line' if spans[0][0] == spans[-1][1] else 'lines'} {spans_text(spans, MOST_SPANS)}"
