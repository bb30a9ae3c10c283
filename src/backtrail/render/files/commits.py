from collections.abc import Iterator

from backtrail.query.commits.why import CommitHit, WhyCommit
from backtrail.render.files.why import LEGEND
from backtrail.render.hits import citation_line, prose, request_lines
from backtrail.render.text import BOLD, DIM, YELLOW, Line, Page, clip, count, labelled, quoted, wrap

SHORT_HASH = 8


def commit_lines(found: WhyCommit, page: Page) -> Iterator[Line]:
    if not found.commits:
        yield f"{found.query} holds no commits."
        return
    if len(found.commits) == 1:
        [commit] = found.commits
        yield [(YELLOW, commit.hash[:SHORT_HASH]), " ", (BOLD, clip(commit.subject, page.width - SHORT_HASH - 1))]
    else:
        yield [(BOLD, found.query), (DIM, f" · {count(len(found.commits), 'commit')}")]
    if not found.hits:
        yield "No record of a turn that made this change."
        yield [(DIM, f"Try {page.next_step('why PATH', 'why_file')} for the history of a file in it.")]
        return
    share = f" · {found.explained:,} of {count(found.lines, 'changed line')} on record" if found.lines else ""
    yield [(DIM, f"{count(found.turns, 'turn')} in {count(found.sessions, 'session')}{share}")]
    for hit in found.hits:
        yield ""
        yield citation_line(hit.citation, page)
        yield from request_lines(hit, page)
        yield from labelled("Δ", _observed(hit, several=len(found.commits) > 1), page, 3)
        yield from labelled(
            "≈", prose(hit.about or hit.conclusion or "") if "content" in hit.evidence else "", page, 3, DIM
        )
    yield ""
    if more := found.turns - len(found.hits):
        yield [(DIM, f"{count(more, 'more turn')} not shown; raise {'limit' if page.for_agent else '--limit'}.")]
    opening = page.next_step(f"recall {quoted(found.hits[0].citation.reference)}", "recall_turn")
    for note in (LEGEND, f"Open a turn with {opening}."):
        yield from ([(DIM, line)] for line in wrap(note, page.width, 3))


def _observed(hit: CommitHit, *, several: bool) -> str:
    files = ", ".join(hit.files) if len(hit.files) <= 3 else f"{', '.join(hit.files[:2])} and {len(hit.files) - 2} more"
    words = {
        "hash": "made the commit",
        "subject": "made a commit of this subject and date",
        "content": f"changed {count(hit.lines, 'line')} in {files}" if hit.lines else f"changed {files}",
    }
    which = f" ({', '.join(name[:SHORT_HASH] for name in hit.commits)})" if several else ""
    return "; ".join(words[kind] for kind in hit.evidence) + which
