"""The history of a definition that is no longer there."""

from collections.abc import Iterator

from backtrail.query.definitions.removed import CommitChange, TurnChange, WhyRemoved
from backtrail.query.reasons.explain import Explanation
from backtrail.render.files.git_entries import git_entry_lines
from backtrail.render.files.hits import action_line, closing_lines, hit_lines
from backtrail.render.files.reasons import explanation_lines, texts_of
from backtrail.render.terminal import BOLD, DIM, Line, Page, count


def removed_lines(found: WhyRemoved, page: Page) -> Iterator[Line]:
    entries: list[TurnChange | CommitChange] = [*found.hits, *found.commits]
    entries.sort(key=lambda each: each.hit.at if isinstance(each, CommitChange) else each.hit.citation.at or 0)
    is_known = any(each.role == "removed" for each in entries[-1:])
    state = "removed" if is_known else "not there now; nothing on record removed it"
    yield [(BOLD, f"{page.path(found.file)}:{found.name}"), (DIM, f" · {state}")]
    why = Explanation(found.reasons, found.request, found.afterwards)
    yield from explanation_lines(why, page)
    told = texts_of(why)
    yield ""
    for each in entries:
        if isinstance(each, CommitChange):
            yield from git_entry_lines(each.hit, page, told, each.role)
        else:
            yield action_line(each.hit, page, each.role)
            yield from hit_lines(each.hit, page, told)
    if found.hits:
        more = found.turns - len({each.hit.citation.reference for each in found.hits})
        yield ""
        left_out = page.not_shown(count(more, "more turn")) if more else ""
        yield from closing_lines(found.hits[-1].hit.citation, page, left_out)
