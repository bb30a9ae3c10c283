from collections.abc import Iterator

from backtrail.query.search.find import Found
from backtrail.render.hits import citation_line
from backtrail.render.text import BOLD, DIM, Line, Page, clip, count, labelled


def find_lines(found: Found, page: Page) -> Iterator[Line]:
    phrase = clip(found.phrase, page.width)
    if not found.turns:
        wider = "in: all" if page.for_agent else "--in all"
        yield f'No turn holds "{phrase}".'
        yield [(DIM, f"Try fewer words, or {wider} to look in thinking and commands too.")]
        return
    yield [(BOLD, f'"{phrase}"'), (DIM, f" · {count(found.turns, 'turn')} in {count(found.sessions, 'session')}")]
    for match in found.hits:
        yield ""
        yield citation_line(match.citation, page)
        yield from labelled(f"{match.where}:", match.snippet, page, 3)
    if left_out := found.turns - len(found.hits):
        yield ""
        yield [(DIM, f"{count(left_out, 'earlier turn')} not shown; raise {'limit' if page.for_agent else '--limit'}.")]
