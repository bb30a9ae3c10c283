from collections.abc import Iterator

from backtrail.query.how import Ways
from backtrail.render.fix import command_lines
from backtrail.render.text import CYAN, DIM, Line, Page, count, spread, when


def how_lines(ways: Ways, page: Page, *, everywhere: bool = False) -> Iterator[Line]:
    if not ways.hits:
        yield f'No command for "{ways.task}" has worked{"" if everywhere else " in this project"}.'
        wider = "" if everywhere or page.for_agent else ", --all for every project"
        yield [(DIM, f"Try the tool's name{wider}, or {page.next_step('find --in c WORD', 'find with in: c')}.")]
        return
    if ways.unmatched:
        yield [(DIM, f"No command that worked has all the words; the first lacks {', '.join(ways.unmatched)}.")]
    for way in ways.hits:
        yield from command_lines(way.command, destructive=way.destructive)
        runs = count(way.runs, "run") + f" ({way.failures:,} failed)" * bool(way.failures)
        use = f"    {runs} in {count(way.sessions, 'session')}, last {when(way.latest, day_only=True)}"
        yield spread([(DIM, use)], (CYAN, way.citation.reference), page)
    if ways.more:
        yield [(DIM, f"There are more; add a word{'' if page.for_agent else ', or raise --limit'}.")]
