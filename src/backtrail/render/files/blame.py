from collections.abc import Iterator
from itertools import groupby

from backtrail.query.commits.git_history import GitEntry
from backtrail.query.lines.blame import Blame, Range
from backtrail.render.citations import citation_line, runner
from backtrail.render.files.git_entries import git_heading
from backtrail.render.terminal import BOLD, CYAN, DIM, MAGENTA, YELLOW, Line, Page, clip, columns, count, quoted, when

NO_RECORD = "no record"


def blame_lines(found: Blame, text: list[str], page: Page) -> Iterator[Line]:
    """`text` is the whole file. Each range stands under a line that says who wrote it."""
    name, total = page.path(found.file), found.end - found.start + 1
    yield [(BOLD, name), (DIM, f" · {found.attributed:,} of {count(total, 'line')} traced to a turn")]
    width, done = len(str(found.end)), found.start - 1
    headings: dict[tuple[object, ...], Line] = {}
    commits = {
        number: each for each in found.commits for first, last in each.lines for number in range(first, last + 1)
    }
    for each in found.ranges:
        yield from _unrecorded(text, range(done + 1, each.start), commits, width, page)
        if (author := (each.citation, each.confidence, each.source)) not in headings:
            headings[author] = _heading(each, page)
        yield headings[author]
        yield from (f"{number:>{width}} │ {text[number - 1]}" for number in range(each.start, each.end + 1))
        done = each.end
    yield from _unrecorded(text, range(done + 1, found.end + 1), commits, width, page)
    if found.discussed:
        yield ""
        yield [(BOLD, "Discussed, not changed"), (DIM, f" · {count(found.discussions, 'session')}")]
        yield from (citation_line(citation, page) for citation in found.discussed)
    yield ""
    if found.attributed < total:
        yield [(DIM, f"┆ {NO_RECORD}: by a person, a program, or a session whose log was never indexed.")]
    if found.ranges:
        yield [(DIM, f"Ask about a line with `{page.program} why {quoted(f'{name}:{found.ranges[0].start}')}`.")]


def _unrecorded(text: list[str], lines: range, commits: dict[int, GitEntry], width: int, page: Page) -> Iterator[Line]:
    for entry, run in groupby(lines, commits.get):
        numbers = list(run)
        if any(text[number - 1].strip() for number in numbers):
            yield git_heading(entry, page) if entry else [(DIM, NO_RECORD)]
        yield from (f"{number:>{width}} ┆ {text[number - 1]}" for number in numbers)


def _heading(lines: Range, page: Page) -> Line:
    citation = lines.citation
    day, agent = when(citation.at, day_only=True), runner(citation)
    note = {"exact": "", "reformatted": "(reformatted) ", "moved": f"(moved from {page.path(lines.source or '')}) "}
    room = page.width - columns(f"{day} {agent} {citation.reference} {note[lines.confidence]}")
    prompt = clip(
        f"{citation.question} ⤴ {lines.asked_before}" if lines.asked_before else citation.question, max(room, 20)
    )
    return [
        (YELLOW, day),
        " ",
        (MAGENTA, agent),
        " ",
        (CYAN, citation.reference),
        " ",
        (DIM, note[lines.confidence]),
        (BOLD, prompt),
    ]
